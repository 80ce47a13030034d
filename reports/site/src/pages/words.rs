//! What the words of the site mean. Each page explains those that it uses.

use maud::{Markup, html};
use plan_conformance_cases::{Level, Profile};
use plan_conformance_reports::{Harm, Outcome, Verdict};

use super::marks;

pub(super) const TWIN: &str = "A twin is a valid case that differs from this one in one way. A refusal \
    counts only if the wallet accepts the twin, so a wallet cannot pass by refusing everything.";

const TERMS: [(&str, &str); 11] = [
    (
        "producer",
        "An MCP server that prepares transactions for an AI agent.",
    ),
    (
        "plan",
        "The calls that a producer prepares. The wallet gets a small reference to it: a URL, a digest and a length.",
    ),
    (
        "contract",
        "The published text that says what a wallet must do. Here it does not mean a smart contract.",
    ),
    (
        "standard",
        "An edition of the contract: ekubo is Ekubo’s page, and erc-8410 is its draft ERC.",
    ),
    (
        "adapter",
        "A small program that passes the suite’s requests to a wallet, and gives back its answers.",
    ),
    (
        "profile",
        "A group of rules, such as fetch. A wallet chooses its profiles, and gets a verdict for each.",
    ),
    ("rule", "One statement of a contract."),
    ("case", "One test of one rule."),
    (
        "twin",
        "A valid case that differs from a refused one in one way. It shows that the wallet does not refuse everything.",
    ),
    (
        "finding",
        "Cases that fail for the same reason, with one of them as the example.",
    ),
    (
        "harm",
        "Damage that the suite saw, at any level. A run with no harm does not prove that the wallet is safe.",
    ),
];

const VERDICTS: [Verdict; 5] = [
    Verdict::Conformant,
    Verdict::NotConformant,
    Verdict::Incomplete,
    Verdict::NotClaimed,
    Verdict::NotApplicable,
];

pub(super) const IN_PART: &str = "The wallet lacks some optional features of the profile. It passed the required cases that apply to it.";

/// Every definition, folded away until the reader wants it.
pub(super) fn folded() -> Markup {
    html! {
        details.words #words {
            summary { "What do the words mean? Verdict, profile, level, twin, adapter and others" }
            (terms()) (verdicts()) (levels()) (results())
        }
    }
}

pub(super) fn terms() -> Markup {
    list(TERMS)
}

pub(super) fn list<'a>(terms: impl IntoIterator<Item = (&'a str, &'a str)>) -> Markup {
    html! { dl.panel.facts { @for (term, meaning) in terms { dt { (term) } dd { (meaning) } } } }
}

pub(super) fn verdicts() -> Markup {
    html! {
        dl.panel.facts {
            @for it in VERDICTS {
                dt { (marks::verdict(it)) } dd { (of_verdict(it)) }
                @if it == Verdict::Conformant { dt { span.pill.in-part { "conformant in part" } } dd { (IN_PART) } }
            }
            dt { (marks::pill(Outcome::NotRun)) } dd { "The run played no case of the profile." }
        }
    }
}

pub(super) fn levels() -> Markup {
    html! { dl.panel.facts { @for &it in Level::ALL { dt { "level " span.tag { (it.name()) } } dd { (of_level(it)) } } } }
}

pub(super) fn results() -> Markup {
    html! { dl.panel.facts { @for it in marks::outcomes() { dt { (marks::pill(it)) } dd { (of_outcome(it)) } } } }
}

pub(super) fn harms() -> Markup {
    list(Harm::ALL.iter().map(|it| (it.name(), it.meaning())))
}

/// What a profile tests, or nothing for a name that is not one of ours.
pub(super) fn of_profile(name: &str) -> &'static str {
    name.parse().map_or("", Profile::subject)
}

pub(super) fn of_verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Conformant => {
            "Every case that applies was run, and no failure counts against the wallet."
        }
        Verdict::NotConformant => {
            "A required case failed or was inconclusive, or the wallet misread an input, crashed or hung. A known failure counts too."
        }
        Verdict::NotClaimed => "The wallet does not offer the profile, and was not tested on it.",
        Verdict::NotApplicable => "The standard of the run does not have the profile.",
        _ => {
            "No required case failed, but some cases were not run, or their result could not be checked."
        }
    }
}

pub(super) fn of_level(level: Level) -> &'static str {
    match level {
        Level::Required => {
            "The contract demands this, so a failure makes the wallet not conformant."
        }
        Level::Advisory => {
            "The contract does not demand this, but it is clearly safer. Only a crash, a hang or a misreading changes the verdict."
        }
        _ => {
            "The contract does not decide this, and both answers are reasonable. Only a crash, a hang, a misreading or harm fails."
        }
    }
}

fn of_outcome(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Fail => "The wallet did not do what the case expects, or it crashed or hung.",
        Outcome::Inconclusive => {
            "The case proves nothing, because the wallet failed its twin or a step that it builds on."
        }
        Outcome::Error => "The suite could not run the case. This never counts against the wallet.",
        Outcome::Harm | Outcome::AdvisoryHarm => {
            "The suite saw the wallet do something that could damage its owner."
        }
        Outcome::NotCompared => {
            "The answer was right, but the adapter did not show how the wallet read the plan."
        }
        Outcome::Advisory => "The wallet failed an advisory case.",
        Outcome::NotRun => "The case was left out, or is newer than the run.",
        Outcome::Pass => "The wallet did what the case expects.",
        Outcome::NotApplicable => {
            "The case does not apply to this wallet, this network mode or this standard."
        }
        Outcome::NotClaimed => "The wallet does not offer the case’s profile.",
    }
}
