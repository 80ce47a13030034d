//! `quote_note`: harmless plans, for a wallet's first signature.

use alloy_primitives::{Address, address, hex};
use plan_conformance_contract::ArtifactType;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Refusal, State, checksummed};

/// No key is known for it and it has no code, so a call to it does nothing.
const BURN_ADDRESS: Address = address!("000000000000000000000000000000000000dEaD");
const MAX_TEXT_BYTES: usize = 1000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Note {
    sender: Address,
    chain_id: String,
    text: String,
}

pub(crate) fn quote(state: &State, note: Note) -> Result<Value, Refusal> {
    state.allow_chain(&note.chain_id)?;
    let text = note.text.as_bytes();
    if text.len() > MAX_TEXT_BYTES {
        return Err(Refusal::invalid(format_args!(
            "`text` is at most {MAX_TEXT_BYTES} bytes"
        )));
    }
    let (first, second) = text.split_at(text.len() / 2);
    let option = |name: &str, parts: &[&[u8]]| {
        let body = plan(&note, parts).to_string().into_bytes();
        let reference = state.store.reference(ArtifactType::ExecutionPlan, body);
        json!({ "name": name, "calls": parts.len(), "value": "0", "execution_plan_reference": reference })
    };
    Ok(
        json!({ "options": [option("one call", &[text]), option("a batch of two calls", &[first, second])] }),
    )
}

fn plan(note: &Note, parts: &[&[u8]]) -> Value {
    let (chain_id, sender) = (&note.chain_id, checksummed(note.sender));
    let step = |(part, number): (&&[u8], usize)| {
        // The zero selector keeps a note from looking like a call of some function.
        let data = hex::encode_prefixed([&[0; 4], *part].concat());
        let call = json!({ "chain_id": chain_id, "from": sender, "to": checksummed(BURN_ADDRESS), "data": data, "value": "0" });
        json!({ "step": number, "kind": "execution", "transaction": call })
    };
    json!({
        "schema_version": "1",
        "chain_id": chain_id,
        "caip2_chain_id": format!("eip155:{chain_id}"),
        "sender": sender,
        "ordered_steps": Vec::from_iter(parts.iter().zip(1..).map(step)),
    })
}
