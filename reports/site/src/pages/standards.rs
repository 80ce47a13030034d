//! Where Ekubo's page and draft ERC-8410 ask different things of a wallet.

use maud::{Markup, html};
use plan_conformance_cases::{Case, Level, Rule, Standard, rules};

use super::Here;
use super::case::expectation;
use super::text::{counted, prose, source};
use crate::model::Site;

const BOTH: [Standard; 2] = [Standard::Ekubo, Standard::Erc8410];

pub(super) fn page(site: &Site<'_>, here: &Here) -> Markup {
    let cases = site.corpus.cases().iter();
    let cases = Vec::from_iter(cases.filter(|it| differs_by_standard(it)));
    let rules = Vec::from_iter(rules().iter().filter(|it| levels(it)[0] != levels(it)[1]));
    html! {
        h1 { "Where the two standards disagree" }
        p.lede {
            "Ekubo’s " (source(BOTH[0])) " and " (source(BOTH[1])) " describe one contract. They give "
            a href="#rules" { (counted(rules.len(), "rule")) } " another weight, and judge "
            a href="#cases" { (counted(cases.len(), "case")) } " of their common rules apart."
        }
        (table("cases", "Cases of common rules", "Case", html! {
            @for case in cases {
                tr {
                    th scope="row" { (here.case(case)) " " small { (prose(case.why())) } }
                    @for standard in BOTH { td { (expectation(case, standard)) } }
                }
            }
        }))
        (table("rules", "Rules", "Rule", html! {
            @for rule in rules {
                tr {
                    th scope="row" { (here.rule(rule)) }
                    @for level in levels(rule) {
                        td { @if let Some(it) = level { span.tag { (it.name()) } } @else { "No such rule" } }
                    }
                }
            }
        }))
    }
}

fn levels(rule: &Rule) -> [Option<Level>; 2] {
    BOTH.map(|it| rule.standards.get(&it).map(|it| it.level))
}

/// Whether the case differs in more than follows from its rule's level.
fn differs_by_standard(case: &Case) -> bool {
    let rule_levels = levels(case.rule());
    let [page, draft] = BOTH.map(|it| (case.level(it), case.expect(it)));
    let follows = page.1 == draft.1 && [page.0, draft.0] == rule_levels;
    rule_levels.iter().all(Option::is_some) && page != draft && !follows
}

fn table(id: &str, title: &str, column: &str, rows: Markup) -> Markup {
    html! {
        h2 id=(id) { (title) }
        div.panel.scroll tabindex="0" role="region" aria-labelledby=(id) {
            table.matrix.standards {
                thead { tr { th scope="col" { (column) } @for it in BOTH { th scope="col" { (it.name()) } } } }
                tbody { (rows) }
            }
        }
    }
}
