//! One wallet's result in one case. All of its text comes from a result file.

use maud::{Markup, html};
use plan_conformance_reports::{CaseResult, Outcome, inert_lines};

use super::text::{line, number};

/// What the wallet did, or why it was not asked, in a few words.
pub(super) fn brief(result: &CaseResult) -> Markup {
    let reason = result.skip.as_ref().map(|it| &it.reason);
    html! {
        @if let Some(words) = result.observed.as_ref().or(reason) { bdi { (line(words)) } }
        @if result.compared == Some(false) { " " span.tag.caution { "its reading was not compared" } }
        @if let Some(bytes) = result.peak_memory_bytes {
            " " span.tag { "peak " (number(usize::try_from(bytes >> 20).unwrap_or(usize::MAX))) " MiB" }
        }
        @if result.known.is_some() && result.is_failure() { " " span.tag.caution { "known" } }
    }
}

/// What went wrong, for a page that already states the rule and the case.
pub(super) fn detail(result: &CaseResult) -> Markup {
    let Some(detail) = result
        .detail
        .as_ref()
        .filter(|_| Outcome::of(result).is_trouble())
    else {
        return html! {};
    };
    rows(&[
        ("expected", &detail.expected),
        ("observed", &detail.observed),
        ("known", result.known.as_deref().unwrap_or_default()),
        ("log", &detail.log),
    ])
}

/// What went wrong, with all that the file says of the case. `again` repeats it.
pub(super) fn full_detail(result: &CaseResult, again: &str) -> Markup {
    let Some(detail) = result
        .detail
        .as_ref()
        .filter(|_| Outcome::of(result).is_trouble())
    else {
        return html! {};
    };
    rows(&[
        ("rule", &format!("{}: {}", result.rule, detail.statement)),
        ("sent", &detail.sent),
        ("expected", &detail.expected),
        ("observed", &detail.observed),
        ("why", &detail.why),
        ("known", result.known.as_deref().unwrap_or_default()),
        ("log", &detail.log),
        ("again", again),
    ])
}

fn rows(rows: &[(&str, &str)]) -> Markup {
    html! {
        dl.detail {
            @for (label, text) in rows.iter().filter(|it| !it.1.is_empty()) {
                dt { (label) " " } dd { (inert_lines(text).join("\n")) " " }
            }
        }
    }
}
