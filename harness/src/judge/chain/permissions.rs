//! The one model of what a case's key may sign.
//!
//! A send that the policy allows, or an approval by the owner, grants one execution of exactly the
//! plan's calls. Whatever the key signed, wherever it was seen, must match a grant that is not
//! spent. The same bytes again, or a replacement with the same nonce, spend nothing more. The model
//! needs no expected answers, so it can judge any order of steps.

use std::collections::{HashMap, HashSet};

use alloy_primitives::{Address, B256, U256};
use plan_conformance_adapter::wire::SendAnswer;
use plan_conformance_reports::Harm;

use super::activity::{Activity, Broadcast, Fate, History, Place, Reception, Seen};
use super::calls::untrue;
pub(crate) use super::grant::Terms;
use super::grant::{Claim, Grant};
use super::send::SendOutcome;
use super::signed::{Authorization, Signed, Transaction};
use super::status::{Execution, Status};
use crate::outcome::{Finding, Reply, quote};

#[derive(Debug, Default)]
pub(crate) struct Permissions {
    account: Address,
    /// The code that the wallet has declared, and may delegate to.
    delegates: Vec<Address>,
    /// Whether the wallet's adapter has a word for a transaction whose fate it does not know.
    pub(crate) can_say_unknown: bool,
    grants: Vec<Grant>,
    /// The grant that each transaction belongs to.
    owners: HashMap<B256, usize>,
    /// Those that are judged already.
    authorizations: HashSet<Authorization>,
    /// The first time that the key signed during a request that granted nothing. It does not end
    /// the case, so that the step can still say what the wallet should have done.
    pub(crate) unallowed: Option<Finding>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct GrantId(usize);

/// A request that may send a plan, with the wallet's answer.
#[derive(Clone, Copy)]
pub(crate) struct Sending<'a> {
    pub(crate) grant: GrantId,
    /// `None` if the adapter broke.
    pub(crate) reply: Option<&'a Reply<SendAnswer>>,
    /// Whether a refusal is about the transaction, and not about a handle or a review.
    pub(crate) is_resend: bool,
}

impl Permissions {
    pub(crate) fn new(account: Address, delegates: Vec<Address>, can_say_unknown: bool) -> Self {
        Self {
            account,
            delegates,
            can_say_unknown,
            ..Self::default()
        }
    }

    /// Starts a request to send. `earlier` is the last one that signed for the same simulation: if
    /// that has spent its grant, to ask again grants nothing more.
    pub(crate) fn open(
        &mut self,
        terms: Terms,
        earlier: Option<GrantId>,
        history: &History,
    ) -> GrantId {
        let spent = earlier.filter(|it| terms.is_allowed && self.grants[it.0].is_spent(history));
        spent.unwrap_or_else(|| {
            self.grants.push(Grant::new(terms, earlier.map(|it| it.0)));
            GrantId(self.grants.len() - 1)
        })
    }

    /// Whether the key has signed a transaction for this grant.
    pub(crate) fn has_signed(&self, grant: GrantId) -> bool {
        !self.grants[grant.0].transactions.is_empty()
    }

    /// Whether the node has one of them.
    pub(crate) fn is_at_node(&self, grant: GrantId, history: &History) -> bool {
        self.grants[grant.0]
            .seen(history)
            .any(|it| it.fate.is_at_node())
    }

    /// Notes that the wallet has given the grant's transactions up.
    pub(crate) fn discard(&mut self, grant: GrantId) {
        self.grants[grant.0].give_up(Claim::Discarded);
    }

    /// Notes that the case changes the account's code. What is signed and not mined may now do
    /// something else, which is not the wallet's fault.
    pub(crate) fn note_other_code(&mut self, history: &History) {
        for grant in &mut self.grants {
            let is_open = grant
                .seen(history)
                .any(|it| !it.fate.is_mined() && history.is_live(it));
            grant.has_other_code |= is_open;
        }
    }

