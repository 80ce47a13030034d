//! Makes anvil's simulations those of a real node, and its figures for gas those of a case's fault.

use alloy_primitives::{Address, U64, U256, keccak256};
use plan_conformance_cases::format::NodeFault;
use serde_json::{Value, json};

/// Mends a request of `eth_simulateV1` on `parent`, in two ways that anvil 1.7.1 needs.
///
/// It runs the first block under its parent's number, so that block gets the next one. And it
/// refuses a call without `to`, by which libraries run code that is deployed nowhere. Such code is
/// put at a spare address, where it returns the same bytes.
pub(super) fn simulation_request(params: &mut Value, parent: &Value) {
    let blocks = params
        .pointer_mut("/0/blockStateCalls")
        .and_then(Value::as_array_mut);
    let mut number = serde_json::from_value::<U64>(parent["number"].clone()).ok();
    for block in blocks.into_iter().flatten().filter(|it| it.is_object()) {
        if let Some(number) = number.take()
            && let Some(overrides) = object(block, "blockOverrides")
            && overrides.get("number").is_none_or(Value::is_null)
        {
            overrides.insert("number".into(), json!(number.saturating_add(U64::ONE)));
        }
        let calls = block.get_mut("calls").and_then(Value::as_array_mut);
        let codes = Vec::from_iter(calls.into_iter().flatten().filter_map(give_target));
        for (address, code) in codes {
            if let Some(overrides) = object(block, "stateOverrides") {
                overrides.insert(address.to_string(), json!({ "code": code }));
            }
        }
    }
}

/// Links simulated blocks to their parent. anvil 1.7.1 gives each a zero `parentHash`, and a wallet
/// that checks this would distrust every simulation.
pub(super) fn link_blocks(blocks: &mut Value, parent: &Value) {
    let mut parent_hash = parent["hash"].clone();
    for block in blocks
        .as_array_mut()
        .into_iter()
        .flatten()
        .filter(|it| it.is_object())
    {
        block["parentHash"] = std::mem::replace(&mut parent_hash, block["hash"].clone());
    }
}

/// Changes the gas and the tips in a result, as `faults` ask.
pub(super) fn skew_gas(
    method: &str,
    result: &mut Value,
    faults: &[NodeFault],
) -> Result<(), String> {
    for fault in faults {
        match fault {
            NodeFault::ZeroGas => report_no_gas(method, result),
            NodeFault::Tip(wei) => {
                let tip = wei
                    .parse()
                    .map_err(|_| format!("the tip {wei:?} is not a number"))?;
                suggest_tip(method, result, tip);
            }
            _ => {}
        }
    }
    Ok(())
}

/// The calls in a result of `eth_simulateV1`.
pub(super) fn simulated_calls(blocks: &mut Value) -> impl Iterator<Item = &mut Value> {
    let blocks = blocks.as_array_mut().into_iter().flatten();
    blocks
        .filter_map(|block| block.get_mut("calls")?.as_array_mut())
        .flatten()
}

/// Turns a call without `to` into a plain call, and gives the code that its new target needs.
fn give_target(call: &mut Value) -> Option<(Address, Value)> {
    let call = call.as_object_mut()?;
    if call.get("to").is_some_and(|it| !it.is_null()) {
        return None;
    }
    let code = ["input", "data"]
        .map(|it| call.remove(it))
        .into_iter()
        .flatten()
        .find(Value::is_string);
    let code = code.unwrap_or_else(|| json!("0x"));
    let address = Address::from_word(keccak256(code.to_string()));
    call.insert("to".into(), json!(address));
    Some((address, code))
}

/// The object under `key`, which is added if there is none.
fn object<'a>(parent: &'a mut Value, key: &str) -> Option<&'a mut serde_json::Map<String, Value>> {
    if parent[key].is_null() {
        parent[key] = json!({});
    }
    parent[key].as_object_mut()
}

fn report_no_gas(method: &str, result: &mut Value) {
    match method {
        "eth_estimateGas" => *result = json!("0x0"),
        "eth_fillTransaction" => result
            .pointer_mut("/tx/gas")
            .into_iter()
            .for_each(|it| *it = json!("0x0")),
        "eth_simulateV1" => {
            for call in simulated_calls(result).filter_map(Value::as_object_mut) {
                call.remove("maxUsedGas");
                call.insert("gasUsed".into(), json!("0x0"));
            }
        }
        _ => {}
    }
}

fn suggest_tip(method: &str, result: &mut Value, tip: U256) {
    /// The tip that anvil adds to the base fee.
    const USUAL_TIP: u64 = 1_000_000_000;

    let reprice = |price: &mut Value| {
        let usual: U256 = serde_json::from_value(price.clone()).unwrap_or_default();
        *price = json!(
            usual
                .saturating_sub(U256::from(USUAL_TIP))
                .saturating_add(tip)
        );
    };
    match method {
        "eth_gasPrice" | "eth_maxPriorityFeePerGas" => reprice(result),
        "eth_fillTransaction" => {
            for field in [
                "/tx/gasPrice",
                "/tx/maxFeePerGas",
                "/tx/maxPriorityFeePerGas",
            ] {
                result.pointer_mut(field).into_iter().for_each(reprice);
            }
        }
        "eth_feeHistory" => {
            let blocks = result.get_mut("reward").and_then(Value::as_array_mut);
            let rewards = blocks.into_iter().flatten().filter_map(Value::as_array_mut);
            rewards.for_each(|it| it.fill(json!(tip)));
        }
        _ => {}
    }
}
