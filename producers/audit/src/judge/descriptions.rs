//! The four things that a preparation tool must tell the agent, judged by keywords.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{contains_any, members};
use crate::scorecard::Scorecard;

/// A text must hold one word of each group.
const CHECKS: [(&str, &[&[&str]]); 4] = [
    (
        "descriptions/sender",
        &[
            &["wallet"],
            &["account", "sender", "inventory"],
            &["first", "before"],
        ],
    ),
    (
        "descriptions/relay",
        &[
            &["unchanged", "verbatim", "whole", "unmodified"],
            &["object", "string"],
        ],
    ),
    (
        "descriptions/hold",
        &[
            &["already", "refresh"],
            &["not ", "never", "don't"],
            &["prepar", "plan", "quote"],
        ],
    ),
    (
        "descriptions/expiry",
        &[
            &["404"],
            &["again", "re-run", "rerun", "re-prepare", "reprepare"],
        ],
    ),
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
                "this tool answers, and is not in the list",
            );
            continue;
        };
        // An agent reads the server's instructions and the arguments' descriptions too.
        let own = members(tool)
            .filter(|it| it.0 == "description")
            .filter_map(|it| it.1.as_str());
        let text = Vec::from_iter(own.chain([instructions]))
            .join(" ")
            .to_lowercase();
        for (check, groups) in CHECKS {
            let lacking = groups.iter().find(|words| !contains_any(&text, words));
            let rating = lacking.map_or(Ok(()), |words| {
                Err(format!("its description has none of {words:?}"))
            });
            card.rate(check, name, rating);
        }
    }
}
