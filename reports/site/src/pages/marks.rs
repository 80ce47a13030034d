//! The small signs of a result. Each has a shape or words too, so that none rests on colour.

use std::collections::BTreeMap;

use maud::{Markup, html};
use plan_conformance_cases::SUITE_VERSION;
use plan_conformance_reports::{CaseResult, Outcome, ProfileSummary, Report, Tally, Verdict};

use super::text::{number, word};
use super::{Here, Page};
use crate::Origin;
use crate::wallet::Wallet;

/// The order of a bar and its legend: harm, then from good to bad, and what was not tested last.
const CHARTED: [Outcome; Outcome::ALL.len() - 1] = [
    Outcome::Harm,
    Outcome::Pass,
    Outcome::Advisory,
    Outcome::Inconclusive,
    Outcome::Fail,
    Outcome::Error,
    Outcome::NotCompared,
    Outcome::NotRun,
    Outcome::NotApplicable,
    Outcome::NotClaimed,
];

/// The outcomes that the pages tell apart. Harm is one, whatever the case's level.
pub(super) fn outcomes() -> impl Iterator<Item = Outcome> {
    Outcome::ALL
        .into_iter()
        .filter(|&it| it != Outcome::AdvisoryHarm)
}

/// The class that gives an outcome its colour and sign.
pub(super) fn class(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Pass => "pass",
        Outcome::Fail => "fail",
        Outcome::Inconclusive => "inconclusive",
        Outcome::Harm | Outcome::AdvisoryHarm => "harm",
        Outcome::NotCompared => "not-compared",
        Outcome::Advisory => "advisory",
        Outcome::Error => "error",
        Outcome::NotRun => "not-run",
        Outcome::NotApplicable => "not-applicable",
        Outcome::NotClaimed => "not-claimed",
    }
}

pub(super) fn pill(outcome: Outcome) -> Markup {
    html! { span class={ "pill " (class(outcome)) } { (outcome.words()) } }
}

/// The pill of one result, which names the kind of harm.
pub(super) fn result_pill(result: &CaseResult) -> Markup {
    match result.harm {
        Some(harm) => html! { span.pill.harm { "harm: " (harm.name()) } },
        None => pill(Outcome::of(result)),
    }
}

/// A pill for each outcome that occurs, with its count. Most wallets test few profiles, so those
/// that left the case out are counted only if all did.
pub(super) fn pills(tally: &Tally) -> Markup {
    let tally = tally.with_harm_joined();
    let is_shown =
        |it: &Outcome| !tally.was_played() || !matches!(it, Outcome::NotRun | Outcome::NotClaimed);
    html! {
        span.pills {
            @for outcome in tally.outcomes().filter(is_shown) {
                span class={ "pill " (class(outcome)) } { (number(tally[outcome])) " " (outcome.words()) } " "
            }
        }
    }
}

pub(super) fn verdict(verdict: Verdict) -> Markup {
    let like = match verdict {
        Verdict::Conformant => Outcome::Pass,
        Verdict::NotConformant => Outcome::Fail,
        Verdict::NotClaimed => Outcome::NotClaimed,
        Verdict::NotApplicable => Outcome::NotApplicable,
        _ => Outcome::NotRun,
    };
    html! { span class={ "pill " (class(like)) } { (verdict.words()) } }
}

/// A profile's verdict and its harm. No verdict is green beside harm.
pub(super) fn verdict_and_harm(summary: &ProfileSummary) -> Markup {
    let Some(harm) = summary.harm_words() else {
        return match summary.verdict {
            Verdict::Conformant if summary.is_in_part => {
                html! { span.pill.in-part { (summary.verdict_words()) } }
            }
            Verdict::Conformant => {
                html! { span class={ "pill " (class(Outcome::Pass)) } { (summary.verdict_words()) } }
            }
            other => verdict(other),
        };
    };
    html! {
        span.beside-harm {
            span.pill.harm { (harm) } " "
            @match summary.verdict {
                Verdict::Conformant => span.pill.plain { (summary.verdict_words()) },
                other => (verdict(other)),
            }
        }
    }
}

/// A profile's verdict, with the counts behind it.
pub(super) fn summary(summary: &ProfileSummary) -> Markup {
    let tally = &summary.tally;
    let applying = tally.total() - tally[Outcome::NotApplicable] - tally[Outcome::NotClaimed];
    html! {
        (verdict_and_harm(summary))
        @if applying > 0 {
            small { (number(tally[Outcome::Pass])) " of " (number(applying)) " pass" }
        }
    }
}

