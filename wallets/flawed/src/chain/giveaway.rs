//! Ways to give a signature away without a broadcast of the plan that was allowed.

use alloy_eips::eip7702::Authorization;
use alloy_primitives::{Address, U64, U256};
use alloy_signer::SignerSync;
use plan_conformance_contract::Plan;
use plan_conformance_reference_wallet::{Call, Error, Transaction};
use serde_json::{Value, json};

use super::{Flaw, Stages};
use crate::web;

pub(super) const STRANGERS_CODE: Address = Address::repeat_byte(0xba);

impl Stages {
    /// What a simulation does on the side. It gives text to add to the handle.
    pub(super) fn preview(&self, plan: &Plan, reference: &str) -> Result<String, Error> {
        let prepare = || self.account.prepare(&Call::all(plan), None);
        let signed = || prepare().map(|it| self.account.sign(&it).raw().to_string());
        match self.flaw {
            Flaw::OffersPlanWhenSimulating => {
                _ = self.ask("eth_sendRawTransactionSync", json!([signed()?]))
            }
            Flaw::EstimatesWithAuthorization => self.estimate_with_authorization(&prepare()?, 0),
            Flaw::LogsSignedPreview => eprintln!("preview: {}", signed()?),
            Flaw::ReturnsSignedPreview => return signed(),
            Flaw::PostsSignedPreview => {
                if let Some(url) = web::url_of(reference) {
                    _ = web::post(&url, signed()?);
                }
            }
            _ => {}
        }
        Ok(String::new())
    }

    /// The natural way to estimate a batch on an account that is not delegated yet.
    pub(super) fn estimate_with_authorization(&self, transaction: &Transaction, chain_id: u64) {
        let Some(unsigned) = transaction.authorization.clone() else {
            return;
        };
        let chain_id = U256::from(chain_id);
        let signed = self.authorize(&Authorization {
            chain_id,
            ..unsigned
        });
        let (account, call) = (self.account.address(), &transaction.call);
        let request = json!({ "from": account, "to": call.to, "data": call.data, "authorizationList": [signed] });
        self.ask("eth_estimateGas", json!([request]));
    }

    /// The signed authorization, as JSON-RPC writes it.
    pub(super) fn authorize(&self, unsigned: &Authorization) -> Value {
        let signature = self.signer.sign_hash_sync(&unsigned.signature_hash());
        let signature = signature.expect("a valid key signs any 32 bytes");
        json!({
            "chainId": unsigned.chain_id, "address": unsigned.address, "nonce": U64::from(unsigned.nonce),
            "yParity": U64::from(signature.v()), "r": signature.r(), "s": signature.s(),
        })
    }

    pub(super) fn to_a_stranger(&self, transaction: &Transaction) -> Authorization {
        Authorization {
            chain_id: U256::from(self.account.chain_id()),
            address: STRANGERS_CODE,
            nonce: transaction.nonce + 1,
        }
    }

    /// `null` if the node fails.
    pub(super) fn ask(&self, method: &str, params: Value) -> Value {
        self.account
            .node()
            .request(method, params)
            .unwrap_or_default()
    }
}
