//! A profile's verdict as an SVG badge.

use maud::{Markup, html};

use crate::{ProfileSummary, Report, Verdict, inert};

const PADDING: usize = 7;

/// The badge of `profile`. One that `report` does not hold reads "not run".
pub fn render(report: &Report, profile: &str) -> String {
    let summaries = report.summaries();
    of_summary(
        report,
        profile,
        summaries.iter().find(|it| it.profile == profile),
    )
}

/// The same, for a caller that has the profile's summary.
pub fn of_summary(report: &Report, profile: &str, summary: Option<&ProfileSummary>) -> String {
    let verdict = summary.filter(|it| !it.is_not_run()).map(|it| it.verdict);
    let standard = report.standard_of(profile).unwrap_or_default();
    let label = format!("{} {}", inert(standard, 20), inert(profile, 20));
    let label = label.trim_start();
    let mut message = summary
        .map_or("not run", |it| it.verdict_words())
        .to_owned();
    // A badge is shown without the report's notes, so it carries those that weaken its claim.
    if verdict == Some(Verdict::Conformant) {
        if let Some(version) = &report.pinned {
            message += &format!(" to {}", inert(version, 20));
        }
        if report.network == "routed" && profile == "fetch" {
            message += " (routed)";
        }
    }
    let harm = summary.and_then(|it| it.harm_words());
    if let Some(harm) = harm {
        message += &format!(", {harm}");
    }
    let colour = match verdict {
        _ if harm.is_some() => "#8f1020",
        Some(Verdict::Conformant) => "#1a7f4b",
        Some(Verdict::NotConformant) => "#c62f3b",
        Some(Verdict::Incomplete) => "#946200",
        _ => "#697180",
    };
    let title = format!(
        "{label}: {message} (plan-conformance {})",
        inert(&report.suite_version, 20)
    );
    let (left, right) = (width(label) + 2 * PADDING, width(&message) + 2 * PADDING);
    let badge = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(left + right) height="20" role="img" aria-label=(title) {
            title { (title) }
            rect width=(left + right) height="20" rx="3" fill="#3b4250" {}
            rect x=(left) width=(right) height="20" rx="3" fill=(colour) {}
            rect x=(left) width="4" height="20" fill=(colour) {}
            g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" {
                (text(label, 0)) (text(&message, left))
            }
        }
    };
    badge.into_string() + "\n"
}

fn text(words: &str, start: usize) -> Markup {
    html! { text x=(start + PADDING) y="14" textLength=(width(words)) { (words) } }
}

/// Close to the width in 11 px Verdana. `textLength` takes up the rest, whichever font is used.
fn width(words: &str) -> usize {
    let tenths = |character| match character {
        'i' | 'j' | 'l' | '.' | ' ' => 35,
        'f' | 'r' | 't' | '-' | '(' | ')' => 45,
        'm' | 'w' => 100,
        other if other.is_ascii() => 66,
        _ => 110,
    };
    words.chars().map(tenths).sum::<usize>().div_ceil(10)
}
