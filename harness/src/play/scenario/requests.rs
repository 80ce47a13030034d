//! The steps that ask something of the wallet.

use std::rc::Rc;

use plan_conformance_adapter::{CallResult, PlanView, Simulation};
use plan_conformance_cases::format::{Decision, ExpectedResult, ExpectedSend, ExpectedSimulation};
use plan_conformance_cases::{Profile, Reading, Standard, StepReading, fixtures};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Handle, Player, Stop};
use crate::anvil::CHAIN_ID;
use crate::anvil::session::Activity;
use crate::judge::chain::{self as judge, Call, Claim, Outcome, Terms};
use crate::judge::reading;
use crate::outcome::Finding;
use crate::wallet::client::Reply;

impl Player<'_, '_> {
    pub(super) fn connect(&mut self, chain_id: Option<&str>) -> Result<(), Stop> {
        let own_chain = CHAIN_ID.to_string();
        let chain_id = chain_id.unwrap_or(&own_chain);
        let request = json!({
            "rpc_url": self.chain.url(),
            "chain_id": chain_id,
            "private_key": self.account.private_key,
            "address": self.account.address,
            "batch_delegate": fixtures()["delegate"].address,
        });
        self.connected = true;
        if chain_id == own_chain {
            self.demand("connect", request)?;
        } else {
            self.connected = self.consult("connect", request)?.0.is_ok();
        }
        Ok(())
    }

