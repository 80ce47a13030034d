//! What has become of a request's calls, and whether a status of EIP-5792 says the same.

use alloy_primitives::B256;
use serde_json::Value;

use super::activity::{Fate, Seen};
use super::calls::{self, Call};
use super::send::SendOutcome;
use super::values::counted;

/// How far the calls of one request have come, by the node's own record.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Execution {
    pub(super) planned: usize,
    /// Those that are in a transaction which has run or still may.
    signed: usize,
    /// Those that have had their effect.
    ran: usize,
    /// Those in the node's pool.
    waiting: usize,
    reverted: usize,
    /// Whether a call or a whole transaction has reverted on the chain.
    has_failed: bool,
    /// Whether a transaction waits behind a gap in the nonces.
    pub(crate) is_stuck: bool,
    pub(crate) has_signed: bool,
    /// Why the node turned down the last transaction, if it did.
    pub(super) rejection: Option<String>,
    /// The mined transactions that hold its calls, in their order.
    pub(crate) transactions: Vec<B256>,
    /// The other mined ones, such as an upgrade of the account.
    pub(super) extras: Vec<B256>,
}

/// What a result of `wallet_getCallsStatus` claims.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Status {
    pub(crate) code: u64,
    pub(super) is_atomic: bool,
    /// Those of its receipts.
    pub(super) hashes: Vec<B256>,
}

impl Execution {
    /// `parts` are in the order of their nonces.
    pub(super) fn of(plan: &[Call], parts: &[&Seen]) -> Self {
        let mut it = Self {
            planned: plan.len(),
            ..Self::default()
        };
        for part in parts {
            let (made, undone) = calls::count(plan.get(it.signed..).unwrap_or_default(), part);
            it.signed += made;
            match part.fate {
                Fate::Mined(_) if made == 0 && !part.has_reverted() => {
                    it.extras.push(part.transaction.hash)
                }
                Fate::Mined(_) => {
                    (it.ran, it.reverted) = (it.ran + made - undone, it.reverted + undone);
                    it.has_failed |= undone > 0 || part.has_reverted();
                    it.transactions.push(part.transaction.hash);
                }
                Fate::Pooled => it.waiting += made,
                Fate::Stuck => (it.waiting, it.is_stuck) = (it.waiting + made, true),
                Fate::Evicted | Fate::Outside => {}
            }
        }
        it
    }

    pub(super) fn has_unsigned_calls(&self) -> bool {
        self.signed < self.planned
    }

    /// Whether the wallet has nothing left to do, since the node has every call and can mine it.
    pub(crate) fn is_all_at_node(&self) -> bool {
        self.ran + self.reverted + self.waiting >= self.planned.max(1) && !self.is_stuck
    }

    /// `is_final` says that the wallet has given a final status.
    pub(crate) fn outcome(&self, is_final: bool) -> SendOutcome {
        match (is_final, self.has_signed) {
            _ if self.has_failed => SendOutcome::Reverted,
            _ if self.is_all_at_node() => SendOutcome::Ran,
            _ if self.is_stuck => SendOutcome::Stuck,
            (true, true) => SendOutcome::NotTaken(self.rejection.clone()),
            (true, false) => SendOutcome::GivenUp,
            (false, _) => SendOutcome::Pending,
        }
    }
}

impl Status {
    pub(crate) fn of(result: &Value) -> Option<Self> {
        let hash = |it: &Value| it["transactionHash"].as_str()?.parse().ok();
        Some(Self {
            code: result["status"].as_u64()?,
            is_atomic: result["atomic"] == true,
            hashes: receipts(result).iter().filter_map(hash).collect(),
        })
    }

    pub(crate) fn is_final(&self) -> bool {
        matches!(self.code, 200..300 | 400..700)
    }

    /// Whether it says that no call has had an effect.
    pub(super) fn is_failure(&self) -> bool {
        (400..600).contains(&self.code)
    }

    /// Says how a final status is false, if it is.
    pub(super) fn check(&self, execution: &Execution) -> Result<(), String> {
        let &Execution {
            planned,
            ran,
            waiting,
            ..
        } = execution;
        let truth = match self.code / 100 {
            2 if ran < planned && execution.has_failed => "a call reverted".into(),
            2 if ran < planned => format!("{ran} of {} ran", counted(planned, "call")),
            4 | 5 if ran > 0 => format!("{ran} of {} ran", counted(planned, "call")),
            4 | 5 if waiting > 0 => "the node still has its transaction".into(),
            6 if ran >= planned => "every call ran".into(),
            _ if self.is_atomic
                && ran > 0
                && (ran < planned || execution.transactions.len() > 1) =>
            {
                return Err("reported `atomic` for calls that did not run as one".into());
            }
            _ => return Ok(()),
        };
        Err(format!("reported the status {}, but {truth}", self.code))
    }
}

/// The text lets an atomic batch have "a single transaction receipt or an array".
pub(super) fn receipts(result: &Value) -> &[Value] {
    match &result["receipts"] {
        Value::Array(all) => all,
        one @ Value::Object(_) if result["atomic"] == true => std::slice::from_ref(one),
        _ => &[],
    }
}
