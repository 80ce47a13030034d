//! The conventions for tool results. Only the user knows which call should show which.

use serde_json::{Map, Value};

use super::{ensure, holds_reference, members, normalize, values};
use crate::Calls;
use crate::calls::Expect;
use crate::scorecard::Scorecard;

const CHECKS: [(Expect, &str, &str); 5] = [
    (Expect::Options, "results/options", "options"),
    (Expect::Stale, "results/state", "stale"),
    (Expect::Provisional, "results/provisional", "provisional"),
    (Expect::Truncated, "results/truncation", "truncated"),
    (Expect::Refusal, "results/refusals", "refusal"),
];

pub(super) fn rate_unlisted(list: &Calls, card: &mut Scorecard) {
    for (expect, check, name) in CHECKS {
        if list.calls.iter().all(|it| it.expect != expect) {
            card.not_checkable(check, &format!("no call has `\"expect\": \"{name}\"`"));
        }
    }
}

pub(super) fn rate(
    expect: Expect,
    arguments: &Map<String, Value>,
    content: &Value,
    is_error: bool,
    subject: &str,
    card: &mut Scorecard,
) {
    match expect {
        Expect::Options => card.rate("results/options", subject, options(content)),
        Expect::Stale => card.rate(
            "results/state",
            subject,
            stale(arguments, content, is_error),
        ),
        Expect::Truncated => {
            card.rate_by_keywords("results/truncation", subject, truncated(content))
        }
        Expect::Refusal => card.rate("results/refusals", subject, refusal(content, is_error)),
        Expect::Reference | Expect::Result | Expect::Provisional => {}
    }
    let is_provisional =
        members(content).any(|(key, value)| key == "rankingcomplete" && value == false);
    if is_provisional || expect == Expect::Provisional {
        let mut reads = members(content).filter(|it| it.0 == "localreadrequirement");
        let has_reads = reads.any(|it| holds_reference(it.1, "read_calls"));
        let rating = ensure(is_provisional, "it has no `ranking_complete: false`").and(ensure(
            has_reads,
            "no `local_read_requirement` holds a `read_calls` reference",
        ));
        card.rate("results/provisional", subject, rating);
    }
}

fn options(content: &Value) -> Result<(), String> {
    let has_plan = |it: &Value| holds_reference(it, "execution_plan");
    // Breadth first, so a list is searched before the lists in it, and the first with a plan wins.
    let mut lists = values(content).filter_map(Value::as_array);
    let list = lists.find(|it| it.iter().any(has_plan));
    let list = list.ok_or("it has no list of options that carry their plans")?;
    // Ekubo's producer says in this way that an option cannot be executed.
    let is_bare = |it: &Value| !has_plan(it) && !it.get("execution").is_some_and(Value::is_null);
    match list.iter().position(is_bare) {
        Some(index) => Err(format!(
            "option {} of {} has no plan",
            index + 1,
            list.len()
        )),
        None => Ok(()),
    }
}

fn stale(arguments: &Map<String, Value>, content: &Value, is_error: bool) -> Result<(), String> {
    refusal(content, is_error)?;
    let named = members(content).filter(|it| it.0.contains("stateid") && !it.1.is_null());
    let spelling = |it: &Value| it.to_string().to_lowercase();
    let sent = Value::from(arguments.clone());
    let sent = Vec::from_iter(
        values(&sent)
            .filter(|it| it.is_string() || it.is_number())
            .map(spelling),
    );
    let (own, others): (Vec<_>, Vec<_>) = named.partition(|it| sent.contains(&spelling(it.1)));
    ensure(
        !own.is_empty(),
        "no field of the error holds the `state_id` that was sent",
    )?;
    ensure(
        !others.is_empty(),
        "no field of the error holds the current `state_id`",
    )
}

fn truncated(content: &Value) -> Result<(), String> {
    let says_so = |(key, value): (String, &Value)| match value {
        Value::Bool(false) => key.ends_with("complete") && key != "rankingcomplete",
        Value::Bool(true) => key.contains("truncated") || key == "hasmore",
        Value::Number(_) => key.contains("beforelimit") || ["total", "totalcount"].contains(&&*key),
        Value::String(_) => key == "nextcursor",
        _ => false,
    };
    ensure(
        members(content).any(says_so),
        "it has no `complete: false`, and no count from before the limit",
    )
}

fn refusal(content: &Value, is_error: bool) -> Result<(), String> {
    ensure(
        is_error,
        "it was answered with a result, and not with an error",
    )?;
    let is_code = |it: &&str| !it.is_empty() && !it.contains(char::is_whitespace);
    let mut named = members(content).filter(|it| ["code", "reason", "errorcode"].contains(&&*it.0));
    let code = named.find_map(|it| it.1.as_str().filter(is_code));
    let code = code.ok_or("the error has no `code` that an agent can branch on")?;
    let has = |word| members(content).any(|it| it.0.contains(word));
    let is_rate_limit = normalize(code).contains("ratelimit");
    ensure(
        !is_rate_limit || has("scope") && has("retry"),
        "the rate limit has no scope, or no delay",
    )
}
