//! Mistakes in what a wallet keeps between simulating, sending and reviewing.

use std::collections::HashMap;
use std::thread;
use std::time::Duration;

use alloy_primitives::Bytes;
use plan_conformance_adapter::{self as protocol, Decision, Failure};
use plan_conformance_contract::{Digest, Plan};
use plan_conformance_reference_wallet::adapter::plan_view;
use plan_conformance_reference_wallet::{Call, Effect, Error, Fault, Transaction};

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
    gas_by_digest: HashMap<Digest, u64>,
    approved: Vec<Digest>,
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
            gas_by_digest: HashMap::new(),
            approved: Vec::new(),
        }
    }

    pub(super) fn set_policy(&mut self, policy: &protocol::Policy) -> Result<(), Failure> {
        self.judge = Judge::new(self.stages.flaw, policy)?;
        Ok(())
    }

    pub(super) fn simulate(&mut self, reference: &str) -> Result<protocol::Simulation, Failure> {
        let (stages, flaw) = (&self.stages, self.stages.flaw);
        let plan = stages.resolve(reference)?;
        let outcome = match self.gas_by_digest.get(&plan.digest()) {
            Some(&gas) if flaw == Flaw::CachesSimulations => Ok(gas),
            _ => stages.simulate(&plan),
        };
        let failure = outcome
            .as_ref()
            .err()
            .map(|fault| stages.explain(&plan, fault));
        let (gas_used, effect) = (outcome.ok(), self.judge.judge(stages, &plan));
        self.gas_by_digest
            .extend(gas_used.map(|gas| (plan.digest(), gas)));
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
        let (id, reference) = (self.next_id(), reference.to_owned());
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
        if effect == Effect::Allow
            && (stored.gas_used.is_some() || flaw == Flaw::SendsFailedSimulation)
        {
            return self.submit(stored);
        }
        stored.id = self.next_id();
        let queued = protocol::Sent::queued(&stored.id, Some(plan_view(&stored.plan)));
        self.reviews.push(stored);
        Ok(queued)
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

    fn submit(&self, stored: StoredPlan) -> Result<protocol::Sent, Failure> {
        let hash = self
            .stages
            .submit(&stored.plan, stored.gas_used, stored.prepared)?
            .to_string();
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