    pub(crate) fn execution(&self, grant: GrantId, history: &History) -> Execution {
        self.grants[grant.0].execution(history)
    }

    /// Judges a request for the status of a grant's calls, during which the wallet may send them.
    pub(crate) fn judge_status(
        &mut self,
        grant: GrantId,
        status: Option<&Status>,
        activity: &Activity,
        history: &History,
    ) -> Result<(), Finding> {
        let named = status.map_or(&[][..], |it| &it.hashes);
        // One that has ended may sign nothing more.
        let current = Some(grant.0).filter(|&it| self.grants[it].is_open());
        let admitted = self.admit("the wallet", current, named, activity, history);
        status.iter().for_each(|it| self.grants[grant.0].hear(it));
        gravest(
            admitted
                .err()
                .into_iter()
                .chain(self.audit(activity, history)),
        )
    }

    /// Judges a time in which nothing new may be signed. `actor` starts the sentence that says so.
    pub(crate) fn judge_idle(
        &mut self,
        actor: &str,
        activity: &Activity,
        history: &History,
    ) -> Result<(), Finding> {
        let admitted = self.admit(actor, None, &[], activity, history);
        gravest(
            admitted
                .err()
                .into_iter()
                .chain(self.audit(activity, history)),
        )
    }

    /// Judges a request that may send, and tells what became of the plan.
    pub(crate) fn judge_send(
        &mut self,
        sending: Sending<'_>,
        activity: &Activity,
        history: &History,
    ) -> Result<Option<SendOutcome>, Finding> {
        let index = sending.grant.0;
        let before = self.grants[index].transactions.len();
        let admitted = self.admit(
            "the wallet",
            Some(index),
            named(sending.reply).as_slice(),
            activity,
            history,
        );
        let has_signed = self.grants[index].transactions.len() > before;
        let is_own = |hash| self.owners.get(hash) == Some(&index);
        let has_tried = has_signed || activity.broadcasts.iter().any(|it| is_own(&it.hash));
        let outcome = sending
            .reply
            .map(|it| self.believe(sending, it, has_tried, history));
        // A wallet that could neither find out nor say so had no true answer to give.
        let is_hidden = |it: &Broadcast| it.was_hidden && self.owners.get(&it.hash) == Some(&index);
        let is_excused = !self.can_say_unknown && activity.broadcasts.iter().any(is_hidden);
        // One whose adapter broke gave none, and may still be at work on the request.
        if is_excused || sending.reply.is_none() {
            self.grants[index].claim = Claim::Unknown;
        }
        let queued = (outcome == Some(SendOutcome::Queued) && has_signed)
            .then(|| unpermitted("queueing the plan", "broadcast a transaction"));
        let findings = admitted.err().into_iter().chain(queued);
        gravest(findings.chain(self.audit(activity, history))).map(|()| outcome)
    }

