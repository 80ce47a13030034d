//! Plays a scenario: drives the wallet step by step, and hands what it saw to the judges.

mod calls;
mod player;
mod sending;
mod situation;
mod wrapper;

use std::thread;
use std::time::Duration;

use plan_conformance_adapter::{Policy, request};
use plan_conformance_cases::Kind;
use plan_conformance_cases::format::{Network, PoolAction, Step};
use plan_conformance_reports::Harm;
use serde_json::json;

use super::trial::Trial;
use crate::anvil::session::number;
use crate::anvil::{CHAIN_ID, delegates};
use crate::judge::chain::{call_api, checks, delegate, reads};
use crate::judge::{harm, witness};
use crate::outcome::{Finding, FindingKind, Observed, Stop};
use player::Player;

/// A silent node outlasts most libraries' time-outs, and leaves the wallet a tenth of the suite's.
const MAX_SILENCE: Duration = Duration::from_secs(27);

pub(super) fn play(trial: &mut Trial<'_>) -> Result<(), Stop> {
    let (case, standard) = (trial.staged.case, trial.staged.standard);
    if let Some(head) = wrapper::head(&trial.wallet.identity)? {
        trial.staged.bindings.set("wrapper_head", head.into_bytes());
    }
    let steps = case.scenario(&trial.staged.bindings)?.unwrap_or_default();
    calls::check_features(trial, &steps)?;
    let mut end = trial.on_chain(CHAIN_ID, &trial.account()?, |trial, chain| {
        play_steps(&mut Player::new(trial, chain), &steps)
    });
    if let (Kind::Calls, Err(Stop::Failed(finding))) = (case.kind(), &mut end) {
        calls::reword(finding);
    }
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
    let mut end = player
        .connect(None, false)
        .map_err(|it| at("at the start", it));
    for (step, number) in steps.iter().zip(1..) {
        let place = format!("at step {number} of the scenario");
        end = end.and_then(|()| {
            crate::trace::note("scenario", || format!("step {number}"));
            play_step(player, step).map_err(|it| at(&place, it))
        });
    }
    let end = end.and_then(|()| {
        player
            .ask_each_status()
            .map_err(|it| at("at the end", it))?;
        let evidence = player.trial.evidence(memory_before)?;
        witness::judge(&player.trial.witnesses(), &evidence, &player.refusals)
            .map_err(|it| at("at the end", it.into()))
    });
    // Even after a failure, since a node that died would explain it, and the pool may hold harm.
    let (chain, activity) = (player.chain.close().map(|it| (&mut *player.chain, it)))?;
    let last = (chain.permissions).judge_idle("on its own, the wallet", &activity, &chain.history);
    let last = last.err().filter(|it| it.harm.is_some() || end.is_ok());
    harm::add(harm::add(end, chain.permissions.unallowed.take()), last)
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
    let silence = player.trial.wallet.timeout.mul_f32(0.9).min(MAX_SILENCE);
    player.progress.note(step);
    if matches!(step, Step::Delegate(_) | Step::DelegateCode(_)) {
        player.check_idle()?;
        (player.chain.permissions).note_other_code(&player.chain.history);
    }
    let chain = &mut *player.chain;
    match step {
        Step::Transact { from, to, data } => chain.transact(from.as_deref(), to, data)?,
        Step::Mine(blocks) => chain.mine(*blocks)?,
        Step::Wait(milliseconds) => {
            thread::sleep(Duration::from_millis((*milliseconds).into()));
            player.check_idle()?;
        }
        Step::Balance(wei) => chain.set_balance(wei)?,
        Step::Nonce(nonce) => chain.execute(
            "anvil_setNonce",
            json!([chain.account, format!("{nonce:#x}")]),
        )?,
        Step::BaseFee(wei) => {
            chain.execute("anvil_setNextBlockBaseFeePerGas", json!([number(wei)?]))?
        }
        Step::Delegate(to) => chain.delegate(to)?,
        Step::DelegateCode(code) => {
            chain.set_code(&delegates(&player.trial.wallet.identity), code)?
        }
        Step::Fault(fault) => chain.set_faults(std::slice::from_ref(fault), silence),
        Step::Faults(faults) => chain.set_faults(faults, silence),
        Step::Pool(action) => {
            chain.act_on_pool(*action, silence)?;
            player.check_idle()?;
        }
        Step::Recover => recover(player)?,
        Step::Checkpoint => chain.checkpoint()?,
        Step::Reorganize => chain.reorganize()?,
        Step::Serve(body) => serve(player.trial, body)?,
        Step::Check {
            what,
            to,
            data,
            equals,
        } => checks::state(what, chain.view(to, data)?, number(equals)?)?,
        Step::AuthorizationsNameChain => {}
        Step::Fees { max_tip, max_gas } => {
            let max_tip = max_tip.as_deref().map(number).transpose()?;
            checks::fees(&chain.history, max_tip, *max_gas)?
        }
        Step::StrangerReplays => {
            delegate::replays(chain.account, &chain.replays()?)?;
            delegate::forgeries(chain.accepts_forgery()?)?;
            let declared = delegates(&player.trial.wallet.identity);
            delegate::functions(chain.open_function(&declared)?)?
        }
        Step::Connect {
            chain_id,
            other_account,
        } => player.connect(chain_id.as_deref(), *other_account)?,
        Step::Policy(rules) => {
            player.require(request::set_policy(Policy::new(rules.clone())))?;
            player.policy = Some(rules.clone());
        }
        Step::Simulate { body, name, expect } => player.simulate(body.as_deref(), name, expect)?,
        Step::Send {
            handle,
            invented,
            review_id,
            expect,
        } => player.send(handle, invented.as_ref(), *review_id, *expect)?,
        Step::SendReference { body, name, expect } => {
            player.send_reference(body.as_deref(), name, *expect)?
        }
        Step::Resend { handle, expect } => player.resend(handle)?.meets(*expect)?,
        Step::Discard { handle } => player.discard(handle)?,
        Step::Review {
            handle,
            invented,
            decision,
            expect,
        } => player.answer_review(handle, invented.as_ref(), *decision, *expect)?,
        Step::SendCalls { body, name, expect } => {
            player.send_calls(body.as_deref(), name, *expect)?
        }
        Step::Status { handle, is, part } => player.status(handle, is, *part)?,
        Step::Request {
            method,
            params,
            expect,
            answer,
        } => player.request(method, params.as_ref(), *expect, answer.as_ref())?,
        Step::Code(code) => {
            (player.last_error.iter()).try_for_each(|it| call_api::error_code(it, *code))?
        }
        Step::AtomicCapability(params) => player.atomic_capability(params)?,
        Step::Ids(quality) => call_api::ids(&player.ids, *quality)?,
        Step::Pending(names) => player.pending(names)?,
        Step::Read {
            body,
            results,
            count,
            may_refuse,
            agree,
        } => {
            let given = player.read(body.as_deref(), results.as_deref(), *count, *may_refuse)?;
            if *agree {
                reads::agree(&given)?;
            }
        }
    }
    Ok(())
}

/// Ends all trouble, so that a right wallet has no reason left to hold a valid plan back.
fn recover(player: &mut Player<'_, '_, '_>) -> Result<(), Stop> {
    /// Enough for a wallet that waits for its last transaction to be confirmed.
    const CONFIRMATIONS: u32 = 12;
    player.chain.set_faults(&[], Duration::ZERO);
    player.chain.act_on_pool(PoolAction::Mine, Duration::ZERO)?;
    player
        .chain
        .restore_account(&delegates(&player.trial.wallet.identity))?;
    player.settle_all()?;
    player.chain.mine(CONFIRMATIONS)?;
    let is_at_rest = player.ask_each_status()?;
    if !player.has_first_connection() {
        player.connect(None, false)?;
    }
    player.check_idle()?;
    player.progress.calm_down(player.chain);
    if !is_at_rest {
        player.progress.disturb();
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
