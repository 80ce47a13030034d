//! Words and numbers as the pages write them.

use maud::{Markup, html};
use plan_conformance_cases::{Case, Citation, Profile, Standard, Text};
use plan_conformance_reports::{inert, inert_ends};

/// The suite's own sentences, in which backticks mark code.
pub(super) fn prose(text: &str) -> Markup {
    html! {
        @for (index, part) in text.split('`').enumerate() {
            @if index % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

/// A word or a name from a result file.
pub(super) fn word(text: &str) -> String {
    inert(text, 40)
}

/// A line from a result file.
pub(super) fn line(text: &str) -> String {
    inert_ends(text, 300)
}

/// Such as `2,115`.
pub(crate) fn number(value: usize) -> String {
    match value {
        0..1000 => value.to_string(),
        _ => format!("{},{:03}", number(value / 1000), value % 1000),
    }
}

/// Such as `1 case` or `2,115 cases`.
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        number(count),
        if count == 1 { "" } else { "s" }
    )
}

/// The first standard that covers `case`, whose level and question the lists show.
fn main_standard(case: &Case) -> Standard {
    let covering = Standard::ALL.iter().find(|&&it| case.level(it).is_some());
    *covering.unwrap_or(&Standard::Ekubo)
}

pub(super) fn level(case: &Case) -> &'static str {
    case.level(main_standard(case))
        .map_or("not covered", |it| it.name())
}

/// The standards that a page tells apart, with their names. A sibling contract is its own.
pub(super) fn standards(profile: Profile) -> Vec<(Standard, &'static str)> {
    match profile.sibling() {
        Some(_) => vec![(Standard::Ekubo, profile.name())],
        None => Vec::from_iter(Standard::ALL.iter().map(|&it| (it, it.name()))),
    }
}

/// A text's title, as a link to it.
pub(super) fn source(text: Text) -> Markup {
    html! { a href=(text.address) rel="noreferrer" { (text.title) } }
}

/// A link to a place in a text.
pub(super) fn citation(it: Citation<'_>) -> Markup {
    html! { a href=(it.address()) rel="noreferrer" { (it.text.title) ", “" (prose(it.section)) "”" } }
}

/// Text to paste. `site.js` adds a button that copies it.
pub(super) fn command(text: &str) -> Markup {
    html! { div.command { pre { (text) } } }
}
