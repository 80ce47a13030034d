//! One wallet's result in one case. Its text may come from a result file.

use maud::{Markup, html};
use plan_conformance_reports::{CaseResult, Outcome, inert_ends, inert_lines};

use super::text::{command, line, number, prose};

/// More steps than any scenario of ours has.
const MAX_STEPS: usize = 100;

/// What the wallet did, or why it was not asked, in a few words.
pub(super) fn words(result: &CaseResult) -> Option<&str> {
    let reason = result.skip.as_ref().map(|it| &*it.reason);
    result
        .open_answer()
        .or(result.answer.as_deref())
        .or(result.observed.as_deref())
        .or(reason)
}

/// The same, with what else the run noted.
pub(super) fn brief(result: &CaseResult) -> Markup {
    html! {
        @if let Some(words) = words(result) { bdi { (line(words)) } }
        @if result.compared == Some(false) && Outcome::of(result) != Outcome::NotCompared { " " span.tag.caution { "its reading was not compared" } }
        @if let Some(bytes) = result.peak_memory_bytes { " " (peak(bytes)) }
        @if result.known.is_some() && result.is_failure() { " " span.tag.caution { "known" } }
    }
}

pub(super) fn peak(bytes: u64) -> Markup {
    html! { span.tag { "peak " (number(usize::try_from(bytes >> 20).unwrap_or(usize::MAX))) " MiB" } }
}

/// The rows of a failure, without the empty ones and those in `left_out`.
pub(super) fn detail_list(result: &CaseResult, again: &str, left_out: &[&str]) -> Markup {
    let rows = result.detail_rows(again);
    let steps = result.detail.as_ref().map_or(&[][..], |it| &it.scenario);
    html! {
        dl.detail {
            @for (label, text) in rows.iter().filter(|it| !it.1.is_empty() && !left_out.contains(&it.0)) {
                dt { (label) " " }
                @match *label {
                    "scenario" => dd { (scenario(steps, &|it| (result.failed_step() == Some(it)).then(|| html! { "Failed here" }))) },
                    "again" => dd { (command(text)) },
                    // The wallet's own backticks mark nothing.
                    "observed" | "log" | "known" => dd.verbatim { (inert_lines(text).join("\n")) " " },
                    _ => dd { @for it in inert_lines(text) { div { (prose(&it)) " " } } },
                }
            }
        }
    }
}

/// The steps of a scenario. `failures` says who failed at the step with a number.
pub(super) fn scenario(steps: &[String], failures: &dyn Fn(usize) -> Option<Markup>) -> Markup {
    html! {
        ol.steps {
            @for (step, number) in steps.iter().zip(1..).take(MAX_STEPS) {
                @let failed = failures(number);
                li.failed[failed.is_some()] {
                    (prose(&inert_ends(step, 1000)))
                    @if let Some(it) = failed { " " strong { (it) } }
                }
            }
        }
    }
}