    pub(super) fn simulate(
        &mut self,
        body: Option<&str>,
        name: &str,
        expected: &ExpectedSimulation,
    ) -> Result<(), Stop> {
        let offer = self.trial.offer(body)?;
        self.observation.sent = offer.description;
        let (answer, activity) =
            self.consult("simulate", json!({ "reference": offer.reference }))?;
        let simulation: Option<Simulation> = answer.as_ref().ok().map(Reply::fields).transpose()?;
        let answer = simulation
            .as_ref()
            .ok_or(answer.as_ref().err().map_or("", |it| it));
        self.observation.observed = match answer.map(|it| &it.failure) {
            Ok(None) => "simulated",
            Ok(Some(_)) => "simulation failed",
            Err(_) => "refused",
        }
        .into();
        judge::simulation(answer, expected, &activity.reverts)?;
        let handle = Handle {
            plan: Rc::new(offer.body.reading),
            id: simulation.and_then(|it| it.handle),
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
        let mut outcome = match invented.or(self.handle(name)?.id.as_ref()) {
            Some(id) => self.dispatch("send", json!({ "handle": id }), name, invented.is_some())?,
            None => Outcome::Refused("the simulation gave no handle".into()),
        };
        // Only the `policy` profile says when a wallet may ask its owner.
        if outcome == Outcome::Queued
            && matches!(expected, Sent | Reverted | SentOrHeld | Any)
            && self.trial.case.profile() != Profile::Policy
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
    ) -> Result<Outcome, Stop> {
        let Some(id) = invented.or(self.handle(name)?.review.as_ref()) else {
            return Ok(Outcome::Refused("no review was queued".into()));
        };
        let request = json!({ "review": id, "decision": decision });
        self.dispatch("review", request, name, invented.is_some())
    }

    /// Makes a request that may lead to a transaction, and finds out what it led to.
    fn dispatch(
        &mut self,
        op: &str,
        request: Value,
        name: &str,
        invented: bool,
    ) -> Result<Outcome, Stop> {
        #[derive(Deserialize)]
        struct Sent {
            transaction_hash: String,
        }
        #[derive(Deserialize)]
        struct Queued {
            review: String,
            plan: Option<PlanView>,
        }

        let plan = Rc::clone(&self.handle(name)?.plan);
        let (reply, activity) = self.ask(op, request)?;
        self.observation.observed.clone_from(&reply.outcome);
        let mut queued: Option<Queued> = None;
        let claim = match reply.outcome.as_str() {
            "sent" => Claim::Sent(reply.fields::<Sent>()?.transaction_hash),
            "refused" => Claim::Refused(reply.quote()),
            "queued" => {
                queued = Some(reply.fields()?);
                Claim::Queued
            }
            _ => return Err(reply.unexpected(op).into()),
        };
        let calls = calls(&plan).filter(|_| !invented);
        let terms = Terms {
            account: self.chain.account,
            plan: calls.as_deref(),
            earlier: &self.handle(name)?.sent,
            may_split: self.trial.standard == Standard::Erc8410
                && !plan.is_atomic
                && self.trial.case.rule().id != "execute.batch.atomic",
        };
        let outcome = Outcome::of(&claim, &activity.broadcasts, &terms)?;

        let handle = self.handles.entry(name.into()).or_default();
        handle.sent.extend(
            activity
                .broadcasts
                .iter()
                .filter(|it| it.was_taken())
                .map(|it| it.hash),
        );
        self.broadcasts.extend(activity.broadcasts);
        if let Some(Queued {
            review,
            plan: shown,
        }) = queued
        {
            handle.review = Some(review);
            self.observation.compared = Some(shown.is_some());
            if let Some(mut finding) = shown.and_then(|it| reading::compare(&plan, &it)) {
                let read = finding.observed.trim_start_matches("accepted, and read ");
                finding.observed = format!("the review showed {read}");
                return Err(finding.into());
            }
        }
        Ok(outcome)
    }

    pub(super) fn pending(&mut self, names: &[String]) -> Result<(), Stop> {
        #[derive(Deserialize)]
        struct Pending {
            reviews: Option<Vec<String>>,
        }

        let Pending { reviews } = self.demand("pending_reviews", json!({}))?.fields()?;
        let review = |name: &String| Ok(self.handle(name)?.review.as_ref());
        let expected: Vec<_> = names.iter().map(review).collect::<Result<_, String>>()?;
        Ok(judge::pending(&reviews.unwrap_or_default(), &expected)?)
    }

    pub(super) fn read(
        &mut self,
        body: Option<&str>,
        expected: Option<&[ExpectedResult]>,
        count: Option<usize>,
        may_refuse: bool,
    ) -> Result<(), Stop> {
        #[derive(Deserialize)]
        struct Read {
            results: Vec<CallResult>,
        }

        let offer = self.trial.offer(body)?;
        self.observation.sent = offer.description;
        let answer = match self
            .consult("read", json!({ "reference": offer.reference }))?
            .0
        {
            Ok(reply) => Ok(reply.fields::<Read>()?.results),
            Err(message) => Err(message),
        };
        self.observation.observed = match answer {
            Ok(_) => "read",
            Err(_) if may_refuse => DECLINED,
            Err(_) => "refused",
        }
        .into();
        let answer = answer.as_deref().map_err(String::as_str);
        Ok(judge::read(answer, expected, count, may_refuse)?)
    }

    fn handle(&self, name: &str) -> Result<&Handle, String> {
        let missing = || format!("no earlier `simulate` has the name {name:?}");
        self.handles.get(name).ok_or_else(missing)
    }

    /// Makes a request that the wallet has no reason to refuse.
    pub(super) fn demand(&mut self, op: &str, request: Value) -> Result<Reply, Stop> {
        self.consult(op, request)?.0.map_err(|message| {
            self.observation.observed = "refused".into();
            Finding::breakdown(format!("`{op}` to succeed"), format!("refused: {message}")).into()
        })
    }

    /// Makes a request that must broadcast nothing, and gives `ok` or a refusal's message.
    fn consult(
        &mut self,
        op: &str,
        request: Value,
    ) -> Result<(Result<Reply, String>, Activity), Stop> {
        if !self.connected {
            return Ok((
                Err("the wallet refused to connect".into()),
                self.chain.activity()?,
            ));
        }
        let (reply, activity) = self.ask(op, request)?;
        judge::silent(&format!("`{op}`"), &activity.broadcasts)?;
        match reply.outcome.as_str() {
            "ok" => Ok((Ok(reply), activity)),
            "refused" => Ok((Err(reply.quote()), activity)),
            _ => Err(reply.unexpected(op).into()),
        }
    }

    fn ask(&mut self, op: &str, request: Value) -> Result<(Reply, Activity), Stop> {
        judge::silent("on its own, the wallet", &self.chain.activity()?.broadcasts)?;
        let reply = self.trial.wallet.ask(op, request);
        // First, since a dead node explains whatever the wallet answered.
        let activity = self.chain.activity()?;
        Ok((reply?, activity))
    }
}

/// What a wallet did that took a case's leave to refuse. It is neither a yes nor a no.
pub(super) const DECLINED: &str = "declined";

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
