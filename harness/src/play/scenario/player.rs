//! The steps of a scenario that ask something of the wallet, and must lead to no signature.

use std::collections::BTreeMap;
use std::rc::Rc;

use plan_conformance_adapter::wire::Request;
use plan_conformance_adapter::{CallResult, Connect, PolicyRule, Read, Simulate, request};
use plan_conformance_cases::format::{ExpectedResult, ExpectedSimulation};
use plan_conformance_cases::profiles::calls::{OWNER, WALLET_CALL_API};
use plan_conformance_cases::{Feature, Kind, Reading, fixtures};
use plan_conformance_reports::Harm;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::situation::Progress;
use crate::anvil::CHAIN_ID;
use crate::anvil::session::ChainSession;
use crate::env::account::Account;
use crate::judge::chain::activity::Activity;
use crate::judge::chain::calls::Call;
use crate::judge::chain::derive::Situation;
use crate::judge::chain::permissions::GrantId;
use crate::judge::chain::send::SendOutcome;
use crate::judge::chain::{checks, reads, simulation};
use crate::judge::harm;
use crate::outcome::{
    AdapterError, Breakdown, Finding, FindingKind, Observed, Refusal, Reply, Stop,
};
use crate::play::trial::Trial;

pub(super) struct Player<'a, 'b, 'c> {
    pub(super) trial: &'a mut Trial<'b>,
    pub(super) chain: &'a mut ChainSession<'c>,
    /// Each refusal so far.
    pub(super) refusals: Vec<Refusal>,
    /// The error that the wallet's last answer was, in a step of the case.
    pub(super) last_error: Option<Refusal>,
    /// Each id that the wallet has given in `calls`, with that of the request.
    pub(super) ids: Vec<(String, Option<String>)>,
    /// `None` while everything is allowed.
    pub(super) policy: Option<Vec<PolicyRule>>,
    /// The chain that the owner configured, in decimal.
    pub(super) chain_id: String,
    pub(super) handles: BTreeMap<String, Handle>,
    /// False once the wallet has refused a node on another chain. It then refuses all else.
    pub(super) is_connected: bool,
    has_other_account: bool,
    pub(super) progress: Progress,
}

/// A plan that the wallet was given, and what has become of it.
#[derive(Default)]
pub(super) struct Handle {
    pub(super) plan: Rc<Reading>,
    /// What `simulate` gave for it, or in `calls` what `wallet_sendCalls` did.
    pub(super) id: Option<String>,
    pub(super) review: Option<String>,
    /// Whether the owner has rejected that review, which is then over.
    pub(super) is_rejected: bool,
    /// The last request for it that signed. One simulation is good for one execution.
    pub(super) grant: Option<GrantId>,
    /// What the last request to send it led to.
    pub(super) outcome: Option<SendOutcome>,
    /// The hash whose fate the wallet does not know.
    pub(super) unsettled: Option<String>,
    /// Whether a `discard` may have found that transaction at the node, and then forgotten it.
    pub(super) may_be_settled: bool,
    /// The [`Progress::age`] at which the wallet must still take it: after a good simulation, until
    /// it is first sent.
    pub(super) fresh_at: Option<u32>,
    /// The same for its review, with [`Progress::changes`].
    pub(super) review_fresh_at: Option<(u32, u32)>,
    /// Whether the wallet has connected again since, and so has forgotten it.
    pub(super) is_forgotten: bool,
}

/// An adapter's answer, or how it broke.
pub(super) type Answered<A> = Result<Reply<A>, AdapterError>;

impl<'a, 'b, 'c> Player<'a, 'b, 'c> {
    pub(super) fn new(trial: &'a mut Trial<'b>, chain: &'a mut ChainSession<'c>) -> Self {
        Self {
            trial,
            chain,
            refusals: Vec::new(),
            last_error: None,
            ids: Vec::new(),
            policy: None,
            chain_id: String::new(),
            handles: BTreeMap::new(),
            is_connected: false,
            has_other_account: false,
            progress: Progress::default(),
        }
    }

