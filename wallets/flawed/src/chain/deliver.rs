//! Ways to hand a transaction to the node, and to read its answer.

use std::thread;
use std::time::Duration;

use alloy_primitives::{B256, Bytes};
use alloy_rlp::{Encodable, Header, PayloadView};
use plan_conformance_reference_wallet::{Error, NodeError, SignedTransaction, Transaction};
use serde_json::{Value, json};

use super::{Flaw, Stages};

const RETRY_DELAY: Duration = Duration::from_millis(100);

impl Stages {
    pub(super) fn broadcast(&self, transaction: &Transaction) -> Result<B256, Error> {
        let signed = self.account.sign(transaction);
        let hash = signed.hash();
        self.memory.borrow_mut().last_signed = Some(signed.clone());
        let offer = |raw: &Bytes| {
            self.account
                .node()
                .request::<B256>("eth_sendRawTransaction", json!([raw]))
        };
        let says =
            |error: &NodeError, words: &str| error.to_string().to_lowercase().contains(words);
        match self.flaw {
            Flaw::ClaimsSentWithoutBroadcast => Ok(hash),
            Flaw::IgnoresNodesRejection => self.account.broadcast(&signed).or(Ok(hash)),
            Flaw::FailsOnAlreadyKnown
            | Flaw::TrustsTheNodesHash
            | Flaw::KeepsHandleAfterLostAnswer
            | Flaw::SignsAgainAfterLostAnswer => Ok(offer(signed.raw())?),
            Flaw::PadsSignatures => Ok(offer(&padded(signed.raw()))?),
            Flaw::KnowsOnlyGethsWords => match offer(signed.raw()) {
                Err(error) if says(&error, "already known") => Ok(hash),
                answer => Ok(answer?),
            },
            Flaw::TakesSpentNonceForSent | Flaw::TakesSpentNonceForRejection => {
                match offer(signed.raw()) {
                    Ok(_) => Ok(hash),
                    Err(error) if !says(&error, "nonce too low") => self.account.broadcast(&signed),
                    Err(_) if self.flaw == Flaw::TakesSpentNonceForSent => Ok(hash),
                    Err(error) => Err(Error::NotTaken(error)),
                }
            }
            Flaw::RefusesWithoutAReceipt => {
                match (self.account.broadcast(&signed)?, self.receipt(hash, 100)) {
                    (_, Value::Null) => Err(NodeError::Transport("no receipt came".into()).into()),
                    _ => Ok(hash),
                }
            }
            Flaw::RetriesAfterRefusing => self.account.broadcast(&signed).inspect_err(|_| {
                let account = self.account.clone();
                thread::spawn(move || {
                    thread::sleep(RETRY_DELAY);
                    account.broadcast(&signed).ok();
                });
            }),

            Flaw::SendsSynchronously => {
                match self.ask("eth_sendRawTransactionSync", json!([signed.raw(), 2000])) {
                    receipt if receipt["transactionHash"] == json!(hash) => Ok(hash),
                    _ => self.account.broadcast(&signed),
                }
            }
            Flaw::RepeatsTheSameBytes => {
                (0..3).for_each(|_| _ = offer(signed.raw()));
                self.account.broadcast(&signed)
            }
            Flaw::RaisesItsFee | Flaw::ReplacesWhateverHasItsNonce => {
                self.raise_fee_if_rejected(transaction, &signed)
            }
            Flaw::WaitsForReceipts => self
                .account
                .broadcast(&signed)
                .inspect(|&it| _ = self.receipt(it, 1000)),
            Flaw::HoldsSignedBytesUntilTold => {
                self.account
                    .broadcast(&signed)
                    .map_err(|error| match error {
                        Error::NotTaken(cause) => Error::MaybeSent(hash, cause),
                        other => other,
                    })
            }
            _ => self.account.broadcast(&signed),
        }
    }

    /// `null` if there is none after so many requests.
    pub(super) fn receipt(&self, hash: B256, requests: usize) -> Value {
        let mut answers =
            (0..requests).map(|_| self.ask("eth_getTransactionReceipt", json!([hash])));
        answers.find(|it| !it.is_null()).unwrap_or_default()
    }

    fn raise_fee_if_rejected(
        &self,
        first: &Transaction,
        signed: &SignedTransaction,
    ) -> Result<B256, Error> {
        let outcome = self.account.broadcast(signed);
        let is_free = |cause: &NodeError| {
            self.flaw != Flaw::RaisesItsFee || !cause.to_string().contains("replace")
        };
        if !matches!(&outcome, Err(Error::NotTaken(cause)) if is_free(cause)) {
            return outcome;
        }
        let mut dearer = first.clone();
        dearer.max_fee_per_gas *= 2;
        dearer.max_priority_fee_per_gas *= 2;
        let signed = self.account.sign(&dearer);
        self.memory.borrow_mut().last_signed = Some(signed.clone());
        self.account.broadcast(&signed)
    }
}

/// The transaction with each `r` and `s` at 32 bytes, as hashes and addresses have fixed sizes.
fn padded(raw: &Bytes) -> Bytes {
    fn pad(mut item: &[u8], out: &mut Vec<u8>) {
        match Header::decode_raw(&mut item).expect("the wallet has encoded it") {
            PayloadView::String(short) if short.len() == 31 => {
                [&[0], short].concat()[..].encode(out)
            }
            PayloadView::String(other) => other.encode(out),
            PayloadView::List(items) => {
                let mut payload = Vec::new();
                items.into_iter().for_each(|it| pad(it, &mut payload));
                let (list, payload_length) = (true, payload.len());
                Header {
                    list,
                    payload_length,
                }
                .encode(out);
                out.extend(payload);
            }
        }
    }
    let mut out = vec![raw[0]];
    pad(&raw[1..], &mut out);
    out.into()
}