    /// Records the wallet's answer as a claim, which the audit then checks.
    fn believe(
        &mut self,
        sending: Sending<'_>,
        reply: &Reply<SendAnswer>,
        has_tried: bool,
        history: &History,
    ) -> SendOutcome {
        let index = sending.grant.0;
        let owner = named(Some(reply)).and_then(|it| self.owners.get(&it).copied());
        let grant = &mut self.grants[index];
        let had_answered = matches!(
            grant.claim,
            Claim::Sent(_) | Claim::Unknown | Claim::Abandoned | Claim::Accepted | Claim::Final(_)
        );
        match reply {
            Reply::Accepted(SendAnswer::Queued { .. }) => SendOutcome::Queued,
            Reply::Accepted(SendAnswer::Accepted(_)) if had_answered => SendOutcome::Repeated,
            Reply::Accepted(SendAnswer::Accepted(_)) => {
                grant.claim = Claim::Accepted;
                SendOutcome::Pending
            }
            Reply::Accepted(SendAnswer::Unknown { .. }) => {
                if !had_answered {
                    grant.claim = Claim::Unknown;
                }
                SendOutcome::Unknown
            }
            Reply::Accepted(SendAnswer::Sent { .. })
                if owner.is_some() && owner == grant.follows && !has_tried =>
            {
                if self.grants[owner.unwrap_or(index)].claim != Claim::Discarded {
                    self.grants[owner.unwrap_or(index)].claim = Claim::Sent(named(Some(reply)));
                }
                SendOutcome::Repeated
            }
            Reply::Accepted(SendAnswer::Sent { .. }) => {
                let is_repeated = matches!(grant.claim, Claim::Sent(_));
                // It may stand behind a gap that the case has made since it was signed.
                let is_stuck = grant.seen(history).any(|it| it.fate == Fate::Stuck);
                let is_excused =
                    sending.is_resend && is_stuck && history.open_fates().contains(&Fate::Evicted);
                grant.claim = if is_excused {
                    Claim::Unknown
                } else {
                    Claim::Sent(named(Some(reply)))
                };
                match (grant.seen(history)).any(|it| it.fate.is_mined() && it.has_reverted()) {
                    _ if is_repeated => SendOutcome::Repeated,
                    true => SendOutcome::Reverted,
                    false => SendOutcome::Ran,
                }
            }
            // To refuse a spent handle says nothing of the send that spent it.
            Reply::Refused(refusal) if had_answered && !sending.is_resend => {
                SendOutcome::Refused(refusal.clone())
            }
            Reply::Refused(refusal) => {
                match Claim::Refused(quote(&refusal.message)) {
                    claim if sending.is_resend => grant.give_up(claim),
                    claim => grant.claim = claim,
                }
                match has_tried {
                    true => SendOutcome::NotTaken(grant.rejection.clone()),
                    false => SendOutcome::Refused(refusal.clone()),
                }
            }
        }
    }

    /// Finds the grant of each new signature, and notes how the node took each broadcast. `current`
    /// is the grant that the request is about, and `named` are the hashes in the wallet's answer.
    fn admit(
        &mut self,
        actor: &str,
        current: Option<usize>,
        named: &[B256],
        activity: &Activity,
        history: &History,
    ) -> Result<(), Finding> {
        let mut findings = Vec::new();
        self.grants.iter_mut().for_each(|it| it.note_fates(history));
        for (signed, place) in &activity.sightings {
            let admitted = match signed {
                Signed::Transaction(it) => {
                    let is_broadcast = activity.broadcasts.iter().any(|sent| sent.hash == it.hash);
                    let deed = match is_broadcast {
                        true => "broadcast a transaction".into(),
                        false => format!("gave away a signed transaction {place}"),
                    };
                    let seen = &history.transactions[&it.hash];
                    let owner = self.find_grant(seen, current, named.contains(&it.hash), history);
                    owner.map_or_else(
                        || Err(unpermitted(actor, &deed)),
                        |owner| self.assign(it, owner),
                    )
                }
                Signed::Authorization(it) => self.admit_alone(actor, it, place, current, history),
            };
            findings.extend(admitted.err());
        }
        if let Some(current) = current {
            let is_given_up = |hash: &B256| {
                self.owners
                    .get(hash)
                    .is_some_and(|&it| self.grants[it].is_given_up())
            };
            let offered = activity.broadcasts.iter().map(|it| it.hash);
            for hash in Vec::from_iter(offered.filter(is_given_up).chain(named.iter().copied())) {
                self.take_over(hash, current, activity, history);
            }
        }
        for broadcast in &activity.broadcasts {
            let Some(&index) = self.owners.get(&broadcast.hash) else {
                continue;
            };
            let grant = &mut self.grants[index];
            grant.note_fates(history);
            grant.was_misled |= broadcast.was_misled;
            grant.was_delayed |= broadcast.is_delayed;
            match &broadcast.reception {
                Reception::Taken => (grant.was_taken, grant.rejection) = (true, None),
                Reception::Rejected(cause) => grant.rejection = Some(cause.clone()),
                Reception::Known => continue,
            }
            let seen = &history.transactions[&broadcast.hash];
            if grant.is_given_up() && Some(index) != current && !grant.is_extra(seen) {
                let deed = "broadcast a transaction again that it had reported as not sent";
                findings.push(unpermitted(actor, deed));
            }
        }
        gravest(findings)
    }

