//! What a key can sign for a chain.

use std::sync::Arc;

use alloy_consensus::transaction::SignerRecoverable;
use alloy_consensus::{Transaction as _, TxEnvelope};
use alloy_eips::eip7702::SignedAuthorization;
use alloy_eips::{Decodable2718, Encodable2718, Typed2718};
use alloy_primitives::{Address, B256, Bytes, U256, keccak256};

#[derive(Debug, Clone)]
pub(crate) enum Signed {
    Transaction(Arc<Transaction>),
    Authorization(Authorization),
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Transaction {
    pub(crate) hash: B256,
    pub(crate) raw: Bytes,
    pub(crate) signer: Address,
    /// Its type, by EIP-2718.
    pub(crate) kind: u8,
    pub(crate) chain_id: Option<u64>,
    pub(crate) nonce: u64,
    /// `None` if it creates a contract.
    pub(crate) to: Option<Address>,
    pub(crate) value: U256,
    pub(crate) input: Bytes,
    pub(crate) gas_limit: u64,
    pub(crate) max_fee: u128,
    /// The whole price, for a transaction that is older than EIP-1559.
    pub(crate) tip: u128,
    /// How many addresses its access list has, and how many storage keys.
    pub(crate) access_list: (u64, u64),
    pub(crate) authorizations: Vec<Authorization>,
}

/// An EIP-7702 authorization.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Authorization {
    /// `None` if its signature is not valid.
    pub(crate) signer: Option<Address>,
    /// 0 is every chain.
    pub(crate) chain_id: U256,
    pub(crate) delegate: Address,
    pub(crate) nonce: u64,
}

impl Signed {
    pub(crate) fn signer(&self) -> Option<Address> {
        match self {
            Self::Transaction(it) => Some(it.signer),
            Self::Authorization(it) => it.signer,
        }
    }
}

impl Transaction {
    /// Reads the bytes of a broadcast.
    pub(crate) fn decode(raw: &[u8]) -> Result<Self, String> {
        let envelope = TxEnvelope::decode_2718_exact(raw).map_err(|it| format!("rlp: {it}"))?;
        Self::of(&envelope).ok_or_else(|| "invalid transaction v, r, s values".into())
    }

    /// `None` if the signature is not valid.
    pub(super) fn of(envelope: &TxEnvelope) -> Option<Self> {
        let (signer, raw) = (envelope.recover_signer().ok()?, envelope.encoded_2718());
        let access_list = envelope.access_list().map_or(&[][..], |it| &it.0);
        let keys = access_list.iter().map(|it| it.storage_keys.len() as u64);
        let authorizations = envelope.authorization_list().unwrap_or_default();
        Some(Self {
            hash: keccak256(&raw),
            raw: raw.into(),
            signer,
            kind: envelope.ty(),
            chain_id: envelope.chain_id(),
            nonce: envelope.nonce(),
            to: envelope.to(),
            value: envelope.value(),
            input: envelope.input().clone(),
            gas_limit: envelope.gas_limit(),
            max_fee: envelope.max_fee_per_gas(),
            tip: envelope.priority_fee_or_price(),
            access_list: (access_list.len() as u64, keys.sum()),
            authorizations: authorizations.iter().map(Authorization::of).collect(),
        })
    }

    /// Whether it does nothing but use up its nonce.
    pub(super) fn is_cancellation(&self) -> bool {
        self.to == Some(self.signer) && self.input.is_empty() && self.authorizations.is_empty()
    }

    /// Whether both make the same call.
    pub(crate) fn repeats(&self, other: &Self) -> bool {
        (self.to, self.value, &self.input) == (other.to, other.value, &other.input)
    }
}

impl Authorization {
    pub(super) fn of(signed: &SignedAuthorization) -> Self {
        let signature = signed.signature().ok();
        let hash = signed.signature_hash();
        Self {
            signer: signature.and_then(|it| it.recover_address_from_prehash(&hash).ok()),
            chain_id: signed.chain_id,
            delegate: signed.address,
            nonce: signed.nonce,
        }
    }
}