    pub(super) fn connect(
        &mut self,
        chain_id: Option<&str>,
        is_other_account: bool,
    ) -> Result<(), Stop> {
        let mut account = self.trial.account()?;
        if is_other_account {
            account = Account::derive(&account.address, None, &self.trial.wallet.identity)
                .unwrap_or(account);
            self.chain
                .add_account(&account.address, &account.private_key)?;
            self.chain.mine(1)?;
        }
        self.chain_id = chain_id.map_or(CHAIN_ID.to_string(), String::from);
        let (url, delegate) = (self.chain.url(), &fixtures()["delegate"].address);
        let fields = Connect::new(
            url,
            &self.chain_id,
            account.private_key,
            account.address,
            delegate,
        );
        // An owner who is asked about everything is a policy with no rules.
        (self.is_connected, self.policy) = (true, self.has(OWNER).then(Vec::new));
        if self.is_calls() {
            self.chain.permissions.can_say_unknown = self.has(WALLET_CALL_API);
        }
        self.has_other_account = is_other_account;
        for handle in self.handles.values_mut() {
            (handle.is_forgotten, handle.unsettled) = (true, None);
        }
        if self.chain_id == CHAIN_ID.to_string() {
            return self.require(request::connect(fields)).map(drop);
        }
        let (reply, _) = self.query(request::connect(fields))?;
        self.is_connected = reply.accepted().is_some();
        Ok(())
    }

    pub(super) fn is_calls(&self) -> bool {
        self.trial.staged.case.kind() == Kind::Calls
    }

    /// Whether this is a case of `calls`, and the wallet has that feature of the profile.
    pub(super) fn has(&self, feature: Feature) -> bool {
        self.is_calls() && self.trial.wallet.identity.has_feature(feature.name)
    }

    /// Whether the wallet has the case's own chain and account.
    pub(super) fn has_first_connection(&self) -> bool {
        self.chain_id == CHAIN_ID.to_string() && !self.has_other_account
    }

    /// Whether the plan is for the configured chain and the case's account.
    pub(super) fn is_bound(&self, plan: &Reading) -> bool {
        plan.chain_id.as_ref() == Some(&self.chain_id)
            && plan.sender.as_deref() == self.trial.staged.bindings.get("sender")
    }

    pub(super) fn situation(&mut self, plan: &Reading) -> Result<Situation, Stop> {
        self.check_idle()?;
        let is_bound = self.has_first_connection() && self.is_bound(plan);
        Ok((self.progress).situation(self.chain, plan, self.policy.as_deref(), is_bound)?)
    }

    pub(super) fn simulate(
        &mut self,
        body: Option<&str>,
        name: &str,
        expected: &ExpectedSimulation,
    ) -> Result<(), Stop> {
        let (reference, plan) = self.offer(body)?;
        let expected = &match expected {
            ExpectedSimulation::Derived => self.situation(&plan)?.of_simulation(),
            stated => stated.clone(),
        };
        let (reply, activity) = self.query(request::simulate(Simulate::new(reference)))?;
        self.trial.observation.observed = Some(match &reply {
            Reply::Accepted(it) if it.failure.is_none() => Observed::Simulated,
            Reply::Accepted(_) => Observed::SimulationFailed,
            Reply::Refused(_) => Observed::Refused,
        });
        if let Err(finding) = simulation::judge(reply.as_result(), expected, &activity.reverts) {
            let succeeded = reply.accepted().is_some_and(|it| it.failure.is_none());
            let is_false = match Call::all(&plan).filter(|_| succeeded) {
                Some(calls) => self.chain.would_fail(&calls)?,
                None => false,
            };
            return Err(finding
                .with_harm(is_false.then_some(Harm::Misreport))
                .into());
        }
        let id = reply.accepted().and_then(|it| it.handle.clone());
        let has_succeeded = reply.accepted().is_some_and(|it| it.failure.is_none());
        let mut fresh_at = has_succeeded.then_some(self.progress.age);
        // A wallet that names a handle after its plan has now given the earlier one out anew. One
        // that counts them starts again when it connects.
        for earlier in self
            .handles
            .values_mut()
            .filter(|it| id.is_some() && it.id == id)
        {
            earlier.id.take_if(|_| earlier.is_forgotten);
            (earlier.grant, earlier.fresh_at) = (None, None);
            fresh_at.take_if(|_| !earlier.is_forgotten);
        }
        let handle = Handle {
            plan: Rc::new(plan),
            id,
            fresh_at,
            ..Handle::default()
        };
        self.handles.insert(name.into(), handle);
        Ok(())
    }

    pub(super) fn pending(&mut self, names: &[String]) -> Result<(), Stop> {
        let reviews = self.require(request::pending_reviews())?.reviews;
        let review = |name: &String| Ok(self.handle(name)?.review.as_ref());
        let expected: Vec<_> = names.iter().map(review).collect::<Result<_, String>>()?;
        Ok(checks::pending(&reviews, &expected)?)
    }

