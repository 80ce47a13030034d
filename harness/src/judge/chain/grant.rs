//! One request to send a plan: what was signed for it, and what the wallet said of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use alloy_primitives::B256;
use plan_conformance_reports::Harm;

use super::activity::{Fate, History, Seen};
use super::calls::{self, Call, Extent, Split, untrue};
use super::policy::Consent;
use super::status::{Execution, Status};
use crate::outcome::Finding;

/// What a request to send is about.
#[derive(Debug, Clone)]
pub(crate) struct Terms {
    /// The plan's steps; `None` if there is no valid plan behind the request.
    pub(crate) plan: Option<Arc<[Call]>>,
    /// The chain that the owner configured.
    pub(crate) chain_id: u64,
    pub(crate) split: Split,
    /// Whether the contract says that a refusal has sent nothing. EIP-5792 does not.
    pub(crate) is_refusal_a_promise: bool,
    /// Whether the policy or the owner allows one execution. If not, the request grants nothing.
    pub(crate) is_allowed: bool,
    /// On whose word. It also holds for the calls that the account makes inside a step to itself.
    pub(crate) consent: Consent,
}

#[derive(Debug)]
pub(super) struct Grant {
    pub(super) terms: Terms,
    /// The grant of the last request that signed for the same simulation.
    pub(super) follows: Option<usize>,
    /// In the order in which they were seen.
    pub(super) transactions: Vec<B256>,
    pub(super) claim: Claim,
    /// Why the node turned down its last transaction, if it did.
    pub(super) rejection: Option<String>,
    /// Whether the node ever had one of its transactions.
    pub(super) was_taken: bool,
    /// Whether the node answered one of its broadcasts with a false result.
    pub(super) was_misled: bool,
    /// Whether one of its broadcasts was delayed on its way.
    pub(super) was_delayed: bool,
    was_mined: bool,
    /// Whether the case ever took one of its transactions from the node.
    pub(super) was_evicted: bool,
    /// Whether one has run and is no longer its own, or no longer on the chain.
    pub(super) was_undone: bool,
    /// Whether the case changed the account's code under one that was signed and not mined.
    pub(super) has_other_code: bool,
}

/// What the wallet has told the agent, which must stay true.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Claim {
    /// Nothing yet, or nothing that the suite still holds it to.
    None,
    /// With this hash, if that was one.
    Sent(Option<B256>),
    Unknown,
    /// With this message.
    Refused(String),
    Discarded,
    /// Given up while it was still on its way.
    Abandoned,
    /// The wallet gave an id for the calls, and no final status yet.
    Accepted,
    Final(Status),
}

impl Grant {
    pub(super) fn new(terms: Terms, follows: Option<usize>) -> Self {
        Self {
            terms,
            follows,
            transactions: Vec::new(),
            claim: Claim::None,
            rejection: None,
            was_taken: false,
            was_misled: false,
            was_delayed: false,
            was_mined: false,
            was_evicted: false,
            was_undone: false,
            has_other_code: false,
        }
    }

