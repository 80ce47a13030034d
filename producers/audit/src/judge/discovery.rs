//! The discovery document. The contract names only a few of its keys, so the rest go by keywords.

use serde_json::Value;

use super::{NO_ROOT, contains_any, ensure, members, values};
use crate::scorecard::Scorecard;
use crate::web::Web;

const BLOCKS: [&str; 3] = ["discovery/safety", "discovery/freshness", "discovery/role"];
const TOPICS: [&str; 6] = [
    "endpoint",
    "transport",
    "tool",
    "revision",
    "resource",
    "ratelimit",
];

/// Gives the document, if there is one.
pub(crate) fn discovery(
    web: Option<&Web>,
    has_skills: bool,
    card: &mut Scorecard,
) -> Option<Value> {
    let Some(web) = web else {
        for check in BLOCKS.into_iter().chain(["discovery/document"]) {
            card.not_checkable(check, NO_ROOT);
        }
        return None;
    };
    let subject = web.root.as_str();
    let document = match download(web) {
        Ok(document) => document,
        Err(cause) => {
            card.missed("discovery/document", subject, cause);
            BLOCKS
                .iter()
                .for_each(|it| card.not_checkable(it, "there is no discovery document"));
            return None;
        }
    };
    let find = |name: &str| members(&document).find(|it| it.0 == name).map(|it| it.1);

    let topics = TOPICS.into_iter().chain(has_skills.then_some("skill"));
    let missing =
        Vec::from_iter(topics.filter(|topic| !members(&document).any(|it| it.0.contains(topic))));
    let cause = format!("it has no key for {}", missing.join(", "));
    card.rate_by_keywords(
        "discovery/document",
        subject,
        ensure(missing.is_empty(), &cause),
    );
    safety(find("safety"), subject, card);
    card.rate(
        "discovery/freshness",
        subject,
        freshness(find("pollingguidance")),
    );
    match (find("serverrole"), find("externalmarketdata")) {
        (None, None) => card.not_checkable(
            "discovery/role",
            "the document mentions no third-party data",
        ),
        (given, _) => card.rate("discovery/role", subject, role(given)),
    }
    Some(document)
}

fn download(web: &Web) -> Result<Value, String> {
    let body = web.get(&web.root, "application/json")?;
    let document: Value =
        serde_json::from_slice(&body).map_err(|cause| format!("it is not JSON: {cause}"))?;
    ensure(document.is_object(), "it is not a JSON object")?;
    Ok(document)
}

fn safety(block: Option<&Value>, subject: &str, card: &mut Scorecard) {
    const CHECK: &str = "discovery/safety";
    let Some(block) = block else {
        return card.missed(CHECK, subject, "it has no `safety` block");
    };
    let prose = Vec::from_iter(values(block).filter_map(Value::as_str))
        .join(" ")
        .to_lowercase();
    for (word, usual_flag, expected, claim) in [
        ("sign", "signstransactions", false, "it does not sign"),
        ("submit", "submitstransactions", false, "it does not submit"),
        (
            "validat",
            "requireswalletvalidation",
            true,
            "the wallet must validate",
        ),
    ] {
        let flags = members(block).filter(|it| it.0.contains(word));
        let is_negated =
            |key: &str| contains_any(key, &[&format!("not{word}"), &format!("never{word}")]);
        let flags = Vec::from_iter(
            flags.filter_map(|(key, value)| Some(value.as_bool()? != is_negated(&key))),
        );
        let in_prose =
            prose.contains(word) && (expected || contains_any(&prose, &["not", "never"]));
        let cause = format!("`safety` does not say that {claim}");
        // Another flag with the word in it, such as `wallet_signs`, may mean the opposite.
        if members(block).any(|(key, value)| key == usual_flag && *value == !expected) {
            card.missed(CHECK, subject, cause);
        } else {
            let is_said = !flags.contains(&!expected) && (!flags.is_empty() || in_prose);
            card.rate_by_keywords(CHECK, subject, ensure(is_said, &cause));
        }
    }
}

fn freshness(block: Option<&Value>) -> Result<(), String> {
    let is_interval = |it: &Value| match it.as_str() {
        Some(text) => text.contains(|it: char| it.is_ascii_digit()),
        None => it.as_f64().is_some_and(|it| it > 0.0),
    };
    let block = block.ok_or("it has no `polling_guidance`")?;
    ensure(
        values(block).any(is_interval),
        "`polling_guidance` gives no interval",
    )
}

fn role(given: Option<&Value>) -> Result<(), String> {
    let given = given
        .and_then(Value::as_str)
        .ok_or("`external_market_data` has no `server_role`")?;
    // Ekubo's producer goes on with a sentence.
    match given.trim().split(|it: char| !it.is_alphanumeric()).next() {
        Some(word) if word.eq_ignore_ascii_case("none") => Ok(()),
        _ => Err(format!("`server_role` is \"{given:.100}\"")),
    }
}
