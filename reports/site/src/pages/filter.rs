//! The form that narrows a list. `site.js` makes it work, and without a script it stays hidden.
//!
//! A row has `data-row`, and a `data-` attribute for each menu. The search reads its `.id`, its
//! `.text` and its `data-words`. A row with `data-row="rule"` shows only as a hit of a search.
//! A part of a row with `data-wallet` is hidden while another wallet is chosen.
//!
//! `data-outcomes` has a word for
//! each wallet, in the order of the wallet menu: a letter for each outcome that it had there.

use maud::{Markup, html};
use plan_conformance_cases::{Case, Level};
use plan_conformance_reports::Outcome;

use super::marks::{self, class};
use super::text::word;
use crate::wallet::Wallet;

/// The search box, followed by `menus`. `noun` is what the rows are, in the plural.
pub(super) fn form(noun: &str, menus: &[Markup]) -> Markup {
    html! {
        form.filter data-filter=(noun) data-untested=(letters([Outcome::NotRun, Outcome::NotClaimed, Outcome::NotApplicable])) hidden role="search" aria-label={ "Filter the " (noun) } {
            label.query {
                span { "Search " kbd aria-hidden="true" { "/" } }
                input type="search" name="q" autocomplete="off" spellcheck="false" placeholder={ "Words in the " (noun) };
            }
            @for menu in menus { (menu) }
            output aria-live="polite" {}
        }
        p.empty data-empty hidden { "Nothing matches. " button type="button" { "Clear the filter" } }
    }
}

pub(super) fn profiles<'a>(names: impl IntoIterator<Item = &'a str>) -> Markup {
    menu(
        "Profile",
        "profile",
        html! { @for name in names { option value=(word(name)) { (word(name)) } } },
    )
}

pub(super) fn levels() -> Markup {
    menu(
        "Level",
        "level",
        html! { @for level in Level::ALL { option { (level.name()) } } },
    )
}

pub(super) fn wallets(wallets: &[Wallet]) -> Markup {
    menu(
        "Wallet",
        "wallet",
        html! { @for it in wallets { option value=(it.slug) { (it.name) } } },
    )
}

pub(super) fn outcomes() -> Markup {
    let problems = letters(marks::outcomes().filter(|it| it.is_problem()));
    let options = html! {
        option value="not-passed" data-letters=(problems) { "ran, and did not pass" }
        @for it in marks::outcomes() { option value=(class(it)) data-letters=(letters([it])) { (it.words()) } }
    };
    menu("Result", "result", options)
}

pub(super) fn menu(label: &str, name: &str, options: Markup) -> Markup {
    html! { label { span { (label) } select name=(name) { option value="" { "any" } (options) } } }
}

/// The `data-words` of a case.
pub(super) fn words(case: &Case) -> String {
    let rule = case.rule();
    Vec::from_iter(
        [&*rule.id, &rule.keywords]
            .into_iter()
            .chain(case.keywords()),
    )
    .join(" ")
}

/// One wallet's word in `data-outcomes`.
pub(super) fn letters(outcomes: impl IntoIterator<Item = Outcome>) -> String {
    outcomes.into_iter().map(letter).collect()
}

/// The `data-outcomes` of the case at `position`.
pub(super) fn outcomes_in(wallets: &[Wallet], position: usize) -> String {
    wallets
        .iter()
        .flat_map(|it| [letter(it.outcome(position)), ' '])
        .collect()
}

fn letter(outcome: Outcome) -> char {
    let shown = match outcome {
        Outcome::AdvisoryHarm => Outcome::Harm,
        other => other,
    };
    char::from(b'a' + shown as u8)
}
