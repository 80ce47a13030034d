//! Prepares and signs the one transaction that carries a plan.

use alloy_consensus::{SignableTransaction, TxEip1559, TxEip7702, TxEnvelope};
use alloy_eips::eip2718::Encodable2718;
use alloy_eips::eip7702::Authorization;
use alloy_primitives::{B256, Bytes, Signature, U64, U256, keccak256};
use alloy_signer::SignerSync;
use plan_conformance_contract::Block;
use serde_json::json;

use crate::call::is_batch;
use crate::{Account, Call, Error, Fault};

const BASE_GAS: u64 = 21_000;
/// The most that a byte of calldata costs, by EIP-7623.
const GAS_PER_BYTE: u64 = 40;
const AUTHORIZATION_GAS: u64 = 25_000;
/// Allowed to each call when no simulation tells what it needs.
const UNMEASURED_CALL_GAS: u64 = 1_000_000;

/// The most wei that the wallet tips for a unit of gas, whatever the node suggests.
const MAX_TIP: u128 = 200_000_000_000;

/// A transaction that is ready to be signed.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Transaction {
    /// The plan's only call, or the batch.
    pub call: Call,
    /// The account's next nonce.
    pub nonce: u64,
    /// The wallet's own gas limit.
    pub gas_limit: u64,
    /// The most wei that a unit of gas may cost.
    pub max_fee_per_gas: u128,
    /// How much of that is the tip.
    pub max_priority_fee_per_gas: u128,
    /// The delegation that a batch needs first, unless the account has it.
    pub authorization: Option<Authorization>,
}

/// A signed transaction, encoded for the node.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SignedTransaction(Bytes);

impl SignedTransaction {
    /// The encoded bytes.
    pub fn raw(&self) -> &Bytes {
        &self.0
    }

    /// The transaction's hash.
    pub fn hash(&self) -> B256 {
        keccak256(&self.0)
    }
}

impl Account {
    /// Builds the transaction for `calls` from the chain's state of this moment.
    ///
    /// `gas_used` is what their simulation gave, if it succeeded.
    pub fn prepare(&self, calls: &[Call], gas_used: Option<u64>) -> Result<Transaction, Error> {
        self.check_node()?;
        let header = self.node.header(Block::Latest)?;
        let tip: U256 = self.node.request("eth_maxPriorityFeePerGas", json!([]))?;
        let tip = tip.saturating_to::<u128>().min(MAX_TIP);
        let nonce: U64 = self.node.request(
            "eth_getTransactionCount",
            json!([self.address(), "pending"]),
        )?;
        let must_delegate = is_batch(calls) && self.needs_delegation(Block::Pending)?;
        let call = Call::carrying(calls, self.address());
        let gas_limit = gas_limit(&call, calls.len(), gas_used);
        Ok(Transaction {
            call,
            nonce: nonce.to(),
            gas_limit: gas_limit.min(header.gas_limit.to()),
            max_fee_per_gas: 2 * header.base_fee_per_gas.to::<u128>() + tip,
            max_priority_fee_per_gas: tip,
            authorization: must_delegate.then(|| Authorization {
                chain_id: U256::from(self.chain_id),
                address: self.delegate,
                // The transaction uses up its own nonce first. With a wrong one here the
                // authorization is skipped, and the batch succeeds without doing anything.
                nonce: nonce.saturating_add(U64::ONE).to(),
            }),
        })
    }

    /// Like [`Account::prepare`], and fails if calls that work would not within the gas limit.
    #[doc(hidden)]
    pub fn prepare_and_check(
        &self,
        calls: &[Call],
        gas_used: Option<u64>,
    ) -> Result<Transaction, Error> {
        let transaction = self.prepare(calls, gas_used)?;
        // A call may demand more gas than it uses, and would then burn its fee for nothing.
        match gas_used.map(|_| self.simulate_within(calls, transaction.gas_limit)) {
            Some(Err(Fault::Reverted(_))) => Err(Error::NeedsMoreGas(transaction.gas_limit)),
            Some(Err(fault)) => Err(fault.into()),
            _ => Ok(transaction),
        }
    }

    /// Signs a transaction, and its authorization, for the account's chain.
    pub fn sign(&self, transaction: &Transaction) -> SignedTransaction {
        let &Transaction {
            ref call,
            nonce,
            gas_limit,
            max_fee_per_gas,
            max_priority_fee_per_gas,
            ..
        } = transaction;
        let envelope: TxEnvelope = if let Some(authorization) = transaction.authorization.clone() {
            let signature = self.signature(authorization.signature_hash());
            let unsigned = TxEip7702 {
                chain_id: self.chain_id,
                nonce,
                gas_limit,
                max_fee_per_gas,
                max_priority_fee_per_gas,
                to: call.to,
                value: call.value,
                input: call.data.clone(),
                authorization_list: vec![authorization.into_signed(signature)],
                ..TxEip7702::default()
            };
            let signature = self.signature(unsigned.signature_hash());
            unsigned.into_signed(signature).into()
        } else {
            let unsigned = TxEip1559 {
                chain_id: self.chain_id,
                nonce,
                gas_limit,
                max_fee_per_gas,
                max_priority_fee_per_gas,
                to: call.to.into(),
                value: call.value,
                input: call.data.clone(),
                ..TxEip1559::default()
            };
            let signature = self.signature(unsigned.signature_hash());
            unsigned.into_signed(signature).into()
        };
        SignedTransaction(envelope.encoded_2718().into())
    }

    fn signature(&self, hash: B256) -> Signature {
        self.signer
            .sign_hash_sync(&hash)
            .expect("a valid key signs any 32 bytes")
    }
}

/// Twice what was used, which covers refunds and the gas that nested calls hold back.
fn gas_limit(carrier: &Call, calls: usize, gas_used: Option<u64>) -> u64 {
    let intrinsic = BASE_GAS + GAS_PER_BYTE * carrier.data.len() as u64;
    // No transaction costs less than the base, so a lower figure is not a real measurement.
    let needed = match gas_used.filter(|&used| used >= BASE_GAS) {
        Some(used) => used.saturating_mul(2).max(intrinsic),
        None => intrinsic + UNMEASURED_CALL_GAS * calls as u64,
    };
    needed.saturating_add(AUTHORIZATION_GAS)
}
