//! The top of a run's page: who was tested and how, the verdicts, and what qualifies them.

use maud::{Markup, html};
use plan_conformance_cases::{Profile, Standard};
use plan_conformance_reports::{
    Findings, Outcome, ProfileSummary, Report, Verdict, notes, remarks, repeat,
};

use super::text::{command, prose, source, word};
use super::{marks, words};

/// How the harness passes on a remark of the adapter.
const OF_ADAPTER: &str = "The adapter says: ";
/// How such a remark gives the command that repeats the run.
const REPEAT: &str = "Repeat this run with: ";

pub(super) fn head(
    name: &str,
    report: &Report,
    profiles: &[ProfileSummary],
    more_notes: &[String],
) -> Markup {
    let notes = notes(report, |it| it);
    let tested = Vec::from_iter(profiles.iter().filter(|it| it.was_tested()));
    let ours = Profile::ALL
        .iter()
        .filter(|_| !report.producer)
        .map(|it| it.name());
    let absent = ours.filter(|&name| profiles.iter().all(|it| it.profile != name));
    let tallies = Vec::from_iter(tested.iter().map(|it| it.tally));
    html! {
        h1 { bdi { (name) } " " bdi.version { (word(&report.wallet.version)) } }
        p.lede { (how(report, &tested)) }
        @if report.has_harm() {
            ul.notice.harm #harm { @for line in report.harm_lines() { li { (line) } } }
        } @else {
            @for line in report.harm_lines() { p.aside #harm { (line) } }
        }
        ul.cards { @for it in &tested { (card(it)) } }
        (marks::legend(&tallies))
        (marks::untested(profiles.iter().map(|it| (&*it.profile, Some(it))).chain(absent.map(|it| (it, None)))))
        (words::folded())
        @if !notes.is_empty() || !more_notes.is_empty() {
            ul.notice { @for note in more_notes.iter().chain(&notes) { li { (prose(note)) } } }
        }
        (about(report))
    }
}

/// What to say above the findings.
pub(super) fn lead(findings: &Findings<'_>) -> &'static str {
    let outcomes = || findings.report.cases.iter().map(Outcome::of);
    if !findings.list.is_empty() {
        "Cases that fail for the same reason are one finding. The worst come first."
    } else if !outcomes().any(Outcome::is_judged) {
        "No case was run."
    } else if outcomes().any(|it| it == Outcome::NotCompared) {
        "No case failed, but some were not compared."
    } else {
        "Every case that was run passed."
    }
}

fn how(report: &Report, tested: &[&ProfileSummary]) -> Markup {
    let suite = word(&report.suite_version);
    if report.producer {
        return html! {
            "Suite " (suite) " audited this producer over " (word(&report.network)) ", against the contract “"
            (source(Standard::Ekubo.text())) "”."
        };
    }
    let network = match &*report.network {
        _ if !tested.iter().any(|it| it.profile == "fetch") => String::new(),
        "sealed" => {
            " The network was sealed, so the wallet’s own resolver and sockets were tested.".into()
        }
        "routed" => {
            " The network was routed, so the wallet was changed to use the suite’s gateway.".into()
        }
        "none" => " The network was off, so no case with a test host was run.".into(),
        other => format!(
            " This suite does not know the network mode “{}”.",
            word(other)
        ),
    };
    html! {
        "Tested with suite " (suite) " against the " (report.contract_words(|it| it))
        @if let Some(version) = &report.anvil_version { ", on anvil " (word(version)) } "." (network)
    }
}

fn card(summary: &ProfileSummary) -> Markup {
    html! {
        li.panel {
            h2 { (word(&summary.profile)) }
            small.subject { (words::of_profile(&summary.profile)) }
            (marks::verdict_and_harm(summary))
            (marks::bar(&summary.tally))
            @if summary.is_in_part && summary.verdict == Verdict::Conformant { small { (words::IN_PART) } }
        }
    }
}

/// The remarks of the run, and how to repeat it.
fn about(report: &Report) -> Markup {
    let remarks = remarks(report, |it| it);
    let (mut of_suite, mut of_adapter, mut given) = (Vec::new(), Vec::new(), None);
    // The site offers this for pasting, so it must do no more than it seems to.
    let is_plain = |it: &&str| {
        it.bytes()
            .all(|it| it.is_ascii_alphanumeric() || b" /._-".contains(&it))
    };
    for remark in remarks.iter().map(|it| it.trim_start_matches("Remark: ")) {
        match remark.strip_prefix(OF_ADAPTER) {
            None => of_suite.push(remark),
            Some(said) => match said.strip_prefix(REPEAT).filter(is_plain) {
                Some(line) => given = Some(line),
                None => of_adapter.push(said),
            },
        }
    }
    let own = repeat(report);
    html! {
        dl.panel.facts #run {
            @for (label, said) in [("Remarks", of_suite), ("The adapter says", of_adapter)] {
                @if !said.is_empty() { dt { (label) } dd { ul.plain { @for it in said { li { (prose(it)) } } } } }
            }
            dt { "Repeat the run" }
            dd {
                @if let Some(line) = given {
                    (command(line))
                    small { "The adapter gave this command. Read it before you run it in the suite’s repository." }
                } @else if own.is_empty() {
                    "This suite does not know the settings of the run."
                } @else {
                    (command(&own))
                    small {
                        @if report.producer { "The calls file lists the tool calls that the audit makes. The word in capitals stands for your producer." }
                        @else { "ADAPTER stands for the command that starts the wallet’s adapter." }
                    }
                }
            }
        }
    }
}
