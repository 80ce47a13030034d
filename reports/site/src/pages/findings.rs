//! The findings of a run, on a wallet's page, a producer's page and the one-page report.

use std::collections::BTreeSet;

use maud::{Markup, html};
use plan_conformance_reports::{CaseResult, Finding, Findings, Outcome, Weight, again, inert_ends};

use super::text::{counted, line, prose, word};
use super::{Here, Page, filter, marks, result};

/// The first examples are shown open. More would bury the list.
const OPEN_EXAMPLES: usize = 6;

/// Where the pages of the cases are, with the wallet's part in their anchors.
pub(super) type CasePages<'a> = Option<(&'a Here, &'a str)>;

pub(super) fn list(findings: &Findings<'_>, pages: CasePages<'_>) -> Markup {
    html! {
        @for (weight, section) in findings.by_weight() {
            section data-group {
                h3 { (weight.heading()) ": " (counted(section.len(), "finding")) }
                p.aside { (weight.meaning()) }
                ul.findings { @for it in section { (finding(findings, it, pages)) } }
            }
        }
    }
}

fn finding(findings: &Findings<'_>, finding: &Finding<'_>, pages: CasePages<'_>) -> Markup {
    let example = findings.explained(finding.first());
    let words = |of: fn(&CaseResult) -> &String| {
        let all = BTreeSet::from_iter(finding.results().map(of));
        Vec::from_iter(all.into_iter().map(|it| word(it))).join(" ")
    };
    let outcomes = BTreeSet::from_iter(finding.results().map(Outcome::of));
    let count = finding.results().count();
    let detail = example.detail.as_ref();
    let is_open = finding.number <= OPEN_EXAMPLES && finding.weight() != Weight::Known;
    html! {
        li.panel id={ "finding-" (finding.number) } data-row data-profile=(words(|it| &it.profile))
            data-level=(words(|it| &it.level)) data-words=(line(&example.rule)) data-outcomes=(filter::letters(outcomes)) {
            div.heading {
                h4 { "Finding " (finding.number) " " small { (finding.size()) } }
                span {
                    @if example.known.is_some() { span.tag.caution { "known" } " " }
                    (marks::result_pill(&example))
                }
            }
            @if let Some(it) = detail {
                p.text.broken { (prose(&line(&it.statement))) }
                p.text.seen { "Observed: " bdi { (inert_ends(&it.observed, 200)) } }
            }
            details open[is_open] {
                summary { "Example: " bdi.id { (line(&example.id)) } }
                (result::detail_list(&example, &again(findings.report, &example), &[]))
                (more_about(findings, &example, pages))
            }
            @if count > 1 {
                details.members {
                    summary { "All " (counted(count, "case")) }
                    ul { @for it in finding.results() { li { (member(findings, it, pages)) } } }
                }
            }
        }
    }
}

fn more_about(findings: &Findings<'_>, example: &CaseResult, pages: CasePages<'_>) -> Markup {
    let standard = findings.report.standard.parse().ok();
    let case = findings.corpus.get(&example.id);
    let citation = case
        .zip(standard)
        .and_then(|(case, standard)| case.rule().citation(standard));
    let citation =
        citation.or_else(|| super::producers::check(&example.id).map(|it| it.citation()));
    html! {
        p.aside {
            @if let Some((case, (here, slug))) = case.zip(pages) {
                a href={ (here.link(Page::Case(case))) "#wallet-" (slug) } { "The case and its exact input" } ". "
            }
            @if let Some(it) = citation { "The rule comes from " (super::text::citation(it)) "." }
        }
    }
}

/// A link to the case's page. Without one, the whole failure is here.
fn member(findings: &Findings<'_>, member: &CaseResult, pages: CasePages<'_>) -> Markup {
    html! {
        @if let Some((case, (here, slug))) = findings.corpus.get(&member.id).zip(pages) {
            a.id href={ (here.link(Page::Case(case))) "#wallet-" (slug) } { (case.id()) } " " (marks::result_pill(member))
        } @else {
            details {
                summary { bdi.id { (line(&member.id)) } " " (marks::result_pill(member)) }
                (result::detail_list(&findings.explained(member), &again(findings.report, member), &[]))
            }
        }
    }
}
