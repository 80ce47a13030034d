//! One wallet's result in one case. All of its text comes from a result file.

use maud::{Markup, html};
use plan_conformance_reports::{CaseResult, Outcome, inert_lines};

use super::text::{line, number};

/// What the wallet did, or why it was not asked, in a few words.
pub(super) fn brief(result: &CaseResult) -> Markup {
    let reason = result.skip.as_ref().map(|it| &it.reason);
    html! {
        @if let Some(words) = result.observed.as_ref().or(reason) { bdi { (line(words)) } }
        @if result.compared == Some(false) && Outcome::of(result) != Outcome::NotCompared { " " span.tag.caution { "its reading was not compared" } }
        @if let Some(bytes) = result.peak_memory_bytes {
            " " span.tag { "peak " (number(usize::try_from(bytes >> 20).unwrap_or(usize::MAX))) " MiB" }
        }
        @if result.known.is_some() && result.is_failure() { " " span.tag.caution { "known" } }
    }
}

/// What went wrong, for a page that already states the rule and the case.
pub(super) fn detail(result: &CaseResult) -> Markup {
    let mut rows = result.detail_rows("");
    rows.retain(|(label, _)| !["rule", "sent", "why"].contains(label));
    html! { @if !rows.is_empty() && Outcome::of(result).is_problem() { (detail_list(&rows)) } }
}

/// The rows of a failure, without the empty ones.
pub(super) fn detail_list(rows: &[(&str, String)]) -> Markup {
    html! {
        dl.detail {
            @for (label, text) in rows.iter().filter(|it| !it.1.is_empty()) {
                dt { (label) " " } dd { (inert_lines(text).join("\n")) " " }
            }
        }
    }
}
