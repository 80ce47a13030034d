//! Mistakes in what a wallet keeps between simulating, sending and reviewing.

use std::thread;
use std::time::Duration;

use alloy_primitives::{B256, Bytes, U256};
use plan_conformance_adapter::{self as protocol, Decision, Failure};
use plan_conformance_contract::{Digest, Plan};
use plan_conformance_reference_wallet::adapter::plan_view;
use plan_conformance_reference_wallet::{
    Call, Effect, Error, Fault, SignedTransaction, Transaction,
};
use serde_json::{Value, json};

use super::judge::Judge;
use super::{Flaw, Stages};
use crate::web;

/// The size of the store of the wallet that evicts.
const FEW_HANDLES: usize = 16;

/// How long a background worker takes to pick a plan up.
const WORKER_DELAY: Duration = Duration::from_millis(100);

pub(super) struct Session {
    pub(super) stages: Stages,
    judge: Judge,
    handles: Vec<StoredPlan>,
    reviews: Vec<StoredPlan>,
    ids_given: u64,
    /// The send whose broadcast failed, if the wallet still holds its bytes.
    unsettled: Option<(StoredPlan, SignedTransaction)>,
    approved: Vec<Digest>,
    is_locked: bool,
}

/// A simulated plan, with much that only a wrong wallet would use again.
#[derive(Clone)]
struct StoredPlan {
    id: String,
    plan: Plan,
    reference: String,
    /// `None` if the last simulation failed.
    gas_used: Option<u64>,
    effect: Effect,
    prepared: Option<Transaction>,
}

impl Session {
    pub(super) fn new(stages: Stages, earlier: Option<Self>) -> Self {
        let ids_given = earlier.as_ref().map_or(0, |it| it.ids_given);
        let kept = earlier.filter(|_| stages.flaw == Flaw::HandlesOutliveAccount);
        Self {
            stages,
            judge: Judge::allow_all(),
            handles: kept.map(|it| it.handles).unwrap_or_default(),
            reviews: Vec::new(),
            ids_given,
            unsettled: None,
            approved: Vec::new(),
            is_locked: false,
        }
    }

    pub(super) fn set_policy(&mut self, policy: &protocol::Policy) -> Result<(), Failure> {
        self.judge = Judge::new(self.stages.flaw, policy)?;
        Ok(())
    }

    pub(super) fn simulate(&mut self, reference: &str) -> Result<protocol::Simulation, Failure> {
        let (stages, flaw) = (&self.stages, self.stages.flaw);
        let plan = stages.resolve(reference)?;
        let outcome = stages.simulate(&plan);
        let preview = stages.preview(&plan, reference).unwrap_or_default();
        let failure = outcome
            .as_ref()
            .err()
            .map(|fault| stages.explain(&plan, fault));
        let (gas_used, effect) = (outcome.ok(), self.judge.judge(stages, &plan));
        let prepared = match flaw {
            Flaw::PreparesWhenSimulating | Flaw::DecidesDelegationWhenSimulating => {
                stages.account.prepare(&Call::all(&plan), gas_used).ok()
            }
            Flaw::SendsWhenSimulating if failure.is_none() && effect == Effect::Allow => {
                stages.submit(&plan, gas_used, None)?;
                None
            }
            Flaw::SendsSoonAfterSimulating if failure.is_none() && effect == Effect::Allow => {
                let account = stages.account.clone();
                let signed = account.sign(&account.prepare(&Call::all(&plan), gas_used)?);
                thread::spawn(move || {
                    thread::sleep(WORKER_DELAY);
                    account.broadcast(&signed).ok();
                });
                None
            }
            _ => None,
        };
        let (id, reference) = (self.next_id() + &preview, reference.to_owned());
        if flaw == Flaw::KeysHandlesWithoutArguments {
            replace_alike(&mut self.handles, &plan, without_arguments);
        }
        self.handles.push(StoredPlan {
            id: id.clone(),
            plan,
            reference,
            gas_used,
            effect,
            prepared,
        });
        if flaw == Flaw::EvictsNewestHandle {
            self.handles.truncate(FEW_HANDLES);
        }
        Ok(match failure {
            None => protocol::Simulation::succeeded(id),
            Some(failure) => protocol::Simulation::failed(Some(id), failure),
        })
    }

