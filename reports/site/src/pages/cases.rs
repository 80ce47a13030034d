//! The list of cases: all of them, or those of one rule. The first is the site's search too.

use maud::{Markup, html};
use plan_conformance_cases::{Rule, Standard, rules};

use super::text::{level, prose};
use super::{Here, filter, marks, words};
use crate::model::Site;

pub(super) fn page(site: &Site<'_>, here: &Here) -> Markup {
    html! {
        h1 { "Cases" }
        p.lede {
            "Each case gives a wallet one input, and tests one rule. The search also finds rules, \
            open questions, and the names of fields and functions."
        }
        (words::folded())
        (filter::form("cases", &[
            filter::profiles(site.profiles.iter().copied()),
            filter::levels(),
            filter::wallets(&site.wallets),
            filter::outcomes(),
        ]))
        ul.panel.rows data-group {
            @for rule in rules() { (found_rule(here, rule)) }
            (rows(site, here, 0..site.corpus.cases().len()))
        }
    }
}

fn found_rule(here: &Here, rule: &Rule) -> Markup {
    html! {
        li hidden data-row="rule" data-profile=(rule.profile.name()) data-words=(rule.keywords) {
            div { (here.rule(rule)) } " " span.tag { "rule" }
        }
    }
}

pub(super) fn rows(site: &Site<'_>, here: &Here, positions: impl Iterator<Item = usize>) -> Markup {
    html! {
        @for position in positions {
            @let case = site.case(position);
            li data-row data-profile=(case.profile().name()) data-level=(level(case))
                data-words=(filter::words(case)) data-outcomes=(filter::outcomes_in(&site.wallets, position)) {
                div {
                    (here.case(case)) " "
                    span.tag { (level(case)) } " "
                    small.text {
                        @if let Some(it) = Standard::ALL.iter().find_map(|&it| case.question(it)) { (prose(it)) " " }
                        (prose(case.why()))
                    }
                }
                " " (marks::pills(&site.tally(position)))
            }
        }
    }
}
