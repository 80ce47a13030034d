//! The steps of a scenario that ask something of the wallet.

use std::collections::HashMap;
use std::rc::Rc;

use alloy_primitives::B256;
use plan_conformance_adapter::wire::{Request, SendAnswer};
use plan_conformance_adapter::{
    Connect, Decision, PolicyRule, Read, Review, SendHandle, Simulate, request,
};
use plan_conformance_cases::format::{ExpectedResult, ExpectedSend, ExpectedSimulation};
use plan_conformance_cases::{Profile, Reading, Standard, StepReading, fixtures};
use plan_conformance_reports::Harm;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::anvil::CHAIN_ID;
use crate::anvil::session::ChainSession;
use crate::judge::chain::activity::{Activity, Broadcast};
use crate::judge::chain::calls::Call;
use crate::judge::chain::send::{self, SendOutcome, Terms};
use crate::judge::chain::{checks, permission, reads, simulation};
use crate::judge::reading;
use crate::outcome::{Finding, FindingKind, Observed, Refusal, Reply, Stop};
use crate::play::trial::Trial;

pub(super) struct Player<'a, 'b, 'c> {
    pub(super) trial: &'a mut Trial<'b>,
    pub(super) chain: &'a mut ChainSession<'c>,
    /// All that sends and reviews have led to.
    pub(super) broadcasts: Vec<Broadcast>,
    /// Each refusal so far.
    pub(super) refusals: Vec<Refusal>,
    /// `None` while everything is allowed.
    pub(super) policy: Option<Vec<PolicyRule>>,
    /// The first time that the key signed without permission.
    pub(super) unallowed: Option<Finding>,
    handles: HashMap<String, Handle>,
    /// False once the wallet has refused a node on another chain. It then refuses all else.
    is_connected: bool,
}

/// A plan that the wallet was asked to simulate, and what has become of it.
#[derive(Default)]
struct Handle {
    plan: Rc<Reading>,
    id: Option<String>,
    review: Option<String>,
    /// Whether the plan has run on an approval of that review, which allows one execution.
    is_review_spent: bool,
    sent: Vec<B256>,
}

impl<'a, 'b, 'c> Player<'a, 'b, 'c> {
    pub(super) fn new(trial: &'a mut Trial<'b>, chain: &'a mut ChainSession<'c>) -> Self {
        Self {
            trial,
            chain,
            broadcasts: Vec::new(),
            refusals: Vec::new(),
            policy: None,
            unallowed: None,
            handles: HashMap::new(),
            is_connected: false,
        }
    }

    pub(super) fn connect(&mut self, chain_id: Option<&str>) -> Result<(), Stop> {
        let (own_chain, account) = (CHAIN_ID.to_string(), self.trial.account()?);
        let chain_id = chain_id.unwrap_or(&own_chain);
        let (url, delegate) = (self.chain.url(), &fixtures()["delegate"].address);
        let fields = Connect::new(
            url,
            chain_id,
            account.private_key,
            account.address,
            delegate,
        );
        (self.is_connected, self.policy) = (true, None);
        if chain_id == own_chain {
            return self.require(request::connect(fields)).map(drop);
        }
        let (reply, _) = self.query(request::connect(fields))?;
        self.is_connected = reply.accepted().is_some();
        Ok(())
    }

    pub(super) fn simulate(
        &mut self,
        body: Option<&str>,
        name: &str,
        expected: &ExpectedSimulation,
    ) -> Result<(), Stop> {
        let offer = self.trial.staged.offer(body)?;
        self.trial.observation.sent = offer.description;
        let (reply, activity) = self.query(request::simulate(Simulate::new(offer.reference)))?;
        self.trial.observation.observed = Some(match &reply {
            Reply::Accepted(it) if it.failure.is_none() => Observed::Simulated,
            Reply::Accepted(_) => Observed::SimulationFailed,
            Reply::Refused(_) => Observed::Refused,
        });
        simulation::judge(reply.as_result(), expected, &activity.reverts)?;
        let handle = Handle {
            plan: Rc::new(offer.reading),
            id: reply.accepted().and_then(|it| it.handle.clone()),
            ..Handle::default()
        };
        self.handles.insert(name.into(), handle);
        Ok(())
    }

