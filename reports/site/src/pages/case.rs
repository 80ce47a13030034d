//! A case's page: what it asks, what each wallet did, and its exact input.

use std::collections::BTreeMap;

use maud::{Markup, html};
use plan_conformance_cases::{Case, Standard};
use plan_conformance_reports::{CaseResult, Outcome, again, inert, inert_ends};

use super::text::{citation, command, counted, line, prose, standards};
use super::{Here, Page, marks, result, words};
use crate::Input;
use crate::input::Excerpt;
use crate::model::Site;
use crate::wallet::Wallet;

/// The rows of a failure that the page has above it.
const ON_THE_PAGE: [&str; 6] = ["rule", "sent", "twin", "differs", "scenario", "why"];

pub(super) fn page(site: &Site<'_>, here: &Here, case: &Case) -> Markup {
    let position = site.position(case.id());
    let mut commands = Vec::from_iter(
        standards(case.profile())
            .into_iter()
            .map(|it| case.command(it.0)),
    );
    commands.dedup();
    html! {
        p.kind {
            "Case of the profile " a href={ (here.link(Page::Cases)) "?profile=" (case.profile().name()) } { (case.profile().name()) }
            ", since suite " (case.since())
        }
        h1.id { (case.id()) }
        p.lede { (prose(case.why())) }
        (facts(site, here, case))
        @if let Some(position) = position { (scenario(site, case, position)) (wallets(site, here, position)) }
        h2 #run { "Run it" }
        @for it in commands { (command(&it)) }
        p.aside {
            code { "./my-adapter" } " is the small program that passes the suite’s requests to your wallet. Add "
            code { "--trace" } " after the case’s id to see the whole exchange."
        }
        @if let Some(own) = site.input(case.id()) {
            (against_twin(site, case, own))
            (input(case, own))
        }
    }
}

fn facts(site: &Site<'_>, here: &Here, case: &Case) -> Markup {
    let (twinned, description) = (site.twinned_with(case), case.describe(site.corpus));
    let twin = case.twin().and_then(|it| site.corpus.get(it));
    let sentences =
        |all: &[String]| html! { @for it in all { div { (prose(&inert_ends(it, 1000))) } } };
    html! {
        dl.panel.facts {
            dt { "Rule" }
            dd { (here.rule(case.rule())) }
            @if !description.given.is_empty() { dt { "Input" } dd { (sentences(&description.given)) } }
            @if let Some(twin) = twin { dt { "Twin" } dd { (here.case(twin)) " " small { (words::TWIN) } } }
            @if !description.difference.is_empty() { dt { "Difference" } dd { (sentences(&description.difference)) } }
            @for (standard, name) in standards(case.profile()) {
                dt { "Under " (name) }
                dd {
                    (expectation(case, standard))
                    @if let Some((level, place)) = case.level(standard).zip(case.rule().citation(standard)) {
                        small { (words::of_level(level)) " See " (citation(place)) "." }
                    }
                }
            }
            @if !twinned.is_empty() {
                dt { "Twin of" }
                dd { details {
                    summary { (counted(twinned.len(), "case")) " whose refusal counts only if the wallet passes this one" }
                    ul { @for &position in twinned { li { (here.case(site.case(position))) } } }
                } }
            }
        }
    }
}

pub(super) fn expectation(case: &Case, standard: Standard) -> Markup {
    let Some((level, duty)) = case.level(standard).zip(case.duty(standard)) else {
        return html! { "This standard does not cover the case." };
    };
    html! {
        span.tag { (level.name()) } " "
        @if let Some(question) = case.question(standard) { (prose(question)) " " }
        (prose(&inert_ends(&duty, 2000)))
    }
}

fn scenario(site: &Site<'_>, case: &Case, position: usize) -> Markup {
    let steps = &case.describe(site.corpus).steps;
    if steps.is_empty() {
        return html! {};
    }
    let failed =
        |wallet: &'_ Wallet| Some((wallet.result(position)?.failed_step()?, wallet.name.clone()));
    let failed = Vec::from_iter(site.wallets.iter().filter_map(failed));
    let failures = |step| {
        let names = Vec::from_iter(failed.iter().filter(|it| it.0 == step).map(|it| &*it.1));
        (!names.is_empty()).then(|| html! { "Failed here: " bdi { (names.join(", ")) } })
    };
    html! {
        h2 #scenario { "Scenario" }
        p.aside {
            "The wallet starts with a new account that has 100 ether, on a test chain. Names such as "
            code { "token" } " and " code { "swap" } " are the suite’s own smart contracts on that chain."
        }
        div.panel { (result::scenario(steps, &failures)) }
    }
}

