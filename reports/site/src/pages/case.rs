//! A case's page: what it asks, what each wallet did, and its exact input.

use maud::{Markup, html};
use plan_conformance_cases::format::Expect;
use plan_conformance_cases::{Case, Standard};
use plan_conformance_reports::{Outcome, inert};

use super::text::{counted, prose, standards};
use super::{Here, Page, marks, result};
use crate::Input;
use crate::input::Excerpt;
use crate::model::Site;

pub(super) fn page(site: &Site<'_>, here: &Here, case: &Case) -> Markup {
    html! {
        p.kind {
            "Case of " a href={ (here.link(Page::Cases)) "?profile=" (case.profile().name()) } { (case.profile().name()) }
            ", since suite " (case.since())
        }
        h1.id { (case.id()) }
        p.lede { (prose(case.why())) }
        (facts(site, here, case))
        @if let Some(position) = site.position(case.id()) { (wallets(site, here, position)) }
        @if let Some(own) = site.input(case.id()) {
            (against_twin(site, case, own))
            (input(case, own))
        }
        h2 #run { "Run it" }
        pre.panel { "plan-conformance run " (case.id()) " -- ./my-adapter" }
    }
}

fn facts(site: &Site<'_>, here: &Here, case: &Case) -> Markup {
    let (twinned, edits) = (site.twinned_with(case), case.differences());
    html! {
        dl.panel.facts {
            dt { "Rule" }
            dd { (here.rule(case.rule())) }
            @for (standard, name) in standards(case.profile()) { dt { "Under " (name) } dd { (expectation(case, standard)) } }
            @if let Some(twin) = case.twin().and_then(|it| site.corpus.get(it)) {
                dt { "Twin" }
                dd { (here.case(twin)) " " small { "It differs in one way. A refusal counts only if the wallet accepts the twin." } }
            }
            @if !twinned.is_empty() {
                dt { "Twin of" }
                dd { details {
                    summary { (counted(twinned.len(), "case")) }
                    ul { @for &position in twinned { li { (here.case(site.case(position))) } } }
                } }
            }
            @if !edits.is_empty() {
                dt { "Edits to its base" }
                dd { @for edit in &edits { div.id { (inert(edit, 1000)) } } }
            }
        }
    }
}

pub(super) fn expectation(case: &Case, standard: Standard) -> Markup {
    let Some(level) = case.level(standard) else {
        return html! { "This standard does not cover the case." };
    };
    html! {
        span.tag { (level.name()) } " "
        @if let Some(question) = case.question(standard) { (prose(question)) } @else {
            @match case.expect(standard) {
                Some(Expect::Accept) => "The wallet accepts it.",
                Some(Expect::Refuse) => "The wallet refuses it.",
                Some(Expect::Either) if case.profile().sibling().is_some() => "The wallet may refuse it. If it accepts, its answer decides, with what the servers saw.",
                Some(Expect::Either) => "The wallet may accept or refuse it. What the servers saw decides.",
                None => { "Each step of the " a href="#scenario" { "scenario" } " ends as it says." }
            }
        }
    }
}

fn wallets(site: &Site<'_>, here: &Here, position: usize) -> Markup {
    let mut wallets: Vec<_> = site.wallets.iter().collect();
    wallets.sort_by_key(|it| {
        let harm = it.result(position).and_then(|it| it.harm);
        (harm.is_none(), harm, it.outcome(position))
    });
    html! {
        h2 #wallets { "What each wallet did" }
        dl.panel.facts.results {
            @for wallet in wallets {
                dt id={ "wallet-" (wallet.slug) } { (marks::name(here, wallet)) " " (marks::comparability(&wallet.report)) }
                dd {
                    @if let Some(it) = wallet.result(position) {
                        (marks::result_pill(it)) " " (result::brief(it)) (result::detail(it))
                    } @else {
                        (marks::pill(Outcome::NotRun)) " the case is newer than this run"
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
            h2 #difference { "Where the " (part) " differs from its twin’s" }
            dl.panel.facts.difference {
                dt { "Twin" } dd.pass { pre { (twin) } }
                dt { "This case" } dd.fail { pre { (own) } }
            }
        }
    }
}

fn input(case: &Case, input: &Input) -> Markup {
    let command = |flag| format!("plan-conformance show {} {flag}", case.id());
    html! {
        h2 #input { "Exact input" }
        @for (name, items) in &input.sections {
            figure.panel id=(name) {
                figcaption { strong { (name) } }
                @if let [only] = &items[..] { pre { (only.markup()) } } @else {
                    ol { @for item in items { li { pre { (item.markup()) } } } }
                }
            }
        }
        (bytes("body", &input.body, Some(command("--body"))))
        @for (name, body) in &input.other_bodies { (bytes(&format!("body “{}”", inert(name, 80)), body, None)) }
        @if case.kind().has_reference() { (bytes("reference", &input.reference, Some(command("--reference")))) }
    }
}

/// `command` writes all of the bytes.
fn bytes(title: &str, excerpt: &Excerpt, command: Option<String>) -> Markup {
    html! {
        figure.panel {
            figcaption {
                span { strong { (title) } " " (counted(excerpt.length, "byte")) @if !excerpt.is_whole() { ", shown by its ends" } }
                @if let Some(command) = command { " " code { (command) } }
            }
            pre { (excerpt.markup()) }
        }
    }
}