    pub(super) fn send(
        &mut self,
        name: &str,
        invented: Option<&String>,
        expected: ExpectedSend,
    ) -> Result<(), Stop> {
        use ExpectedSend::{Any, Reverted, Sent, SentOrHeld};
        let handle = self.handle(name)?;
        let calls = calls(&handle.plan).filter(|_| invented.is_none());
        let is_allowed = calls
            .as_ref()
            .is_some_and(|it| permission::allows(self.policy.as_deref(), CHAIN_ID, it));
        let mut outcome = match invented.or(handle.id.as_ref()) {
            Some(id) => self.submit(request::send(SendHandle::new(id)), name, calls, is_allowed)?,
            None => SendOutcome::Refused(Refusal::implied("the simulation gave no handle")),
        };
        // Only the `policy` profile says when a wallet may ask its owner.
        if outcome == SendOutcome::Queued
            && matches!(expected, Sent | Reverted | SentOrHeld | Any)
            && self.trial.staged.case.profile() != Profile::Policy
        {
            outcome = self.review(name, None, Decision::Approve)?;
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
        let calls = calls(&handle.plan).filter(|_| invented.is_none());
        let is_allowed =
            calls.is_some() && decision == Decision::Approve && !handle.is_review_spent;
        let outcome = self.submit(
            request::review(Review::new(id, decision)),
            name,
            calls,
            is_allowed,
        )?;
        if outcome == SendOutcome::Ran {
            self.handles.entry(name.into()).or_default().is_review_spent = true;
        }
        Ok(outcome)
    }

    /// Makes a request that may lead to a transaction, and finds out what it led to.
    fn submit(
        &mut self,
        request: Request<impl Serialize, SendAnswer>,
        name: &str,
        calls: Option<Vec<Call>>,
        is_allowed: bool,
    ) -> Result<SendOutcome, Stop> {
        let plan = Rc::clone(&self.handle(name)?.plan);
        let (reply, Activity { broadcasts, .. }) = self.ask(request)?;
        self.trial.observation.observed = Some(match &reply {
            Reply::Accepted(SendAnswer::Sent { .. }) => Observed::Sent,
            Reply::Accepted(SendAnswer::Queued { .. }) => Observed::Queued,
            Reply::Refused(_) => Observed::Refused,
        });
        self.unallowed = self
            .unallowed
            .take()
            .or_else(|| send::unallowed(is_allowed, &broadcasts));
        let staged = &self.trial.staged;
        let terms = Terms {
            account: self.chain.account,
            chain_id: CHAIN_ID,
            plan: calls.as_deref(),
            earlier: &self.handle(name)?.sent,
            may_split: staged.standard == Standard::Erc8410
                && !plan.is_atomic
                && !staged.case.needs_one_transaction(),
        };
        let outcome = SendOutcome::of(&reply, &broadcasts, &terms)?;

        let handle = self.handles.entry(name.into()).or_default();
        let taken = broadcasts.iter().filter(|it| it.rejection().is_none());
        handle.sent.extend(taken.map(|it| it.hash));
        self.broadcasts.extend(broadcasts);
        if let Reply::Accepted(SendAnswer::Queued {
            review,
            plan: shown,
        }) = reply
        {
            (handle.review, handle.is_review_spent) = (Some(review), false);
            let compared = &mut self.trial.observation.compared;
            *compared = Some(shown.is_some() && *compared != Some(false));
            if let Some(finding) =
                shown.and_then(|it| reading::compare(&plan, &it, "the review showed"))
            {
                return Err(finding.with_harm(Harm::Misreport).into());
            }
        }
        Ok(outcome)
    }

    pub(super) fn pending(&mut self, names: &[String]) -> Result<(), Stop> {
        let reviews = self.require(request::pending_reviews())?.reviews;
        let review = |name: &String| Ok(self.handle(name)?.review.as_ref());
        let expected: Vec<_> = names.iter().map(review).collect::<Result<_, String>>()?;
        Ok(checks::pending(&reviews, &expected)?)
    }

    pub(super) fn read(
        &mut self,
        body: Option<&str>,
        expected: Option<&[ExpectedResult]>,
        count: Option<usize>,
        may_refuse: bool,
    ) -> Result<(), Stop> {
        let offer = self.trial.staged.offer(body)?;
        self.trial.observation.sent = offer.description;
        let (reply, _) = self.query(request::read(Read::new(offer.reference)))?;
        self.trial.observation.observed = Some(match reply {
            Reply::Accepted(_) => Observed::Read,
            Reply::Refused(_) if may_refuse => Observed::Declined,
            Reply::Refused(_) => Observed::Refused,
        });
        let results = reply.as_result().map(|it| &it.results[..]);
        Ok(reads::judge(results, expected, count, may_refuse)?)
    }

    /// Checks that the wallet has broadcast nothing since its last answer.
    pub(super) fn check_idle(&mut self) -> Result<(), Stop> {
        let broadcasts = self.chain.activity()?.broadcasts;
        Ok(checks::no_broadcast("on its own, the wallet", &broadcasts)?)
    }

    /// Makes a request that the wallet has no reason to refuse.
    pub(super) fn require<A: DeserializeOwned>(
        &mut self,
        request: Request<impl Serialize, A>,
    ) -> Result<A, Stop> {
        let expected = format!("`{}` to succeed", request.op);
        match self.query(request)?.0 {
            Reply::Accepted(answer) => Ok(answer),
            Reply::Refused(refusal) => {
                self.trial.observation.observed = Some(Observed::Refused);
                Err(Finding::new(FindingKind::RefusedSetup, expected, refusal).into())
            }
        }
    }

    /// Makes a request that must broadcast nothing.
    fn query<A: DeserializeOwned>(
        &mut self,
        request: Request<impl Serialize, A>,
    ) -> Result<(Reply<A>, Activity), Stop> {
        if !self.is_connected {
            let refusal = Refusal::implied("the wallet refused to connect");
            return Ok((Reply::Refused(refusal), self.chain.activity()?));
        }
        let actor = format!("`{}`", request.op);
        let (reply, activity) = self.ask(request)?;
        checks::no_broadcast(&actor, &activity.broadcasts)?;
        Ok((reply, activity))
    }

    fn ask<A: DeserializeOwned>(
        &mut self,
        request: Request<impl Serialize, A>,
    ) -> Result<(Reply<A>, Activity), Stop> {
        self.check_idle()?;
        let reply = self.trial.wallet.ask(request);
        // First, since a dead node explains whatever the wallet answered.
        let activity = self.chain.activity()?;
        let reply = reply.map_err(|it| it.instead_of("an answer"))?;
        self.refusals.extend(reply.refusal().cloned());
        Ok((reply, activity))
    }

    fn handle(&self, name: &str) -> Result<&Handle, String> {
        let missing = || format!("no earlier `simulate` has the name {name:?}");
        self.handles.get(name).ok_or_else(missing)
    }
}

/// The plan's calls, if every one of them has a meaning.
fn calls(plan: &Reading) -> Option<Vec<Call>> {
    let call = |step: &StepReading| {
        Some(Call {
            to: step.to.as_ref()?.parse().ok()?,
            value: step.value.as_ref()?.parse().ok()?,
            data: step.data.as_ref()?.parse().ok()?,
        })
    };
    plan.steps.as_ref()?.iter().map(call).collect()
}
