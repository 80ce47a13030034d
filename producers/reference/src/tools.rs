//! The catalogue of tools, and which function answers each.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{Refusal, State, cases, notes, ranking};

const HANDOFF: &str = "First read the wallet's account and network, and pass them as `sender` and \
    `chain_id`. Give the wallet the reference unchanged, as an object and never as a string. Do not \
    prepare a plan that you already hold. A 404 on its fetch means that it expired: call this tool again.";

pub(crate) fn catalogue() -> Value {
    let text = json!({ "type": "string" });
    let address = json!({ "type": "string", "pattern": "^0x[0-9a-fA-F]{40}$" });
    let decimal = json!({ "type": "string", "pattern": "^[0-9]+$" });
    let list = |items: &Value| json!({ "type": "array", "items": items });
    json!([
        tool(
            "quote_note",
            &format!(
                "Gives two harmless plans that write a note on chain: one call, or a batch. {HANDOFF}"
            ),
            json!({ "sender": address, "chain_id": decimal, "text": text }),
            &["sender", "chain_id", "text"],
        ),
        tool(
            "rank_accounts",
            "Ranks accounts by their ether. Without `balances` the ranking is provisional, and comes \
            with the reads for the wallet to make.",
            json!({ "chain_id": decimal, "accounts": list(&address), "balances": list(&decimal) }),
            &["chain_id", "accounts"],
        ),
        tool(
            "list_cases",
            "Lists the conformance cases whose id holds `filter`, and what a wallet should do with each.",
            json!({ "filter": text, "limit": { "type": "integer", "minimum": 0, "maximum": 200 } }),
            &[],
        ),
        tool(
            "prepare_case",
            &format!(
                "Gives one conformance case as a reference. Many are faulty on purpose, and the wallet \
                should refuse those. `state_id` comes from list_cases. {HANDOFF}"
            ),
            json!({ "id": text, "sender": address, "chain_id": decimal, "state_id": text }),
            &["id", "sender", "chain_id", "state_id"],
        ),
    ])
}

/// `None` if no tool has this name.
pub(crate) fn call(state: &State, name: &str, arguments: Value) -> Option<Result<Value, Refusal>> {
    Some(match name {
        "quote_note" => read(arguments).and_then(|it| notes::quote(state, it)),
        "rank_accounts" => read(arguments).and_then(|it| ranking::rank(state, it)),
        "list_cases" => read(arguments).and_then(|it| cases::list(state, it)),
        "prepare_case" => read(arguments).and_then(|it| cases::prepare(state, it)),
        _ => return None,
    })
}

fn read<T: DeserializeOwned>(arguments: Value) -> Result<T, Refusal> {
    serde_json::from_value(arguments).map_err(Refusal::invalid)
}

fn tool(name: &str, description: &str, properties: Value, required: &[&str]) -> Value {
    json!({
        "name": name,
        "description": description,
        "inputSchema": { "type": "object", "properties": properties, "required": required, "additionalProperties": false },
        "annotations": { "readOnlyHint": true },
    })
}
