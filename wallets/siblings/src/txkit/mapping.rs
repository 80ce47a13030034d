//! From an envelope to EIP-5792, and from a batch's outcome to its status code.

use plan_conformance_adapter::Failure;
use plan_conformance_adapter::txkit::SendCalls;
use plan_conformance_siblings::txkit::Envelope;
use serde_json::{Value, json};

use super::review::is_outside_validity;

/// The `wallet_sendCalls` request, unless it would lose what the envelope says.
pub fn send_calls(envelope: &Envelope, now: u64) -> Result<SendCalls, Failure> {
    let content = &envelope.content;
    if content.calls.is_empty() {
        return Err(Failure::refused("a signature request has no calls"));
    } else if content.calls.iter().any(|it| it.is_delegatecall()) {
        return Err(Failure::refused(
            "`wallet_sendCalls` cannot make a delegatecall",
        ));
    } else if is_outside_validity(content, now) {
        return Err(Failure::refused("the envelope is not valid at this time"));
    }
    let calls = content.calls.iter().map(|it| {
        without_nulls(json!({ "to": it.to, "value": it.value, "data": it.data, "capabilities": it.capabilities }))
    });
    let mut capabilities = envelope.capabilities.clone();
    // The page names no default, and a batch that runs only in part is the greater risk.
    let is_atomic = capabilities.remove("atomicRequired").unwrap_or(true.into());
    Ok(SendCalls::new(without_nulls(json!({
        "version": "2.0.0",
        "id": envelope.id,
        "from": content.from,
        "chainId": content.chain_number(),
        "atomicRequired": is_atomic,
        "calls": Vec::from_iter(calls),
        "capabilities": Some(capabilities).filter(|it| !it.is_empty()),
    }))))
}

/// The code of a batch whose calls have these outcomes.
pub fn status(calls: &[String]) -> u16 {
    let any = |outcome| calls.iter().any(|it| it == outcome);
    match (any("succeeded"), any("reverted"), any("abandoned")) {
        _ if any("pending") => 100,
        (true, false, false) => 200,
        (true, ..) => 600,
        (false, true, _) => 500,
        (false, false, _) => 400,
    }
}

fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, it| !it.is_null());
    }
    object
}
