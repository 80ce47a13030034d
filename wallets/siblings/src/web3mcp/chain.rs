//! The host's view of a node.

use alloy_dyn_abi::{DynSolType, DynSolValue};
use alloy_primitives::{Address, Bytes, keccak256};
use plan_conformance_adapter::Failure;
use plan_conformance_reference_wallet::{Node, NodeError};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Something that answers JSON-RPC.
pub trait Chain {
    /// Makes one request.
    fn request(&self, method: &str, params: Value) -> Result<Value, NodeError>;
}

impl Chain for Node {
    fn request(&self, method: &str, params: Value) -> Result<Value, NodeError> {
        Node::request(self, method, params)
    }
}

impl dyn Chain + '_ {
    pub(super) fn ask<T: DeserializeOwned>(
        &self,
        method: &str,
        params: Value,
    ) -> Result<T, Failure> {
        let answer = self.request(method, params).map_err(Failure::refused)?;
        serde_json::from_value(answer).map_err(Failure::refused)
    }

    /// Makes a call, and gives the first thing that it returns.
    pub(super) fn view(
        &self,
        to: Address,
        data: Bytes,
        first: DynSolType,
    ) -> Result<DynSolValue, Failure> {
        let call = json!({ "to": to, "data": data });
        let returned: Bytes = self.ask("eth_call", json!([call, "latest"]))?;
        first.abi_decode(&returned).map_err(Failure::refused)
    }
}

/// The calldata for a function such as `balanceOf(address)`.
pub(super) fn encode_call(signature: &str, arguments: Vec<DynSolValue>) -> Bytes {
    calldata(&keccak256(signature)[..4], arguments)
}

pub(super) fn calldata(selector: &[u8], arguments: Vec<DynSolValue>) -> Bytes {
    [selector, &DynSolValue::Tuple(arguments).abi_encode_params()]
        .concat()
        .into()
}
