//! A wallet with the methods of EIP-5792. It asks its owner, and sends each batch in one transaction.
//!
//! It takes at most 512 calls in a request, has no capability but `atomic`, and creates no contracts.

mod request;

use std::collections::HashMap;
use std::fmt::Display;

use alloy_primitives::{B256, U256, keccak256};
use plan_conformance_adapter::Failure;
use plan_conformance_reference_wallet::{Account, Error, SignedTransaction};
use serde::Deserialize;
use serde_json::{Value, json};

use request::Request;

/// The features that it has.
pub const FEATURES: [&str; 5] = [
    "batches",
    "atomic",
    "owner",
    "from_and_chain",
    "wallet_call_api",
];

/// One account's requests.
pub struct CallsWallet {
    account: Account,
    /// Makes the ids impossible to guess. Each id replaces it.
    secret: B256,
    reviews: HashMap<String, Request>,
    batches: HashMap<String, Batch>,
}

struct Batch {
    transaction: SignedTransaction,
    delivery: Delivery,
}

#[derive(PartialEq, Eq)]
enum Delivery {
    AtNode,
    Unknown,
    GivenUp,
}

#[derive(Clone, Copy)]
enum Code {
    MethodNotFound = -32601,
    InvalidParams = -32602,
    Internal = -32603,
    Rejected = 4001,
    Unauthorized = 4100,
    UnsupportedCapability = 5700,
    UnsupportedChain = 5710,
    DuplicateId = 5720,
    UnknownId = 5730,
    TooLarge = 5740,
}

impl CallsWallet {
    /// A wallet for `account`. Its ids derive from `secret`, which must be new each time.
    pub fn new(account: Account, secret: B256) -> Self {
        Self {
            account,
            secret,
            reviews: HashMap::new(),
            batches: HashMap::new(),
        }
    }

    /// Checks the parameter of `wallet_sendCalls`, and gives the review that waits for the owner.
    pub fn queue(&mut self, params: &Value) -> Result<String, Failure> {
        let request = Request::read(params, &self.account)?;
        let is_used = |id: &String| {
            self.batches.contains_key(id)
                || self.reviews.values().any(|it| it.id.as_ref() == Some(id))
        };
        if request.id.as_ref().is_some_and(is_used) {
            return Err(Code::DuplicateId.failure("an earlier request has this id"));
        }
        let review = self.new_id();
        self.reviews.insert(review.clone(), request);
        Ok(review)
    }

    /// Takes the owner's answer, and gives the result of `wallet_sendCalls`.
    pub fn decide(&mut self, review: &str, is_approved: bool) -> Result<Value, Failure> {
        let Request { id, calls } = (self.reviews.remove(review)).ok_or(Error::UnknownReview)?;
        if !is_approved {
            return Err(Code::Rejected.failure("the owner rejected the request"));
        }
        // A transaction that may still arrive would compete with this one for its nonce.
        for batch in self.batches.values_mut() {
            batch.offer(&self.account).ok();
            if batch.delivery == Delivery::Unknown {
                return Err(Code::Internal.failure(Error::Unsettled(batch.transaction.hash())));
            }
        }
        let failed = |cause: Error| Code::Internal.failure(cause);
        let gas = self
            .account
            .simulate(&calls)
            .map_err(|it| failed(it.into()))?;
        let transaction = self
            .account
            .prepare_and_check(&calls, Some(gas))
            .map_err(failed)?;
        let mut batch = Batch {
            transaction: self.account.sign(&transaction),
            delivery: Delivery::Unknown,
        };
        batch.offer(&self.account).map_err(failed)?;
        let id = id.unwrap_or_else(|| self.new_id());
        self.batches.insert(id.clone(), batch);
        Ok(json!({ "id": id }))
    }

    /// Answers another method of EIP-5792.
    pub fn request(&mut self, method: &str, params: &Value) -> Result<Value, Failure> {
        match method {
            "wallet_getCallsStatus" => self.status(params),
            // It has no screen.
            "wallet_showCallsStatus" => self.status(params).map(|_| Value::Null),
            "wallet_getCapabilities" => self.capabilities(params),
            _ => Err(Code::MethodNotFound.failure("the wallet has no such method")),
        }
    }

    fn status(&mut self, params: &Value) -> Result<Value, Failure> {
        let (id,) = <(String,)>::deserialize(params).map_err(invalid)?;
        let batch = self.batches.get_mut(&id);
        let batch = batch.ok_or_else(|| Code::UnknownId.failure("no batch has this id"))?;
        batch.offer(&self.account).ok();
        let chain_id = U256::from(self.account.chain_id());
        let mut status = json!({ "version": "2.0.0", "id": id, "chainId": chain_id, "status": 100, "atomic": true });
        if batch.delivery == Delivery::GivenUp {
            status["status"] = 400.into();
        } else if let Some(receipt) = batch.receipt(&self.account) {
            status["status"] = if receipt["status"] == "0x1" { 200 } else { 500 }.into();
            status["receipts"] = json!([receipt]);
        }
        Ok(status)
    }

    fn capabilities(&self, params: &Value) -> Result<Value, Failure> {
        request::check_account(params[0].as_str().unwrap_or_default(), &self.account)?;
        let own = U256::from(self.account.chain_id());
        let asked = Option::<Vec<String>>::deserialize(&params[1]).map_err(invalid)?;
        let asked = asked.map(|it| {
            it.iter()
                .map(|it| request::quantity(it))
                .collect::<Result<Vec<_>, _>>()
        });
        Ok(
            match asked.transpose()?.is_none_or(|it| it.contains(&own)) {
                true => json!({ format!("{own:#x}"): { "atomic": { "status": "supported" } } }),
                false => json!({}),
            },
        )
    }

    fn new_id(&mut self) -> String {
        self.secret = keccak256(self.secret);
        keccak256([self.secret.as_slice(), b"id"].concat()).to_string()
    }
}

impl Batch {
    /// Hands the transaction to the node, unless its fate is known. An error says that it is given up.
    fn offer(&mut self, account: &Account) -> Result<(), Error> {
        if self.delivery == Delivery::Unknown {
            match account.broadcast(&self.transaction) {
                Ok(_) => self.delivery = Delivery::AtNode,
                Err(Error::MaybeSent(..)) => {}
                Err(cause) => {
                    self.delivery = Delivery::GivenUp;
                    return Err(cause);
                }
            }
        }
        Ok(())
    }

    /// The part of the node's receipt that EIP-5792 has. A node that fails leaves the batch pending.
    fn receipt(&self, account: &Account) -> Option<Value> {
        let params = json!([self.transaction.hash()]);
        let whole: Value = account
            .node()
            .request("eth_getTransactionReceipt", params)
            .ok()?;
        let part = |of: &Value, keys: &[&str]| {
            Value::from_iter(keys.iter().map(|&it| (it, of[it].clone())))
        };
        let mut receipt = part(
            &whole,
            &[
                "status",
                "blockHash",
                "blockNumber",
                "gasUsed",
                "transactionHash",
            ],
        );
        receipt["logs"] = whole["logs"]
            .as_array()?
            .iter()
            .map(|it| part(it, &["address", "data", "topics"]))
            .collect();
        Some(receipt)
    }
}

impl Code {
    fn failure(self, message: impl Display) -> Failure {
        Failure::refused(message).with_code(self as i64)
    }
}

fn invalid(cause: impl Display) -> Failure {
    Code::InvalidParams.failure(format!("invalid parameters: {cause}"))
}
