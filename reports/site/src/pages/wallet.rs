//! A wallet's page: its verdicts, what was not tested, its failures and its badges.

use maud::{Markup, html};
use plan_conformance_cases::{Case, SUITE_VERSION};
use plan_conformance_reports::{CaseResult, Outcome, ProfileSummary, Report, notes};

use super::text::{counted, line, word};
use super::{Here, Page, filter, marks, result, single};
use crate::Origin;
use crate::model::Site;
use crate::wallet::Wallet;

pub(super) fn page(site: &Site<'_>, here: &Here, wallet: &Wallet) -> Markup {
    let report = &wallet.report;
    // Harm stands first, even if it has no case of this suite.
    let is_listed_first = |it: &&CaseResult| it.harm.is_some() || site.corpus.get(&it.id).is_some();
    let unknown = Vec::from_iter(report.cases.iter().filter(|it| !is_listed_first(it)));
    let mut problems = Vec::from_iter(report.not_passed().filter(is_listed_first));
    problems.sort_by_key(|it| (it.harm_rank(), Outcome::of(it)));
    html! {
        p.kind { "Wallet " @if wallet.origin == Origin::Own { (marks::own()) } }
        (head(&wallet.name, report, &wallet.profiles, &site_notes(wallet)))
        h2 #failures { "Not passed" }
        p.aside {
            @if problems.is_empty() && wallet.tally()[Outcome::NotCompared] > 0 {
                "No case of this suite failed, but some were not compared. "
            } @else if problems.is_empty() { "Every case of this suite that was run passed. " }
            "See also " a href={ (here.link(Page::Cases)) "?wallet=" (wallet.slug) "&result=not-run" } { "what was not run" }
            " and " a href={ (here.link(Page::Questions)) "?wallet=" (wallet.slug) } { "its answers to the open questions" } "."
        }
        @if !problems.is_empty() || !unknown.is_empty() {
            (filter::form("cases", &[
                filter::profiles(wallet.profiles.iter().map(|it| &*it.profile)),
                filter::levels(),
                filter::outcomes(),
            ]))
        }
        @if !problems.is_empty() {
            ul.panel.rows data-group {
                @for (index, it) in problems.into_iter().enumerate() {
                    @match site.corpus.get(&it.id) {
                        Some(case) => (row(here, wallet, case, it)),
                        None => (single::row(report, it, index)),
                    }
                }
            }
        }
        @if !unknown.is_empty() {
            section data-group {
                h2 #unknown { "Cases that this suite does not have" }
                (single::list(report, unknown))
            }
        }
        h2 #badges { "Badges" }
        p.aside { "Each keeps its address, and follows the result file." }
        p.badges {
            @for profile in &site.profiles {
                @let link = here.link(Page::Badge(wallet, profile));
                @let verdict = wallet.summary(profile).map_or("not run".into(), ProfileSummary::words);
                a href=(link) { img src=(link) height="20" alt={ (profile) ": " (verdict) }; }
            }
        }
    }
}

/// The top of a report: who was tested and how, the verdicts, and what qualifies them.
pub(super) fn head(
    name: &str,
    report: &Report,
    profiles: &[ProfileSummary],
    more_notes: &[String],
) -> Markup {
    let notes = notes(report, |it| it);
    let tallies: Vec<_> = profiles.iter().map(|it| it.tally).collect();
    html! {
        h1 { bdi { (name) } " " bdi.version { (word(&report.wallet.version)) } }
        p.lede {
            "Tested with suite " (word(&report.suite_version)) " under the standard " (word(&report.standard))
            @if let Some(version) = &report.anvil_version { ", on anvil " (word(version)) } ". "
            @match &*report.network {
                transport if report.producer => { "This is the audit of a producer, over " (word(transport)) "." }
                "sealed" => "The network was sealed, so the wallet’s own resolver and sockets were tested.",
                "routed" => "The network was routed, so the wallet was altered to use the suite’s gateway.",
                "none" => "The network was off, so no case with a test host was run.",
                other => { "The network mode, “" (word(other)) "”, is none that this suite knows." }
            }
        }
        @if report.has_harm() {
            ul.notice.harm #harm { @for line in report.harm_lines() { li { (line) } } }
        } @else {
            @for line in report.harm_lines() { p.aside #harm { (line) } }
        }
        ul.cards {
            @for it in profiles {
                li.panel { h2 { (word(&it.profile)) } (marks::verdict_and_harm(it)) (marks::bar(&it.tally)) }
            }
        }
        (marks::legend(&tallies))
        @if !notes.is_empty() || !more_notes.is_empty() {
            ul.notice { @for note in more_notes.iter().chain(&notes) { li { (note) } } }
        }
    }
}

fn site_notes(wallet: &Wallet) -> Vec<String> {
    let mut notes = Vec::new();
    if wallet.origin == Origin::Own {
        notes.push(
            "The suite’s project wrote this wallet, so its result is no independent evidence."
                .into(),
        );
    }
    if wallet.report.suite_version != SUITE_VERSION {
        notes.push(format!(
            "The verdicts are those of another suite than this site’s, which is {SUITE_VERSION}. \
            A case’s page may differ from what the wallet was given."
        ));
    }
    if wallet.later() > 0 {
        notes.push(format!(
            "Not run, being newer than the run: {}.",
            counted(wallet.later(), "case")
        ));
    }
    if wallet.unknown > 0 {
        let cases = counted(wallet.unknown, "case");
        notes.push(format!(
            "Unknown to this suite, and counted in the verdicts: {cases}."
        ));
    }
    notes
}

fn row(here: &Here, wallet: &Wallet, case: &Case, result: &CaseResult) -> Markup {
    html! {
        li data-row data-profile=(case.profile().name()) data-level=(word(&result.level))
            data-words=(case.rule().id) data-outcomes=(filter::letters([Outcome::of(result)])) {
            div {
                a.id href={ (here.link(Page::Case(case))) "#wallet-" (wallet.slug) } { (case.id()) } " "
                @if result.known.is_some() { span.tag.caution { "known" } " " }
                small {
                    @match &result.detail {
                        Some(it) if it.expected.is_empty() => (line(&it.observed)),
                        Some(it) => { "expected " (line(&it.expected)) "; observed " (line(&it.observed)) }
                        None => (result::brief(result)),
                    }
                }
            }
            " " (marks::result_pill(result))
        }
    }
}
