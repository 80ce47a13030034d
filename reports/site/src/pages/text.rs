//! Words and numbers as the pages write them.

use maud::{Markup, html};
use plan_conformance_cases::{Case, Profile, Standard};
use plan_conformance_reports::inert;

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
    inert(text, 300)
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
pub(super) fn main_standard(case: &Case) -> Standard {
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

/// The title of the text that a profile's rules come from, as a link.
pub(super) fn contract(profile: Profile, standard: Standard) -> Markup {
    match profile.sibling() {
        Some(it) => html! { a href=(it.address) rel="noreferrer" { (it.title) } },
        None => source(standard),
    }
}

/// A standard's title, as a link to its text.
pub(super) fn source(standard: Standard) -> Markup {
    let (title, address) = match standard {
        Standard::Ekubo => (
            "Build a plan producer",
            "https://docs.ekubo.org/wallet/producers",
        ),
        Standard::Erc8410 => (
            "Draft ERC-8410",
            "https://github.com/ethereum/ERCs/pull/1992",
        ),
        other => return html! { (other.name()) },
    };
    html! { a href=(address) rel="noreferrer" { (title) } }
}
