//! The audits of producers: a matrix of checks, and a page for each producer.

use maud::{Markup, html};
use plan_conformance_cases::{PRODUCER_PROFILE, ProducerCheck, producer_checks};
use plan_conformance_reports::Outcome;

use super::text::{prose, word};
use super::{Here, Page, filter, marks, single, wallet};
use crate::model::Site;
use crate::{Origin, Submission};

pub(super) fn matrix(site: &Site<'_>, here: &Here) -> Markup {
    html! {
        h1 { "Which producer keeps which convention" }
        p.lede {
            "An audit follows each reference of a running producer as a wallet would. "
            "The conventions are advisory, and change no verdict."
        }
        @if site.producers.is_empty() {
            p.aside { (prose("No audit is here yet. `plan-conformance audit --json FILE` writes one.")) }
        }
        (filter::form("checks", &[filter::levels()]))
        div.panel.scroll tabindex="0" role="region" aria-label="Checks" data-group {
            table.matrix {
                thead { tr {
                    th scope="col" { "Check" }
                    @for producer in &site.producers {
                        th scope="col" {
                            a.wallet href=(here.link(Page::Producer(producer))) { bdi { (producer.name) } }
                            @if producer.origin == Origin::Own { " " (marks::own()) }
                            " " (marks::comparability(&producer.report))
                            (marks::summary(producer.report.summaries().first()))
                        }
                    }
                } }
                tbody { @for check in producer_checks() { (row(site, here, check)) } }
            }
        }
    }
}

fn row(site: &Site<'_>, here: &Here, check: &ProducerCheck) -> Markup {
    html! {
        tr id=(check.id) data-row data-level=(check.level.name()) {
            th scope="row" {
                span.id { (check.id) } " " span.tag { (check.level.name()) } " "
                @if check.by_keywords { span.tag.caution { "by keywords" } " " }
                small { (prose(&check.statement)) }
            }
            @for producer in &site.producers {
                @let result = producer.report.cases.iter().find(|it| it.id == check.id);
                td {
                    a.cell href={ (here.link(Page::Producer(producer))) "?q=" (check.id) } {
                        (marks::pill(result.map_or(Outcome::NotRun, Outcome::of)))
                    }
                }
            }
        }
    }
}

pub(super) fn page(here: &Here, producer: &Submission) -> Markup {
    let report = &producer.report;
    let badge = here.link(Page::ProducerBadge(producer));
    html! {
        p.kind { "Producer " @if producer.origin == Origin::Own { (marks::own()) } }
        (wallet::head(&word(&producer.name), report, &report.summaries(), &[]))
        h2 #checks { "Checks, the gravest first" }
        (filter::form("checks", &[filter::levels(), filter::outcomes()]))
        (single::list(report, report.cases.iter().collect()))
        h2 #badges { "Badge" }
        p.badges { a href=(badge) { img src=(badge) height="20" alt={ "The verdict on " (PRODUCER_PROFILE) }; } }
    }
}
