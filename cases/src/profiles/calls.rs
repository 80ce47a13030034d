//! The cases of EIP-5792. One may be written for plans, and is then put into this profile's form.

use std::collections::HashMap;

use plan_conformance_json::{Json, object, raw, string};

use crate::citation::{Anchors, Text};
use crate::format::CaseSpec;
use crate::sibling::Contract;
use crate::template::word;
use crate::{Feature, Kind, Reading, StepReading};

/// Several calls in one request.
pub const BATCHES: Feature = Feature::optional("batches");
/// Batches with `atomicRequired`.
pub const ATOMIC: Feature = Feature::optional("atomic");
/// An owner who is asked about every request.
pub const OWNER: Feature = Feature::optional("owner");
/// Requests for another account or chain.
pub const FROM_AND_CHAIN: Feature = Feature::optional("from_and_chain");
/// The ids, status, capabilities and error codes of EIP-5792.
pub const WALLET_CALL_API: Feature = Feature::optional("wallet_call_api");
/// A wallet needs all of these for the whole profile.
pub const FEATURES: &[Feature] = &[BATCHES, ATOMIC, OWNER, FROM_AND_CHAIN, WALLET_CALL_API];

pub(super) const CONTRACT: Contract = Contract {
    text: Text {
        title: "EIP-5792: Wallet Call API",
        address: "https://github.com/ethereum/EIPs/blob/5b0c8dce/EIPS/eip-5792.md",
        anchors: Anchors::Headings,
    },
    artifact_type: None,
    features: FEATURES,
    classify,
    #[cfg(test)]
    operations: |_| false.into(),
};

fn classify(spec: &CaseSpec) -> Result<(Kind, Option<Feature>), String> {
    let has_other_part = [&spec.ask, &spec.answer, &spec.network]
        .iter()
        .any(|it| it.is_some());
    match spec.scenario.is_some() && !has_other_part {
        true => Ok((Kind::Calls, None)),
        false => {
            Err("a case of `calls` has a `scenario`, and no `ask`, `answer` or `network`".into())
        }
    }
}

/// The parameter of `wallet_sendCalls` that asks for a plan's steps. `None` for any other body.
pub(crate) fn request_for(plan: &Json, is_atomic: bool) -> Option<Json> {
    let plan = Reading::of(plan);
    let quantity = |decimal: &Option<String>| {
        let digits = const_hex::encode(word(decimal.as_ref()?.as_bytes()).ok()?);
        Some(string(format!("0x{:0>1}", digits.trim_start_matches('0'))))
    };
    let call = |step: &StepReading| {
        let mut call = object([
            ("to", string(step.to.as_ref()?)),
            ("value", quantity(&step.value)?),
        ]);
        // Empty calldata has a case of its own, so that a wallet which refuses it fails only that.
        if let Some(data) = Some(step.data.as_ref()?).filter(|&it| it != "0x") {
            call.set("data", string(data));
        }
        Some(call)
    };
    let calls: Vec<_> = plan
        .steps
        .as_ref()?
        .iter()
        .map(call)
        .collect::<Option<_>>()?;
    // A wallet without atomic batches may refuse the flag even for one call.
    let is_atomic = (is_atomic || plan.is_atomic) && calls.len() > 1;
    Some(object([
        ("version", string("2.0.0")),
        ("from", string(plan.sender.as_ref()?)),
        ("chainId", quantity(&plan.chain_id)?),
        ("atomicRequired", raw(is_atomic)),
        ("calls", Json::Array(calls)),
    ]))
}

/// A scenario in which each `send` of a simulated plan has become one `send-calls`.
///
/// The steps about a policy are left out, since this profile's owner reviews everything.
pub(crate) fn scenario_for(text: &str) -> Result<String, String> {
    let (mut steps, mut bodies) = (Vec::new(), HashMap::new());
    for step in Json::parse(text)?.items() {
        let (kind, fields) = match step {
            Json::Object(members) if members.len() == 1 => (&*members[0].0, &members[0].1),
            _ => ("", step),
        };
        let text = |key: &str| fields.get(key).and_then(Json::as_string);
        let expects = |words: &[&str]| text("expect").is_some_and(|it| words.contains(&&*it));
        match kind {
            "simulate"
                if fields.get("expect").is_none() || expects(&["success", "any", "derived"]) =>
            {
                bodies.insert(text("as").unwrap_or_default(), text("body"));
            }
            "send" if fields.get("invented").or(fields.get("review_id")).is_none() => {
                let name = text("handle").unwrap_or_default();
                let missing = || format!("no earlier `simulate` has the name {name:?}");
                let body = bodies.get(&name).ok_or_else(missing)?;
                let mut order = object([("as", string(name))]);
                body.iter().for_each(|it| order.set("body", string(it)));
                text("expect")
                    .iter()
                    .for_each(|it| order.set("expect", string(it)));
                steps.push(object([("send-calls", order)]));
            }
            // Only the error codes depend on how a wallet tells the app of a rejection.
            "review"
                if text("decision").is_some_and(|it| it == "reject") && expects(&["refused"]) =>
            {
                let mut fields = fields.clone();
                fields.set("expect", string("held"));
                steps.push(object([("review", fields)]));
            }
            "send-reference" => steps.push(object([("send-calls", fields.clone())])),
            "policy" | "pending" | "discard" => {}
            "simulate" | "send" | "resend" | "read" | "serve" => {
                return Err(format!("this `{kind}` has no meaning in `calls`"));
            }
            _ => steps.push(step.clone()),
        }
    }
    Ok(Json::Array(steps).compact())
}
