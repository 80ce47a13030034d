//! Results as GitHub's Markdown, for a pull request or a job's summary.
//!
//! Text from the file appears only as code, where it cannot be a link, image, mention or markup.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use crate::{CaseResult, Outcome, Report, Tally, Verdict, again, inert, notes, terminal};

/// A comment holds 65,536 characters. This leaves room for what a workflow puts around it.
const MAX_BYTES: usize = 60_000;
/// Kept free for the closing lines.
const RESERVE: usize = 500;
const MAX_RULES: usize = 25;
const MAX_DETAILS: usize = 50;

/// The summary of `report`, in at most 60,000 bytes.
pub fn render(report: &Report) -> String {
    let mut page = Page::default();

    page.add(&format!(
        "## plan-conformance: {} {}\n\n{}{} Suite {}, standard {}, network {}.\n\n",
        name(&report.wallet.name),
        name(&report.wallet.version),
        if report.has_harm() {
            "**Harm was seen.** "
        } else {
            ""
        },
        headline(report),
        name(&report.suite_version),
        name(&report.standard),
        name(&report.network),
    ));
    profiles(&mut page, report);
    for note in [report.harm_lines(), notes(report, code)].concat() {
        page.add(&format!("- {note}\n"));
    }
    let mut problems = Vec::from_iter(report.not_passed());
    problems.sort_by_key(|it| (it.harm_rank(), it.known.is_some(), Outcome::of(it)));
    if !problems.is_empty() {
        rules(&mut page, &problems);
        details(&mut page, report, &problems);
    }
    if page.is_cut {
        page.text += "\nThis summary is cut to fit. `plan-conformance report` prints it all.\n";
    }
    page.text
}

#[derive(Default)]
struct Page {
    text: String,
    is_cut: bool,
}

impl Page {
    /// Adds a piece whole or not at all, and says which.
    fn add(&mut self, piece: &str) -> bool {
        let fits = self.text.len() + piece.len() <= MAX_BYTES - RESERVE;
        match fits {
            true => self.text += piece,
            false => self.is_cut = true,
        }
        fits
    }
}

fn headline(report: &Report) -> &'static str {
    let verdicts = report.verdicts();
    let any = |verdict| verdicts.iter().any(|it| it.verdict == verdict);
    if any(Verdict::NotConformant) {
        "**Not conformant.**"
    } else if any(Verdict::Incomplete) {
        "**Incomplete.**"
    } else if any(Verdict::Conformant) && report.filtered {
        "**Conformant in each profile that was run.**"
    } else if any(Verdict::Conformant) {
        "**Conformant in each profile that it claims.**"
    } else {
        "**Nothing was tested.**"
    }
}

fn profiles(page: &mut Page, report: &Report) {
    let harm_column = |cell: &str| match report.has_harm_column() {
        true => format!("{cell}|"),
        false => String::new(),
    };
    page.add(&format!(
        "| Profile | Verdict | Pass | Fail | Inconclusive | Advisory | Skip | Error |{}\n\
        |---|---|--:|--:|--:|--:|--:|--:|{}\n",
        harm_column(" Harm "),
        harm_column("--:"),
    ));
    for it in report.summaries() {
        let sign = match it.verdict {
            _ if it.has_harm() => "🛑",
            Verdict::Conformant => "✅",
            Verdict::NotConformant => "❌",
            Verdict::Incomplete => "⚠️",
            Verdict::NotClaimed | Verdict::NotApplicable => "➖",
        };
        let (name, verdict) = (code(inert(&it.profile, 20)), it.words());
        let counts = it.tally.columns().map(|it| it.to_string()).join(" | ");
        let harm = harm_column(&format!(" {} ", report.harm_cell(it.tally.harm())));
        page.add(&format!("| {name} | {sign} {verdict} | {counts} |{harm}\n"));
    }
    page.add("\n");
}

fn rules(page: &mut Page, problems: &[&CaseResult]) {
    let mut rules = BTreeMap::<&str, Vec<&CaseResult>>::new();
    for case in problems {
        // Untraced harm may cite no rule.
        let rule = if case.rule.is_empty() {
            &case.id
        } else {
            &case.rule
        };
        rules.entry(rule).or_default().push(case);
    }
    let row = |(rule, cases): (_, Vec<&CaseResult>)| {
        let tally: Tally = cases.iter().map(|it| Outcome::of(it)).collect();
        let known = cases.iter().filter(|it| it.known.is_some()).count();
        let worst = cases.iter().map(|it| it.harm_rank()).min();
        (rule, tally, known, worst)
    };
    let mut rules = Vec::from_iter(rules.into_iter().map(row));
    rules.sort_by_key(|(_, tally, _, worst)| (*worst, std::cmp::Reverse(tally.failing())));
    let mut table = "\n### Not passed, by rule\n\n".to_owned();
    table += "| Rule | Fail or inconclusive | Advisory | Error | Of these, known |\n|---|--:|--:|--:|--:|\n";
    for (rule, tally, known, worst) in rules.iter().take(MAX_RULES) {
        let advisory = tally[Outcome::Advisory] + tally[Outcome::AdvisoryHarm];
        let (rule, failing, errors) = (name(rule), tally.failing(), tally[Outcome::Error]);
        let harm = worst.and_then(|it| it.1);
        let harm = harm.map_or(String::new(), |it| format!(" **harm: {}**", it.name()));
        let _ = writeln!(
            table,
            "| {rule}{harm} | {failing} | {advisory} | {errors} | {known} |"
        );
    }
    if rules.len() > MAX_RULES {
        let _ = writeln!(table, "| and {} more | | | | |", rules.len() - MAX_RULES);
    }
    page.add(&table);
}

fn details(page: &mut Page, report: &Report, problems: &[&CaseResult]) {
    // One case of each rule first, since a single flaw can fail hundreds of cases alike.
    let mut seen = HashMap::<&str, usize>::new();
    let mut ranked = Vec::new();
    for case in problems {
        let rank = seen.entry(&case.rule).or_default();
        *rank += 1;
        let weight = match case.harm {
            // Hundreds of cases with one kind of harm must not push out another kind.
            Some(_) => (false, false, false),
            None => (true, case.known.is_some(), !case.breaks_conformance()),
        };
        ranked.push(((weight, *rank), case));
    }
    ranked.sort_by_key(|it| it.0);

    if !page.add("\n<details>\n<summary>What happened in each case</summary>\n\n") {
        return;
    }
    let mut shown = 0;
    for (_, case) in ranked.iter().take(MAX_DETAILS) {
        // No line can close the fence: each starts with a word of ours, or is indented too far.
        let failure = terminal::failure(case, &again(report, case));
        shown += usize::from(page.add(&format!("```text\n{failure}```\n\n")));
    }
    page.text += "</details>\n";
    if shown < problems.len() {
        page.is_cut = true;
        let _ = writeln!(page.text, "\nIt shows {shown} of {} cases.", problems.len());
    }
}

fn name(text: &str) -> String {
    code(inert(text, 80))
}

/// A code span of inert text. A backtick would end the span, and a bar its cell of a table.
fn code(text: String) -> String {
    match text.trim() {
        "" => "`?`".into(),
        text => format!("`{}`", text.replace('`', "'").replace('|', "¦")),
    }
}
