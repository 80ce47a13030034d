//! Results as JUnit XML, for the test views of CI systems.
//!
//! What fails a run is a `failure` or an `error`. An advisory or known failure is `skipped`, with
//! its detail as output, and each profile's verdict is a property of its `testsuite`.

use maud::{Markup, PreEscaped, html};

use crate::{CaseResult, Outcome, ProfileResult, Report, again, inert, notes, terminal};

const NEWLINE: &str = "\n";

/// The JUnit file of `report`, with a `testsuite` for each profile.
pub fn render(report: &Report) -> String {
    let all: Vec<_> = report.cases.iter().collect();
    let stopped = usize::from(report.stopped.is_some());
    let document = html! {
        (PreEscaped("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"))
        testsuites name="plan-conformance" tests=(all.len() + stopped)
            failures=(count(&all, Kind::Failure)) errors=(count(&all, Kind::Error) + stopped)
            skipped=(count(&all, Kind::Skipped)) {
            (NEWLINE)
            @for profile in report.verdicts() { (suite(report, &profile)) (NEWLINE) }
            (run(report)) (NEWLINE)
        }
        (NEWLINE)
    };
    document.into_string()
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Passed,
    Failure,
    Error,
    Skipped,
}

impl Kind {
    fn of(case: &CaseResult) -> Self {
        match Outcome::of(case) {
            Outcome::Pass => Self::Passed,
            Outcome::Fail | Outcome::Inconclusive if case.known.is_none() => Self::Failure,
            Outcome::Error => Self::Error,
            _ => Self::Skipped,
        }
    }
}

fn count(cases: &[&CaseResult], kind: Kind) -> usize {
    cases.iter().filter(|it| Kind::of(it) == kind).count()
}

fn suite(report: &Report, profile: &ProfileResult) -> Markup {
    let cases: Vec<_> = report
        .cases
        .iter()
        .filter(|it| it.profile == profile.name)
        .collect();
    let properties = [
        ("verdict", profile.verdict.words()),
        ("wallet", &report.wallet.name),
        ("wallet_version", &report.wallet.version),
        ("suite_version", &report.suite_version),
        ("standard", &report.standard),
        ("network", &report.network),
    ];
    html! {
        testsuite name=(inert(&profile.name, 80)) tests=(cases.len())
            failures=(count(&cases, Kind::Failure)) errors=(count(&cases, Kind::Error))
            skipped=(count(&cases, Kind::Skipped)) {
            (NEWLINE)
            properties {
                @for (name, value) in properties { property name=(name) value=(inert(value, 80)) {} }
            }
            (NEWLINE)
            @for case in &cases { (test(report, case)) (NEWLINE) }
        }
    }
}

fn test(report: &Report, case: &CaseResult) -> Markup {
    let outcome = Outcome::of(case);
    let detail = || terminal::failure(case, &again(report, case));
    let observed = case
        .detail
        .as_ref()
        .map_or(outcome.words(), |it| &it.observed);
    let skip_message = || match (&case.known, &case.skip) {
        (Some(reason), _) if case.is_failure() => format!("known failure: {}", inert(reason, 300)),
        (_, Some(skip)) if !case.is_failure() => inert(&skip.reason, 300),
        _ => outcome.words().into(),
    };
    html! {
        testcase name=(inert(&case.id, 200)) classname=(inert(&case.rule, 200)) {
            @match Kind::of(case) {
                Kind::Passed => {}
                Kind::Failure => {
                    failure type=(outcome.words()) message=(inert(observed, 300)) { (detail()) }
                }
                Kind::Error => { error message=(inert(observed, 300)) { (detail()) } }
                Kind::Skipped => {
                    skipped message=(skip_message()) {}
                    @if case.is_failure() { system-out { (detail()) } }
                }
            }
        }
    }
}

/// What concerns the run as a whole. One that stopped has only passes and skips to show, and
/// would look green without an error of its own.
fn run(report: &Report) -> Markup {
    let stopped = usize::from(report.stopped.is_some());
    html! {
        testsuite name="run" tests=(stopped) failures="0" errors=(stopped) skipped="0" {
            @if let Some(why) = &report.stopped {
                testcase name="the run reaches its last case" classname="run" {
                    error message=(inert(why, 300)) {}
                }
            }
            system-out { (notes(report, |it| it).join(NEWLINE)) }
        }
    }
}
