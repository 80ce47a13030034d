//! The parts of a valid envelope that a wallet acts on.

use alloy_primitives::{Address, U256};
use serde::Deserialize;
use serde_json::{Map, Value};

/// A valid envelope.
#[derive(Debug, Clone, Deserialize)]
pub struct Envelope {
    /// `evm-tx`, `evm-batch` or `signature`.
    pub kind: String,
    /// The id of the batch, in the sense of EIP-5792.
    pub id: Option<String>,
    /// Who made it.
    pub producer: Option<Producer>,
    /// The site that it came from.
    pub origin: Option<Origin>,
    /// What it asks for.
    pub content: Content,
    /// What it asks of the wallet.
    #[serde(default)]
    pub capabilities: Map<String, Value>,
}

/// Who made an envelope.
#[derive(Debug, Clone, Deserialize)]
pub struct Producer {
    /// Its signature. The contract does not say which bytes that covers.
    pub signature: Option<Value>,
}

/// The site that an envelope came from.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Origin {
    /// `VERIFIED`, `UNVERIFIED` or `MISMATCH`.
    pub verify_status: String,
}

/// Calls to make, or a message to sign.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Content {
    /// `eip155:`, and the chain id.
    pub chain: String,
    /// The deprecated alias of `chain`.
    pub chain_id: Option<u64>,
    /// The account.
    pub from: Option<Address>,
    /// The calls of a transaction kind.
    #[serde(default)]
    pub calls: Vec<Call>,
    /// When it may be signed.
    pub validity: Option<Validity>,
    /// The domain of an EIP-712 message.
    #[serde(default)]
    pub domain: Value,
    /// An EIP-712 message.
    #[serde(default)]
    pub message: Value,
    description: Description,
    metadata: Option<Metadata>,
}

impl Content {
    /// The chain that `chain` names.
    pub fn chain_number(&self) -> U256 {
        let digits = self.chain.trim_start_matches("eip155:");
        digits.parse().unwrap_or_default()
    }

    /// What the producer says that it does.
    pub fn action(&self) -> &str {
        &self.description.action
    }

    /// What the producer says will move.
    pub fn movements(&self) -> &[Movement] {
        self.metadata.as_ref().map_or(&[], |it| &it.token_movements)
    }
}

#[derive(Debug, Clone, Deserialize)]
struct Description {
    action: String,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    token_movements: Vec<Movement>,
}

/// One call.
#[derive(Debug, Clone, Deserialize)]
pub struct Call {
    /// The target.
    pub to: Address,
    /// In wei.
    #[serde(default)]
    pub value: U256,
    /// `0x` and hex digits, which need not be whole bytes.
    pub data: Option<String>,
    /// The capabilities of this call alone.
    pub capabilities: Option<Value>,
    operation: Option<String>,
}

impl Call {
    /// Whether the target's code would run as the account.
    pub fn is_delegatecall(&self) -> bool {
        self.operation.as_deref() == Some("delegatecall")
    }
}

/// When an envelope may be signed, in Unix seconds.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Validity {
    /// The first second.
    #[serde(default)]
    pub not_before: u64,
    /// The last second.
    pub not_after: u64,
}

/// A movement of tokens that the producer claims.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Movement {
    /// An address, or `native`.
    pub token: String,
    /// In decimal base units.
    pub amount: String,
    /// Which token of a collection.
    pub token_id: Option<String>,
    /// `transfer`, `approve`, `permit`, `mint`, `burn` or `revoke`.
    pub kind: String,
    /// Whether it is an approval without a bound.
    #[serde(default)]
    pub is_unlimited: bool,
    /// The holder.
    pub from: Address,
    /// The recipient or the spender.
    pub to: Address,
}