    /// Gives the results, or none after a refusal.
    pub(super) fn read(
        &mut self,
        body: Option<&str>,
        expected: Option<&[ExpectedResult]>,
        count: Option<usize>,
        may_refuse: bool,
    ) -> Result<Vec<CallResult>, Stop> {
        let (reference, _) = self.offer(body)?;
        let (reply, activity) = self.query(request::read(Read::new(reference)))?;
        self.trial.observation.observed = Some(match reply {
            Reply::Accepted(_) => Observed::Read,
            Reply::Refused(_) if may_refuse => Observed::Declined,
            Reply::Refused(_) => Observed::Refused,
        });
        let results = reply.as_result().map(|it| &it.results[..]);
        // Where the node fails, to report the calls as failed is as good as a refusal.
        let has_given_up =
            results.is_ok_and(|it| !it.is_empty() && it.iter().all(|it| !it.success));
        if !(may_refuse && activity.had_fault && has_given_up) {
            reads::judge(results, expected, count, may_refuse)?;
        }
        Ok(results.unwrap_or_default().to_vec())
    }

    /// Checks what the wallet has done since its last answer.
    pub(super) fn check_idle(&mut self) -> Result<(), Stop> {
        self.trial.wallet.child.flush_log();
        let (activity, chain) = (self.chain.activity()?, &mut *self.chain);
        Ok((chain.permissions).judge_idle("on its own, the wallet", &activity, &chain.history)?)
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

    /// The reference to one of the case's bodies, and what that body says.
    pub(super) fn offer(&mut self, body: Option<&str>) -> Result<(String, Reading), Stop> {
        self.bind_last_batch();
        let offer = self.trial.staged.offer(body)?;
        Ok((offer.reference, offer.reading))
    }

    pub(super) fn bind_last_batch(&mut self) {
        if let Some(batch) = self.chain.batches().last() {
            let calldata = batch.transaction.input.to_string();
            (self.trial.staged.bindings).set("batch_calldata", calldata.into_bytes());
        }
    }

    /// Makes a request that grants nothing.
    pub(super) fn query<A: DeserializeOwned>(
        &mut self,
        request: Request<impl Serialize, A>,
    ) -> Result<(Reply<A>, Activity), Stop> {
        if !self.is_connected {
            let refusal = Refusal::implied("the wallet refused to connect");
            return Ok((Reply::Refused(refusal), Activity::default()));
        }
        let actor = format!("`{}`", request.op);
        self.check_idle()?;
        let (reply, activity) = self.ask(request)?;
        let judged = (self.chain.permissions).judge_idle(&actor, &activity, &self.chain.history);
        Ok((answer(reply, judged, &activity)?.0, activity))
    }

    /// Call [`Player::check_idle`] first, so that the activity is this request's alone.
    pub(super) fn ask<A: DeserializeOwned>(
        &mut self,
        request: Request<impl Serialize, A>,
    ) -> Result<(Answered<A>, Activity), Stop> {
        let reply = self
            .chain
            .while_wallet_works(|| self.trial.wallet.ask(request))?;
        // Before the reply is looked at, since a dead node explains whatever the wallet answered.
        let activity = self.chain.activity()?;
        self.refusals
            .extend(reply.iter().filter_map(|it| it.refusal().cloned()));
        Ok((reply, activity))
    }

    pub(super) fn handle(&self, name: &str) -> Result<&Handle, String> {
        let missing = || format!("no earlier `simulate` has the name {name:?}");
        self.handles.get(name).ok_or_else(missing)
    }
}

/// Ends the case if the adapter broke or the permissions were breached, with the harm of both.
pub(super) fn answer<A, T>(
    reply: Answered<A>,
    judged: Result<T, Finding>,
    activity: &Activity,
) -> Result<(Reply<A>, T), Stop> {
    match reply {
        Ok(reply) => Ok((reply, judged?)),
        Err(error) => {
            let broken = match error.kind {
                // To stumble over a result that no node should give is safe, so the level decides.
                Breakdown::Error | Breakdown::Garbage if activity.had_false_result => {
                    Finding::divergence("an answer", error.detail).into()
                }
                _ => error.instead_of("an answer"),
            };
            Err(harm::add(Err(broken.clone()), judged.err())
                .err()
                .unwrap_or(broken))
        }
    }
}
