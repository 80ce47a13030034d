//! Makes the calls of a read bundle.

use alloy_primitives::{Address, Bytes, hex};
use plan_conformance_contract::{Block, ReadBundle, ReadCall};
use serde_json::json;

use crate::abi::{CallResult, Decoder};
use crate::{Account, Error, Node, NodeError};

pub(crate) const MAX_RETURN_BYTES: usize = 16 << 20;

/// Public nodes commonly refuse larger JSON-RPC batches.
const CALLS_PER_REQUEST: usize = 100;

impl Account {
    /// Makes each call on its own, all at one block, and decodes what they return.
    pub fn read(&self, bundle: &ReadBundle) -> Result<Vec<CallResult>, Error> {
        self.bind_chain(bundle.chain_id)?;
        self.check_node()?;
        self.node.read(bundle, |_| true)
    }
}

impl Node {
    /// An error that `is_of_call` accepts is that call's failure. Any other ends the read.
    #[doc(hidden)]
    pub fn read(
        &self,
        bundle: &ReadBundle,
        is_of_call: fn(&NodeError) -> bool,
    ) -> Result<Vec<CallResult>, Error> {
        let block = match bundle.block {
            // The block being built has no number that a node would take.
            Block::Pending => Block::Pending,
            named => Block::Number(self.header(named)?.number.to()),
        };
        let mut decoder = Decoder::default();
        let mut results = Vec::with_capacity(bundle.calls.len());
        let mut returned = 0;
        for calls in bundle.calls.chunks(CALLS_PER_REQUEST) {
            let requests = calls.iter().map(|call| request(bundle, call, block));
            for (call, answer) in calls.iter().zip(self.batch("eth_call", requests)?) {
                let (success, data) = match answer {
                    Ok(data) => (true, data),
                    Err(cause) if !is_of_call(&cause) => return Err(cause.into()),
                    Err(NodeError::Rpc { data, .. }) => (false, data.unwrap_or_else(Bytes::new)),
                    Err(cause) => return Err(cause.into()),
                };
                returned += data.len();
                if returned > MAX_RETURN_BYTES {
                    return Err(Error::ReturnTooLarge);
                }
                results.push(decoder.result(call, success, data));
            }
        }
        Ok(results)
    }
}

fn request(bundle: &ReadBundle, call: &ReadCall, block: Block) -> serde_json::Value {
    let mut request =
        json!({ "to": Address::from(call.to.0), "input": hex::encode_prefixed(&call.data) });
    if let Some(from) = bundle.from {
        request["from"] = json!(Address::from(from.0));
    }
    json!([request, block.to_string()])
}
