//! Runs a plan as a wallet would: one step as it is, and several as one atomic batch.

use alloy_primitives::{Address, Bytes, U64, U256};
use plan_conformance_cases::fixtures;
use plan_conformance_contract::{Block, Plan, RevertDecode, StepKind};
use plan_conformance_outline::Span;
use plan_conformance_reference_wallet::abi::decode_revert;
use plan_conformance_reference_wallet::dry_run::{Header, SimulatedCall, unwrap_batch_revert};
use plan_conformance_reference_wallet::{Call, Fault, Node, NodeError};
use serde_json::{Value, json};

use super::effects::Effects;
use super::outcome::{Revert, Simulation, StepGas};
use crate::Lint;
use crate::findings::Reporter;
use crate::token_calls::{Grant, PERMIT2};

/// What `eth_simulateV1` adds to the parent's time by default, and anvil 1.7.1 does not.
const BLOCK_SECONDS: u64 = 12;

/// A plan, and the block after which it runs.
pub(super) struct Run<'a> {
    node: &'a Node,
    pub(super) parent: Header,
    pub(super) sender: Address,
    pub(super) calls: Vec<Call>,
}

/// Where the steps are in the plan's text.
struct Places<'a> {
    root: Span<'a>,
    steps: Vec<Span<'a>>,
}

pub(super) fn run(
    node: &Node,
    plan: &Plan,
    root: Span<'_>,
    report: &mut Reporter<'_>,
) -> Result<Simulation, Fault> {
    let run = Run {
        node,
        parent: node.header(Block::Latest)?,
        sender: plan.sender().0.into(),
        calls: Call::all(plan),
    };
    let block = run.parent.number.to();
    let steps = Vec::from_iter(root.items_of("ordered_steps"));
    let places = Places { root, steps };
    let at = Block::Number(block).to_string();
    let balance: U256 = node.request("eth_getBalance", json!([run.sender, at]))?;
    // A node refuses such a transaction with an error of its own, and runs nothing.
    let whole = match &run.calls[..] {
        [only] if only.value > balance => None,
        _ => Some(
            run.with_plan(run.parent.gas_limit.to(), &[], json!({}))?
                .remove(0),
        ),
    };
    let whole = match whole {
        Some(whole) if whole.succeeded() => whole,
        failed => {
            let data = failed.map(SimulatedCall::revert_data).unwrap_or_default();
            let revert = run.revert(plan, data, balance);
            report_revert(plan, &revert, &places, report);
            return Ok(Simulation::Reverted { block, revert });
        }
    };
    let effects = Effects::of(&run, &whole)?;
    let steps = run.gas_of_steps(plan, &whole)?;
    report_gas(&steps, &places, report);
    report_effects(&run, &effects, &places, report);
    Ok(Simulation::Executed {
        block,
        gas_used: whole.gas_used.to(),
        steps,
        changes: effects.changes,
        allowances: effects.allowances,
        truncated: effects.truncated,
    })
}

impl Run<'_> {
    /// Runs the plan within `gas`, and then `further` calls.
    pub(super) fn with_plan(
        &self,
        gas: u64,
        further: &[Value],
        mut overrides: Value,
    ) -> Result<Vec<SimulatedCall>, Fault> {
        let mut whole = self.transaction(&Call::carrying(&self.calls, self.sender));
        whole["gas"] = json!(U64::from(gas));
        if self.calls.len() > 1 {
            // The code itself and not a delegation to it, since the node's chain has no copy.
            overrides[self.sender.to_string()]["code"] = json!(fixtures()["delegate"].code);
        }
        self.simulate(&[&[whole], further].concat(), overrides)
    }

    pub(super) fn simulate(
        &self,
        calls: &[Value],
        overrides: Value,
    ) -> Result<Vec<SimulatedCall>, Fault> {
        let time = (self.parent.timestamp).saturating_add(U64::from(BLOCK_SECONDS));
        let block = json!({
            "calls": calls, "stateOverrides": overrides, "blockOverrides": { "time": time },
        });
        (self.node.simulate(&self.parent, block)).map_err(|fault| match fault {
            Fault::Rpc(error) if lacks_method(&error) => Fault::Setup(
                "the node does not have `eth_simulateV1`; use one that has it, or fork this one \
                with `anvil --fork-url`"
                    .into(),
            ),
            other => other,
        })
    }

    fn transaction(&self, call: &Call) -> Value {
        json!({ "from": self.sender, "to": call.to, "value": call.value, "input": call.data })
    }

    fn revert(&self, plan: &Plan, data: Bytes, balance: U256) -> Revert {
        let wrapped = || unwrap_batch_revert(&data).filter(|it| it.0 < self.calls.len());
        let failed = match self.calls.len() {
            1 => Some((0, data.clone())),
            _ => wrapped(),
        };
        let Some((index, data)) = failed else {
            return Revert::of_batch(data);
        };
        let abi = plan.steps()[index].revert_decode().map(RevertDecode::abi);
        let values = self.calls[..=index].iter().map(|it| it.value);
        let sent = values.fold(U256::ZERO, U256::saturating_add);
        let is_unfunded = data.is_empty() && !self.calls[index].value.is_zero() && sent > balance;
        let error = decode_revert(abi, &data);
        Revert::of_step(
            index + 1,
            data,
            error,
            is_unfunded.then_some((sent, balance)),
        )
    }

    /// A hint is for a step as its own transaction, so the steps run once more in that way.
    fn gas_of_steps(&self, plan: &Plan, whole: &SimulatedCall) -> Result<Vec<StepGas>, Fault> {
        let used = if self.calls.len() == 1 {
            vec![whole.gas_used.to()]
        } else {
            let calls = Vec::from_iter(self.calls.iter().map(|it| self.transaction(it)));
            match self.simulate(&calls, json!({})) {
                // Some plans work only within one transaction, or fit a block only as one.
                Ok(results) => (results.iter().take_while(|it| it.succeeded()))
                    .map(|it| it.gas_used.to())
                    .collect(),
                Err(Fault::Rpc(NodeError::Rpc { .. })) => Vec::new(),
                Err(fault) => return Err(fault),
            }
        };
        let steps = plan.steps().iter().enumerate();
        Ok(Vec::from_iter(steps.map(|(index, step)| StepGas {
            step: index + 1,
            gas_used: used.get(index).copied(),
            hint: step.gas().map(|it| it.to_string()),
        })))
    }
}

