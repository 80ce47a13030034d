//! What the contract leaves open, and how each wallet answers.

use std::collections::BTreeSet;

use maud::{Markup, html};
use plan_conformance_cases::Standard;
use plan_conformance_reports::Outcome;

use super::overview::wallet_columns;
use super::text::{main_standard, prose, word};
use super::{Here, filter, marks};
use crate::model::Site;
use crate::wallet::Wallet;

pub(super) fn page(site: &Site<'_>, here: &Here) -> Markup {
    let asking = |position| {
        let case = site.case(position);
        let asks = |&it: &Standard| Some((position, it, case.level(it).and(case.question(it))?));
        Standard::ALL.iter().find_map(asks)
    };
    let questions: Vec<_> = (0..site.corpus.cases().len()).filter_map(asking).collect();
    let profile = |position| site.case(position).profile().name();
    let agreement = html! { option value="differ" { "wallets differ" } option value="agree" { "wallets agree" } };
    html! {
        h1 { "Open questions" }
        p.lede {
            "Here the contract is silent, and either answer is defensible. Only a crash, a hang or a \
            misreading fails. A producer should rely on no answer, least of all where wallets differ."
        }
        (filter::form("questions", &[
            filter::profiles(site.profiles.iter().copied()),
            filter::wallets(&site.wallets),
            filter::menu("Answers", "answers", agreement),
        ]))
        @for group in questions.chunk_by(|one, other| profile(one.0) == profile(other.0)) {
            @let name = profile(group[0].0);
            section data-group {
                h2 id=(name) { (name) }
                div.panel.scroll tabindex="0" role="region" aria-labelledby=(name) {
                    table.matrix {
                        (wallet_columns(site, here, "Question"))
                        tbody {
                            @for &(position, standard, question) in group { (row(site, here, position, standard, question)) }
                        }
                    }
                }
            }
        }
    }
}

fn row(
    site: &Site<'_>,
    here: &Here,
    position: usize,
    standard: Standard,
    question: &str,
) -> Markup {
    let case = site.case(position);
    let answers: Vec<_> = site
        .wallets
        .iter()
        .filter_map(|it| answer(it, position))
        .collect();
    let agreement = match (answers.len(), answers.iter().collect::<BTreeSet<_>>().len()) {
        (0 | 1, _) => "",
        (_, 1) => "agree",
        _ => "differ",
    };
    html! {
        tr data-row data-profile=(case.profile().name()) data-answers=(agreement) {
            th scope="row" {
                (prose(question)) " "
                @if agreement == "differ" { span.tag.caution { "wallets differ" } " " }
                @if standard != main_standard(case) { span.tag { "open only under " (standard.name()) } " " }
                small { (here.case(case)) }
            }
            @for wallet in &site.wallets {
                td {
                    @match answer(wallet, position) {
                        Some(it) => { span.answer.yes[matches!(it, "accepted" | "yes")] { (word(it)) } }
                        None => (marks::pill(wallet.outcome(position))),
                    }
                }
            }
        }
    }
}

fn answer(wallet: &Wallet, position: usize) -> Option<&str> {
    let result = wallet
        .result(position)
        .filter(|it| matches!(Outcome::of(it), Outcome::Pass | Outcome::NotCompared))?;
    result.observed.as_deref()
}
