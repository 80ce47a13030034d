//! The front page: verdicts by profile, the chart, and who keeps each rule.

use std::collections::BTreeSet;

use maud::{Markup, html};
use plan_conformance_cases::{Rule, SUITE_VERSION, Standard, rules};
use plan_conformance_reports::{Outcome, ProfileSummary, Tally};

use super::text::{counted, number, word};
use super::{Here, Page, filter, marks, words};
use crate::Origin;
use crate::model::Site;
use crate::wallet::Wallet;

pub(super) fn page(site: &Site<'_>, here: &Here) -> Markup {
    html! {
        h1 { "Which wallet keeps which rule" }
        p.lede {
            "Wallets that sign what an AI agent prepares, tested against "
            a href=(Standard::Ekubo.text().address) rel="noreferrer" { "Ekubo’s contract" } ", "
            a href=(here.link(Page::Standards)) { "its draft ERC" }
            ", EIP-5792, txKit and Web3MCP. Suite " (SUITE_VERSION) " has "
            a href=(here.link(Page::Cases)) { (counted(site.corpus.cases().len(), "case")) } " for "
            a href="#rules" { (counted(rules().len(), "rule")) } ". A wallet gets one verdict for each profile, \
            which is a group of rules. " a href={ (here.link(Page::About)) "#add" } { "Add your wallet" } "."
        }
        (words::folded())
        h2.unseen #profiles { "Verdicts by profile" }
        ul.panel.verdicts { @for wallet in &site.wallets { (verdicts(site, here, wallet)) } }
        (ownership(site))
        (chart(site, here))
        h2 #rules { "Rule by rule" }
        p.aside { "Each rule names the wallets that were tested on it. Where a wallet did not pass every case, its worst result is counted." }
        (filter::form("rules", &[
            filter::profiles(site.profiles.iter().copied()),
            filter::wallets(&site.wallets),
            filter::outcomes(),
        ]))
        @for group in rules().chunk_by(|one, other| one.profile == other.profile) {
            @let profile = group[0].profile;
            section data-group {
                h3 id={ "rules-" (profile.name()) } { (profile.name()) " " span.version { (profile.subject()) } }
                ul.panel.rows.split { @for rule in group { (row(site, here, rule)) } }
            }
        }
    }
}

fn ownership(site: &Site<'_>) -> Markup {
    let own = site
        .wallets
        .iter()
        .filter(|it| it.origin == Origin::Own)
        .count();
    html! {
        @if own > 0 {
            p.aside {
                @if own == site.wallets.len() {
                    strong { "Every wallet here is our own. " } "The suite’s project wrote them"
                } @else {
                    "The suite’s project wrote those marked " (marks::own())
                }
                ", so their results are not independent evidence."
            }
        }
    }
}

fn verdicts(site: &Site<'_>, here: &Here, wallet: &Wallet) -> Markup {
    let (report, page) = (&wallet.report, here.link(Page::Wallet(wallet)));
    let all = || site.profiles.iter().map(|&it| (it, wallet.summary(it)));
    let target =
        |it: &ProfileSummary| match it.has_harm() || it.tally.outcomes().any(Outcome::is_problem) {
            true => format!("{page}?profile={}#failures", it.profile),
            false => page.clone(),
        };
    html! {
        li {
            div {
                (marks::name(here, wallet))
                small { bdi { (word(&report.wallet.version)) } " " (marks::tags(wallet)) }
                @if report.has_harm() {
                    small.harmed { "Harm was seen: " (harms(wallet)) }
                } @else if report.saw_no_harm() {
                    small { "No harm was seen" }
                } @else {
                    small { "The run did not look for harm" }
                }
                @if wallet.unknown > 0 { small { (counted(wallet.unknown, "case")) " unknown to this suite" } }
            }
            div {
                ul.cells {
                    @for it in all().filter_map(|it| it.1).filter(|it| it.was_tested()) {
                        li { a.cell href=(target(it)) title=(words::of_profile(&it.profile)) {
                            span.profile { (it.profile) } " " (marks::summary(it))
                        } }
                    }
                    @if !report.remarks.is_empty() {
                        li.remarks { small { a href={ (page) "#run" } { (counted(report.remarks.len(), "remark")) " on this run" } } }
                    }
                }
                (marks::untested(all()))
            }
        }
    }
}

fn harms(wallet: &Wallet) -> String {
    let kinds = BTreeSet::from_iter(wallet.report.not_passed().filter_map(|it| it.harm));
    Vec::from_iter(kinds.into_iter().map(|it| it.name())).join(", ")
}

fn chart(site: &Site<'_>, here: &Here) -> Markup {
    let tallies: Vec<_> = site.wallets.iter().map(Wallet::tally).collect();
    html! {
        div.heading { h2 #chart { "The cases of each wallet’s profiles" } (marks::legend(&tallies)) }
        dl.panel.chart {
            @for (wallet, tally) in site.wallets.iter().zip(&tallies) {
                dt { (marks::name(here, wallet)) }
                dd { (marks::bar(tally)) }
            }
        }
    }
}

fn row(site: &Site<'_>, here: &Here, rule: &Rule) -> Markup {
    let cases = site.cases_of(rule);
    let tally = |wallet: &Wallet| cases.iter().map(|&it| wallet.outcome(it)).collect();
    let tallies: Vec<Tally> = site.wallets.iter().map(tally).collect();
    let outcomes = Vec::from_iter(tallies.iter().map(|it| filter::letters(it.outcomes())));
    let link = here.link(Page::Rule(rule));
    let mut tested = Vec::from_iter(
        site.wallets
            .iter()
            .zip(&tallies)
            .filter(|it| it.1.was_played()),
    );
    tested.sort_by_key(|it| it.1.outcomes().next());
    html! {
        li data-row data-profile=(rule.profile.name()) data-outcomes=(outcomes.join(" ")) data-words=(rule.keywords) {
            div { (here.rule(rule)) }
            div.chips {
                @for (wallet, tally) in &tested { (chip(tally, &link, wallet)) " " }
                @if cases.is_empty() { small { "No case tests this rule." } }
                @else if tested.is_empty() { small { "No wallet here was tested on this rule." } }
            }
        }
    }
}

fn chip(tally: &Tally, rule_link: &str, wallet: &Wallet) -> Markup {
    let tally = tally.with_harm_joined();
    let outcome = tally.outcomes().next().unwrap_or(Outcome::NotRun);
    let class = marks::class(outcome);
    html! {
        @if outcome < Outcome::Pass {
            a class={ "pill " (class) } data-wallet=(wallet.slug) href={ (rule_link) "?wallet=" (wallet.slug) "&result=" (class) "#cases" } {
                bdi { (wallet.name) } ": " (number(tally[outcome])) " " (outcome.words())
            }
        } @else {
            span.pill.pass.quiet data-wallet=(wallet.slug) { bdi { (wallet.name) } ": " (number(tally[outcome])) " pass" }
        }
    }
}