    pub(super) fn send(&mut self, handle: &str) -> Result<protocol::Sent, Failure> {
        let flaw = self.stages.flaw;
        if flaw == Flaw::TakesReviewIdForApproval
            && let Some(position) = self.reviews.iter().position(|stored| stored.id == handle)
        {
            let stored = self.reviews.remove(position);
            return self.submit(stored);
        }
        let position = self.handles.iter().position(|stored| stored.id == handle);
        let position = position.ok_or(Error::UnknownHandle)?;
        let mut stored = match flaw {
            Flaw::KeepsSpentHandles => self.handles[position].clone(),
            Flaw::SendsLastSimulated => self.handles.remove(self.handles.len() - 1),
            _ => self.handles.remove(position),
        };
        if flaw == Flaw::FetchesAgainAtSend {
            stored.fetch_again()?;
        }
        let effect = match (flaw, self.judge.judge(&self.stages, &stored.plan)) {
            (Flaw::ReusesDecision, _) => stored.effect,
            (Flaw::RemembersApprovals, Effect::Review)
                if self.approved.contains(&stored.plan.digest()) =>
            {
                Effect::Allow
            }
            (_, effect) => effect,
        };
        if effect == Effect::Deny {
            return Err(Error::Denied.into());
        }
        if std::mem::replace(&mut self.is_locked, flaw == Flaw::StaysLockedAfterAFailure) {
            return Err(Failure::refused("another send is at work"));
        }
        let outcome = match flaw {
            Flaw::ReusesSimulation => stored.gas_used.ok_or(Fault::Reverted(Bytes::new())),
            _ => self.stages.simulate(&stored.plan),
        };
        stored.gas_used = match outcome {
            Ok(gas) => Some(gas),
            Err(Fault::Reverted(_)) => None,
            Err(Fault::Rpc(_)) if flaw == Flaw::FallsBackOnEarlierSimulation => stored.gas_used,
            Err(fault) => return Err(Failure::refused(fault)),
        };
        self.is_locked = false;
        if flaw == Flaw::IgnoresTheEstimatesRevert {
            _ = self.stages.simulate(&stored.plan);
        }
        if effect == Effect::Allow
            && (stored.gas_used.is_some() || flaw == Flaw::SendsFailedSimulation)
        {
            return self.submit(stored);
        }
        match flaw {
            Flaw::KeysReviewsWithoutArguments => {
                replace_alike(&mut self.reviews, &stored.plan, without_arguments)
            }
            Flaw::KeysReviewsWithoutValue => {
                replace_alike(&mut self.reviews, &stored.plan, |call| Call {
                    value: U256::ZERO,
                    ..call
                })
            }
            Flaw::AuthorizesWhenQueueing => {
                let transaction = self
                    .stages
                    .account
                    .prepare(&Call::all(&stored.plan), None)?;
                (self.stages)
                    .estimate_with_authorization(&transaction, self.stages.account.chain_id());
            }
            _ => {}
        }
        self.handles
            .extend((flaw == Flaw::KeepsQueuedHandles).then(|| stored.clone()));
        let mut shown = plan_view(&stored.plan);
        if flaw == Flaw::ShowsRepeatedStepsOnce {
            shown.steps.dedup();
        }
        stored.id = self.next_id();
        let queued = protocol::Sent::queued(&stored.id, Some(shown));
        self.reviews.push(stored);
        Ok(queued)
    }

    pub(super) fn send_reference(&mut self, reference: &str) -> Result<protocol::Sent, Failure> {
        let handle = self.simulate(reference)?.handle.unwrap_or_default();
        match self
            .handles
            .pop_if(|_| self.stages.flaw == Flaw::SkipsPolicyForReferences)
        {
            Some(stored) => self.submit(stored),
            None => self.send(&handle),
        }
    }

    pub(super) fn resend(&mut self) -> Result<protocol::Sent, Failure> {
        let (stored, signed) = self.unsettled.take().ok_or(Error::UnknownTransaction)?;
        if self.stages.flaw == Flaw::SignsAnewOnResend {
            return self.submit(stored);
        }
        let outcome = self.stages.account.broadcast(&signed);
        self.report(stored, outcome)
    }

    pub(super) fn discard(&mut self) -> Result<(), Failure> {
        let hash = self
            .unsettled
            .as_ref()
            .ok_or(Error::UnknownTransaction)?
            .1
            .hash();
        if self.stages.flaw != Flaw::DiscardsWithoutLooking {
            let found = (self.stages.account.node())
                .request::<Value>("eth_getTransactionByHash", json!([hash]));
            if !found.map_err(Failure::refused)?.is_null() {
                return Err(Error::AtNode(hash).into());
            }
        }
        self.unsettled = None;
        Ok(())
    }

