//! Reports a revert as geth does, or in the form of a case's fault.

use alloy_primitives::{Bytes, hex};
use plan_conformance_cases::format::NodeFault;
use serde_json::{Value, json};

use super::faults::fill_in;
use super::repair::simulated_calls;
use super::rpc::Response;

/// Puts each revert in the response to `method` in its form, and gives their bytes.
pub(super) fn reshape(method: &str, response: &mut Response, faults: &[NodeFault]) -> Vec<Bytes> {
    use NodeFault::{
        RevertAs, RevertInErrorData, RevertInReturnData, RevertOtherCode, RevertWithoutBytes,
        RevertWithoutError,
    };
    let is_form = |it: &&NodeFault| {
        matches!(
            it,
            RevertAs(_)
                | RevertInErrorData
                | RevertInReturnData
                | RevertOtherCode
                | RevertWithoutBytes
                | RevertWithoutError
        )
    };
    let form = faults.iter().find(is_form).unwrap_or(&NodeFault::None);
    match (method, response) {
        ("eth_simulateV1", Ok(blocks)) => simulated_calls(blocks)
            .filter_map(|call| simulated_call(call, form))
            .collect(),
        ("debug_traceCall", Ok(frame)) if !frame["error"].is_null() => {
            Vec::from_iter(serde_json::from_value(frame["output"].clone()).ok())
        }
        (_, Err(error)) if error["code"] == 3 => {
            let bytes = serde_json::from_value(error["data"].clone()).unwrap_or_default();
            *error = revert(&bytes, form);
            vec![bytes]
        }
        _ => Vec::new(),
    }
}

fn simulated_call(call: &mut Value, form: &NodeFault) -> Option<Bytes> {
    let call = call.as_object_mut()?;
    if call.get("status")? != "0x0" {
        return None;
    }
    // anvil 1.7.1 gives the code -3200, which no other node does, and no `error.data`.
    let given = call.get("error").and_then(|it| it.get("data"));
    let given = given.or(call.get("returnData")).cloned();
    let bytes: Bytes = serde_json::from_value(given?).ok()?;
    let mut error = revert(&bytes, form);
    if *form == NodeFault::RevertInReturnData {
        error.as_object_mut()?.remove("data");
    }
    let returned = match form {
        NodeFault::RevertInErrorData | NodeFault::RevertWithoutBytes | NodeFault::RevertAs(_) => {
            json!("0x")
        }
        _ => json!(bytes),
    };
    match form {
        NodeFault::RevertWithoutError => call.remove("error"),
        _ => call.insert("error".into(), error),
    };
    call.insert("returnData".into(), returned);
    Some(bytes)
}

fn revert(bytes: &Bytes, form: &NodeFault) -> Value {
    let message = "execution reverted";
    match form {
        NodeFault::RevertWithoutBytes => json!({ "code": -32000, "message": message }),
        NodeFault::RevertOtherCode => json!({ "code": -32000, "message": message, "data": bytes }),
        NodeFault::RevertAs(pattern) => {
            let mut error = pattern.clone();
            fill_in(&mut error, "<bytes>", &hex::encode(bytes));
            error
        }
        _ => json!({ "code": 3, "message": message, "data": bytes }),
    }
}
