//! Makes the listed calls, and hands each answer to its judges.

use std::collections::{BTreeSet, HashMap};

use plan_conformance_checker::{Checker, embedded_json};
use serde_json::Value;

use super::{Schemas, references, results};
use crate::Calls;
use crate::scorecard::Scorecard;
use crate::session::{Answer, Session};

/// Gives the tools that returned a plan.
pub(crate) fn calls<'a>(
    list: &'a Calls,
    session: &Session,
    checker: &Checker,
    schemas: &mut Schemas<'_>,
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
        let mut structured = Value::Null;
        if let Answer::Result(mut result) = answer
            && !is_error
        {
            schemas.rate_result(&call.tool, &result, subject, card);
            if references::rate(call, &arguments, &result, checker, subject, card) {
                preparers.insert(&*call.tool);
            }
            structured = result["structuredContent"].take();
        }
        if list.calls[index + 1..].iter().any(|it| call.feeds(it)) {
            kept.insert(call.name(), [structured, content]);
        }
    }
    if !list.calls.iter().any(|it| it.expect.has_reference()) {
        references::rate_absent(card);
    }
    preparers
}

/// What an agent reads: the structured content, or else the JSON in the text, or else the text.
fn content(result: &Value) -> Value {
    let blocks = result["content"].as_array().into_iter().flatten();
    let texts = match result.get("structuredContent") {
        None => Vec::from_iter(blocks.filter_map(|it| it["text"].as_str())),
        Some(structured) => match returned_text(structured) {
            Some(text) => vec![text],
            None => return structured.clone(),
        },
    };
    let whole = texts.iter().find_map(|it| serde_json::from_str(it).ok());
    // Prose may have brackets of its own, as in "[1]".
    let pieces = texts.iter().flat_map(|it| embedded_json(it));
    let embedded = || serde_json::from_str(pieces.max_by_key(|it| it.len())?).ok();
    (whole.or_else(embedded)).unwrap_or_else(|| texts.first().copied().into())
}

/// The Python SDK gives a returned text as the structured content, or as its only member.
fn returned_text(structured: &Value) -> Option<&str> {
    match structured.as_object() {
        Some(members) if members.len() == 1 => members.get("result")?.as_str(),
        _ => structured.as_str(),
    }
}