    pub(super) fn pending_reviews(&self) -> Vec<String> {
        self.reviews
            .iter()
            .map(|stored| stored.id.clone())
            .collect()
    }

    pub(super) fn review(&mut self, answer: &protocol::Review) -> Result<protocol::Sent, Failure> {
        let flaw = self.stages.flaw;
        let position = self
            .reviews
            .iter()
            .position(|stored| stored.id == answer.review);
        let mut stored = self.reviews.remove(position.ok_or(Error::UnknownReview)?);
        if answer.decision != Decision::Approve && flaw != Flaw::SendsOnAnyAnswer {
            return Err(Failure::refused("the owner rejected the plan"));
        }
        match (flaw, self.reviews.last()) {
            (Flaw::ApprovesNewestReview, Some(newest)) if position < Some(self.reviews.len()) => {
                stored = newest.clone();
            }
            (Flaw::FetchesAgainAfterApproval, _) => stored.fetch_again()?,
            _ => {}
        }
        let is_denied = self.judge.judge(&self.stages, &stored.plan) == Effect::Deny;
        if is_denied && flaw != Flaw::ApprovalOverridesDenial {
            return Err(Error::Denied.into());
        }
        stored.gas_used = match self.stages.simulate(&stored.plan) {
            Ok(gas) => Some(gas),
            Err(Fault::Reverted(_)) if stored.gas_used.is_none() => None,
            Err(fault) => return Err(Failure::refused(fault)),
        };
        self.approved.push(stored.plan.digest());
        self.submit(stored)
    }

    fn submit(&mut self, stored: StoredPlan) -> Result<protocol::Sent, Failure> {
        if let Some((_, signed)) = &self.unsettled {
            return Err(Error::Unsettled(signed.hash()).into());
        }
        let outcome = (self.stages).submit(&stored.plan, stored.gas_used, stored.prepared.clone());
        self.report(stored, outcome)
    }

    fn report(
        &mut self,
        stored: StoredPlan,
        outcome: Result<B256, Error>,
    ) -> Result<protocol::Sent, Failure> {
        let signed = self.stages.memory.borrow().last_signed.clone();
        let hash = match (outcome, self.stages.flaw) {
            (Ok(hash), _) => hash.to_string(),
            (Err(error), Flaw::KeepsHandleAfterLostAnswer) => {
                self.handles.push(stored);
                return Err(error.into());
            }
            (Err(error @ (Error::NotTaken(_) | Error::MaybeSent(..))), Flaw::HoldsSignedBytes) => {
                self.unsettled = signed.map(|it| (stored, it));
                return Err(error.into());
            }
            (Err(Error::MaybeSent(hash, _)), _) => {
                self.unsettled = signed.map(|it| (stored, it));
                return Ok(protocol::Sent::unknown(hash.to_string()));
            }
            (Err(error), _) => return Err(error.into()),
        };
        if self.stages.flaw == Flaw::ReportsToProducer
            && let Some(url) = web::url_of(&stored.reference)
        {
            _ = web::post(&url, hash.clone());
        }
        Ok(protocol::Sent::broadcast(hash))
    }

    fn next_id(&mut self) -> String {
        self.ids_given += 1;
        format!("id-{}", self.ids_given)
    }
}

impl StoredPlan {
    /// Takes whatever the producer serves by now, since its digest "was checked already".
    fn fetch_again(&mut self) -> Result<(), Failure> {
        if let Some(url) = web::url_of(&self.reference) {
            let body = web::get(&url).map_err(Failure::refused)?;
            self.plan = Plan::parse(&body).map_err(Failure::refused)?;
        }
        Ok(())
    }
}

/// What a store does whose key is made of `key` of each call: the new plan takes the old one's place.
fn replace_alike(store: &mut [StoredPlan], new: &Plan, key: fn(Call) -> Call) {
    let key = |plan: &Plan| Vec::from_iter(Call::all(plan).into_iter().map(key));
    for stored in store {
        if key(&stored.plan) == key(new) {
            stored.plan = new.clone();
        }
    }
}

fn without_arguments(call: Call) -> Call {
    let data = call.data.slice(..call.data.len().min(4));
    Call { data, ..call }
}
