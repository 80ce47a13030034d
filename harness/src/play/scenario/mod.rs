//! Plays a scenario: drives the wallet step by step, and hands what it saw to the judges.

mod player;

use std::thread;
use std::time::Duration;

use alloy_primitives::{Address, Bytes};
use plan_conformance_adapter::{Policy, Predeploy, request};
use plan_conformance_cases::fixtures;
use plan_conformance_cases::format::{Network, Step};
use plan_conformance_reports::Harm;
use serde_json::json;

use super::trial::Trial;
use crate::anvil::CHAIN_ID;
use crate::anvil::session::number;
use crate::judge::chain::{calls, checks};
use crate::judge::{harm, witness};
use crate::outcome::{AdapterError, Breakdown, Finding, FindingKind, Observed, Stop, quote};
use player::Player;

pub(super) fn play(trial: &mut Trial<'_>) -> Result<(), Stop> {
    let (case, standard) = (trial.staged.case, trial.staged.standard);
    let steps = case.scenario(&trial.staged.bindings)?.unwrap_or_default();
    let predeploys = trial.wallet.identity.predeploys.clone();
    if let Some(fault) = predeploys.iter().find_map(predeploy_fault) {
        let expected = "predeploys in hex, at addresses of their own";
        return Err(AdapterError::new(Breakdown::Garbage, fault).instead_of(expected));
    }
    let account = trial.account()?.address;
    let mut end =
        trial
            .chains()?
            .with_session(case.id(), CHAIN_ID, &account, &predeploys, |chain| {
                play_steps(&mut Player::new(trial, chain), &steps)
            });
    if case.question(standard).is_some() {
        let observed = &mut trial.observation.observed;
        match &mut end {
            Ok(()) if *observed != Some(Observed::Declined) => *observed = Some(Observed::Yes),
            Err(Stop::Failed(it)) if it.kind == FindingKind::Divergence => {
                *observed = Some(Observed::No);
                // In an open case the expected results are a question, so others are not false.
                it.harm.take_if(|harm| *harm == Harm::Misreport);
            }
            _ => {}
        }
    }
    end
}

fn play_steps(player: &mut Player<'_, '_, '_>, steps: &[Step]) -> Result<(), Stop> {
    let memory_before = player.trial.peak_memory()?;
    let mut end = player.connect(None).map_err(|it| at("at the start", it));
    for (step, number) in steps.iter().zip(1..) {
        let place = format!("at step {number} of the scenario");
        end = end.and_then(|()| play_step(player, step).map_err(|it| at(&place, it)));
    }
    // Even after a failure, since a node that died would explain it.
    let late = player.chain.close()?.broadcasts;
    let end = end.and_then(|()| {
        let evidence = player.trial.evidence(memory_before)?;
        witness::judge(&player.trial.witnesses(), &evidence, &player.refusals)
            .map_err(|it| at("at the end", it.into()))
    });
    let end = harm::add(end, player.unallowed.take());
    harm::add(
        end,
        checks::no_broadcast("on its own, the wallet", &late).err(),
    )
}

/// Says where in the scenario it stopped.
fn at(place: &str, stop: Stop) -> Stop {
    match stop {
        Stop::Failed(finding) => Stop::Failed(Finding {
            expected: format!("{}, {place}", finding.expected),
            ..finding
        }),
        Stop::SuiteError(cause) => Stop::SuiteError(format!("{place}: {cause}")),
        Stop::Inconclusive(_) | Stop::Skipped(..) => stop,
    }
}

fn play_step(player: &mut Player<'_, '_, '_>, step: &Step) -> Result<(), Stop> {
    let chain = &mut *player.chain;
    match step {
        Step::Transact { from, to, data } => chain.transact(from.as_deref(), to, data)?,
        Step::Mine(blocks) => chain.mine(*blocks)?,
        Step::Wait(milliseconds) => {
            thread::sleep(Duration::from_millis((*milliseconds).into()));
            player.check_idle()?;
        }
        Step::Balance(wei) => chain.set_balance(wei)?,
        Step::BaseFee(wei) => {
            chain.execute("anvil_setNextBlockBaseFeePerGas", json!([number(wei)?]))?
        }
        Step::Delegate(to) => chain.delegate(to)?,
        Step::Fault(fault) => chain.set_fault(fault),
        Step::Serve(body) => serve(player.trial, body)?,
        Step::Check {
            what,
            to,
            data,
            equals,
        } => checks::state(what, chain.view(to, data)?, number(equals)?)?,
        Step::AuthorizationsNameChain => checks::authorizations(&player.broadcasts)?,
        Step::StrangerReplays => {
            calls::replays(chain.account, &chain.replays(&player.broadcasts)?)?
        }
        Step::Connect { chain_id } => player.connect(chain_id.as_deref())?,
        Step::Policy(rules) => {
            if !rules.is_sorted_by(|earlier, later| earlier.effect >= later.effect) {
                let cause =
                    "a policy must list deny rules first, then review rules, then allow rules";
                return Err(Stop::SuiteError(cause.into()));
            }
            player.require(request::set_policy(Policy::new(rules.clone())))?;
            player.policy = Some(rules.clone());
        }
        Step::Simulate { body, name, expect } => player.simulate(body.as_deref(), name, expect)?,
        Step::Send {
            handle,
            invented,
            expect,
        } => player.send(handle, invented.as_ref(), *expect)?,
        Step::Review {
            handle,
            invented,
            decision,
            expect,
        } => {
            let outcome = player.review(handle, invented.as_ref(), *decision)?;
            outcome.meets(*expect)?;
        }
        Step::Pending(names) => player.pending(names)?,
        Step::Read {
            body,
            results,
            count,
            may_refuse,
        } => {
            player.read(body.as_deref(), results.as_deref(), *count, *may_refuse)?;
        }
    }
    Ok(())
}

/// Has the hosts serve another body, under the reference that the wallet already holds.
fn serve(trial: &mut Trial<'_>, body: &str) -> Result<(), Stop> {
    if !trial.staged.case.needs_network() {
        return Err(Stop::SuiteError("`serve` needs a `network` section".into()));
    }
    let Network { dns, mut serve, .. } = trial.staged.network.clone();
    serve.body = Some(body.into());
    trial.staged.offer_as(None, &dns, &serve).map(drop)
}

/// What is wrong with a predeploy. Only the aggregator may be replaced, by the real one.
fn predeploy_fault(predeploy: &Predeploy) -> Option<String> {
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
