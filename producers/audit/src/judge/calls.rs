//! Makes the listed calls, and hands each answer to its judges.

use std::collections::{BTreeSet, HashMap};

use plan_conformance_checker::Checker;
use serde_json::Value;

use super::{references, results};
use crate::Calls;
use crate::scorecard::Scorecard;
use crate::session::{Answer, Session};

/// Gives the tools that returned a plan.
pub(crate) fn calls<'a>(
    list: &'a Calls,
    session: &Session,
    checker: &Checker,
    card: &mut Scorecard,
) -> BTreeSet<&'a str> {
    results::rate_unlisted(list, card);
    let (mut kept, mut preparers) = (HashMap::new(), BTreeSet::new());
    for (index, call) in list.calls.iter().enumerate() {
        let subject = &format!("call {} ({})", index + 1, call.name());
        let made = call.arguments(&kept).and_then(|arguments| {
            let answer = session.call(&call.tool, arguments.clone())?;
            Ok((arguments, answer))
        });
        let (arguments, answer) = match made {
            Ok(made) => made,
            Err(cause) => {
                card.missed("mcp/calls", subject, cause);
                continue;
            }
        };
        let (content, is_error) = match &answer {
            Answer::Result(result) => (content(result), result["isError"] == true),
            Answer::Error(error) => (error.clone(), true),
        };
        if is_error && !call.expect.is_refusal() {
            card.missed("mcp/calls", subject, format_args!("it failed: {content}"));
            continue;
        }
        card.met("mcp/calls");
        results::rate(call.expect, &arguments, &content, is_error, subject, card);
        if let Answer::Result(result) = &answer
            && !is_error
            && references::rate(call, &arguments, result, checker, subject, card)
        {
            preparers.insert(&*call.tool);
        }
        if list.calls[index + 1..].iter().any(|it| call.feeds(it)) {
            kept.insert(call.name(), content);
        }
    }
    preparers
}

/// What an agent reads: the structured content, or else the first text that is JSON, or any.
fn content(result: &Value) -> Value {
    let blocks = result["content"].as_array().into_iter().flatten();
    let mut texts = blocks.filter_map(|it| it["text"].as_str());
    (result.get("structuredContent").cloned())
        .or_else(|| texts.clone().find_map(|it| serde_json::from_str(it).ok()))
        .unwrap_or_else(|| texts.next().into())
}
