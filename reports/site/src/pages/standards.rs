//! Where Ekubo's page and draft ERC-8410 ask different things of a wallet.

use maud::{Markup, html};
use plan_conformance_cases::{Case, Level, Rule, Standard, rules};

use super::case::expectation;
use super::text::{citation, counted, prose, source};
use super::{Here, words};
use crate::model::Site;

const BOTH: [Standard; 2] = [Standard::Ekubo, Standard::Erc8410];

pub(super) fn page(site: &Site<'_>, here: &Here) -> Markup {
    let cases = site.corpus.cases().iter();
    let cases = Vec::from_iter(cases.filter(|it| differs_by_standard(it)));
    let rules = Vec::from_iter(rules().iter().filter(|it| levels(it)[0] != levels(it)[1]));
    html! {
        h1 { "Where the two standards disagree" }
        p.lede {
            "“" (source(BOTH[0].text())) "” and “" (source(BOTH[1].text())) "” describe one contract. They give "
            a href="#rules" { (counted(rules.len(), "rule")) } " different levels, and they judge "
            a href="#cases" { (counted(cases.len(), "case")) } " of their common rules differently."
        }
        (words::folded())
        (table("cases", "Cases of common rules", "Case", html! {
            @for case in cases {
                tr {
                    th scope="row" { (here.case(case)) " " small { (prose(case.why())) } }
                    @for standard in BOTH { td data-label=(standard.name()) { (expectation(case, standard)) } }
                }
            }
        }))
        (table("rules", "Rules", "Rule", html! {
            @for rule in rules {
                tr {
                    th scope="row" { (here.rule(rule)) }
                    @for (standard, level) in BOTH.into_iter().zip(levels(rule)) {
                        td data-label=(standard.name()) {
                            @if let Some((level, place)) = level.zip(rule.citation(standard)) {
                                span.tag { (level.name()) } " " small { (citation(place)) }
                            } @else { "No such rule" }
                        }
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
        table.panel.standards aria-labelledby=(id) {
            thead { tr { th scope="col" { (column) } @for it in BOTH { th scope="col" { (it.name()) } } } }
            tbody { (rows) }
        }
    }
}