/// Each failure has its own row. The other wallets share a row if they did the same.
fn wallets(site: &Site<'_>, here: &Here, position: usize) -> Markup {
    let (mut failures, mut others) = (
        Vec::<(&Wallet, &CaseResult)>::new(),
        BTreeMap::<_, Vec<_>>::new(),
    );
    for wallet in &site.wallets {
        match (wallet.outcome(position), wallet.result(position)) {
            (outcome, Some(it)) if outcome.is_problem() => failures.push((wallet, it)),
            (outcome, it) => {
                let words = it.map_or(Some("the case is newer than the run"), result::words);
                let peak = it.and_then(|it| it.peak_memory_bytes);
                others
                    .entry((!outcome.is_judged(), outcome, words))
                    .or_default()
                    .push((wallet, peak));
            }
        }
    }
    failures.sort_by_key(|(_, it)| (it.harm_rank(), Outcome::of(it)));
    html! {
        h2 #wallets { "What each wallet did" }
        dl.panel.facts.results {
            @for (wallet, it) in failures {
                dt id={ "wallet-" (wallet.slug) } { (marks::name(here, wallet)) (marks::comparability(wallet)) }
                dd {
                    (marks::result_pill(it)) " " (result::brief(it))
                    (result::detail_list(&it.reworded(), &again(&wallet.report, it), &ON_THE_PAGE))
                }
            }
            @for ((_, outcome, words), wallets) in others {
                dt { (marks::pill(outcome)) @if let Some(it) = words { small { bdi { (line(it)) } } } }
                dd {
                    @for (wallet, peak) in wallets {
                        span.who id={ "wallet-" (wallet.slug) } {
                            (marks::name(here, wallet))
                            @if outcome.is_judged() { (marks::comparability(wallet)) }
                            @if let Some(bytes) = peak { " " (result::peak(bytes)) }
                        } " "
                    }
                }
            }
        }
    }
}

fn against_twin(site: &Site<'_>, case: &Case, own: &Input) -> Markup {
    // Accounts and hosts derive from a case's id, so such cases differ in other places too.
    let twin = case
        .twin()
        .filter(|_| !case.kind().needs_chain() && !case.needs_network());
    let found = twin.and_then(|it| site.input(it)).and_then(|twin| {
        let body = || Some(("body", twin.body.difference(&own.body)?));
        let reference = || Some(("reference", twin.reference.difference(&own.reference)?));
        body().or_else(reference)
    });
    html! {
        @if let Some((part, [twin, own])) = found {
            h2 #difference { "The " (part) " beside its twin’s" }
            dl.panel.facts.difference {
                dt { "Twin" } dd.pass { pre { (twin) } }
                dt { "This case" } dd.fail { pre { (own) } }
            }
        }
    }
}

fn input(case: &Case, input: &Input) -> Markup {
    let writer = |flag| format!("plan-conformance show {} {flag}", case.id());
    html! {
        h2 #input { "Exact input" }
        @for (name, items) in &input.sections {
            figure.panel id=[(name != "scenario").then_some(name)] {
                figcaption { span { strong { (name) } " as JSON" } }
                @if let [only] = &items[..] { pre { (only.markup()) } } @else {
                    ol { @for item in items { li { pre { (item.markup()) } } } }
                }
            }
        }
        (bytes("body", &input.body, Some(writer("--body"))))
        @for (name, body) in &input.other_bodies { (bytes(&format!("body “{}”", inert(name, 80)), body, None)) }
        @if case.kind().has_reference() { (bytes("reference", &input.reference, Some(writer("--reference")))) }
    }
}

/// `command` writes all of the bytes.
fn bytes(title: &str, excerpt: &Excerpt, command: Option<String>) -> Markup {
    html! {
        figure.panel {
            figcaption {
                span { strong { (title) } " " (counted(excerpt.length, "byte")) @if !excerpt.is_whole() { ", of which the start and the end are shown" } }
                @if let Some(command) = command { " " code { (command) } }
            }
            pre { (excerpt.markup()) }
        }
    }
}
