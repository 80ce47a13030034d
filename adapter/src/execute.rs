use serde::{Deserialize, Serialize};

use crate::wire::{MethodResult, SendAnswer};
use crate::{AbiValue, PlanView};

requests! {
    /// The node and the account for one case.
    pub struct Connect {
        /// The node's JSON-RPC endpoint, over HTTP on loopback.
        pub rpc_url: String,
        /// The chain that the owner configured this endpoint for, in decimal.
        pub chain_id: String,
        /// The account's secp256k1 key, in hex. It is a throwaway that anyone can derive.
        pub private_key: String,
        /// The account, in hex.
        pub address: String,
        /// An EIP-7702 batch delegate, for a wallet that brings none.
        pub batch_delegate: String,
    }

    /// A plan to resolve and simulate.
    pub struct Simulate {
        /// The envelope, as JSON text.
        pub reference: String,
    }

    /// A simulated plan to send.
    pub struct SendHandle {
        /// The handle that `simulate` gave.
        pub handle: String,
    }

    /// A plan to resolve, simulate and send in one request.
    pub struct SendReference {
        /// The envelope, as JSON text.
        pub reference: String,
    }

    /// A signed transaction whose fate the wallet did not know.
    pub struct Unsettled {
        /// The hash that [`Sent::unknown`] gave.
        pub transaction_hash: String,
    }

    /// The owner's answer to a review.
    pub struct Review {
        /// The id that `send` gave.
        pub review: String,
        /// What the owner decided.
        pub decision: Decision,
    }
}

/// How a simulation ended.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Simulation {
    /// What `send` takes. A wallet need not give one for a plan that it will not send.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handle: Option<String>,
    /// Why it failed; absent if it succeeded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<SimulationFailure>,
}

impl Simulation {
    /// A simulation that succeeded.
    pub fn succeeded(handle: impl Into<String>) -> Self {
        Self {
            handle: Some(handle.into()),
            failure: None,
        }
    }

    /// A simulation that failed.
    pub fn failed(handle: Option<String>, failure: SimulationFailure) -> Self {
        Self {
            handle,
            failure: Some(failure),
        }
    }
}

/// What the wallet tells the agent about a failed simulation.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SimulationFailure {
    /// `rpc_error`, `execution_reverted` or `simulation_setup_error`.
    pub class: String,
    /// The cause, in the wallet's own words. The suite shows it, and does not judge it.
    #[serde(default, deserialize_with = "crate::if_well_formed")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The action that the wallet recommends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<String>,
    /// The instruction that goes with the action.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instruction: Option<String>,
    /// The revert bytes as the node gave them, in hex.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revert_data: Option<String>,
    /// The revert bytes without the wallet's own wrappers, in hex; absent if there were none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inner_revert_data: Option<String>,
    /// The innermost error, if the wallet could decode it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<DecodedError>,
}

impl SimulationFailure {
    /// A failure of this class, with the other fields left to fill in.
    pub fn new(class: impl Into<String>) -> Self {
        Self {
            class: class.into(),
            message: None,
            action: None,
            instruction: None,
            revert_data: None,
            inner_revert_data: None,
            error: None,
        }
    }
}

/// A decoded revert.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DecodedError {
    /// The error's name, without its parameters.
    pub name: String,
    /// Its arguments, by position.
    #[serde(default, deserialize_with = "crate::null_as_default")]
    pub args: Vec<AbiValue>,
}

impl DecodedError {
    /// The error `name` with these arguments.
    pub fn new(name: impl Into<String>, args: Vec<AbiValue>) -> Self {
        Self {
            name: name.into(),
            args,
        }
    }
}

/// What became of a plan that the wallet did not refuse to send.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Sent(pub(crate) SendAnswer);

impl Sent {
    /// The node has taken the transaction with this hash. It need not be mined yet.
    pub fn broadcast(transaction_hash: impl Into<String>) -> Self {
        let transaction_hash = transaction_hash.into();
        Self(SendAnswer::Sent { transaction_hash })
    }

    /// The plan waits for the owner under the id `review`, and `shown` is what they would see.
    pub fn queued(review: impl Into<String>, shown: Option<PlanView>) -> Self {
        let (review, plan) = (review.into(), shown);
        Self(SendAnswer::Queued { review, plan })
    }

    /// With the feature `unknown_fate`: the wallet has signed the transaction with this hash, and
    /// cannot tell whether it will run.
    pub fn unknown(transaction_hash: impl Into<String>) -> Self {
        let transaction_hash = transaction_hash.into();
        Self(SendAnswer::Unknown { transaction_hash })
    }

    /// With the feature `wallet_call_api`: `wallet_sendCalls` has given this result.
    pub fn accepted(result: serde_json::Value) -> Self {
        Self(SendAnswer::Accepted(MethodResult { result }))
    }
}

/// What the owner decided in a review.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Decision {
    /// Sign and send it.
    Approve,
    /// Drop it.
    Reject,
}
