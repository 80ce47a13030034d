//! A node's answers, changed so that the correct host acts as one that skips a check.

use std::cell::RefCell;
use std::rc::Rc;

use alloy_dyn_abi::{DynSolType, DynSolValue};
use alloy_primitives::{B256, hex, keccak256};
use plan_conformance_reference_wallet::{Node, NodeError};
use plan_conformance_sibling_wallets::web3mcp::Chain;
use plan_conformance_siblings::web3mcp::Manifest;
use serde_json::{Value, json};

use super::web3mcp::Flaw;

const DECIMALS: &str = "0x313ce567";

pub(super) struct Tampered {
    pub(super) node: Node,
    pub(super) flaw: Flaw,
    /// The manifest record that was read last.
    pub(super) record: Rc<RefCell<Vec<u8>>>,
}

impl Chain for Tampered {
    fn request(&self, method: &str, params: Value) -> Result<Value, NodeError> {
        let mut answer: Value = self.node.request(method, params.clone())?;
        let data = params[0]["data"].as_str().unwrap_or_default();
        let asks_for = |key: &str| data.contains(&hex::encode(key));
        let repairs_the_digest = matches!(
            self.flaw,
            Flaw::SkipsTheDigestRecord
                | Flaw::DropsUnknownManifestFields
                | Flaw::IgnoresTheManifestsChain
        );
        Ok(match (method, self.flaw) {
            _ if asks_for("org.web3mcp.manifest") => {
                self.record
                    .replace(self.edit(text(&answer).unwrap_or_default()));
                record(self.record.borrow().clone())
            }
            _ if asks_for("org.web3mcp.digest") && repairs_the_digest => {
                record(keccak256(&*self.record.borrow()).to_string().into())
            }
            (_, Flaw::AssumesEighteenDecimals) if data == DECIMALS => {
                json!(B256::with_last_byte(18))
            }
            ("eth_getCode", Flaw::TakesAddressesWithoutCode) if answer == "0x" => json!("0x00"),
            ("eth_getCode", Flaw::FindsEverySelector) if answer != "0x" => {
                let manifest = Manifest::check(&self.record.borrow()).accept();
                let calls = manifest
                    .into_iter()
                    .flat_map(|it| it.tools)
                    .flat_map(|it| it.calls);
                json!(String::from_iter(
                    calls.map(|it| format!("63{:x}", it.selector))
                ))
            }
            ("eth_getStorageAt", Flaw::SeesNoProxies) => json!(B256::ZERO),
            ("eth_simulateV1", Flaw::IgnoresReverts) => {
                answer[0]["calls"][0]["status"] = json!("0x1");
                answer
            }
            ("eth_simulateV1", Flaw::SimulatesCallByCall) => {
                if let Some(apart) = unbatched(params) {
                    let apart: Value = self.node.request(method, apart)?;
                    let mut outcomes = apart[0]["calls"].as_array().into_iter().flatten();
                    let succeeds = outcomes.all(|it| it["status"] == "0x1");
                    answer[0]["calls"][0]["status"] = json!(if succeeds { "0x1" } else { "0x0" });
                }
                answer
            }
            _ => answer,
        })
    }
}

impl Tampered {
    fn edit(&self, record: Vec<u8>) -> Vec<u8> {
        let Ok(Value::Object(mut manifest)) = serde_json::from_slice(&record) else {
            return record;
        };
        match self.flaw {
            Flaw::DropsUnknownManifestFields => {
                manifest.retain(|key, _| {
                    ["web3mcp", "chainId", "name", "contracts", "tools"].contains(&&**key)
                });
            }
            Flaw::IgnoresTheManifestsChain => manifest["chainId"] = json!(11_155_111),
            _ => return record,
        }
        Value::Object(manifest).to_string().into()
    }
}

fn text(answer: &Value) -> Option<Vec<u8>> {
    let unwrap = |bytes: &[u8]| match DynSolType::Bytes.abi_decode(bytes) {
        Ok(DynSolValue::Bytes(inner)) => Some(inner),
        _ => None,
    };
    unwrap(&unwrap(&hex::decode(answer.as_str()?).ok()?)?)
}

fn record(text: Vec<u8>) -> Value {
    let wrap = |bytes| DynSolValue::Bytes(bytes).abi_encode();
    json!(hex::encode_prefixed(wrap(wrap(text))))
}

/// The same simulation, with a transaction for each call of its batch.
fn unbatched(mut params: Value) -> Option<Value> {
    let transactions = &mut params[0]["blockStateCalls"][0]["calls"];
    let from = transactions[0].get("from")?.clone();
    let data = hex::decode(transactions[0]["data"].as_str()?).ok()?;
    let batch = DynSolType::parse("(address,uint256,bytes)[]")
        .ok()?
        .abi_decode(data.get(4..)?)
        .ok()?;
    let calls = batch.as_array()?.iter().map(|call| {
        let [to, value, data] = call.as_tuple()? else { return None };
        let data = hex::encode_prefixed(data.as_bytes()?);
        Some(json!({ "from": from, "to": to.as_address()?, "value": value.as_uint()?.0, "data": data }))
    });
    *transactions = calls.collect::<Option<_>>()?;
    Some(params)
}
