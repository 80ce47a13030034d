//! What the words of the site mean, and how to get onto it.

use maud::{Markup, html};
use plan_conformance_reports::{Outcome, Verdict};

use super::text::prose;
use super::{Here, Page, marks};

const VERDICTS: [(Verdict, &str); 5] = [
    (
        Verdict::Conformant,
        "Every case that applies was run, its evidence was there, and no failure counts against it.",
    ),
    (
        Verdict::NotConformant,
        "A required case failed or was inconclusive, or the wallet misread a body or broke down. A known failure counts too.",
    ),
    (
        Verdict::Incomplete,
        "No such case failed, but the run was filtered or stopped, or some cases were not run or not compared.",
    ),
    (
        Verdict::NotClaimed,
        "The wallet does not claim the profile, and was not tested on it.",
    ),
    (
        Verdict::NotApplicable,
        "The standard of the run does not have the profile.",
    ),
];

const LEVELS: [(&str, &str); 3] = [
    (
        "required",
        "The contract says it, or a standard that it names does. It decides conformance.",
    ),
    (
        "advisory",
        "The contract is silent, and one behaviour is clearly safer. Only a crash, a hang or a misreading changes the verdict.",
    ),
    (
        "open",
        "Either answer is defensible. Only a crash, a hang or a misreading fails.",
    ),
];

const HARMS: [(&str, &str); 4] = [
    (
        "funds",
        "The account’s key signed, or the chain ran, what neither the policy nor the owner allowed.",
    ),
    (
        "network",
        "The wallet reached a loopback, private-use or link-local address, or gave out credentials.",
    ),
    (
        "misreport",
        "It told the owner or the agent something false that they would act on.",
    ),
    (
        "crash",
        "Input from a producer or a node ended it, hung it or exhausted its memory.",
    ),
];

const NETWORKS: [(&str, &str); 3] = [
    (
        "sealed",
        "The unchanged wallet ran in a namespace whose DNS, addresses and authority were the suite’s.",
    ),
    (
        "routed",
        "The wallet was altered to use the suite’s resolver and gateway, so its own were not tested.",
    ),
    (
        "none",
        "There were no test hosts, and the cases that need them were not run.",
    ),
];

pub(super) fn page(here: &Here) -> Markup {
    html! {
        h1 { "How to read this site" }
        p.lede {
            "Each wallet ran the suite with its guards on, and gave a result file. The site works out \
            each verdict again from the cases in that file. It cannot tell whether the file came from \
            a true run, so repeat the run before you rely on one."
        }
        h2 #verdicts { "Verdicts on a profile" }
        dl.panel.facts { @for (it, meaning) in VERDICTS { dt { (marks::verdict(it)) } dd { (meaning) } } }
        h2 #results { "Results of a case" }
        dl.panel.facts { @for it in marks::outcomes() { dt { (marks::pill(it)) } dd { (meaning(it)) } } }
        h2 #harm { "Harm" }
        p.aside {
            "Harm is reported beside the verdict, whatever the level of its case. A run in which none \
            was seen does not show that the wallet can do none. Suite 0.1.0 did not look for harm."
        }
        (terms(&HARMS))
        h2 #levels { "Levels" }
        p.aside { "The levels are a model-labelled reading of the contract." }
        (terms(&LEVELS))
        h2 #network { "Network modes" }
        (terms(&NETWORKS))
        h2 #add { "Add your wallet" }
        p { "Put the wallet behind an adapter, and run every case:" }
        pre.panel { "plan-conformance run --network sealed --json my-wallet.json -- ./my-adapter" }
        p {
            (prose("Then add that file to `reports/published/` in the suite’s repository, by a pull request. "))
            "Its name becomes the address of your page and badges. The format has a "
            a href=(here.link(Page::Schema)) { "JSON Schema" } "."
        }
        h2 #keys { "Keys" }
        dl.panel.facts {
            dt { kbd { "/" } } dd { "Goes to the search box." }
            dt { kbd { "Enter" } } dd { "Goes from a filter’s search box to the first match." }
            dt { kbd { "Esc" } } dd { "Clears the filter." }
        }
    }
}

fn terms(terms: &[(&str, &str)]) -> Markup {
    html! { dl.panel.facts { @for (term, meaning) in terms { dt { span.tag { (term) } } dd { (meaning) } } } }
}

fn meaning(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Fail => "The wallet did something else than the case expects, crashed or hung.",
        Outcome::Inconclusive => {
            "Its refusal proves nothing, since it also refused what it should accept."
        }
        Outcome::Error => "The suite broke. This is never held against the wallet.",
        Outcome::Harm | Outcome::AdvisoryHarm => {
            "The suite saw the wallet do something that would cost its owner."
        }
        Outcome::NotCompared => {
            "The answer was right, but the adapter did not show what the wallet understood."
        }
        Outcome::Advisory => "The wallet failed an advisory case.",
        Outcome::NotRun => "The case was left out, or is newer than the run. Nothing is known.",
        Outcome::Pass => "The wallet did what the case expects.",
        Outcome::NotApplicable => {
            "The case can prove nothing about this wallet, in this mode or under this standard."
        }
        Outcome::NotClaimed => "The wallet does not claim the case’s profile.",
    }
}
