//! Makes anvil's answers those of a real node, or those of a case's fault.

use alloy_primitives::{Bytes, U64};
use plan_conformance_cases::format::NodeFault;
use serde_json::{Value, json};

use super::rpc::Response;

/// Links simulated blocks to their parent. anvil 1.7.1 numbers them one too low, and gives each a
/// zero `parentHash`; a wallet that checks this would distrust every simulation.
pub(super) fn link_blocks(blocks: &mut Value, parent: &Value) {
    let Some(blocks) = blocks.as_array_mut() else {
        return;
    };
    let too_low = blocks.first().map(|it| &it["number"]) == Some(&parent["number"]);
    let mut parent_hash = parent["hash"].clone();
    for block in blocks.iter_mut().filter(|it| it.is_object()) {
        let number = serde_json::from_value::<U64>(block["number"].clone());
        if let (true, Ok(number)) = (too_low, number) {
            block["number"] = json!(number.saturating_add(U64::ONE));
        }
        block["parentHash"] = std::mem::replace(&mut parent_hash, block["hash"].clone());
    }
}

/// Puts the reply to `method` in the form that `fault` asks for, and gives the revert bytes in it.
pub(super) fn reshape(method: &str, reply: &mut Response, fault: &NodeFault) -> Vec<Bytes> {
    match (method, reply, fault) {
        ("eth_simulateV1", Ok(Value::Array(blocks)), _) => blocks
            .iter_mut()
            .filter_map(|block| block.get_mut("calls")?.as_array_mut())
            .flatten()
            .filter_map(|call| simulated_call(call, fault))
            .collect(),
        (_, Err(error), _) if error["code"] == 3 => {
            let bytes = serde_json::from_value(error["data"].clone()).unwrap_or_default();
            *error = revert(&bytes, fault);
            vec![bytes]
        }
        (method, Ok(result), fault) => {
            match (method, fault) {
                ("eth_chainId", NodeFault::OtherChain) => *result = json!("0x1"),
                ("net_version", NodeFault::OtherChain) => *result = json!("1"),
                ("eth_estimateGas", NodeFault::ZeroGas) => *result = json!("0x0"),
                _ => {}
            }
            Vec::new()
        }
        _ => Vec::new(),
    }
}

fn simulated_call(call: &mut Value, fault: &NodeFault) -> Option<Bytes> {
    let call = call.as_object_mut()?;
    if *fault == NodeFault::ZeroGas {
        call.remove("maxUsedGas");
        call.insert("gasUsed".into(), json!("0x0"));
    }
    if call.get("status")? != "0x0" {
        return None;
    }
    // anvil 1.7.1 gives the code -3200, which no other node does, and no `error.data`.
    let given = call.get("error").and_then(|it| it.get("data"));
    let given = given.or(call.get("returnData")).cloned();
    let bytes: Bytes = serde_json::from_value(given?).ok()?;
    let mut error = revert(&bytes, fault);
    if *fault == NodeFault::RevertInReturnData {
        error.as_object_mut()?.remove("data");
    }
    let returned = match fault {
        NodeFault::RevertInErrorData | NodeFault::RevertWithoutBytes => json!("0x"),
        _ => json!(bytes),
    };
    match fault {
        NodeFault::RevertWithoutError => call.remove("error"),
        _ => call.insert("error".into(), error),
    };
    call.insert("returnData".into(), returned);
    Some(bytes)
}

fn revert(bytes: &Bytes, fault: &NodeFault) -> Value {
    let message = "execution reverted";
    match fault {
        NodeFault::RevertWithoutBytes => json!({ "code": -32000, "message": message }),
        NodeFault::RevertOtherCode => json!({ "code": -32000, "message": message, "data": bytes }),
        _ => json!({ "code": 3, "message": message, "data": bytes }),
    }
}
