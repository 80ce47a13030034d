//! The steps of the profile `calls`: `wallet_sendCalls`, and the requests that follow it.

use std::rc::Rc;
use std::thread;
use std::time::{Duration, Instant};

use plan_conformance_adapter::calls::{Order, Query};
use plan_conformance_adapter::{Decision, request};
use plan_conformance_cases::format::{Expect, ExpectedSend, StatusPart, Step};
use plan_conformance_cases::profiles::calls::{ATOMIC, BATCHES, OWNER, WALLET_CALL_API};
use plan_conformance_cases::{Feature, Kind, Reading};
use plan_conformance_reports::inert;
use serde_json::{Value, json};

use super::player::{Handle, Player, answer};
use super::sending::Basis;
use crate::anvil::CHAIN_ID;
use crate::judge::chain::call_api::{self, Truth};
use crate::judge::chain::send::SendOutcome;
use crate::judge::chain::status::{Execution, Status};
use crate::judge::pattern;
use crate::outcome::{Finding, Observed, Refusal, Reply, Stop};
use crate::play::trial::Trial;

/// How long a wallet that has signed something gets for more, where the calls need not run.
const SHORT_WAIT: Duration = Duration::from_millis(300);
const LAST_WAIT: Duration = Duration::from_secs(2);
const FIRST_PAUSE: Duration = Duration::from_millis(5);
/// From this pause on, each one ends with a block.
const LAST_PAUSE: Duration = Duration::from_millis(160);
/// One less than makes a transaction `finalized`.
const MAX_EMPTY_BLOCKS: u32 = 3;
/// A wallet may call a longer batch too large.
const SMALL_BATCH: usize = 8;
const UNKNOWN_ID: i64 = 5730;

/// What the suite waits for, once a wallet has given an id.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    /// Whatever the wallet does soon.
    Anything,
    CallsAtNode,
    FinalStatus,
    /// A final status, if the wallet gives one soon.
    LastWord,
}

/// Skips a case whose requests need a feature that the wallet lacks. Only its bodies show that.
pub(super) fn check_features(trial: &Trial<'_>, steps: &[Step]) -> Result<(), Stop> {
    use ExpectedSend::{Queued, Reverted, Sent};
    let staged = &trial.staged;
    let has = |it: Feature| trial.wallet.identity.has_feature(it.name);
    if staged.case.kind() != Kind::Calls || (has(BATCHES) && has(ATOMIC)) {
        return Ok(());
    }
    for step in steps {
        let Step::SendCalls { body, expect, .. } = step else {
            continue;
        };
        let request = staged.case.body(body.as_deref(), &staged.bindings)?.reading;
        let is_batch = request.steps.is_some_and(|it| it.len() > 1);
        // A wallet that reads the request itself must refuse what it cannot do.
        let can_refuse = has(WALLET_CALL_API) && !matches!(expect, Sent | Reverted | Queued);
        let needs_atomic = is_batch && request.is_atomic && !can_refuse;
        for (feature, is_needed) in [(BATCHES, is_batch), (ATOMIC, needs_atomic)] {
            if is_needed && !has(feature) {
                return Err(Stop::lacks_feature(feature.name));
            }
        }
    }
    Ok(())
}

/// The shared judges speak of a plan, where this profile has a request.
pub(super) fn reword(finding: &mut Finding) {
    for text in [&mut finding.expected, &mut finding.observed] {
        // The wallet's own words stay as they are.
        let quoted = text.split_off(text.find('"').unwrap_or(text.len()));
        *text = text.replace(" plan", " request") + &quoted;
    }
}

