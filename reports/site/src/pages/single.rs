//! One result file as one page, which needs no other file.

use maud::{Markup, html};
use plan_conformance_reports::{CaseResult, Findings, Outcome};

use super::text::{line, prose, word};
use super::{filter, findings, layout, marks, result, run};

pub(crate) fn single(found: &Findings<'_>) -> Markup {
    let report = found.report;
    let name = word(&report.wallet.name);
    let profiles = report.summaries();
    let main = html! {
        p.kind { "Conformance report" }
        (run::head(&name, report, &profiles, &[]))
        h2 #failures { "Findings" }
        p.aside { (run::lead(found)) }
        (filter::form("findings and cases", &[
            filter::profiles(profiles.iter().map(|it| &*it.profile)),
            filter::levels(),
            filter::outcomes(),
        ]))
        (findings::list(found, None))
        (others("cases", "The other cases", report.cases.iter()))
    };
    layout::of_single(&name, &main)
}

/// The results that are in no finding, for cases that have no page to link to. Answers to open
/// questions come first.
pub(super) fn others<'a>(
    id: &str,
    title: &str,
    cases: impl Iterator<Item = &'a CaseResult>,
) -> Markup {
    let is_listed =
        |it: &&CaseResult| !Outcome::of(it).is_problem() && Outcome::of(it) != Outcome::NotClaimed;
    let mut cases = Vec::from_iter(cases.filter(is_listed));
    cases.sort_by_key(|it| {
        (
            !it.declines_open_input(),
            it.open_answer().is_none(),
            Outcome::of(it),
        )
    });
    html! {
        @if !cases.is_empty() {
            section data-group {
                h2 id=(id) { (title) }
                ul.panel.rows { @for case in cases { (row(case)) } }
            }
        }
    }
}

fn row(case: &CaseResult) -> Markup {
    html! {
        li data-row data-profile=(word(&case.profile)) data-level=(word(&case.level))
            data-words=(line(&case.rule)) data-outcomes=(filter::letters([Outcome::of(case)])) {
            div {
                bdi.id { (line(&case.id)) } " "
                @if !case.level.is_empty() { span.tag { (word(&case.level)) } " " }
                small {
                    @if let Some(question) = &case.question { span.text { (prose(&line(question))) } " " }
                    (result::brief(case))
                }
            }
            " " (marks::result_pill(case))
        }
    }
}