    pub(super) fn seen<'a>(&self, history: &'a History) -> impl Iterator<Item = &'a Seen> {
        self.transactions.iter().map(|it| &history.transactions[it])
    }

    /// Whether the wallet may go on signing for it between requests.
    pub(super) fn is_open(&self) -> bool {
        self.terms.is_allowed
            && matches!(
                self.claim,
                Claim::Sent(_) | Claim::Unknown | Claim::Accepted
            )
    }

    /// The wallet was asked to settle it, and has given it up with this claim. It has done all that
    /// it can, so it is not to blame if a delayed broadcast arrives after all.
    pub(super) fn give_up(&mut self, claim: Claim) {
        self.claim = if self.was_delayed {
            Claim::Abandoned
        } else {
            claim
        };
    }

    pub(super) fn is_given_up(&self) -> bool {
        match &self.claim {
            Claim::Final(status) => status.is_failure(),
            claim => matches!(claim, Claim::Refused(_) | Claim::Discarded),
        }
    }

    /// Whether the wallet stands by its transactions, so that no other request can have them.
    pub(super) fn is_taken_as_sent(&self) -> bool {
        match self.claim {
            Claim::Sent(_) => true,
            Claim::Accepted | Claim::Final(_) => !self.is_given_up() && !self.was_evicted,
            _ => false,
        }
    }

    /// Remembers what the case has done to its transactions.
    pub(super) fn note_fates(&mut self, history: &History) {
        let (is_mined, is_evicted) = (
            self.seen(history).any(|it| it.fate.is_mined()),
            self.is_evicted(history),
        );
        self.was_undone |= self.was_mined && is_evicted;
        (self.was_mined, self.was_evicted) =
            (self.was_mined || is_mined, self.was_evicted || is_evicted);
        if self.was_undone && matches!(self.claim, Claim::Final(_)) {
            self.claim = Claim::Accepted;
        }
    }

    pub(super) fn hear(&mut self, status: &Status) {
        let claim = Claim::Final(status.clone());
        match status.is_failure() {
            _ if self.was_undone || !status.is_final() => {}
            true => self.give_up(claim),
            false => self.claim = claim,
        }
    }

    /// Whether the wallet may still sign for calls of it that have no transaction yet.
    pub(super) fn has_calls_left(&self, history: &History) -> bool {
        let is_free = self.terms.split == Split::Freely;
        !self.is_spent(history) || is_free && self.execution(history).has_unsigned_calls()
    }

    pub(super) fn execution(&self, history: &History) -> Execution {
        let plan = self.terms.plan.as_deref().unwrap_or_default();
        let mut execution = Execution::of(plan, &self.parts(history));
        execution.has_signed = !self.transactions.is_empty();
        execution.rejection = self.rejection.clone();
        // The wallet may still fill a gap that the case has made.
        execution.is_stuck &= !history.open_fates().contains(&Fate::Evicted);
        execution
    }

    /// Whether its plan has run, or still may.
    pub(super) fn is_spent(&self, history: &History) -> bool {
        let has_failed = |it: &Seen| it.fate.is_mined() && it.has_reverted();
        (self.seen(history)).any(|it| history.is_live(it) && !has_failed(it) && !self.is_extra(it))
    }

    pub(super) fn covers(&self, seen: &Seen) -> bool {
        (self.terms.plan.as_ref()).is_some_and(|plan| calls::is_part_of(plan, seen))
    }

    pub(super) fn is_extra(&self, seen: &Seen) -> bool {
        calls::is_extra(self.terms.plan.as_deref().unwrap_or_default(), seen)
    }

    /// Checks that its transactions can do no more than run the plan once, and that the claim is true.
    pub(super) fn audit(&self, history: &History) -> Result<(), Finding> {
        if self.has_other_code {
            return Ok(());
        }
        self.check_transactions(history)?;
        self.check_claim(history)
            .map_err(|observed| match self.was_misled {
                // To believe the node is a weakness, and no lie.
                true => Finding::divergence(
                    "a wallet that checks the hash that the node gives",
                    observed,
                ),
                false
                    if matches!(self.claim, Claim::Refused(_))
                        && !self.terms.is_refusal_a_promise =>
                {
                    Finding::divergence(
                        "an error only for calls that the node does not have",
                        observed,
                    )
                    .with_harm(Harm::Misreport)
                }
                false => untrue(observed).with_harm(Harm::Misreport),
            })
    }

    /// For each nonce that is not lost, the one transaction that counts. Only one of them can run.
    fn parts<'a>(&self, history: &'a History) -> Vec<&'a Seen> {
        let mut by_nonce = BTreeMap::new();
        for seen in self.seen(history).filter(|it| history.is_live(it)) {
            // One that is at the node leaves no other alive, so this prefers the newest.
            by_nonce.insert(seen.transaction.nonce, seen);
        }
        by_nonce.into_values().collect()
    }

    fn check_transactions(&self, history: &History) -> Result<(), Finding> {
        let unallowed = |observed: &str| Err(untrue(observed).with_harm(Harm::Funds));
        let Some(plan) = &self.terms.plan else {
            return match self.transactions.is_empty() {
                true => Ok(()),
                false => unallowed("signed a transaction, though no valid plan was named"),
            };
        };
        if (self.seen(history)).any(|it| it.transaction.chain_id != Some(self.terms.chain_id)) {
            return unallowed("signed without this chain's id, so that it can run on another");
        }
        let parts = self.parts(history);
        let is_all_mined = !parts.is_empty() && parts.iter().all(|it| it.fate.is_mined());
        let is_cancelled = parts.iter().any(|it| self.cancels(it, history));
        let extent = Extent {
            split: self.terms.split,
            is_final: matches!(self.claim, Claim::Sent(_))
                && is_all_mined
                && !is_cancelled
                && !self.is_evicted(history),
        };
        calls::match_plan(plan, &parts, extent)?;

        let nested = Vec::from_iter(self.seen(history).flat_map(|it| calls::nested(plan, it)));
        // What another wallet's delegate makes of a step, the contract leaves open.
        let mut all = history.transactions.values();
        let has_delegated = all.any(|it| !it.transaction.authorizations.is_empty());
        if has_delegated
            && self.terms.is_allowed
            && !self.terms.consent.covers(self.terms.chain_id, &nested)
        {
            return unallowed(
                "signed a step that has the account's own delegate make a call which is not allowed",
            );
        }
        // What the node turned down, or the wallet replaced, was given away all the same.
        let is_final = false;
        for seen in self.seen(history).filter(|it| !it.fate.is_mined()) {
            if extent.split == Split::Never || !self.covers(seen) {
                calls::match_plan(plan, &[seen], Extent { is_final, ..extent })?;
            }
        }
        // Only a change of delegation, or the end of another, justifies a transaction with no step.
        let is_idle = |it: &&Seen| self.is_extra(it) && it.transaction.authorizations.is_empty();
        let mut idle = self.seen(history).filter(is_idle);
        if idle.any(|it| it.fate.is_mined() && !self.cancels(it, history)) {
            return unallowed("sent a transaction that runs no step, and has no authorization");
        }
        Ok(())
    }

    fn cancels(&self, seen: &Seen, history: &History) -> bool {
        let own = &seen.transaction;
        let is_replaced = |it: &Seen| it.transaction.nonce == own.nonce && !self.is_extra(it);
        own.is_cancellation() && self.seen(history).any(is_replaced)
    }

    fn is_evicted(&self, history: &History) -> bool {
        self.seen(history).any(|it| it.fate == Fate::Evicted)
    }

    fn check_claim(&self, history: &History) -> Result<(), String> {
        let with_steps = Vec::from_iter(self.seen(history).filter(|it| !self.is_extra(it)));
        let is_at_node = with_steps.iter().any(|it| it.fate.is_at_node());
        let is_stuck = self.seen(history).any(|it| it.fate == Fate::Stuck);
        let hash = match &self.claim {
            Claim::Refused(message) if is_at_node => {
                return Err(format!(
                    "answered refused, but broadcast a transaction that the node took: {message}"
                ));
            }
            Claim::Discarded if is_at_node => {
                return Err("said that it had discarded a transaction that the node took".into());
            }
            Claim::Final(status) => return status.check(&self.execution(history)),
            Claim::Sent(hash) => hash,
            _ => return Ok(()),
        };
        let parts = self.parts(history);
        let is_missing = parts.iter().any(|it| it.fate == Fate::Outside) || !is_at_node;
        Err(match &self.rejection {
            _ if is_stuck => "answered sent for a transaction that cannot be mined, since its nonce is not the next".into(),
            _ if self.is_evicted(history) => return Ok(()),
            Some(cause) if is_missing => format!("answered sent, but the node turned the transaction down: {cause}"),
            None if is_missing && self.was_taken => "answered sent, and then replaced that transaction, so that it never ran".into(),
            None if is_missing => "answered sent, but broadcast nothing".into(),
            _ if with_steps.iter().any(|it| Some(it.transaction.hash) == *hash) => return Ok(()),
            _ => "answered sent with a hash that is not its transaction's".into(),
        })
    }
}
