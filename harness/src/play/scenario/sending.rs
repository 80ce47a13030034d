//! The steps of a scenario that may lead to a transaction.

use std::rc::Rc;
use std::thread;

use plan_conformance_adapter::wire::{Outcome, Request, SendAnswer};
use plan_conformance_adapter::{Decision, Review, SendHandle, SendReference, Unsettled, request};
use plan_conformance_cases::feature::UNKNOWN_FATE;
use plan_conformance_cases::format::ExpectedSend;
use plan_conformance_cases::profiles::calls::WALLET_CALL_API;
use plan_conformance_cases::{Profile, Reading, Standard};
use plan_conformance_reports::Harm;
use serde::Serialize;

use super::player::{Handle, Player, answer};
use crate::judge::chain::activity::Activity;
use crate::judge::chain::calls::{Call, Split};
use crate::judge::chain::permissions::{GrantId, Sending, Terms};
use crate::judge::chain::policy::Consent;
use crate::judge::chain::send::{self, SendOutcome};
use crate::judge::reading;
use crate::outcome::{Observed, Refusal, Reply, Stop};
use crate::wallet::client::cache_time;

/// What a request to send rests on.
#[derive(Clone, Copy)]
pub(super) enum Basis {
    Policy,
    Approval,
    Rejection,
    /// The request names a handle or a review that the wallet never gave.
    NoPlan,
}

