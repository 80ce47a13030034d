//! What the words of the site mean, and how to get onto it.

use maud::{Markup, html};
use plan_conformance_cases::Profile;

use super::text::{command, prose};
use super::{Here, Page, words};
use crate::model::Site;

const NETWORKS: [(&str, &str); 3] = [
    (
        "sealed",
        "The wallet was not changed. It ran in a network namespace with the suite’s own DNS, addresses and certificate authority.",
    ),
    (
        "routed",
        "The wallet was changed to use the suite’s resolver and gateway, so its own were not tested.",
    ),
    (
        "none",
        "There were no test hosts, and the cases that need them were not run.",
    ),
];

pub(super) fn page(site: &Site<'_>, here: &Here) -> Markup {
    html! {
        h1 { "How to read this site" }
        p.lede {
            "Each wallet ran the suite and gave a result file. The site works out each verdict again \
            from the cases in that file. It cannot tell whether the file came from a real run, so \
            repeat the run before you rely on it."
        }
        h2 #add { "Add your wallet" }
        (add_your_wallet(site, here))
        h2 #words { "Words" } (words::terms())
        h2 #profiles { "Profiles" }
        (words::list(Profile::ALL.iter().map(|it| (it.name(), it.subject()))))
        h2 #verdicts { "Verdicts on a profile" } (words::verdicts())
        h2 #results { "Results of a case" } (words::results())
        h2 #harm { "Harm" }
        p.aside {
            "Harm is shown beside the verdict, whatever the level of its case. A run with no harm does \
            not prove that the wallet is safe. Suite 0.1.0 did not look for harm."
        }
        (words::harms())
        h2 #levels { "Levels" }
        p.aside { "The levels are a model-labelled reading of the contract." }
        (words::levels())
        h2 #network { "Network modes" }
        (words::list(NETWORKS))
        h2 #keys { "Keys" }
        dl.panel.facts {
            dt { kbd { "/" } } dd { "Goes to the search box." }
            dt { kbd { "Enter" } } dd { "Goes from a filter’s search box to the best match." }
            dt { kbd { "Esc" } } dd { "Clears the filter." }
        }
    }
}

fn add_your_wallet(site: &Site<'_>, here: &Here) -> Markup {
    let repository = site.links.repository.as_deref();
    let file = |path: &str, words: &str| {
        html! {
            @match repository {
                Some(root) => a href={ (root) "/blob/HEAD/" (path) } { (words) },
                None => { (words) " (" code { (path) } ")" }
            }
        }
    };
    let clone =
        repository.map(|it| format!("git clone {it} plan-conformance\ncd plan-conformance\n"));
    html! {
        ol.how {
            li {
                "Install the suite from "
                @match repository {
                    Some(root) => { a href=(root) { "its repository" } "." }
                    None => "a copy of its repository.",
                }
                " You need Linux, Rust " (env!("CARGO_PKG_RUST_VERSION")) " and npm."
                (command(&format!("{}cargo install --locked --path cli", clone.unwrap_or_default())))
            }
            li {
                "Write an adapter: a small program that passes the suite’s requests to your wallet. Follow "
                (file("docs/adapters.md", "the adapter guide")) ". If your wallet signs transactions and does not read plans, follow "
                (file("docs/calls.md", "the guide to the calls profile")) ". This writes one to start from, and also takes "
                code { "python" } " or " code { "rust" } ":"
                (command("plan-conformance init typescript"))
            }
            li {
                "Run every case. Read the result before you publish it, because a failure holds the end of your adapter’s log. \
                If it shows harm that an attacker could use, tell the wallet’s makers in private, and "
                (file("reports/published/README.md", "hold the result back")) "."
                (command("plan-conformance run --network sealed --json my-wallet.json -- ./my-adapter"))
            }
            li {
                (prose("Put the file in `reports/published/`, build the site, and open `target/site/index.html`. "))
                "The file’s name becomes the address of your page and badges. Its format has a "
                a href=(here.link(Page::Schema)) { "JSON Schema" } "."
                (command("cp my-wallet.json reports/published/\nscripts/build-site"))
            }
            li {
                "Open a "
                @match repository {
                    Some(root) => a href={ (root) "/compare" } { "pull request" },
                    None => "pull request",
                }
                " with that file, and say how to repeat the run. A result with failures is welcome. \
                When it is merged, your wallet’s page has badge text to paste."
            }
        }
    }
}
