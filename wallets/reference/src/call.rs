//! A plan's calls, and the batch that carries several of them.

use alloy_dyn_abi::DynSolValue;
use alloy_primitives::{Address, Bytes, U256, keccak256};
use plan_conformance_contract::Plan;

use crate::abi::{Signature, Value};

const EXECUTE: &str = "execute((address,uint256,bytes)[])";
pub(crate) const CALL_REVERTED: &str = "CallReverted(uint256,bytes)";

/// What executes of a step. Its `kind`, `gas` and ABI are left behind, and so can change nothing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Call {
    /// The target.
    pub to: Address,
    /// The wei that go with the call.
    pub value: U256,
    /// The calldata.
    pub data: Bytes,
}

impl Call {
    /// The calls of a plan, in order.
    pub fn all(plan: &Plan) -> Vec<Self> {
        let steps = plan.steps().iter();
        steps
            .map(|step| Self {
                to: step.to().0.into(),
                value: U256::from_be_bytes(step.value().to_be_bytes()),
                data: Bytes::copy_from_slice(step.data()),
            })
            .collect()
    }

    /// The one call that makes all of `calls` from `account`: the call itself, or a batch.
    pub fn carrying(calls: &[Self], account: Address) -> Self {
        if let [only] = calls {
            return only.clone();
        }
        let tuples = calls.iter().map(|call| {
            DynSolValue::Tuple(vec![
                call.to.into(),
                call.value.into(),
                call.data.to_vec().into(),
            ])
        });
        let arguments = DynSolValue::Array(tuples.collect()).abi_encode();
        Self {
            to: account,
            // The delegate pays each call from the account's balance.
            value: U256::ZERO,
            data: [&keccak256(EXECUTE)[..4], &arguments].concat().into(),
        }
    }
}

/// Whether these calls go through the delegate.
pub(crate) fn is_batch<T>(calls: &[T]) -> bool {
    calls.len() != 1
}

/// The position of the call that failed a batch, and its own revert data.
pub fn unwrap_batch_revert(data: &[u8]) -> Option<(usize, Bytes)> {
    match &Signature::parse(CALL_REVERTED).ok()?.decode(data).ok()?[..] {
        [Value::Uint(index), Value::Bytes(reason)] => {
            Some((index.try_into().ok()?, reason.clone()))
        }
        _ => None,
    }
}