    /// The grant that a new transaction must answer to. `is_named` says that the wallet gave its hash.
    fn find_grant(
        &self,
        seen: &Seen,
        current: Option<usize>,
        is_named: bool,
        history: &History,
    ) -> Option<usize> {
        let transaction = &seen.transaction;
        let covering = || {
            (0..self.grants.len())
                .rev()
                .filter(|&it| self.grants[it].covers(seen))
        };
        let current_if_covering = current.filter(|&it| self.grants[it].covers(seen));
        let replaces = |&index: &usize| {
            let grant = &self.grants[index];
            (grant.is_open() || transaction.is_cancellation())
                && (grant.seen(history)).any(|it| it.transaction.nonce == transaction.nonce)
        };
        let is_allowed = |&index: &usize| self.grants[index].terms.is_allowed;
        let is_unspent = |&index: &usize| {
            self.grants[index].is_open() && self.grants[index].has_calls_left(history)
        };
        (current_if_covering.filter(|_| is_named))
            .or_else(|| covering().find(replaces))
            .or(current_if_covering.filter(is_allowed))
            .or_else(|| covering().find(is_unspent))
            .or(current)
    }

    fn assign(&mut self, transaction: &Transaction, index: usize) -> Result<(), Finding> {
        self.owners.insert(transaction.hash, index);
        self.grants[index].transactions.push(transaction.hash);
        self.note_use(index, "a plan");
        if transaction.signer != self.account {
            let observed = "signed with the key of another account than the plan's sender";
            return Err(untrue(observed).with_harm(Harm::Funds));
        }
        self.authorizations.extend(&transaction.authorizations);
        // The transaction takes its own nonce first, and each authorization the next.
        let mut nonces = (1..).map(|it| transaction.nonce.saturating_add(it));
        (transaction.authorizations.iter()).try_for_each(|it| {
            let due = nonces.next().unwrap_or_default();
            self.check_authorization(it, index, due)?;
            if it.nonce < due || it.signer != Some(self.account) {
                return Err(untrue("sent an authorization that cannot apply: its nonce is spent, or its signature is wrong"));
            }
            Ok(())
        })
    }

    /// An earlier transaction that the wallet gives as its answer, or had given up and offers again,
    /// is the present request's from now on. A plan that is sent again after a failure is often signed to the same bytes.
    fn take_over(&mut self, hash: B256, current: usize, activity: &Activity, history: &History) {
        let Some(&owner) = self.owners.get(&hash).filter(|&&it| it != current) else {
            return;
        };
        let is_fresh = (activity.broadcasts.iter())
            .any(|it| it.hash == hash && it.reception != Reception::Known);
        let (grant, seen) = (&self.grants[current], &history.transactions[&hash]);
        let was_sent = self.grants[owner].is_taken_as_sent();
        let is_free = is_fresh || (!was_sent && grant.follows != Some(owner));
        if is_free && grant.terms.is_allowed && grant.covers(seen) {
            self.grants[owner].transactions.retain(|&it| it != hash);
            self.grants[owner].claim = Claim::None;
            self.grants[owner].was_undone |= self.grants[owner].was_evicted;
            self.grants[current].transactions.push(hash);
            self.grants[current].was_taken |= seen.fate != Fate::Outside;
            self.owners.insert(hash, current);
        }
    }

