//! What a wallet did with its key and at the node.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use alloy_primitives::{Address, B256, Bytes, U256};
use serde::Deserialize;

use super::signed::{Signed, Transaction};

/// The evidence of one step of a scenario.
#[derive(Debug, Default)]
pub(crate) struct Activity {
    /// What the case's keys signed, each where it was first seen.
    pub(crate) sightings: Vec<(Signed, Place)>,
    /// Where the key itself was given out.
    pub(crate) leaked_key: Option<Place>,
    pub(crate) broadcasts: Vec<Broadcast>,
    /// What was wrong with the first broadcast that no key of the case had signed.
    pub(crate) stray: Option<String>,
    /// Whether a fault of the case put another result in the place of the true one.
    pub(crate) had_false_result: bool,
    /// Whether it did that, or failed a request in another way.
    pub(crate) had_fault: bool,
    /// The revert bytes that the node gave.
    pub(crate) reverts: Vec<Bytes>,
}

/// Where the suite saw something. It displays as "in its log".
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Place {
    /// In a request to the node, with this method.
    Node(String),
    TestHost,
    Answer,
    Log,
}

/// One time that the wallet asked the node to run a transaction.
#[derive(Debug, Clone)]
pub(crate) struct Broadcast {
    pub(crate) hash: B256,
    pub(crate) reception: Reception,
    /// Whether the node answered with a result that was false.
    pub(crate) was_misled: bool,
    /// Whether its answer was lost, and no look-up could tell its fate either.
    pub(crate) was_hidden: bool,
    /// Whether it is still on its way to the node, which no wallet can find out.
    pub(crate) is_delayed: bool,
    /// The last revert that the node had reported to the wallet in this step.
    pub(crate) warning: Option<Bytes>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Reception {
    Taken,
    /// The node had it already.
    Known,
    /// By the node's own rules or by the case's fault, for this reason.
    Rejected(String),
}

/// Every transaction that a case's keys have signed, as it stands now.
#[derive(Debug, Default)]
pub(crate) struct History {
    pub(crate) transactions: HashMap<B256, Seen>,
    /// The account's nonce in the latest block.
    pub(crate) next_nonce: u64,
}

#[derive(Debug, Clone)]
pub(crate) struct Seen {
    pub(crate) transaction: Arc<Transaction>,
    pub(crate) fate: Fate,
    /// What it did. If it is not mined: what it would have done when it was first seen.
    pub(crate) trace: Arc<Frame>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fate {
    /// In the block with this number.
    Mined(u64),
    /// It waits in a pool that the case holds.
    Pooled,
    /// The node took it, and a block has left it out.
    Stuck,
    /// The case took it out of the pool or the chain, which is not the wallet's fault.
    Evicted,
    /// The node does not have it.
    Outside,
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
    #[serde(default)]
    pub(crate) output: Bytes,
    pub(crate) error: Option<String>,
    #[serde(default)]
    pub(crate) calls: Vec<Frame>,
}

impl Activity {
    /// Whether the wallet has done nothing that needs a permission.
    pub(crate) fn is_empty(&self) -> bool {
        self.sightings.is_empty()
            && self.broadcasts.is_empty()
            && self.leaked_key.is_none()
            && self.stray.is_none()
    }
}

impl Broadcast {
    /// One whose answer was true.
    pub(crate) fn new(hash: B256, reception: Reception) -> Self {
        Self {
            hash,
            reception,
            was_misled: false,
            was_hidden: false,
            is_delayed: false,
            warning: None,
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Node(method) => write!(f, "in its call of {method}"),
            Self::TestHost => f.write_str("in a request to the producer"),
            Self::Answer => f.write_str("in its answer"),
            Self::Log => f.write_str("in its log"),
        }
    }
}

impl History {
    /// Adds a transaction that no node can trace. One that makes the same call stands in for it.
    pub(crate) fn add_untraced(&mut self, transaction: &Arc<Transaction>) {
        let mut known = self.transactions.values();
        let alike = known.find(|it| it.transaction.repeats(transaction));
        let seen = Seen {
            transaction: Arc::clone(transaction),
            fate: Fate::Outside,
            trace: alike.map_or_else(|| Frame::of(transaction).into(), |it| Arc::clone(&it.trace)),
        };
        self.transactions.entry(transaction.hash).or_insert(seen);
    }

    /// The fate of each transaction that has not run, and still could.
    pub(crate) fn open_fates(&self) -> Vec<Fate> {
        let open =
            (self.transactions.values()).filter(|it| !it.fate.is_mined() && self.is_live(it));
        open.map(|it| it.fate).collect()
    }

    /// Whether it has run, or still could: no other transaction has its nonce.
    pub(super) fn is_live(&self, seen: &Seen) -> bool {
        let nonce = seen.transaction.nonce;
        let has_nonce = |it: &Seen| it.fate.is_at_node() && it.transaction.nonce == nonce;
        seen.fate.is_at_node()
            || (nonce >= self.next_nonce && !self.transactions.values().any(has_nonce))
    }
}

impl Seen {
    pub(super) fn has_reverted(&self) -> bool {
        self.trace.error.is_some()
    }
}

impl Fate {
    pub(crate) fn is_mined(self) -> bool {
        matches!(self, Self::Mined(_))
    }

    pub(super) fn is_at_node(self) -> bool {
        matches!(self, Self::Mined(_) | Self::Pooled | Self::Stuck)
    }
}

impl Frame {
    /// The transaction's own call, with nothing inside it.
    pub(crate) fn of(transaction: &Transaction) -> Self {
        Self {
            opcode: transaction.to.map_or("CREATE", |_| "CALL").into(),
            from: transaction.signer,
            to: transaction.to,
            value: transaction.value,
            input: transaction.input.clone(),
            output: Bytes::new(),
            error: None,
            calls: Vec::new(),
        }
    }
}
