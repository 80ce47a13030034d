//! Results as JUnit XML, for the test views of CI systems.
//!
//! What fails a run is a `failure` or an `error`, and harm is a `failure` at every level. A known
//! failure, or an advisory one without harm, is `skipped`, with its detail as output. Each
//! profile's verdict is a property of its `testsuite`. A result file records no times, so each
//! `time` is 0: some readers refuse a file without it.

use std::collections::HashMap;

use maud::{Markup, PreEscaped, html};
use plan_conformance_cases::RELEASES;

use crate::notes::GIVE_THE_PLAN;
use crate::{
    CaseResult, Findings, Outcome, ProfileSummary, Report, again, inert, inert_ends, listing,
    notes, remarks, terminal,
};

const NEWLINE: &str = "\n";

/// The findings, with the number of each failed case's.
struct Run<'a> {
    findings: &'a Findings<'a>,
    numbers: HashMap<&'a str, usize>,
}

/// The JUnit file of a run, with a `testsuite` for each profile.
pub fn render(findings: &Findings<'_>) -> String {
    let report = findings.report;
    let numbers = findings
        .list
        .iter()
        .flat_map(|it| it.results().map(|case| (&*case.id, it.number)));
    let run = &Run {
        findings,
        numbers: numbers.collect(),
    };
    let all: Vec<_> = report.cases.iter().chain(&report.untraced).collect();
    let errors = errors_of_the_run(report);
    let document = html! {
        (PreEscaped("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"))
        testsuites name="plan-conformance" tests=(all.len() + errors.len())
            failures=(count(report, &all, Kind::Failure)) errors=(count(report, &all, Kind::Error) + errors.len())
            time="0" {
            (NEWLINE)
            @for profile in report.summaries() { (suite(run, &profile)) (NEWLINE) }
            (whole_run(run, &errors)) (NEWLINE)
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
    fn of(report: &Report, case: &CaseResult) -> Self {
        match Outcome::of(case) {
            Outcome::Pass => Self::Passed,
            // Under that pin harm is shown, and does not fail the run.
            Outcome::AdvisoryHarm if report.pinned.as_deref() == Some(RELEASES[0]) => Self::Skipped,
            Outcome::Harm | Outcome::AdvisoryHarm | Outcome::Fail | Outcome::Inconclusive
                if case.known.is_none() =>
            {
                Self::Failure
            }
            Outcome::Error => Self::Error,
            _ => Self::Skipped,
        }
    }
}

fn count(report: &Report, cases: &[&CaseResult], kind: Kind) -> usize {
    cases
        .iter()
        .filter(|it| Kind::of(report, it) == kind)
        .count()
}

fn suite(run: &Run<'_>, summary: &ProfileSummary) -> Markup {
    let report = run.findings.report;
    let mut cases = Vec::from_iter(
        report
            .cases
            .iter()
            .filter(|it| it.profile == summary.profile),
    );
    cases.sort_by_key(|it| run.numbers.get(&*it.id).unwrap_or(&usize::MAX));
    let properties = [
        ("verdict", summary.verdict_words()),
        ("wallet", &report.wallet.name),
        ("wallet_version", &report.wallet.version),
        ("suite_version", &report.suite_version),
        (
            "standard",
            report
                .standard_of(&summary.profile)
                .unwrap_or(&summary.profile),
        ),
        ("network", &report.network),
    ];
    let harm = summary.harm_words().map(|it| ("harm", it));
    html! {
        testsuite name=(inert(&summary.profile, 80)) tests=(cases.len())
            failures=(count(report, &cases, Kind::Failure)) errors=(count(report, &cases, Kind::Error))
            skipped=(count(report, &cases, Kind::Skipped)) time="0" {
            (NEWLINE)
            properties {
                @for (name, value) in properties.into_iter().chain(harm) { property name=(name) value=(inert(value, 80)) {} }
            }
            (NEWLINE)
            @for case in &cases { (test(run, case, &inert(&case.id, 200))) (NEWLINE) }
        }
    }
}

fn test(run: &Run<'_>, case: &CaseResult, name: &str) -> Markup {
    let (report, case) = (run.findings.report, &run.findings.explained(case));
    // Untraced results share their id.
    let number = run
        .numbers
        .get(&*case.id)
        .filter(|_| !case.profile.is_empty());
    let finding = number.map_or(String::new(), |it| format!("finding {it}: "));
    let outcome = Outcome::of(case);
    let harm = case
        .harm
        .map_or(String::new(), |it| format!("harm ({}): ", it.name()));
    let class = if case.rule.is_empty() {
        "run"
    } else {
        &case.rule
    };
    let detail = || terminal::failure(case, &again(report, case));
    let observed = case
        .detail
        .as_ref()
        .map_or(outcome.words(), |it| &it.observed);
    let skip_message = || match (&case.known, &case.skip) {
        (Some(reason), _) if outcome.is_problem() => {
            format!("{harm}known failure: {}", inert(reason, 300))
        }
        _ if outcome == Outcome::NotCompared => format!("not compared. {GIVE_THE_PLAN}"),
        (_, Some(skip)) if !case.is_failure() => inert(&skip.reason, 300),
        _ => outcome.words().into(),
    };
    html! {
        testcase name=(name) classname=(inert(class, 200)) time="0" {
            @match Kind::of(report, case) {
                Kind::Passed => {}
                Kind::Failure => {
                    failure type=(outcome.words()) message={ (finding) (harm) (inert_ends(observed, 300)) } { (detail()) }
                }
                Kind::Error => { error message={ (finding) (inert_ends(observed, 300)) } { (detail()) } }
                Kind::Skipped => {
                    skipped message=(skip_message()) {}
                    @if outcome.is_problem() { system-out { (detail()) } }
                }
            }
        }
    }
}

/// The name and the message of each error that no case shows. A run that stopped, or did not test
/// a required profile in full, may have only passes and skips, and would look green without them.
fn errors_of_the_run(report: &Report) -> Vec<(String, String)> {
    let stopped = report.stopped.iter();
    let stopped = stopped.map(|why| ("the run reaches its last case".into(), inert(why, 300)));
    let required = report.incomplete_required().into_iter().map(|profile| {
        let profile = inert(profile, 20);
        (
            format!("the required profile {profile} is tested in full"),
            format!("{profile} is required, and was not tested in full; the run's output says why"),
        )
    });
    stopped.chain(required).collect()
}

/// What concerns the run as a whole.
fn whole_run(run: &Run<'_>, errors: &[(String, String)]) -> Markup {
    let report = run.findings.report;
    let mut untraced = Vec::from_iter(&report.untraced);
    untraced.sort_by_key(|it| it.harm_rank());
    let notes = [
        report.harm_lines(),
        listing::overview(run.findings),
        notes(report, |it| it),
        remarks(report, |it| it),
    ]
    .concat();
    html! {
        testsuite name="run" tests=(untraced.len() + errors.len())
            failures=(count(report, &untraced, Kind::Failure))
            errors=(count(report, &untraced, Kind::Error) + errors.len())
            skipped=(count(report, &untraced, Kind::Skipped)) time="0" {
            // Viewers join tests that share a name.
            @for (case, number) in untraced.iter().zip(1..) {
                (test(run, case, &format!("{} {number}", inert(&case.id, 200))))
            }
            @for (name, message) in errors {
                testcase name=(name) classname="run" time="0" { error message=(message) {} }
            }
            system-out { (notes.join(NEWLINE)) }
        }
    }
}
