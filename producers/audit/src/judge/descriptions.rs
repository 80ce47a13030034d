//! The four things that a preparation tool must tell the agent, judged by keywords.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{contains_any, members};
use crate::scorecard::Scorecard;

/// A text must hold one word of each group.
#[rustfmt::skip]
const CHECKS: [(&str, &[&[&str]]); 4] = [
    ("descriptions/sender", &[
        &["wallet"],
        &["account", "sender", "inventory", "address"],
        &["first", "before", "prior to", "beforehand", "from the wallet", "start by", "begin by", "ask the wallet"],
    ]),
    ("descriptions/relay", &[
        &[
            "unchanged", "verbatim", "whole", "unmodified", "unaltered", "untouched", "intact",
            "as is", "as-is", "as it is", "exactly as", "not modify", "never modify", "not edit",
            "never edit", "not change", "never change", "not alter", "without modif", "without chang",
        ],
        &["object", "string", "envelope", "reference"],
    ]),
    ("descriptions/hold", &[
        &["already", "refresh", "you hold", "you have", "re-prepar", "reprepar", "re-quot", "requot", "twice", "reuse", "re-use"],
        &["not ", "never", "n't", "n’t", "no need", "avoid", "instead of", "rather than"],
        &["prepar", "plan", "quote"],
    ]),
    ("descriptions/expiry", &[
        &["404", "expire", "not found"],
        &["again", "re-run", "rerun", "re-prepare", "reprepare", "re-call", "re-quote", "fresh ", "a new "],
    ]),
];

pub(crate) fn descriptions(
    preparers: &BTreeSet<&str>,
    tools: &[Value],
    instructions: &str,
    card: &mut Scorecard,
) {
    for (check, _) in CHECKS {
        card.not_checkable(check, "no call returned a plan");
    }
    for &name in preparers {
        let Some(tool) = tools.iter().find(|it| it["name"] == name) else {
            card.missed(
                "mcp/lists",
                name,
                "this tool answers, but is not in the list of tools",
            );
            continue;
        };
        // An agent reads the server's instructions and the arguments' descriptions too.
        let own = members(tool)
            .filter(|it| it.0 == "description")
            .filter_map(|it| it.1.as_str());
        // A docstring breaks its lines anywhere.
        let words = own.chain([instructions]).flat_map(str::split_whitespace);
        let text = Vec::from_iter(words).join(" ").to_lowercase();
        for (check, groups) in CHECKS {
            if text.is_empty() {
                card.missed(check, name, "it has no description");
                continue;
            }
            let lacking = groups.iter().find(|words| !contains_any(&text, words));
            let rating = lacking.map_or(Ok(()), |words| {
                Err(format!("its description has none of {words:?}"))
            });
            card.rate_by_keywords(check, name, rating);
        }
    }
}
