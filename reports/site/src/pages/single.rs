//! One result file as one page, which shows only what is in the file.

use maud::{Markup, html};
use plan_conformance_reports::{CaseResult, Outcome, Report, again};

use super::text::{line, prose, word};
use super::{filter, layout, marks, result, wallet};

/// The first failures are shown open, and more would bury the list.
const OPEN_ROWS: usize = 3;

pub(crate) fn single(report: &Report) -> Markup {
    let name = word(&report.wallet.name);
    let profiles = report.summaries();
    let main = html! {
        p.kind { "Conformance report" }
        (wallet::head(&name, report, &profiles, &[]))
        h2 #cases { "Cases, the gravest first" }
        (filter::form("cases", &[
            filter::profiles(profiles.iter().map(|it| &*it.profile)),
            filter::levels(),
            filter::outcomes(),
        ]))
        (list(report, report.cases.iter().chain(&report.untraced).collect()))
    };
    layout::of_single(&name, &main)
}

/// Results whose cases have no page to link to.
pub(super) fn list(report: &Report, mut cases: Vec<&CaseResult>) -> Markup {
    cases.sort_by_key(|it| (it.harm_rank(), Outcome::of(it)));
    html! {
        ul.panel.rows data-group {
            @for (index, case) in cases.into_iter().enumerate() { (row(report, case, index)) }
        }
    }
}

/// The row at `index` of a list.
pub(super) fn row(report: &Report, case: &CaseResult, index: usize) -> Markup {
    let outcome = Outcome::of(case);
    html! {
        li data-row data-profile=(word(&case.profile)) data-level=(word(&case.level))
            data-words=(line(&case.rule)) data-outcomes=(filter::letters([outcome])) {
            div {
                bdi.id { (line(&case.id)) } " "
                @if !case.level.is_empty() { span.tag { (word(&case.level)) } " " }
                @if outcome.is_problem() && case.detail.is_some() {
                    details open[index < OPEN_ROWS] {
                        summary { (result::brief(case)) @if case.observed.is_none() { "what happened" } " " }
                        (result::detail_list(&case.detail_rows(&again(report, case))))
                    }
                } @else {
                    small {
                        @if let Some(question) = &case.question { (prose(&line(question))) " " }
                        (result::brief(case))
                    }
                }
            }
            " " (marks::result_pill(case))
        }
    }
}
