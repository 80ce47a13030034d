//! The front page: verdicts by profile, the chart, and the matrix of rules.

use maud::{Markup, html};
use plan_conformance_cases::{Rule, SUITE_VERSION, Standard, rules};
use plan_conformance_reports::{Outcome, Tally};

use super::text::{counted, number, source, word};
use super::{Here, Page, filter, marks};
use crate::Origin;
use crate::model::Site;
use crate::wallet::Wallet;

pub(super) fn page(site: &Site<'_>, here: &Here) -> Markup {
    html! {
        h1 { "Which wallet keeps which rule" }
        p.lede {
            "Wallets that execute plans from MCP producers, tested against Ekubo’s "
            (source(Standard::Ekubo)) ", " a href=(here.link(Page::Standards)) { "its draft ERC" }
            ", txKit and Web3MCP. Suite " (SUITE_VERSION) " has "
            a href=(here.link(Page::Cases)) { (counted(site.corpus.cases().len(), "case")) } " for "
            a href="#rules" { (counted(rules().len(), "rule")) } "."
        }
        (verdicts(site, here))
        (ownership(site, here))
        (chart(site, here))
        h2 #rules { "Rule by rule" }
        p.aside { "A cell counts the rule’s cases that pass, or else those with its gravest result." }
        (filter::form("rules", &[
            filter::profiles(site.profiles.iter().copied()),
            filter::wallets(&site.wallets),
            filter::outcomes(),
        ]))
        @for group in rules().chunk_by(|one, other| one.profile == other.profile) { (matrix(site, here, group)) }
    }
}

fn ownership(site: &Site<'_>, here: &Here) -> Markup {
    let own = site
        .wallets
        .iter()
        .filter(|it| it.origin == Origin::Own)
        .count();
    html! {
        p.aside {
            @if own > 0 && own == site.wallets.len() {
                strong { "Every wallet here is our own. " }
                "The suite’s project wrote them, so their results are no independent evidence. "
            } @else if own > 0 {
                "The suite’s project wrote those marked " (marks::own())
                ", so their results are no independent evidence. "
            }
            a href={ (here.link(Page::About)) "#add" } { "Add your wallet" } "."
        }
    }
}

fn verdicts(site: &Site<'_>, here: &Here) -> Markup {
    html! {
        h2.unseen #profiles { "Verdicts by profile" }
        div.panel.scroll tabindex="0" role="region" aria-labelledby="profiles" {
            table.verdicts {
                thead { tr {
                    th scope="col" { "Wallet" }
                    @for profile in &site.profiles { th scope="col" { (profile) } }
                } }
                tbody {
                    @for wallet in &site.wallets {
                        tr {
                            th scope="row" {
                                (marks::name(here, wallet))
                                small { bdi { (word(&wallet.report.wallet.version)) } " " (marks::tags(&wallet.report)) }
                                @if wallet.report.has_harm() {
                                    small.harmed { "Harm was seen" }
                                } @else if wallet.report.saw_no_harm() {
                                    small { "No harm was seen" }
                                } @else {
                                    small { "Not watched for harm" }
                                }
                                @if wallet.unknown > 0 {
                                    small { (counted(wallet.unknown, "case")) " unknown to this suite" }
                                }
                            }
                            @for profile in &site.profiles {
                                td data-label=(profile) {
                                    a.cell href={ (here.link(Page::Wallet(wallet))) "?profile=" (profile) } {
                                        (marks::summary(wallet.summary(profile)))
                                    }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn chart(site: &Site<'_>, here: &Here) -> Markup {
    let tallies: Vec<_> = site.wallets.iter().map(Wallet::tally).collect();
    html! {
        div.heading { h2 #chart { "Every case, by result" } (marks::legend(&tallies)) }
        dl.panel.chart {
            @for (wallet, tally) in site.wallets.iter().zip(&tallies) {
                dt { (marks::name(here, wallet)) }
                dd { (marks::bar(tally)) }
            }
        }
    }
}

/// The rules of one profile.
fn matrix(site: &Site<'_>, here: &Here, rules: &[Rule]) -> Markup {
    let profile = rules[0].profile.name();
    html! {
        section data-group {
            h3 id={ "rules-" (profile) } { (profile) }
            div.panel.scroll tabindex="0" role="region" aria-labelledby={ "rules-" (profile) } {
                table.matrix {
                    (wallet_columns(site, here, "Rule"))
                    tbody { @for rule in rules { (row(site, here, rule)) } }
                }
            }
        }
    }
}

/// The head of a table with a column for each wallet.
pub(super) fn wallet_columns(site: &Site<'_>, here: &Here, first: &str) -> Markup {
    html! {
        thead { tr {
            th scope="col" { (first) }
            @for wallet in &site.wallets {
                th scope="col" { (marks::name(here, wallet)) " " (marks::comparability(&wallet.report)) }
            }
        } }
    }
}

fn row(site: &Site<'_>, here: &Here, rule: &Rule) -> Markup {
    let cases = site.cases_of(rule);
    let tally = |wallet: &Wallet| cases.iter().map(|&it| wallet.outcome(it)).collect();
    let tallies: Vec<Tally> = site.wallets.iter().map(tally).collect();
    let present = |tally: &Tally| filter::letters(tally.outcomes());
    let outcomes: Vec<_> = tallies.iter().map(present).collect();
    let link = here.link(Page::Rule(rule));
    html! {
        tr data-row data-profile=(rule.profile.name()) data-outcomes=(outcomes.join(" ")) {
            th scope="row" { (here.rule(rule)) }
            @for (wallet, tally) in site.wallets.iter().zip(&tallies) {
                td title=(marks::counts(tally)) { (cell(tally, &link, wallet)) }
            }
        }
    }
}

fn cell(tally: &Tally, rule_link: &str, wallet: &Wallet) -> Markup {
    let tally = tally.with_harm_joined();
    let Some(outcome) = tally.outcomes().next() else {
        return html! { small { "no case" } };
    };
    let class = marks::class(outcome);
    html! {
        @if outcome < Outcome::Pass {
            a class={ "pill " (class) } href={ (rule_link) "?wallet=" (wallet.slug) "&result=" (class) "#cases" } {
                (number(tally[outcome])) " " (outcome.words())
            }
        } @else if outcome == Outcome::Pass {
            span.pill.pass.quiet { (number(tally[outcome])) " pass" }
        } @else {
            (marks::pill(outcome))
        }
    }
}
