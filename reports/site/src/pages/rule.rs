//! A rule's page: its source, who keeps it, and its cases.

use maud::{Markup, html};
use plan_conformance_cases::{Rule, rules};
use plan_conformance_reports::Tally;

use super::text::{citation, counted, prose, standards};
use super::{Here, Page, cases, filter, marks, words};
use crate::model::Site;

pub(super) fn page(site: &Site<'_>, here: &Here, rule: &Rule) -> Markup {
    let positions = site.cases_of(rule);
    let shadow = rules()
        .iter()
        .find(|it| Some(&it.id) == rule.shadowed_by.as_ref());
    html! {
        p.kind {
            "Rule of " a href={ (here.link(Page::Overview)) "#rules-" (rule.profile.name()) } { (rule.profile.name()) }
        }
        h1.id { (rule.id) }
        p.lede { (prose(&rule.statement)) }
        dl.panel.facts {
            @for (standard, name) in standards(rule.profile) {
                dt { "Under " (name) }
                dd {
                    @match rule.standards.get(&standard).zip(rule.citation(standard)) {
                        Some((it, place)) => {
                            span.tag { (it.level.name()) } " " (citation(place)) small { (words::of_level(it.level)) }
                        }
                        None => "This standard has no such rule.",
                    }
                }
            }
            @if let Some(why) = &rule.unreachable { dt { "Why no case tests it" } dd { (prose(why)) } }
            @if let Some(other) = shadow {
                dt { "Always broken first" } dd { a.id href=(here.link(Page::Rule(other))) { (other.id) } }
            }
        }
        @if positions.is_empty() {
            p.notice { "No case tests this rule, so no wallet was tested on it." }
        } @else {
            h2 #wallets { "Who keeps it" }
            p.aside { "Only the wallets that were tested on this rule are shown." }
            dl.panel.chart {
                @for wallet in &site.wallets {
                    @let tally: Tally = positions.iter().map(|&it| wallet.outcome(it)).collect();
                    @if tally.was_played() {
                        dt { (marks::name(here, wallet)) (marks::comparability(wallet)) }
                        dd { (marks::bar(&tally)) }
                    }
                }
            }
            h2 #cases { (counted(positions.len(), "case")) }
            (filter::form("cases", &[filter::levels(), filter::wallets(&site.wallets), filter::outcomes()]))
            ul.panel.rows data-group { (cases::rows(site, here, positions.iter().copied())) }
        }
    }
}
