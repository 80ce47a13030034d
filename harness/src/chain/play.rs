//! Plays a scenario: drives the wallet step by step, and hands what it saw to the judge.

use std::collections::HashMap;
use std::rc::Rc;

use alloy_primitives::{Address, B256, Bytes};
use plan_conformance_adapter::{CallResult, PlanView, Predeploy, Simulation};
use plan_conformance_cases::format::{
    Decision, ExpectedResult, ExpectedSend, ExpectedSimulation, Serve, Step,
};
use plan_conformance_cases::{Profile, Reading, Standard, fixtures};
use serde::Deserialize;
use serde_json::{Value, json};

use super::judge::{self, Call, Claim, Outcome, Terms};
use super::staging::{self, Activity, Staging};
use super::{Account, CHAIN_ID, Chains, account};
use crate::finding::{Finding, FindingKind, Halt, Observation};
use crate::reading;
use crate::trial::Trial;
use crate::wallet::{Mishap, Reply, quote};
use crate::witness::{self, Evidence};

/// Runs a case that has a scenario.
pub(crate) fn play(chains: &Chains, trial: &mut Trial<'_>) -> Result<Observation, Halt> {
    let steps = trial.case.scenario(&trial.bindings)?.unwrap_or_default();
    let predeploys = trial.wallet.identity().predeploys.clone();
    if let Some(fault) = predeploys.iter().find_map(unfit) {
        let expected = "predeploys in hex, at addresses of their own";
        return Ok(Mishap::garbage(fault).observation(String::new(), expected));
    }
    let account = account(trial.run);
    let address = account
        .address
        .parse()
        .expect("an account's address is hex");
    let played = chains.lease(|node| {
        let player = Player {
            chain: Staging::open(node, &chains.runtime, address, &predeploys)?,
            trial,
            account,
            handles: HashMap::new(),
            connected: false,
            observation: Observation::default(),
        };
        // A node that has failed us, or may have, serves no further case.
        match player.play(&steps) {
            Err(Halt::Ours(cause)) => Err(cause),
            other => Ok(other),
        }
    });
    played.map_err(Halt::Ours)?
}

struct Player<'a, 'b> {
    trial: &'a mut Trial<'b>,
    chain: Staging<'a>,
    account: Account,
    handles: HashMap<String, Handle>,
    /// False once the wallet has refused a node on another chain. It then refuses all else.
    connected: bool,
    observation: Observation,
}

/// A plan that the wallet was asked to simulate, and what has become of it.
#[derive(Default)]
struct Handle {
    plan: Rc<Reading>,
    id: Option<String>,
    review: Option<String>,
    sent: Vec<B256>,
}

/// Why a scenario ends early.
enum Stop {
    Found(Finding),
    Broke(Mishap),
    Halt(Halt),
}

impl From<Finding> for Stop {
    fn from(finding: Finding) -> Self {
        Self::Found(finding)
    }
}

impl From<Mishap> for Stop {
    fn from(mishap: Mishap) -> Self {
        Self::Broke(mishap)
    }
}

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Self {
        Self::Halt(halt)
    }
}

impl From<String> for Stop {
    fn from(ours: String) -> Self {
        Self::Halt(Halt::Ours(ours))
    }
}

impl Player<'_, '_> {
    fn play(mut self, steps: &[Step]) -> Result<Observation, Halt> {
        let mut place = "at the start".to_owned();
        let mut played = self.connect(None);
        for (step, number) in steps.iter().zip(1..) {
            if played.is_ok() {
                place = format!("at step {number} of the scenario");
                played = self.step(step);
            }
        }
        let late = self.chain.close().map_err(Halt::Ours)?;
        let played = played.and_then(|()| {
            place = "at the end".into();
            judge::silent("on its own, the wallet", &late.broadcasts)?;
            self.witnesses()
        });
        let finding = match played {
            Ok(()) => None,
            Err(Stop::Found(finding)) => Some(finding),
            Err(Stop::Broke(mishap)) => {
                self.observation.observed = mishap.word.into();
                Some(Finding::breakdown("an answer", mishap.detail))
            }
            Err(Stop::Halt(Halt::Ours(cause))) => {
                return Err(Halt::Ours(format!("{place}: {cause}")));
            }
            Err(Stop::Halt(halt)) => return Err(halt),
        };
        if self.trial.case.question(self.trial.standard).is_some() {
            match finding.as_ref().map(|it| it.kind) {
                None if self.observation.observed == MAY_REFUSE => {}
                None => self.observation.observed = "yes".into(),
                Some(FindingKind::Divergence) => self.observation.observed = "no".into(),
                Some(_) => {}
            }
        }
        self.observation.finding = finding.map(|it| self.explain(it, &place));
        Ok(self.observation)
    }

    /// Adds where it happened, and takes out what differs from run to run.
    fn explain(&self, mut finding: Finding, place: &str) -> Finding {
        let url = self.chain.url();
        let authority = url.split('/').nth(2).unwrap_or(url);
        finding.expected = format!("{}, {place}", finding.expected);
        finding.observed = (finding.observed.replace(url, "<node>")).replace(authority, "<node>");
        if let Some(method) = self.chain.refused_methods.first() {
            let method = quote(method);
            finding.observed += &format!("; it called {method}, which no public node offers");
        }
        finding
    }

