//! What the contract leaves open, and how each wallet answers.

use std::collections::BTreeMap;

use maud::{Markup, html};
use plan_conformance_cases::{Case, Level, Profile, Standard};
use plan_conformance_reports::Outcome;

use super::text::{prose, word};
use super::{Here, filter, marks, words};
use crate::model::Site;
use crate::wallet::Wallet;

pub(super) fn page(site: &Site<'_>, here: &Here) -> Markup {
    let all = 0..site.corpus.cases().len();
    let questions = Vec::from_iter(all.filter(|&it| !open_under(site.case(it)).is_empty()));
    let profile = |position| site.case(position).profile();
    let agreement = html! { option value="differ" { "wallets differ" } option value="agree" { "wallets agree" } };
    html! {
        h1 { "Open questions" }
        p.lede {
            "The contract does not decide these, and both answers are reasonable. Only a crash, a hang, a \
            misreading or harm fails. A producer should not rely on any answer, above all where wallets differ."
        }
        (words::folded())
        (filter::form("questions", &[
            filter::profiles(site.profiles.iter().copied()),
            filter::wallets(&site.wallets),
            filter::menu("Answers", "answers", agreement),
        ]))
        @for group in questions.chunk_by(|&one, &other| profile(one) == profile(other)) {
            @let profile = profile(group[0]);
            section data-group {
                h2 id=(profile.name()) { (profile.name()) " " span.version { (profile.subject()) } }
                ul.panel.rows.split { @for &position in group { (row(site, here, position)) } }
            }
        }
    }
}

fn open_under(case: &Case) -> Vec<Standard> {
    let all = Standard::ALL.iter().copied();
    all.filter(|&it| case.level(it) == Some(Level::Open))
        .collect()
}

fn row(site: &Site<'_>, here: &Here, position: usize) -> Markup {
    let case = site.case(position);
    let standards = open_under(case);
    let (mut answers, mut failed) = (BTreeMap::<&str, Vec<&Wallet>>::new(), Vec::new());
    // Under a standard that decides the case, a result is not an answer.
    let asked = site
        .wallets
        .iter()
        .filter_map(|it| Some((it, it.result(position).filter(|it| it.level == "open")?)));
    for (wallet, result) in asked {
        match result.open_answer() {
            Some(answer) => answers.entry(answer).or_default().push(wallet),
            None if Outcome::of(result).is_problem() => failed.push((wallet, result)),
            None => {}
        }
    }
    let count = answers.values().flatten().count();
    let agreement = match answers.len() {
        0 => "",
        1 if failed.is_empty() && count == 1 => "",
        1 if failed.is_empty() => "agree",
        _ => "differ",
    };
    // Only one standard has these two profiles.
    let is_for_one = standards.len() < Standard::ALL.len()
        && !matches!(case.profile(), Profile::Reads | Profile::Tokens);
    html! {
        li data-row data-profile=(case.profile().name()) data-answers=(agreement) data-words=(filter::words(case))
            data-outcomes=(filter::outcomes_in(&site.wallets, position)) {
            div {
                span.text {
                    @match standards.iter().find_map(|&it| case.question(it)) {
                        Some(question) => (prose(question)),
                        None => { "What does the wallet do here? " (prose(case.why())) }
                    }
                } " "
                @if agreement == "differ" { span.tag.caution { "wallets differ" } " " }
                @if is_for_one { span.tag { "open only under " (standards[0].name()) } " " }
                small { (here.case(case)) }
            }
            div.chips {
                @for (wallet, result) in &failed {
                    div data-wallet=(wallet.slug) { (marks::result_pill(result)) " " (marks::name(here, wallet)) }
                }
                @for (answer, wallets) in &answers {
                    div data-wallets {
                        span.answer { (word(answer)) }
                        @for it in wallets { " " span.who data-wallet=(it.slug) { bdi { (it.name) } (marks::other_standard(it)) } }
                    }
                }
                @if count == 0 && failed.is_empty() { small { "No wallet here was asked." } }
            }
        }
    }
}
