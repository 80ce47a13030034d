//! The findings of a run as plain text.

use std::fmt::Write;

use crate::{CaseResult, Finding, Findings, Weight, counted, inert, terminal};

/// How many further cases a finding names.
const MAX_IDS: usize = 3;
/// How many answers to open questions are shown unasked.
const MAX_ANSWERS: usize = 8;

/// Gives the command that repeats a case.
pub type Again<'a> = &'a dyn Fn(&CaseResult) -> String;

/// Each finding with its example, the answers to open questions, and the summary. With `all`, it
/// has every case in full, and every answer.
pub fn render(findings: &Findings<'_>, again: Again<'_>, all: bool) -> String {
    let mut text = String::new();
    for (weight, section) in findings.by_weight() {
        let count = counted(section.len(), "finding");
        let _ = writeln!(
            text,
            "== {}: {count}. {}\n",
            weight.heading(),
            weight.meaning()
        );
        for finding in section {
            text += &match all {
                true => in_full(findings, finding, again),
                false if weight == Weight::Known => in_a_line(finding),
                false => with_example(findings, finding, again),
            };
            text.push('\n');
        }
    }
    text += &open_answers(findings, all);
    text += &terminal::summary(findings.report);
    if !all && findings.list.iter().any(|it| it.results().count() > 1) {
        text += "Each finding shows one of its cases. Add --all to see every case.\n";
    }
    text
}

/// A finding's heading, its example and the ids of some other cases.
pub(crate) fn with_example(
    findings: &Findings<'_>,
    finding: &Finding<'_>,
    again: Again<'_>,
) -> String {
    let example = findings.explained(finding.first());
    let mut text = heading(finding) + &terminal::failure(&example, &again(&example));
    text += &terminal::row("also", some_ids(&finding.cases[1..]));
    text + &terminal::row("blocked", some_ids(&finding.blocked))
}

/// A line for each finding, for an output that has each case elsewhere.
pub fn overview(findings: &Findings<'_>) -> Vec<String> {
    let line = |it: &Finding<'_>| {
        let (heading, example) = (heading(it), inert(&it.first().id, 200));
        format!(
            "{}. {}. Example: {example}",
            heading.trim_end(),
            it.weight().heading()
        )
    };
    findings.list.iter().map(line).collect()
}

fn heading(finding: &Finding<'_>) -> String {
    format!("Finding {}: {}\n", finding.number, finding.size())
}

fn in_full(findings: &Findings<'_>, finding: &Finding<'_>, again: Again<'_>) -> String {
    let each = finding
        .results()
        .map(|it| terminal::failure(&findings.explained(it), &again(it)));
    heading(finding) + &Vec::from_iter(each).join("\n")
}

fn in_a_line(finding: &Finding<'_>) -> String {
    let example = finding.first();
    let (id, reason) = (
        inert(&example.id, 200),
        inert(example.known.as_deref().unwrap_or_default(), 200),
    );
    match finding.results().count() - 1 {
        0 => format!("known {id}: {reason}"),
        more => format!(
            "known {id}: {reason} (and {})",
            counted(more, "similar case")
        ),
    }
}

fn some_ids(results: &[&CaseResult]) -> Option<String> {
    let ids = Vec::from_iter(results.iter().take(MAX_IDS).map(|it| inert(&it.id, 200))).join(", ");
    match results.len() {
        0 => None,
        1..=MAX_IDS => Some(ids),
        count => Some(format!("{ids} and {} more", count - MAX_IDS)),
    }
}

/// A producer can meet a wallet's own limits with valid input, so those come first.
fn open_answers(findings: &Findings<'_>, all: bool) -> String {
    let answered = Vec::from_iter(
        findings
            .report
            .cases
            .iter()
            .filter(|it| it.open_answer().is_some()),
    );
    if answered.is_empty() {
        return String::new();
    }
    let declined = answered
        .iter()
        .filter(|it| it.declines_open_input())
        .count();
    let mut text = format!(
        "== Open questions: {} answered, {declined} with a refusal or a no. Either answer passes.\n\n",
        answered.len()
    );
    let mut shown = Vec::from_iter(answered.iter().filter(|it| all || it.declines_open_input()));
    let tests_a_limit = |it: &CaseResult| {
        findings
            .corpus
            .get(&it.id)
            .is_some_and(|it| it.tests_a_limit())
    };
    shown.sort_by_key(|it| (!it.declines_open_input(), !tests_a_limit(it)));
    shown.truncate(if all { usize::MAX } else { MAX_ANSWERS });
    for it in &shown {
        let answer = inert(it.open_answer().unwrap_or_default(), 40);
        let question = inert(it.question.as_deref().unwrap_or_default(), 200);
        let _ = writeln!(text, "  {answer:<17}  {}  {question}", inert(&it.id, 200));
    }
    if shown.len() < answered.len() {
        text += "  Add --all to see every answer.\n";
    }
    text + "\n"
}
