//! Runs calls on the chain's present state, with `eth_simulateV1`.

use alloy_primitives::{B256, Bytes, U64};
use plan_conformance_contract::Block;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::account::Header;
use crate::call::is_batch;
use crate::node::ErrorObject;
use crate::{Account, Call, Node, NodeError};

/// Why calls did not run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The node failed, not the calls.
    #[error(transparent)]
    Rpc(#[from] NodeError),
    /// The calls reverted, with these bytes.
    #[error("the calls revert on the chain's present state")]
    Reverted(Bytes),
    /// The node answers, but what it offers cannot be trusted or used.
    #[error("{0}")]
    Setup(String),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SimulatedBlock {
    number: U64,
    parent_hash: B256,
    calls: Vec<SimulatedCall>,
}

#[doc(hidden)]
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SimulatedCall {
    status: U64,
    pub gas_used: U64,
    pub return_data: Option<Bytes>,
    /// Left as text, since the wallet reads none.
    pub logs: Option<Box<RawValue>>,
    error: Option<ErrorObject>,
}

impl Account {
    /// Simulates the very transaction that would carry `calls`, and gives the gas that it used.
    pub fn simulate(&self, calls: &[Call]) -> Result<u64, Fault> {
        self.simulate_within(calls, u64::MAX)
    }

    pub(crate) fn simulate_within(&self, calls: &[Call], gas_limit: u64) -> Result<u64, Fault> {
        self.check_node()?;
        let parent = self.node.header(Block::Latest)?;
        let at = Block::Number(parent.number.to());
        let Call { to, value, data } = Call::carrying(calls, self.address());
        let gas = parent.gas_limit.min(U64::from(gas_limit));
        let mut block = json!({ "calls": [{
            "from": self.address(), "to": to, "value": value, "input": data, "gas": gas,
        }] });
        // An override stands in for the authorization, so that simulating signs nothing.
        if is_batch(calls) && self.needs_delegation(at)? {
            block["stateOverrides"][self.address().to_string()]["code"] =
                json!(self.delegation_code());
        }
        self.node.simulate(&parent, block)?.remove(0).outcome()
    }
}

impl Node {
    /// Runs one entry of `blockStateCalls` after `parent`, and gives a result for each of its calls.
    #[doc(hidden)]
    pub fn simulate(&self, parent: &Header, block: Value) -> Result<Vec<SimulatedCall>, Fault> {
        let count = block["calls"].as_array().map_or(0, Vec::len);
        let at = Block::Number(parent.number.to());
        let params = json!([{ "blockStateCalls": [block], "validation": false }, at.to_string()]);
        calls_of(self.request("eth_simulateV1", params)?, parent, count)
    }
}

/// The results, if the answer is about the block and the calls that were asked for.
fn calls_of(
    blocks: Vec<SimulatedBlock>,
    parent: &Header,
    count: usize,
) -> Result<Vec<SimulatedCall>, Fault> {
    let untrusted = |what| Fault::Setup(format!("the node's simulation {what}"));
    let [block] = <[_; 1]>::try_from(blocks).map_err(|_| untrusted("is not one block"))?;
    let follows = block.parent_hash == parent.hash
        && parent.number.checked_add(U64::ONE) == Some(block.number);
    // anvil 1.7.1 gives the block no parent, and its parent's number.
    let is_anvils = block.parent_hash.is_zero() && block.number == parent.number;
    if !follows && !is_anvils {
        return Err(untrusted("does not follow the latest block"));
    } else if block.calls.len() != count {
        return Err(untrusted("has another number of calls"));
    }
    Ok(block.calls)
}

impl SimulatedCall {
    pub fn succeeded(&self) -> bool {
        self.status == U64::ONE && self.error.is_none()
    }

    pub fn revert_data(self) -> Bytes {
        // Nodes disagree on a revert's code, and on which field holds its bytes.
        let in_error = self.error.and_then(|error| error.bytes());
        let data = in_error
            .filter(|data| !data.is_empty())
            .or(self.return_data);
        data.unwrap_or_default()
    }

    fn outcome(self) -> Result<u64, Fault> {
        match self.succeeded() {
            true => Ok(self.gas_used.to()),
            false => Err(Fault::Reverted(self.revert_data())),
        }
    }
}
