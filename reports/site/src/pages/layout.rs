//! What surrounds the content of a page.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use plan_conformance_cases::SUITE_VERSION;

use super::{Here, ICON, Page, SCRIPT, SECTIONS, STYLES};

/// A second defence, after escaping: no page can reach another host, or run a script of its own.
const SITE_POLICY: &str = "default-src 'none'; style-src 'self' file:; script-src 'self' file:; \
    img-src 'self' file:; base-uri 'none'";
const SINGLE_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; \
    script-src 'unsafe-inline'; img-src data:; base-uri 'none'";

pub(super) fn of_site(here: &Here, page: Page<'_>, title: &str, main: &Markup) -> Markup {
    let head = html! {
        link rel="stylesheet" href=(here.link(Page::Styles));
        link rel="icon" href=(here.link(Page::Icon));
        script defer src=(here.link(Page::Script)) {}
    };
    let header = html! {
        a.brand href=(here.link(Page::Overview)) {
            img src=(here.link(Page::Icon)) alt="" width="24" height="24"; "plan-conformance"
        }
        nav aria-label="Site" {
            @for (section, label) in SECTIONS {
                a href=(here.link(section)) aria-current=[(section.path() == page.path()).then_some("page")] { (label) }
            }
        }
        form.search role="search" action=(here.link(Page::Cases)) {
            input type="search" name="q" aria-label="Search cases and rules" placeholder="Search";
        }
    };
    document(title, SITE_POLICY, &head, &header, main)
}

/// A page with its styles and script inside it.
pub(super) fn of_single(title: &str, main: &Markup) -> Markup {
    let head = html! {
        style { (PreEscaped(STYLES)) }
        link rel="icon" href="data:,";
        script type="module" { (PreEscaped(SCRIPT)) }
    };
    let header = html! { span.brand { (PreEscaped(ICON)) "plan-conformance" } };
    document(title, SINGLE_POLICY, &head, &header, main)
}

fn document(title: &str, policy: &str, head: &Markup, header: &Markup, main: &Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="color-scheme" content="light dark";
                meta http-equiv="Content-Security-Policy" content=(policy);
                title { (title) " · plan-conformance" }
                (head)
            }
            body {
                a.skip href="#main" { "Skip to the content" }
                header { div.column { (header) } }
                main.column #main tabindex="-1" { (main) }
                footer.column {
                    "Made by plan-conformance " (SUITE_VERSION) ". The results come from result files, \
                    and are not a security audit. This project is independent of Ekubo."
                }
            }
        }
    }
}