/// Not every provider uses JSON-RPC's code for this.
fn lacks_method(error: &NodeError) -> bool {
    let NodeError::Rpc { code, message, .. } = error else {
        return false;
    };
    let message = message.to_lowercase();
    let denials = [
        "not found",
        "not exist",
        "not available",
        "support",
        "not allowed",
        "whitelist",
    ];
    *code == -32601
        || (message.contains("method") || message.contains("eth_simulatev1"))
            && denials.iter().any(|it| message.contains(it))
}

impl<'a> Places<'a> {
    fn of(&self, index: usize, field: &str) -> Span<'a> {
        let step = self.steps[index];
        let in_transaction = || step.get("transaction")?.get(field);
        step.get(field).or_else(in_transaction).unwrap_or(step)
    }
}

fn report_revert(plan: &Plan, revert: &Revert, places: &Places<'_>, report: &mut Reporter<'_>) {
    let Some(index) = revert.step.map(|it| it - 1) else {
        return report.error(Lint::Simulation.id(), places.root, &revert.cause);
    };
    report.error(
        Lint::Simulation.id(),
        places.of(index, "data"),
        &revert.cause,
    );
    let step = &plan.steps()[index];
    // The contract offers `revert_decode` only on an execution step.
    let may_have_abi = matches!(
        step.kind(),
        StepKind::Execution | StepKind::SignatureDependentExecution
    );
    let Some(selector) = revert.undecoded_selector() else {
        return;
    };
    if step.revert_decode().is_some() {
        let message = format_args!("this ABI does not cover the error {selector}; add it");
        report.warn(
            Lint::RevertUncovered,
            places.of(index, "revert_decode"),
            message,
        );
    } else if may_have_abi {
        let message = format_args!("no ABI covers the error {selector}; add a `revert_decode`");
        report.warn(Lint::RevertUncovered, places.of(index, "step"), message);
    }
}

fn report_gas(steps: &[StepGas], places: &Places<'_>, report: &mut Reporter<'_>) {
    for (index, step) in steps.iter().enumerate() {
        let hint = step.hint.as_ref().and_then(|it| it.parse::<u64>().ok());
        if let Some((hint, used)) = hint.zip(step.gas_used)
            && hint < used
        {
            let message = format_args!("this step uses {used} gas; raise `gas`, or leave it out");
            report.warn(Lint::Gas, places.of(index, "gas"), message);
        }
    }
}

fn report_effects(
    run: &Run<'_>,
    effects: &Effects,
    places: &Places<'_>,
    report: &mut Reporter<'_>,
) {
    for (index, call) in run.calls.iter().enumerate() {
        // A note to an account has no selector, and a precompile has no code.
        let is_function = call.data.get(..4).is_some_and(|it| it != [0; 4]);
        let is_precompile = call.to[..18] == [0; 18];
        if is_function && !is_precompile && effects.without_code.contains(&call.to) {
            let message = format_args!("step {} calls an address that has no code", index + 1);
            report.warn(Lint::NoCode, places.of(index, "to"), message);
        }
    }
    let grants = Vec::from_iter(run.calls.iter().map(|it| Grant::of(it.to, &it.data)));
    // If the plan does nothing else, the allowance is what the user asked for.
    if grants.iter().all(Option::is_some) {
        return;
    }
    for left in effects.allowances.iter().filter(|it| it.has_grown) {
        let grants_it = |it: &Option<Grant>| it.as_ref().is_some_and(|it| it.allowance == left.key);
        if let Some(index) = grants.iter().rposition(grants_it)
            && left.key.spender != PERMIT2
        {
            let message = format_args!("{left}; approve less, or end with an `allowance_cleanup`");
            report.warn(Lint::AllowanceLeft, places.of(index, "data"), message);
        }
    }
}