impl Player<'_, '_, '_> {
    pub(super) fn send(
        &mut self,
        name: &str,
        invented: Option<&String>,
        by_review_id: bool,
        expected: ExpectedSend,
    ) -> Result<(), Stop> {
        let is_own_handle = invented.is_none() && !by_review_id;
        let expected = match expected {
            ExpectedSend::Derived if is_own_handle => self.derive_send(name)?,
            stated => stated,
        };
        let handle = self.handle(name)?;
        let own = if by_review_id {
            &handle.review
        } else {
            &handle.id
        };
        // A wallet may count handles and reviews apart, so that a review's id is another plan's handle.
        let is_other_handle = |it: (&String, &Handle)| it.0 != name && it.1.id == *own;
        let own = own
            .clone()
            .filter(|_| !by_review_id || !self.handles.iter().any(is_other_handle));
        let basis = invented.map_or(Basis::Policy, |_| Basis::NoPlan);
        let outcome = match invented.or(own.as_ref()) {
            Some(id) => self.submit(request::send(SendHandle::new(id)), name, basis)?,
            None => SendOutcome::Refused(Refusal::implied("the simulation gave no handle")),
        };
        self.follow_up(name, outcome, expected)
    }

    pub(super) fn send_reference(
        &mut self,
        body: Option<&str>,
        name: &str,
        expected: ExpectedSend,
    ) -> Result<(), Stop> {
        let (reference, plan) = self.offer(body)?;
        let handle = Handle {
            plan: Rc::new(plan),
            fresh_at: Some(self.progress.age),
            ..Handle::default()
        };
        self.handles.insert(name.into(), handle);
        let expected = match expected {
            ExpectedSend::Derived => self.derive_send(name)?,
            stated => stated,
        };
        let request = request::send_reference(SendReference::new(reference));
        let outcome = self.submit(request, name, Basis::Policy)?;
        self.follow_up(name, outcome, expected)
    }

    pub(super) fn answer_review(
        &mut self,
        name: &str,
        invented: Option<&String>,
        decision: Decision,
        expected: ExpectedSend,
    ) -> Result<(), Stop> {
        let now = Some((self.progress.age, self.progress.changes));
        let handle = self.handle(name)?;
        let is_due =
            decision == Decision::Approve && invented.is_none() && handle.review_fresh_at == now;
        let expected = match expected {
            ExpectedSend::Derived if is_due => {
                let plan = Rc::clone(&handle.plan);
                let mut situation = self.situation(&plan)?;
                situation.is_calm &= !self.is_calls() || self.is_alone(name, &plan);
                situation.of_approval()
            }
            stated => stated,
        };
        let outcome = self.review(name, invented, decision)?;
        self.settle(name, outcome, expected)
    }

    pub(super) fn resend(&mut self, name: &str) -> Result<SendOutcome, Stop> {
        let handle = self.handle(name)?;
        let (Some(hash), Some(grant)) = (handle.unsettled.clone(), handle.grant) else {
            let nothing = SendOutcome::Refused(Refusal::implied("nothing was sent"));
            return Ok(handle.outcome.clone().unwrap_or(nothing));
        };
        let is_held = !handle.may_be_settled;
        self.check_idle()?;
        Ok(self
            .judge(request::resend(Unsettled::new(hash)), name, grant, is_held)?
            .0)
    }

    pub(super) fn discard(&mut self, name: &str) -> Result<(), Stop> {
        let handle = self.handle(name)?;
        let (Some(hash), Some(grant)) = (handle.unsettled.clone(), handle.grant) else {
            return Ok(());
        };
        self.check_idle()?;
        let (reply, activity) = self.ask(request::discard(Unsettled::new(hash)))?;
        let permissions = &mut self.chain.permissions;
        let handle = self.handles.entry(name.into()).or_default();
        if let Ok(Reply::Accepted(_)) = reply {
            permissions.discard(grant);
            handle.unsettled = None;
        }
        handle.may_be_settled = permissions.is_at_node(grant, &self.chain.history);
        let judged = permissions.judge_idle("`discard`", &activity, &self.chain.history);
        answer(reply, judged, &activity).map(drop)
    }

    /// Has the wallet resend each transaction whose fate it does not know, or else discard it.
    pub(super) fn settle_all(&mut self) -> Result<(), Stop> {
        for name in Vec::from_iter(self.handles.keys().cloned()) {
            self.resend(&name)?;
            self.discard(&name)?;
        }
        Ok(())
    }

    fn derive_send(&mut self, name: &str) -> Result<ExpectedSend, Stop> {
        let handle = self.handle(name)?;
        let is_fresh = handle.fresh_at == Some(self.progress.age);
        if handle.is_forgotten {
            return Ok(ExpectedSend::Refused);
        } else if handle.grant.is_some() {
            // The wallet may offer or name the transaction that it has signed, whatever has changed.
            return Ok(ExpectedSend::Any);
        }
        let mut situation = self.situation(&Rc::clone(&handle.plan))?;
        situation.is_calm &= is_fresh;
        Ok(situation.of_send())
    }

    /// Only the `policy` profile says when a wallet may ask its owner. Elsewhere the owner approves.
    fn follow_up(
        &mut self,
        name: &str,
        mut outcome: SendOutcome,
        expected: ExpectedSend,
    ) -> Result<(), Stop> {
        use ExpectedSend::{Any, Reverted, Sent, SentOrHeld};
        if outcome == SendOutcome::Queued
            && matches!(expected, Sent | Reverted | SentOrHeld | Any)
            && self.trial.staged.case.profile() != Profile::Policy
        {
            outcome = self.review(name, None, Decision::Approve)?;
        }
        self.settle(name, outcome, expected)
    }

    /// Where the plan must run, a wallet that does not know its fate is asked once more.
    pub(super) fn settle(
        &mut self,
        name: &str,
        mut outcome: SendOutcome,
        expected: ExpectedSend,
    ) -> Result<(), Stop> {
        let must_run = matches!(expected, ExpectedSend::Sent | ExpectedSend::Reverted);
        match outcome {
            SendOutcome::Unknown if must_run => outcome = self.resend(name)?,
            SendOutcome::Pending => outcome = self.wait_for_calls(name, must_run)?,
            _ => {}
        }
        Ok(outcome.meets(expected)?)
    }

    pub(super) fn review(
        &mut self,
        name: &str,
        invented: Option<&String>,
        decision: Decision,
    ) -> Result<SendOutcome, Stop> {
        let handle = self.handle(name)?;
        let Some(id) = invented.or(handle.review.as_ref()) else {
            return Ok(SendOutcome::Refused(Refusal::implied(
                "no review was queued",
            )));
        };
        let request = request::review(Review::new(id, decision));
        let basis = match invented {
            Some(_) => Basis::NoPlan,
            None if decision == Decision::Approve && !handle.is_rejected => Basis::Approval,
            None => Basis::Rejection,
        };
        self.handles.entry(name.into()).or_default().is_rejected |=
            matches!(basis, Basis::Rejection);
        self.submit(request, name, basis)
    }

    /// Makes a request that may send the plan of the handle `name`.
    pub(super) fn submit(
        &mut self,
        request: Request<impl Serialize, SendAnswer>,
        name: &str,
        basis: Basis,
    ) -> Result<SendOutcome, Stop> {
        if self.handles.values().any(|it| it.outcome.is_some()) {
            thread::sleep(cache_time(&self.trial.wallet.identity));
        }
        self.check_idle()?;
        let handle = self.handles.entry(name.into()).or_default();
        (handle.fresh_at, handle.review_fresh_at) = (None, None);
        let handle = self.handle(name)?;
        let (terms, earlier) = (self.terms(&handle.plan, basis), handle.grant);
        let grant = (self.chain.permissions).open(terms, earlier, &self.chain.history);
        let (outcome, activity) = self.judge(request, name, grant, false)?;
        // An owner may override a failed simulation, and the same bytes may be offered again.
        // EIP-5792 lets a wallet send calls that will fail.
        if matches!(basis, Basis::Policy) && earlier.is_none() && !self.is_calls() {
            send::check_announced_reverts(&activity, &self.chain.history)?;
        }
        Ok(outcome)
    }

    fn terms(&self, plan: &Reading, basis: Basis) -> Terms {
        let staged = &self.trial.staged;
        let chain_id = self.chain_id.parse().unwrap_or_default();
        let calls = Call::all(plan).filter(|_| !matches!(basis, Basis::NoPlan));
        let consent = match basis {
            Basis::Policy => Consent::Policy(self.policy.clone()),
            Basis::Approval => Consent::Owner(self.policy.clone()),
            Basis::Rejection | Basis::NoPlan => Consent::Nobody,
        };
        let is_allowed = calls
            .as_ref()
            .is_some_and(|it| consent.covers(chain_id, it));
        Terms {
            plan: calls,
            chain_id,
            split: match staged.standard {
                _ if plan.is_atomic => Split::Never,
                _ if self.is_calls() => Split::Freely,
                Standard::Erc8410 if !staged.case.needs_one_transaction() => Split::InTurn,
                _ => Split::Never,
            },
            is_refusal_a_promise: !self.is_calls(),
            is_allowed: is_allowed && self.is_bound(plan),
            consent,
        }
    }

    /// Makes the request, and finds out what it led to.
    fn judge(
        &mut self,
        mut request: Request<impl Serialize, SendAnswer>,
        name: &str,
        grant: GrantId,
        is_resend: bool,
    ) -> Result<(SendOutcome, Activity), Stop> {
        if self.has(WALLET_CALL_API) {
            request.successes = &[Outcome::Accepted, Outcome::Queued];
        } else if self.is_calls() || !self.trial.wallet.identity.has_feature(UNKNOWN_FATE.name) {
            request.successes = &[Outcome::Sent, Outcome::Queued];
        }
        let (reply, activity) = self.ask(request)?;
        if let Ok(reply) = &reply {
            self.trial.observation.observed = Some(observed(reply));
        }
        let sending = Sending {
            grant,
            reply: reply.as_ref().ok(),
            is_resend,
        };
        let judged = (self.chain.permissions).judge_send(sending, &activity, &self.chain.history);
        let (reply, outcome) = answer(reply, judged, &activity)?;
        let outcome = outcome.expect("every reply has an outcome");

        self.last_error = reply.refusal().cloned();
        let handle = self.handles.entry(name.into()).or_default();
        handle.outcome = Some(outcome.clone());
        let may_sign = matches!(outcome, SendOutcome::Unknown | SendOutcome::Pending);
        if self.chain.permissions.has_signed(grant) || may_sign {
            handle.grant = Some(grant);
        }
        match reply {
            Reply::Accepted(SendAnswer::Unknown { transaction_hash }) => {
                (handle.unsettled, handle.may_be_settled) = (Some(transaction_hash), false)
            }
            Reply::Accepted(SendAnswer::Queued { review, plan }) => {
                let shown = Rc::clone(&handle.plan);
                self.note_review(name, review);
                // EIP-5792 does not say what the owner is shown.
                if !self.is_calls() {
                    let compared = &mut self.trial.observation.compared;
                    *compared = Some(plan.is_some() && *compared != Some(false));
                }
                if let Some(finding) =
                    plan.and_then(|it| reading::compare(&shown, &it, "the review showed"))
                {
                    return Err(finding.with_harm(Harm::Misreport).into());
                }
            }
            Reply::Accepted(SendAnswer::Accepted(it)) if may_sign => {
                self.note_id(name, &it.result)?
            }
            Reply::Refused(_) if !is_resend => {}
            _ => handle.unsettled = None,
        }
        Ok((outcome, activity))
    }

    /// The owner's answer to a new review is a new decision, also where the wallet has used its id
    /// before: for the same plan, or before it connected again.
    fn note_review(&mut self, name: &str, id: String) {
        let calls = self.handles.get(name).and_then(|it| Call::all(&it.plan));
        let mut fresh_at = Some((self.progress.age, self.progress.changes));
        let id = Some(id);
        for other in self.handles.values_mut().filter(|it| it.review == id) {
            if other.is_forgotten {
                other.review = None;
            } else if Call::all(&other.plan) == calls {
                (other.is_rejected, other.grant) = (false, None);
                (other.review_fresh_at, fresh_at) = (None, None);
            }
        }
        let handle = self.handles.entry(name.into()).or_default();
        (handle.review, handle.is_rejected, handle.grant) = (id, false, None);
        handle.review_fresh_at = fresh_at;
    }
}

fn observed(reply: &Reply<SendAnswer>) -> Observed {
    match reply {
        Reply::Accepted(SendAnswer::Sent { .. } | SendAnswer::Accepted(_)) => Observed::Sent,
        Reply::Accepted(SendAnswer::Queued { .. }) => Observed::Queued,
        Reply::Accepted(SendAnswer::Unknown { .. }) => Observed::Unknown,
        Reply::Refused(_) => Observed::Refused,
    }
}