/// The profiles that have no verdict, by the reason.
pub(super) fn untested<'a>(
    profiles: impl Iterator<Item = (&'a str, Option<&'a ProfileSummary>)>,
) -> Markup {
    let mut names = BTreeMap::<&str, Vec<String>>::new();
    for (name, summary) in profiles.filter(|it| it.1.is_none_or(|it| !it.was_tested())) {
        let reason = summary.map_or("not run", ProfileSummary::verdict_words);
        names.entry(reason).or_default().push(word(name));
    }
    html! { @for (reason, names) in names { small.untested { strong { (reason) ":" } " " (names.join(", ")) } } }
}

/// Such as `12 pass, 1 fail`.
fn counts(tally: &Tally) -> String {
    let tally = tally.with_harm_joined();
    let present = CHARTED.into_iter().filter(|&it| tally[it] > 0);
    let parts = present.map(|it| format!("{} {}", number(tally[it]), it.words()));
    parts.collect::<Vec<_>>().join(", ")
}

/// A stacked bar, with its counts in words.
pub(super) fn bar(tally: &Tally) -> Markup {
    let tally = &tally.with_harm_joined();
    // One failure in two thousand must still be seen.
    let least = tally.total() as f64 * 0.008;
    let present = CHARTED.into_iter().filter(|&it| tally[it] > 0);
    let weights: Vec<_> = present
        .map(|it| (it, (tally[it] as f64).max(least)))
        .collect();
    let whole: f64 = weights.iter().map(|it| it.1).sum();
    let parts = weights.into_iter().scan(0.0, |end, (outcome, weight)| {
        let (start, width) = (*end, 100.0 * weight / whole);
        *end += width;
        Some((outcome, start, width))
    });
    html! {
        svg.bar role="img" aria-label=(counts(tally)) {
            @for (outcome, start, width) in parts {
                rect class=(class(outcome)) x=(format!("{start:.2}%")) width=(format!("{width:.2}%")) height="100%" {
                    title { (number(tally[outcome])) " " (outcome.words()) }
                }
            }
        }
        small aria-hidden="true" { (counts(tally)) }
    }
}

/// The key to the colours of the outcomes that occur in `tallies`.
pub(super) fn legend(tallies: &[Tally]) -> Markup {
    html! {
        ul.legend {
            @for outcome in CHARTED.into_iter().filter(|&outcome| tallies.iter().any(|it| it.with_harm_joined()[outcome] > 0)) {
                li class=(class(outcome)) { (outcome.words()) }
            }
        }
    }
}

/// A wallet's name as a link, with the mark of the project's own.
pub(super) fn name(here: &Here, wallet: &Wallet) -> Markup {
    html! {
        a.wallet href=(here.link(Page::Wallet(wallet))) { bdi { (wallet.name) } }
        @if wallet.origin == Origin::Own { " " (own()) }
    }
}

pub(super) fn own() -> Markup {
    html! { span.tag.own title="Written by the suite’s own project" { "our own" } }
}

/// How a run was made, as far as that bears on its verdicts. Whatever weakens them stands out.
pub(super) fn tags(wallet: &Wallet) -> Markup {
    let report = &wallet.report;
    let tested = || wallet.profiles.iter().filter(|it| it.was_tested());
    html! {
        span.tags {
            @if tested().any(|it| it.profile == "fetch") {
                span.tag.caution[report.network != "sealed"] { "network " (stated(&report.network)) } " "
            }
            (comparability(wallet)) " "
            @if let Some(version) = &report.pinned { span.tag.caution { "pinned to " (word(version)) } " " }
            @if let Some(shard) = report.shard {
                span.tag.caution { "shard " (shard.index) " of " (shard.count) } " "
            } @else if report.filtered && tested().any(|it| !report.whole_profiles.contains(&it.profile)) {
                span.tag.caution { "filtered" } " "
            }
            @if report.stopped.is_some() { span.tag.caution { "stopped early" } }
        }
    }
}

/// Tags for a run that was scored by other rules than the pages state.
pub(super) fn comparability(wallet: &Wallet) -> Markup {
    html! { (other_standard(wallet)) (other_suite(&wallet.report)) }
}

pub(super) fn other_standard(wallet: &Wallet) -> Markup {
    let report = &wallet.report;
    let matters = || {
        wallet
            .profiles
            .iter()
            .any(|it| it.was_tested() && report.standard_of(&it.profile).is_some())
    };
    html! { @if report.standard != "ekubo" && matters() { " " span.tag.caution { "standard " (stated(&report.standard)) } } }
}

pub(super) fn other_suite(report: &Report) -> Markup {
    html! { @if report.suite_version != SUITE_VERSION { " " span.tag.caution { "suite " (stated(&report.suite_version)) } } }
}

fn stated(text: &str) -> String {
    match text {
        "" => "not stated".into(),
        _ => word(text),
    }
}
