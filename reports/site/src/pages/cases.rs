//! The list of cases: all of them, or those of one rule.

use maud::{Markup, html};

use super::text::{level, prose};
use super::{Here, filter, marks};
use crate::model::Site;

pub(super) fn page(site: &Site<'_>, here: &Here) -> Markup {
    html! {
        h1 { "Cases" }
        p.lede { "Each case gives a wallet one input, and cites one rule. Its page has the exact bytes." }
        (filter::form("cases", &[
            filter::profiles(site.profiles.iter().copied()),
            filter::levels(),
            filter::wallets(&site.wallets),
            filter::outcomes(),
        ]))
        (list(site, here, 0..site.corpus.cases().len()))
    }
}

pub(super) fn list(site: &Site<'_>, here: &Here, positions: impl Iterator<Item = usize>) -> Markup {
    html! {
        ul.panel.rows data-group {
            @for position in positions {
                @let case = site.case(position);
                li data-row data-profile=(case.profile().name()) data-level=(level(case))
                    data-words=(case.rule().id) data-outcomes=(filter::outcomes_in(&site.wallets, position)) {
                    div {
                        (here.case(case)) " "
                        span.tag { (level(case)) } " "
                        small { (prose(case.why())) }
                    }
                    " " (marks::pills(&site.tally(position)))
                }
            }
        }
    }
}
