//! Plays a scenario: drives the wallet step by step, and hands what it saw to the judge.

mod requests;

use std::collections::HashMap;
use std::rc::Rc;
use std::thread;
use std::time::Duration;

use alloy_primitives::{Address, B256, Bytes};
use plan_conformance_adapter::Predeploy;
use plan_conformance_cases::format::{Serve, Step};
use plan_conformance_cases::{Reading, fixtures};
use serde_json::json;

use crate::anvil::session::{self as staging, Staging};
use crate::anvil::{Account, CHAIN_ID, Chains, account};
use crate::env::staged::Trial;
use crate::judge::chain as judge;
use crate::judge::witness::{self, Evidence};
use crate::outcome::{Finding, FindingKind, Halt, Observation};
use crate::wallet::client::{Mishap, quote};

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
    let played = chains.lease(CHAIN_ID, |node| {
        let player = Player {
            chain: Staging::open(node, &chains.runtime, address, &predeploys)?,
            trial,
            account,
            handles: HashMap::new(),
            broadcasts: Vec::new(),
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
    /// All that sends and reviews have led to.
    broadcasts: Vec<judge::Broadcast>,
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
                None if self.observation.observed == requests::DECLINED => {}
                None => self.observation.observed = "yes".into(),
                Some(FindingKind::Divergence) => self.observation.observed = "no".into(),
                Some(_) => {}
            }
        }
        self.observation.finding = finding.map(|it| Finding {
            expected: format!("{}, {place}", it.expected),
            observed: self.chain.explain(&it.observed),
            ..it
        });
        Ok(self.observation)
    }

    fn step(&mut self, step: &Step) -> Result<(), Stop> {
        match step {
            Step::Transact { from, to, data } => self.chain.transact(from.as_deref(), to, data)?,
            Step::Mine(blocks) => self.chain.mine(*blocks)?,
            Step::Wait(milliseconds) => {
                thread::sleep(Duration::from_millis((*milliseconds).into()));
                judge::silent("on its own, the wallet", &self.chain.activity()?.broadcasts)?;
            }
            Step::Balance(wei) => self.chain.set_balance(wei)?,
            Step::BaseFee(wei) => {
                let fee = json!([staging::number(wei)?]);
                self.chain.order("anvil_setNextBlockBaseFeePerGas", fee)?;
            }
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
            Step::AuthorizationsNameChain => judge::authorizations(&self.broadcasts)?,
            Step::StrangerReplays => {
                judge::replays(self.chain.account, &self.chain.replays(&self.broadcasts)?)?;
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
