//! What a wallet did at the node.

use alloy_primitives::{Address, B256, Bytes, U256};
use serde::Deserialize;

/// The evidence of one step of a scenario.
#[derive(Debug, Default)]
pub(crate) struct Activity {
    pub(crate) broadcasts: Vec<Broadcast>,
    /// The revert bytes that the node gave.
    pub(crate) reverts: Vec<Bytes>,
}

/// A transaction that the wallet handed to the node.
#[derive(Debug, Clone)]
pub(crate) struct Broadcast {
    pub(crate) hash: B256,
    pub(crate) fate: Fate,
}

#[derive(Debug, Clone)]
pub(crate) enum Fate {
    Mined(Box<Mined>),
    /// The node took it, and it is in no block.
    Pending,
    /// By anvil or by the case's fault, with this message.
    Rejected(String),
}

impl Broadcast {
    pub(crate) fn rejection(&self) -> Option<&str> {
        match &self.fate {
            Fate::Rejected(message) => Some(message),
            Fate::Mined(_) | Fate::Pending => None,
        }
    }

    pub(crate) fn mined(&self) -> Option<&Mined> {
        match &self.fate {
            Fate::Mined(mined) => Some(mined),
            Fate::Pending | Fate::Rejected(_) => None,
        }
    }
}

/// A mined transaction.
#[derive(Debug, Clone)]
pub(crate) struct Mined {
    pub(crate) signer: Address,
    pub(crate) block: u64,
    pub(crate) chain_id: Option<u64>,
    /// The chain that each of its EIP-7702 authorizations is for. 0 is every chain.
    pub(crate) authorized_chains: Vec<U256>,
    pub(crate) trace: Frame,
}

impl Mined {
    pub(crate) fn has_reverted(&self) -> bool {
        self.trace.error.is_some()
    }
}

/// One frame of the node's `callTracer`.
#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Frame {
    #[serde(rename = "type")]
    pub(crate) opcode: String,
    pub(crate) from: Address,
    pub(crate) to: Option<Address>,
    #[serde(default)]
    pub(crate) value: U256,
    #[serde(default)]
    pub(crate) input: Bytes,
    pub(crate) error: Option<String>,
    #[serde(default)]
    pub(crate) calls: Vec<Frame>,
}