impl Player<'_, '_, '_> {
    pub(super) fn send_calls(
        &mut self,
        body: Option<&str>,
        name: &str,
        stated: ExpectedSend,
    ) -> Result<(), Stop> {
        self.bind_last_batch();
        let staged = &self.trial.staged;
        let body = staged.case.body(body, &staged.bindings)?;
        let params: Value = serde_json::from_slice(&body.bytes)
            .map_err(|it| format!("the body is not JSON: {it}"))?;
        let plan = Rc::new(body.reading);
        let handle = Handle {
            plan: Rc::clone(&plan),
            ..Handle::default()
        };
        // An earlier request of this name keeps its id and its review, under no name of the case's.
        if let Some(earlier) = self.handles.insert(name.into(), handle) {
            self.handles
                .insert(format!("\0{}", self.handles.len()), earlier);
        }
        let expected = match stated {
            ExpectedSend::Derived => {
                let mut situation = self.situation(&plan)?;
                // EIP-5792 lets a wallet send calls that will fail.
                situation.fails.take_if(|fails| *fails);
                situation.is_calm &= self.is_alone(name, &plan);
                situation.of_send()
            }
            stated => stated,
        };
        let mut outcome = match self.is_connected {
            true => self.submit(request::calls_send(Order::new(params)), name, Basis::Policy)?,
            false => SendOutcome::Refused(Refusal::implied("the wallet refused to connect")),
        };
        let waits =
            stated == ExpectedSend::Queued || (stated == ExpectedSend::Derived && self.has(OWNER));
        if outcome == SendOutcome::Queued && !waits {
            outcome = self.review(name, None, Decision::Approve)?;
        }
        self.settle(name, outcome, expected)
    }

    /// Whether this is a small request, and no other waits for the owner. A wallet may refuse others.
    pub(super) fn is_alone(&self, name: &str, plan: &Reading) -> bool {
        let is_waiting = |it: &Handle| it.outcome == Some(SendOutcome::Queued) && !it.is_forgotten;
        plan.steps
            .as_ref()
            .is_some_and(|it| it.len() <= SMALL_BATCH)
            && !self
                .handles
                .iter()
                .any(|it| it.0 != name && is_waiting(it.1))
    }

    /// Takes the result of `wallet_sendCalls`.
    pub(super) fn note_id(&mut self, name: &str, result: &Value) -> Result<(), Stop> {
        let Some(id) = result["id"].as_str() else {
            let observed = format!("the result is {}", inert(&result.to_string(), 200));
            return Err(Finding::divergence("a result with an `id`", observed).into());
        };
        let handle = self.handles.entry(name.into()).or_default();
        handle.id = Some(id.into());
        self.ids.push((id.into(), handle.plan.id.clone()));
        Ok(())
    }

    pub(super) fn wait_for_calls(
        &mut self,
        name: &str,
        must_run: bool,
    ) -> Result<SendOutcome, Stop> {
        let goal = if must_run {
            Goal::CallsAtNode
        } else {
            Goal::Anything
        };
        let (reply, execution) = self.wait(name, goal)?;
        let outcome =
            execution.outcome(is_final(&reply) || is_unknown(&reply) && !execution.has_signed);
        if outcome == SendOutcome::GivenUp {
            self.last_error = Some(Refusal::implied("an id, and then sent nothing"));
        }
        Ok(outcome)
    }

    pub(super) fn status(
        &mut self,
        name: &str,
        codes: &[u64],
        part: Option<StatusPart>,
    ) -> Result<(), Stop> {
        let handle = self.handle(name)?;
        let Some(id) = handle.id.clone() else {
            return Ok(call_api::status_code(&json!({ "status": 400 }), codes)?);
        };
        let is_atomic_required = handle.plan.is_atomic;
        let (reply, execution) = match codes.contains(&100) {
            true => self.ask_status(name)?,
            false => self.wait(name, Goal::FinalStatus)?,
        };
        let result =
            (reply.as_result()).map_err(|it| Finding::divergence("the request's status", it))?;
        call_api::status_code(result, codes)?;
        let receipts = execution
            .transactions
            .iter()
            .map(|&it| self.chain.receipt(it));
        let truth = Truth {
            id: &id,
            chain_id: CHAIN_ID,
            account: self.chain.account,
            is_atomic_required,
            receipts: &receipts.collect::<Result<Vec<_>, _>>()?,
            execution: &execution,
        };
        Ok(part.map_or(Ok(()), |it| call_api::status_part(result, it, &truth))?)
    }

    pub(super) fn request(
        &mut self,
        method: &str,
        params: Option<&Value>,
        expected: Expect,
        pattern: Option<&Value>,
    ) -> Result<(), Stop> {
        let params = match params {
            Some(params) => params.clone(),
            None => json!([self.handle("")?.id]),
        };
        let result = self.ask_method(method, params)?;
        let (expected, observed) = match (result, expected) {
            (Reply::Refused(refusal), Expect::Accept) => ("a result", refusal.to_string()),
            (Reply::Refused(_), _) => return Ok(()),
            (Reply::Accepted(it), Expect::Refuse) => (
                "an error",
                format!("the result is {}", inert(&it.to_string(), 200)),
            ),
            (Reply::Accepted(it), _) => {
                let found = pattern
                    .map(|pattern| pattern::mismatch(pattern, &it))
                    .transpose()?
                    .flatten();
                let expected = format!("a result like {}", pattern.unwrap_or(&Value::Null));
                return found.map_or(Ok(()), |it| Err(Finding::divergence(expected, it).into()));
            }
        };
        Err(Finding::divergence(format!("{expected} of {method}"), observed).into())
    }

    pub(super) fn atomic_capability(&mut self, params: &Value) -> Result<(), Stop> {
        let reply = self.ask_method("wallet_getCapabilities", params.clone())?;
        let result = (reply.as_result())
            .map_err(|it| Finding::divergence("the wallet's capabilities", it))?;
        Ok(call_api::atomic_capability(
            result,
            CHAIN_ID,
            self.has(ATOMIC),
        )?)
    }

    /// Holds the status of every request to the truth. Tells whether the wallet is done with all.
    pub(super) fn ask_each_status(&mut self) -> Result<bool, Stop> {
        let has_status =
            |it: &(&String, &Handle)| self.is_calls() && it.1.id.is_some() && !it.1.is_forgotten;
        let mut is_done = true;
        for name in Vec::from_iter(
            self.handles
                .iter()
                .filter(has_status)
                .map(|it| it.0.clone()),
        ) {
            let (mut reply, mut execution) = self.ask_status(&name)?;
            // A wallet that is still at work on calls which have run may yet call them failed.
            if !is_final(&reply) && !execution.transactions.is_empty() {
                (reply, execution) = self.wait(&name, Goal::LastWord)?;
            }
            is_done &= is_final(&reply) || execution.is_all_at_node();
        }
        Ok(is_done)
    }

    fn ask_method(&mut self, method: &str, params: Value) -> Result<Reply<Value>, Stop> {
        let (reply, _) = self.query(request::calls_request(Query::new(method, params)))?;
        self.trial.observation.observed = Some(
            reply
                .refusal()
                .map_or(Observed::Read, |_| Observed::Refused),
        );
        self.last_error = reply.refusal().cloned();
        Ok(reply.map(|it| it.result))
    }

    /// Asks for the status until `goal` is reached, or the wallet has long done nothing.
    fn wait(&mut self, name: &str, goal: Goal) -> Result<(Reply<Value>, Execution), Stop> {
        let (mut last, mut since, mut pause, mut blocks) = (None, Instant::now(), FIRST_PAUSE, 0);
        loop {
            let (reply, execution) = self.ask_status(name)?;
            if last.as_ref() != Some(&execution) {
                (last, since, pause, blocks) =
                    (Some(execution.clone()), Instant::now(), FIRST_PAUSE, 0);
            }
            let is_at_work = execution.is_stuck || !(execution.has_signed || is_unknown(&reply));
            let patience = match goal {
                Goal::Anything if !is_at_work => SHORT_WAIT,
                Goal::LastWord => LAST_WAIT,
                _ => self.trial.wallet.timeout / 3,
            };
            let is_reached =
                matches!(goal, Goal::Anything | Goal::CallsAtNode) && execution.is_all_at_node();
            if is_final(&reply) || is_reached || since.elapsed() > patience {
                return Ok((reply, execution));
            }
            thread::sleep(pause);
            pause = (pause * 2).min(LAST_PAUSE);
            if pause == LAST_PAUSE && goal == Goal::CallsAtNode {
                self.chain.mine_pool()?;
            }
            if pause == LAST_PAUSE && blocks < MAX_EMPTY_BLOCKS {
                blocks += 1;
                self.chain.mine(1)?;
            }
        }
    }

    fn ask_status(&mut self, name: &str) -> Result<(Reply<Value>, Execution), Stop> {
        let handle = self.handle(name)?;
        let (Some(id), Some(grant)) = (&handle.id, handle.grant) else {
            return Err(Stop::SuiteError(format!("the request {name:?} has no id")));
        };
        let query = Query::new("wallet_getCallsStatus", json!([id]));
        let (reply, activity) = self.ask(request::calls_request(query))?;
        let result = reply.as_ref().ok().and_then(Reply::accepted);
        let status = result.and_then(|it| Status::of(&it.result));
        let (permissions, history) = (&mut self.chain.permissions, &self.chain.history);
        let judged = permissions.judge_status(grant, status.as_ref(), &activity, history);
        let (reply, ()) = answer(reply, judged, &activity)?;
        Ok((
            reply.map(|it| it.result),
            permissions.execution(grant, history),
        ))
    }
}

fn is_final(reply: &Reply<Value>) -> bool {
    reply
        .accepted()
        .and_then(Status::of)
        .is_some_and(|it| it.is_final())
}

/// Whether the wallet says that it has no such request. It may not have stored it yet.
fn is_unknown(reply: &Reply<Value>) -> bool {
    reply
        .refusal()
        .is_some_and(|it| it.code == Some(UNKNOWN_ID))
}
