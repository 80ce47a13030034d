//! A rule's page: its source, who keeps it, and its cases.

use maud::{Markup, html};
use plan_conformance_cases::{Rule, rules};
use plan_conformance_reports::Tally;

use super::text::{contract, counted, prose, standards};
use super::{Here, Page, cases, filter, marks};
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
                    @match rule.standards.get(&standard) {
                        Some(it) => {
                            span.tag { (it.level.name()) } " " (contract(rule.profile, standard)) ", “" (prose(&it.section)) "”"
                        }
                        None => "This standard has no such rule.",
                    }
                }
            }
            @if let Some(why) = &rule.unreachable { dt { "No case can reach it" } dd { (prose(why)) } }
            @if let Some(other) = shadow {
                dt { "Fires before it" } dd { a.id href=(here.link(Page::Rule(other))) { (other.id) } }
            }
        }
        @if positions.is_empty() {
            p.notice { "No case cites this rule, so no wallet was tested on it." }
        } @else {
            h2 #wallets { "Who keeps it" }
            dl.panel.chart {
                @for wallet in &site.wallets {
                    @let tally: Tally = positions.iter().map(|&it| wallet.outcome(it)).collect();
                    dt { (marks::name(here, wallet)) " " (marks::comparability(&wallet.report)) }
                    dd { (marks::bar(&tally)) }
                }
            }
            h2 #cases { (counted(positions.len(), "case")) }
            (filter::form("cases", &[filter::levels(), filter::wallets(&site.wallets), filter::outcomes()]))
            (cases::list(site, here, positions.iter().copied()))
        }
    }
}