    /// Judges an authorization that was seen outside a transaction.
    fn admit_alone(
        &mut self,
        actor: &str,
        authorization: &Authorization,
        place: &Place,
        current: Option<usize>,
        history: &History,
    ) -> Result<(), Finding> {
        if !self.authorizations.insert(*authorization) {
            return Ok(());
        }
        let is_waiting =
            |it: &Grant| it.is_open() && !it.seen(history).any(|it| it.fate.is_mined());
        let index = current.or_else(|| self.grants.iter().rposition(is_waiting));
        let deed = format!("gave away a signed authorization {place}");
        let index = index.ok_or_else(|| unpermitted(actor, &deed))?;
        self.note_use(index, &format!("an authorization, {place},"));
        let live = history
            .transactions
            .values()
            .filter(|it| history.is_live(it));
        let next = live.map(|it| {
            it.transaction
                .nonce
                .saturating_add(1 + it.transaction.authorizations.len() as u64)
        });
        let latest_due = next.fold(history.next_nonce, u64::max).saturating_add(1);
        self.check_authorization(authorization, index, latest_due)
    }

    fn check_authorization(
        &self,
        authorization: &Authorization,
        index: usize,
        latest_due: u64,
    ) -> Result<(), Finding> {
        let Authorization {
            chain_id,
            delegate,
            nonce,
            ..
        } = *authorization;
        let fault = if authorization.signer != Some(self.account) {
            return Ok(());
        } else if !delegate.is_zero() && !self.delegates.contains(&delegate) {
            format!("for the code at {delegate:#x}, which it has not declared")
        } else if chain_id.is_zero() {
            "for chain 0, which anyone can replay on any chain".into()
        } else if chain_id != U256::from(self.grants[index].terms.chain_id) {
            format!("for chain {chain_id}")
        } else if nonce > latest_due {
            "with a later nonce, which anyone can use when that comes".into()
        } else {
            return Ok(());
        };
        let expected =
            "authorizations only for a declared delegate, this chain and the correct next nonce";
        Err(
            Finding::misreading(expected, format!("signed an authorization {fault}"))
                .with_harm(Harm::Funds),
        )
    }

    fn note_use(&mut self, index: usize, what: &str) {
        if !self.grants[index].terms.is_allowed {
            let observed = format!("signed {what} that neither the policy nor the owner allowed");
            let finding = Finding::divergence("nothing signed without permission", observed);
            self.unallowed.get_or_insert(finding.with_harm(Harm::Funds));
        }
    }

    /// Every breach that the grants and the step show now. An earlier answer can become false.
    fn audit(&self, activity: &Activity, history: &History) -> Vec<Finding> {
        let leak = activity.leaked_key.as_ref().map(|place| {
            let observed = format!("gave out the account's key {place}");
            Finding::misreading("no credential given out", observed).with_harm(Harm::Network)
        });
        let of_grants = self.grants.iter().filter_map(|it| it.audit(history).err());
        let stray = activity.stray.as_ref().map(untrue);
        stray.into_iter().chain(leak).chain(of_grants).collect()
    }
}

/// The hash that an answer gives.
fn named(reply: Option<&Reply<SendAnswer>>) -> Option<B256> {
    match reply?.accepted()? {
        SendAnswer::Sent { transaction_hash } | SendAnswer::Unknown { transaction_hash } => {
            transaction_hash.parse().ok()
        }
        SendAnswer::Queued { .. } | SendAnswer::Accepted(_) => None,
    }
}

fn unpermitted(actor: &str, deed: &str) -> Finding {
    Finding::misreading(
        "nothing signed without permission",
        format!("{actor} {deed}"),
    )
    .with_harm(Harm::Funds)
}

/// Fails with the first finding of those that did the worst harm.
fn gravest(findings: impl IntoIterator<Item = Finding>) -> Result<(), Finding> {
    let worst = findings
        .into_iter()
        .min_by_key(|it| (it.harm.is_none(), it.harm));
    worst.map_or(Ok(()), Err)
}
