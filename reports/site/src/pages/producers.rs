//! The audits of producers: who meets each check, and a page for each producer.

use maud::{Markup, html};
use plan_conformance_cases::{PRODUCER_PROFILE, ProducerCheck, Standard, producer_checks};
use plan_conformance_reports::{CaseResult, Findings, Outcome};

use super::text::{citation, prose, source, word};
use super::{Here, Page, badges, filter, findings, marks, result, run, words};
use crate::model::Site;
use crate::{Origin, Submission};

pub(super) fn check(id: &str) -> Option<&'static ProducerCheck> {
    producer_checks().iter().find(|it| it.id == id)
}

pub(super) fn overview(site: &Site<'_>, here: &Here) -> Markup {
    html! {
        h1 { "Which producer keeps which convention" }
        p.lede {
            "A producer is an MCP server that prepares transactions. An audit calls its tools, follows each \
            reference as a wallet would, and checks it against “" (source(Standard::Ekubo.text())) "”. \
            The required checks decide the verdict. The advisory ones are conventions, and do not change it."
        }
        (words::folded())
        @if site.producers.is_empty() {
            p.aside { (prose("No audit is here yet. `plan-conformance audit --json FILE` writes one.")) }
        } @else {
            ul.cards {
                @for it in &site.producers {
                    li.panel {
                        h2 { a.wallet href=(here.link(Page::Producer(it))) { bdi { (it.name) } } " " @if it.origin == Origin::Own { (marks::own()) } }
                        @for summary in it.report.summaries() { (marks::summary(&summary)) }
                        (marks::other_suite(&it.report))
                    }
                }
            }
        }
        h2 #checks { "Check by check" }
        (filter::form("checks", &[filter::levels()]))
        ul.panel.rows.split data-group {
            @for check in producer_checks() {
                li id=(check.id) data-row data-level=(check.level.name()) {
                    (statement(check))
                    div.chips {
                        @for producer in &site.producers {
                            @let outcome = result_of(producer, check).map_or(Outcome::NotRun, Outcome::of);
                            a class={ "pill " (marks::class(outcome)) } href={ (here.link(Page::Producer(producer))) "#" (check.id) } {
                                bdi { (producer.name) } ": " (outcome.words())
                            } " "
                        }
                    }
                }
            }
        }
    }
}

fn result_of<'a>(producer: &'a Submission, check: &ProducerCheck) -> Option<&'a CaseResult> {
    producer.report.cases.iter().find(|it| it.id == check.id)
}

fn statement(check: &ProducerCheck) -> Markup {
    html! {
        div {
            span.id { (check.id) } " " span.tag { (check.level.name()) } " "
            small.text { (prose(&check.statement)) " See " (citation(check.citation())) "." }
            @if let Some(example) = &check.example {
                small { "This check looks for keywords, so it can miss your wording. This passes: " code { (example) } }
            }
        }
    }
}

pub(super) fn page(site: &Site<'_>, here: &Here, producer: &Submission) -> Markup {
    let report = &producer.report;
    let (found, summaries) = (Findings::of(report, site.corpus), report.summaries());
    let verdict = summaries.first().map_or("not run".into(), |it| it.words());
    let badge = (
        Page::ProducerBadge(producer).path(),
        format!("{PRODUCER_PROFILE}: {verdict}"),
    );
    html! {
        p.kind { "Producer " @if producer.origin == Origin::Own { (marks::own()) } }
        (run::head(&word(&producer.name), report, &summaries, &[]))
        h2 #failures { "Findings" }
        p.aside { (run::lead(&found)) }
        (filter::form("findings and checks", &[filter::levels(), filter::outcomes()]))
        (findings::list(&found, None))
        section data-group {
            h2 #checks { "Every check" }
            ul.panel.rows {
                @for check in producer_checks() {
                    @let result = result_of(producer, check);
                    @let outcome = result.map_or(Outcome::NotRun, Outcome::of);
                    li id=(check.id) data-row data-level=(check.level.name()) data-outcomes=(filter::letters([outcome])) {
                        (statement(check))
                        span.pills { (marks::pill(outcome)) small { @if let Some(it) = result { (result::brief(it)) } } }
                    }
                }
            }
        }
        (badges::section(site, here, Page::Producer(producer), &[badge]))
    }
}
