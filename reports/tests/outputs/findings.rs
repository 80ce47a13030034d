//! Failures of the suite's own cases, grouped by cause and explained.

use plan_conformance_cases::{Case, Standard};
use plan_conformance_reports::{
    CaseResult, Findings, Harm, Report, Status, Weight, again, inert, inert_lines, listing,
    terminal,
};

use crate::{CORPUS, case, present, report};

const RULE: &str = "plan.quantity.decimal";

fn result(of: &Case, status: Status) -> CaseResult {
    let mut result = case(of.id(), status);
    result.rule.clone_from(&of.rule().id);
    result.level = of
        .level(Standard::Ekubo)
        .map_or("open", |it| it.name())
        .into();
    result
}

fn failure(id: &str, status: Status, expected: &str, observed: &str) -> CaseResult {
    let mut result = result(CORPUS.get(id).unwrap(), status);
    let detail = result.detail.as_mut().unwrap();
    (detail.expected, detail.observed) = (expected.into(), observed.into());
    result
}

/// A run of the rule's cases, in which the wallet accepts the refusals that pass `accepts`.
fn lax(accepts: impl Fn(&str) -> bool) -> Report {
    let cases = CORPUS.cases().iter().filter(|it| it.rule().id == RULE);
    let status = |it: &Case| match it.expects_refusal(Standard::Ekubo) && accepts(it.id()) {
        true => Status::Fail,
        false => Status::Pass,
    };
    present(cases.map(|it| result(it, status(it))).collect())
}

fn sizes(report: &Report) -> Vec<usize> {
    let findings = Findings::of(report, &CORPUS);
    findings
        .list
        .iter()
        .map(|it| it.results().count())
        .collect()
}

fn printed(report: &Report, all: bool) -> String {
    listing::render(&Findings::of(report, &CORPUS), &|it| again(report, it), all)
}

#[test]
fn rule_that_is_never_checked_is_one_finding() {
    let report = lax(|_| true);
    let failed = report.not_passed().count();
    assert!(failed > 20);
    assert_eq!(sizes(&report), [failed]);
    assert_eq!(printed(&report, false).matches("\nFAIL ").count(), 1);
    assert_eq!(printed(&report, true).matches("\nFAIL ").count(), failed);
}

#[test]
fn same_symptom_is_not_enough_to_join_two_failures() {
    let two = ["plan/quantity/hex-value", "plan/quantity/exponent"];
    let mut report = lax(|it| two.contains(&it));
    assert_eq!(sizes(&report), [1, 1]);
    // A case that was left out is no evidence either.
    report.cases.retain(CaseResult::is_failure);
    assert_eq!(sizes(&report), [1, 1]);
}

#[test]
fn harm_and_known_failures_stand_apart_and_harm_comes_first() {
    let mut report = lax(|_| true);
    let mut failed = report.cases.iter_mut().filter(|it| it.is_failure());
    failed.next().unwrap().known = Some("later".into());
    failed.last().unwrap().harm = Some(Harm::Funds);
    let findings = Findings::of(&report, &CORPUS);
    let weights = Vec::from_iter(findings.list.iter().map(|it| it.weight()));
    assert_eq!(weights, [Weight::Harm, Weight::Blocking, Weight::Known]);
}

/// An outage that the wallet reports as a refusal, in the words of 0.1.0.
fn outage() -> Report {
    let expected = "a simulation that fails, and a true report of it, at step 2 of the scenario";
    let refused = |id, words| failure(id, Status::Fail, expected, &format!("refused: \"{words}\""));
    let blocked = failure(
        "execute/failure/directive-is-no-approval",
        Status::Inconclusive,
        "simulation failed, and its twin execute/failure/retry-after-an-outage a simulation that fails",
        "simulation failed, which proves nothing, since the twin gave: refused: \"busy\"",
    );
    let mut cases = vec![
        refused("execute/failure/node-overloaded", "busy"),
        refused("execute/failure/node-down", "no route"),
        refused("execute/failure/retry-after-an-outage", "busy"),
        refused("execute/failure/directive-for-an-outage-retry", "busy"),
        refused("execute/failure/directive-for-an-outage-review", "busy"),
        refused("execute/failure/directive-for-an-outage-reprepare", "busy"),
        blocked,
    ];
    cases[0].detail.as_mut().unwrap().sent = "body: /data = ${selector:fail()}".into();
    report(cases)
}

#[test]
fn simpler_case_explains_those_that_hold_it_and_a_twin_those_that_it_blocks() {
    let report = outage();
    assert_eq!(sizes(&report), [6, 1]);
    let text = printed(&report, false);
    for part in [
        "Finding 1: 5 cases, and 1 more inconclusive for the same reason\nFAIL execute/failure/node-overloaded",
        "1. From now on, the node answers every request with a JSON-RPC error.",
        "report the class `rpc_error`.  <-- FAILED HERE",
        "blocked   execute/failure/directive-is-no-approval",
    ] {
        assert!(text.contains(part), "no {part:?} in {text}");
    }
    let whole = printed(&report, true);
    assert!(
        whole.contains(
            "a pass in this case and in its twin, execute/failure/retry-after-an-outage\n"
        )
    );
    assert!(
        !whole.contains("${") && !whole.contains("the twin gave"),
        "{whole}"
    );
}

#[test]
fn terminal_shows_open_answers_and_limits_first() {
    let open = CORPUS
        .cases()
        .iter()
        .filter(|it| it.question(Standard::Ekubo).is_some());
    let report = present(open.take(150).map(|it| result(it, Status::Pass)).collect());
    let answers = |all| {
        let text = printed(&report, all);
        let ids = text.lines().filter_map(|it| {
            it.strip_prefix("  refuses the input")?
                .split_whitespace()
                .next()
        });
        Vec::from_iter(ids.map(|it| CORPUS.get(it).unwrap()))
    };
    assert_eq!(answers(false).len(), 8);
    assert!(answers(false)[0].tests_a_limit());
    assert!(answers(true).len() > 100);
}

#[test]
fn sibling_contract_is_not_headed_by_a_standard() {
    let summary = terminal::summary(&present(vec![case("txkit/a", Status::Pass)]));
    assert!(
        summary.contains("contract \"txKit") && !summary.contains("ekubo"),
        "{summary}"
    );
}

#[test]
fn scripts_with_combining_marks_stay_readable() {
    for text in ["हिन्दी में त्रुटि", "ข้อผิดพลาดที่นี่", "e\u{301}"]
    {
        assert_eq!(inert(text, 100), text);
    }
    assert_eq!(inert("\u{301}a\u{fe0f}", 100), "\\u{301}a\\u{fe0f}");
    assert!(inert(&format!("a{}", "\u{301}".repeat(9)), 100).ends_with(&"\\u{301}".repeat(5)));
}

#[test]
fn wallet_cannot_give_a_command_to_a_ci_system() {
    let log = "first\n::error::one\n  ::add-mask::two\nx ##[error]three ###vso[task.complete]";
    let lines = inert_lines(log);
    assert!(
        lines.iter().all(|it| !it.trim_start().starts_with("::")),
        "{lines:?}"
    );
    assert!(
        !lines[3].contains("##[") && !lines[3].contains("##vso["),
        "{lines:?}"
    );
    assert_eq!(inert("::ffff:10.0.0.1", 100), "::ffff:10.0.0.1");
}
