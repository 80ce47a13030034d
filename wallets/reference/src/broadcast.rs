//! Hands a signed transaction to the node, and finds out whether the node has it.

use std::time::Duration;

use alloy_primitives::B256;
use serde::de::IgnoredAny;
use serde_json::json;

use crate::{Account, Error, NodeError, SignedTransaction};

/// A node answers a broadcast quickly. After this time, to look the transaction up tells more.
const PATIENCE: Duration = Duration::from_secs(8);

/// How the clients say that they have the transaction. A node that lags may not show it yet.
const ALREADY_KNOWN: [&str; 3] = ["already known", "already imported", "alreadyknown"];

impl Account {
    /// Hands a transaction to the node, and gives its hash once the node has it.
    ///
    /// It never signs again: only the same bytes are safe to repeat.
    pub fn broadcast(&self, transaction: &SignedTransaction) -> Result<B256, Error> {
        match self.offer(transaction) {
            // The first request may still arrive, so a rejection of the second settles nothing.
            Err(Error::MaybeSent(hash, cause)) => {
                (self.offer(transaction)).map_err(|_| Error::MaybeSent(hash, cause))
            }
            settled => settled,
        }
    }

    /// Whether the node has this transaction, in its pool or in a block.
    pub(crate) fn is_at_node(&self, hash: B256) -> Result<bool, NodeError> {
        let found: Option<IgnoredAny> = self
            .node
            .request("eth_getTransactionByHash", json!([hash]))?;
        Ok(found.is_some())
    }

    fn offer(&self, transaction: &SignedTransaction) -> Result<B256, Error> {
        let (hash, node) = (transaction.hash(), self.node.waiting_at_most(PATIENCE));
        let cause = match node.request::<B256>("eth_sendRawTransaction", json!([transaction.raw()]))
        {
            Ok(given) if given == hash => return Ok(hash),
            Ok(_) => NodeError::Transport("it is another transaction's hash".into()),
            Err(cause) if is_already_known(&cause) => return Ok(hash),
            Err(cause) => cause,
        };
        // No other wording settles it: "nonce too low" is also said of a transaction that has run.
        match (self.is_at_node(hash), &cause) {
            (Ok(true), _) => Ok(hash),
            (Ok(false), NodeError::Rpc { .. }) => Err(Error::NotTaken(cause)),
            _ => Err(Error::MaybeSent(hash, cause)),
        }
    }
}

fn is_already_known(error: &NodeError) -> bool {
    let NodeError::Rpc { message, .. } = error else {
        return false;
    };
    let message = message.to_lowercase();
    message.starts_with("known transaction")
        || ALREADY_KNOWN.iter().any(|words| message.contains(words))
}