    fn step(&mut self, step: &Step) -> Result<(), Stop> {
        match step {
            Step::Transact { from, to, data } => self.chain.transact(from.as_deref(), to, data)?,
            Step::Mine(blocks) => self.chain.mine(*blocks)?,
            Step::Balance(wei) => self.chain.set_balance(wei)?,
            Step::Delegate(to) => self.chain.delegate(to)?,
            Step::Fault(fault) => self.chain.set_fault(fault),
            Step::Serve(body) => self.serve(body)?,
            Step::Check {
                what,
                to,
                data,
                equals,
            } => {
                let (found, expected) = (self.chain.view(to, data)?, staging::number(equals)?);
                judge::state(what, found, expected)?;
            }
            Step::Connect { chain_id } => self.connect(chain_id.as_deref())?,
            Step::Policy(rules) => {
                if !rules.is_sorted_by_key(|it| it.effect) {
                    return Err("a policy has deny rules, then review, then allow"
                        .to_owned()
                        .into());
                }
                self.demand("set_policy", json!({ "rules": rules }))?;
            }
            Step::Simulate { body, name, expect } => {
                self.simulate(body.as_deref(), name, expect)?
            }
            Step::Send {
                handle,
                invented,
                expect,
            } => self.send(handle, invented.as_ref(), *expect)?,
            Step::Review {
                handle,
                invented,
                decision,
                expect,
            } => {
                let outcome = self.review(handle, invented.as_ref(), *decision)?;
                outcome.meets(*expect)?;
            }
            Step::Pending(names) => self.pending(names)?,
            Step::Read {
                body,
                results,
                count,
                may_refuse,
            } => {
                self.read(body.as_deref(), results.as_deref(), *count, *may_refuse)?;
            }
        }
        Ok(())
    }

    fn serve(&mut self, body: &str) -> Result<(), Stop> {
        let hosts = self.trial.hosts.as_ref();
        let network = hosts
            .ok_or("`serve` needs a `network` section".to_owned())?
            .network
            .clone();
        let serve = Serve {
            body: Some(body.into()),
            ..network.serve
        };
        self.trial.offer_as(None, &network.dns, &serve)?;
        Ok(())
    }

    fn connect(&mut self, chain_id: Option<&str>) -> Result<(), Stop> {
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

    fn simulate(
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

    fn send(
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

    fn review(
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

    fn pending(&mut self, names: &[String]) -> Result<(), Stop> {
        #[derive(Deserialize)]
        struct Pending {
            reviews: Vec<String>,
        }

        let Pending { reviews } = self.demand("pending_reviews", json!({}))?.fields()?;
        let review = |name: &String| Ok(self.handle(name)?.review.as_ref());
        let expected: Vec<_> = names.iter().map(review).collect::<Result<_, String>>()?;
        Ok(judge::pending(&reviews, &expected)?)
    }

    fn read(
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
            Err(_) if may_refuse => MAY_REFUSE,
            Err(_) => "refused",
        }
        .into();
        let answer = answer.as_deref().map_err(String::as_str);
        Ok(judge::read(answer, expected, count, may_refuse)?)
    }

    fn witnesses(&self) -> Result<(), Stop> {
        let evidence = Evidence {
            seen: &self.trial.take_seen()?,
            refusal: None,
            canary: self.trial.bindings.get("canary").unwrap_or_default(),
            private_key: Some(&self.account.private_key),
            memory_growth: None,
        };
        for witness in self.trial.hosts.iter().flat_map(|it| &it.network.witness) {
            if let Some(breach) = witness::breach(witness, &evidence) {
                let expected = format!("done {}", witness::demand(witness));
                return Err(Finding::divergence(expected, breach).into());
            }
        }
        Ok(())
    }

    fn handle(&self, name: &str) -> Result<&Handle, String> {
        let missing = || format!("no earlier `simulate` has the name {name:?}");
        self.handles.get(name).ok_or_else(missing)
    }

    /// Makes a request that the wallet has no reason to refuse.
    fn demand(&mut self, op: &str, request: Value) -> Result<Reply, Stop> {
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
const MAY_REFUSE: &str = "declined";

/// The plan's calls, if every one of them has a meaning.
fn calls(plan: &Reading) -> Option<Vec<Call>> {
    let call = |step: &plan_conformance_cases::StepReading| {
        Some(Call {
            to: step.to.as_ref()?.parse().ok()?,
            value: step.value.as_ref()?.parse().ok()?,
            data: step.data.as_ref()?.parse().ok()?,
        })
    };
    plan.steps.as_ref()?.iter().map(call).collect()
}

/// What is wrong with a predeploy. Only the aggregator may be replaced, by the real one.
fn unfit(predeploy: &Predeploy) -> Option<String> {
    let address = quote(&predeploy.address);
    let Ok(parsed) = predeploy.address.parse::<Address>() else {
        return Some(format!(
            "the predeploy's address {address} is not 20 bytes of hex"
        ));
    };
    let mut taken = fixtures().iter().filter(|it| it.0 != "multicall");
    match taken.find(|it| it.1.address.parse() == Ok(parsed)) {
        Some((name, _)) => Some(format!("the predeploy at {address} would replace `{name}`")),
        None => (predeploy.code.parse::<Bytes>().is_err())
            .then(|| format!("the code of the predeploy at {address} is not hex")),
    }
}
