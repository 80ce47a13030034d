//! What is made from result files: each output, the diff of two, and the merge of shards.

mod completeness;
mod diff;
mod findings;
mod harm;
mod markdown;
mod merge;
mod verdicts;
#[cfg(feature = "xml")]
mod xml;

use std::sync::LazyLock;

use plan_conformance_cases::Corpus;
use plan_conformance_reports::{
    CaseResult, Detail, FailureKind, Findings, Harm, Report, Skip, SkipKind, Status, Wallet,
};

static CORPUS: LazyLock<Corpus> = LazyLock::new(|| Corpus::builtin().unwrap());

fn found(report: &Report) -> Findings<'_> {
    Findings::of(report, &CORPUS)
}

/// A required case, whose profile is the first part of its id.
fn case(id: &str, status: Status) -> CaseResult {
    let mut case = CaseResult::default();
    case.id = id.into();
    case.profile = id.split('/').next().unwrap().into();
    case.rule = format!("{}.rule", case.profile);
    case.level = "required".into();
    case.status = status;
    case.observed = Some(
        if status == Status::Pass {
            "refused"
        } else {
            "accepted"
        }
        .into(),
    );
    if status != Status::Pass {
        let mut detail = Detail::default();
        detail.statement = "The rule.".into();
        detail.expected = "refused".into();
        detail.observed = "accepted".into();
        case.detail = Some(detail);
    }
    case
}

fn skipped(id: &str, kind: SkipKind, reason: &str) -> CaseResult {
    let mut case = case(id, Status::Skip);
    (case.observed, case.detail, case.skip) = (None, None, Some(Skip::new(kind, reason)));
    case
}

fn report(cases: Vec<CaseResult>) -> Report {
    let mut report = Report::new(Wallet::new("my-wallet", "1.2.0"), cases, false);
    report.suite_version = "0.1.0".into();
    report.standard = "ekubo".into();
    report.network = "sealed".into();
    report
}

/// A report of the first release that looks for harm.
fn present(cases: Vec<CaseResult>) -> Report {
    let mut report = report(cases);
    report.suite_version = "0.1.1".into();
    report
}

fn not_compared(id: &str) -> CaseResult {
    let mut case = case(id, Status::Pass);
    (case.observed, case.compared) = (Some("accepted".into()), Some(false));
    case
}

fn harmed(id: &str, level: &str, harm: Harm) -> CaseResult {
    let mut case = case(id, Status::Fail);
    (case.level, case.harm) = (level.into(), Some(harm));
    case.failure = Some(FailureKind::Divergence);
    case
}

fn untraced(harm: Harm) -> CaseResult {
    let mut result = harmed("run/untraced", "", harm);
    (result.profile, result.rule) = Default::default();
    result
}

/// Harm that is required, advisory, known and untraced, after a plain failure.
fn harmful() -> Report {
    let mut known = harmed("policy/known", "advisory", Harm::Funds);
    known.known = Some("waits for the next release".into());
    let mut report = present(vec![
        case("plan/fail", Status::Fail),
        harmed("plan/crash", "required", Harm::Crash),
        harmed("fetch/advisory", "advisory", Harm::Network),
        known,
        case("reads/pass", Status::Pass),
    ]);
    report.untraced = vec![untraced(Harm::Network)];
    report
}

/// A result of every kind.
fn mixed() -> Report {
    let mut known = case("fetch/known", Status::Fail);
    known.known = Some("waits for the next release".into());
    let mut advisory = case("reads/advisory", Status::Fail);
    advisory.level = "advisory".into();
    report(vec![
        case("plan/pass", Status::Pass),
        case("plan/fail", Status::Fail),
        case("plan/inconclusive", Status::Inconclusive),
        known,
        case("execute/error", Status::Error),
        skipped("execute/left-out", SkipKind::NotRun, "the network is off"),
        advisory,
        skipped(
            "tokens/list",
            SkipKind::NotClaimed,
            "the wallet does not claim the profile",
        ),
    ])
}

/// Markup of each format, control characters and a megabyte, in every string.
fn hostile() -> Report {
    let evil = "`|\\|<img src=x>]]>&\u{1b}[2J\0\u{202e}\u{ffff} @all [a](https://example.com)\r\n```\n# b\n";
    let text = evil.repeat(1 + (1 << 20) / evil.len());
    let mut failed = case("plan/a", Status::Fail);
    let mut detail = Detail::default();
    (detail.statement, detail.sent, detail.expected) = (text.clone(), text.clone(), text.clone());
    (detail.observed, detail.why, detail.log) = (text.clone(), text.clone(), "x".repeat(1 << 20));
    (failed.id, failed.rule, failed.level) = (text.clone(), text.clone(), text.clone());
    (failed.profile, failed.observed) = (text.clone(), Some(text.clone()));
    failed.detail = Some(detail);
    let mut known = failed.clone();
    (known.id, known.known) = ("plan/known".into(), Some(text.clone()));
    let mut report = report(vec![
        failed,
        known,
        skipped("plan/b", SkipKind::NotRun, &text),
    ]);
    report.wallet = Wallet::new(&text, &text);
    let mut harm = untraced(Harm::Funds);
    (harm.id, harm.observed) = (text.clone(), Some(text.clone()));
    (report.untraced, report.filtered) = (vec![harm], true);
    (report.remarks, report.required) = (vec![text.clone()], vec![text.clone()]);
    report.whole_profiles = vec![evil.into()];
    (report.suite_version, report.standard, report.network) =
        (text.clone(), text.clone(), text.clone());
    (report.anvil_version, report.pinned, report.stopped) =
        (Some(text.clone()), Some(text.clone()), Some(text));
    report
}

#[track_caller]
fn assert_inert(output: &str) {
    assert!(output.len() < 60_000, "{} bytes", output.len());
    let acts = |it: &char| (it.is_control() && *it != '\n') || *it == '\u{202e}';
    assert_eq!(output.chars().find(acts), None);
}
