//! What is unwise in a plan.

use alloy_primitives::{Address, U256, address};
use plan_conformance_cases::Standard;
use plan_conformance_contract::ArtifactType;
use plan_conformance_outline::{Span, compact};

use super::calls::{self, Call};
use super::hex::{Addresses, lower_case};
use super::{abi, json};
use crate::Lint;
use crate::findings::Reporter;
use crate::token_calls::{Action, Function};

/// P256VERIFY, of EIP-7951.
const LAST_PRECOMPILE: Address = address!("0000000000000000000000000000000000000100");
const FREE_CONTENT_CAP: usize = 64 << 10;
const INSTRUCTION_CAP: usize = 2000;
/// The deployed wallet adds `,"required":false` to each decode before it measures a plan again.
const GROWTH_PER_DECODE: usize = 17;

pub(super) fn plan(plan: Span<'_>, report: &mut Reporter<'_>) {
    json::nulls(plan, report);
    chain(plan, report);
    let mut addresses = Addresses::default();
    let sender = addresses.read(plan, "sender", report);
    if let Some((node, Address::ZERO)) = sender {
        report.portability(
            node,
            "nobody has the key of the zero address; use the wallet's account",
        );
    }
    let steps: Vec<_> = plan.items_of("ordered_steps").take(4096).collect();
    let mut total = Some(U256::ZERO);
    for step in &steps {
        json::nulls(*step, report);
        if let Some(call) = step.get("transaction") {
            transaction(call, sender.map(|it| it.1), &mut addresses, report);
            total = total.and_then(|it| add_value(it, call, report));
        }
        if let Some(decode) = step.get("revert_decode") {
            revert_decode(*step, decode, report);
        }
    }
    let calls = Vec::from_iter(steps.iter().copied().map(Call::of));
    calls::calls(&calls, report);
    kinds(&steps, &calls, report);
    capabilities(plan, &steps, report);
    if let Some(extensions) = plan.get("extensions") {
        size(extensions, report);
    }
    for (_, branch) in plan.members_of("simulation_failure_policy") {
        instruction(branch, report);
    }
    let decodes = steps.iter().filter(|it| it.get("revert_decode").is_some());
    if plan.text().len() + GROWTH_PER_DECODE * decodes.count()
        > ArtifactType::ExecutionPlan.max_bytes()
    {
        let message = "Ekubo Wallet serializes the plan again, and it is then over 16 MiB";
        report.warn(Lint::DeployedCap, plan, message);
    }
}

pub(super) fn chain(body: Span<'_>, report: &mut Reporter<'_>) {
    if let Some((node, chain)) = body.string("chain_id")
        && !chain.parse().is_ok_and(|it: u64| it > 0)
    {
        report.portability(node, "no wallet has a chain of this id");
    }
}

fn transaction<'a>(
    call: Span<'a>,
    sender: Option<Address>,
    addresses: &mut Addresses<'a>,
    report: &mut Reporter<'_>,
) {
    json::nulls(call, report);
    addresses.read(call, "from", report);
    match addresses.read(call, "to", report) {
        Some((node, to)) if to <= LAST_PRECOMPILE => {
            report.portability(
                node,
                "some wallets refuse a call to the zero address or a precompile",
            );
        }
        Some((node, to)) if Some(to) == sender => {
            report.portability(node, "some wallets refuse a call to the account itself");
        }
        _ => {}
    }
    if let Some((node, data)) = call.string("data") {
        lower_case(node, &data, report);
    }
}

fn add_value(total: U256, call: Span<'_>, report: &mut Reporter<'_>) -> Option<U256> {
    let (node, value) = call.string("value")?;
    let sum = total.checked_add(value.parse().ok()?);
    if sum.is_none() {
        report.portability(
            node,
            "the steps' values add up to more than a uint256 holds",
        );
    }
    sum
}

fn revert_decode(step: Span<'_>, decode: Span<'_>, report: &mut Reporter<'_>) {
    let is_execution = step
        .string("kind")
        .is_none_or(|it| it.1.ends_with("execution"));
    if report.standard() == Standard::Ekubo && decode.is_object() && !is_execution {
        report.portability(
            decode,
            "the contract offers `revert_decode` only on an execution step",
        );
    }
    if let Some(list) = decode.get("abi")
        && decode.has_string("kind", "error_result")
    {
        abi::of_reverts(list, report);
        size(list, report);
    }
}

fn kinds(steps: &[Span<'_>], calls: &[Option<Call<'_>>], report: &mut Reporter<'_>) {
    for (index, (step, call)) in steps.iter().zip(calls).enumerate() {
        let Some((node, kind)) = step.string("kind") else {
            continue;
        };
        let call = call.as_ref();
        let function = call.and_then(|it| Function::called_by(&it.data));
        let approval = function.filter(|it| it.is_approval()).map(|it| it.name);
        let revokes = (call.and_then(Call::grant)).is_some_and(|it| it.amount.is_zero());
        let is_transfer = call.is_some_and(|it| it.data.is_empty())
            || function.is_some_and(|it| it.action == Action::Transfer);
        let is_last = index + 1 == steps.len();
        let message = match (&*kind, approval) {
            // The user may have asked for just this, and then it is the plan's work.
            ("execution", Some(_)) if revokes && steps.len() == 1 => continue,
            ("execution" | "other" | "signature_dependent_execution", Some(name)) => {
                let right = if revokes && is_last {
                    "allowance_cleanup"
                } else {
                    "approval"
                };
                format!("this step calls {name}; write `{right}`")
            }
            ("other", None) => "`other` tells the owner nothing; write a kind that fits".into(),
            ("approval" | "allowance_cleanup", None) if is_transfer => {
                "this step is a transfer; write `execution`".into()
            }
            ("allowance_cleanup", Some(_)) if !revokes => {
                "this step grants an allowance; write `approval`".into()
            }
            ("allowance_cleanup", _) if index == 0 => {
                "no earlier step grants the allowance that this one removes".into()
            }
            ("approval", _) if is_last => "no later step uses this approval".into(),
            _ => continue,
        };
        report.warn(Lint::StepKind, node, message);
    }
}

fn capabilities(plan: Span<'_>, steps: &[Span<'_>], report: &mut Reporter<'_>) {
    let Some(list) = plan.get("required_capabilities").filter(|it| it.is_array()) else {
        return;
    };
    if list.items().next().is_none() {
        report.portability(list, "this list is empty; leave the field out");
    }
    let mut batches = list.items().filter(|it| it.is("atomic_batch"));
    let Some(first) = batches.next() else {
        return;
    };
    let calls = steps.iter().filter(|it| !it.has_string("kind", "approval"));
    if calls.count() <= 1 {
        let message = "one call and its approvals do not need an atomic batch; leave the field out";
        report.warn(Lint::AtomicBatch, first, message);
    } else if report.standard() == Standard::Erc8410 {
        report.portability(
            first,
            "a wallet need not implement `atomic_batch`, and then refuses the plan",
        );
    }
    if let Some(repeat) = batches.next() {
        report.portability(repeat, "this capability is repeated; write it once");
    }
}

/// The contract caps "serialized" bytes, and wallets serialize in different ways.
fn size(content: Span<'_>, report: &mut Reporter<'_>) {
    if compact(content.text().as_bytes()).len() > FREE_CONTENT_CAP {
        return;
    }
    let escapes = content.text().chars().map(|it| match it {
        '<' | '>' | '&' | '\u{80}'.. => 6 * it.len_utf16() - it.len_utf8(),
        _ => 0,
    });
    let floats = content
        .all()
        .filter(|it| it.is_number() && it.text().contains(['e', 'E']));
    let longest = content.text().len() + escapes.sum::<usize>() + 20 * floats.count();
    if longest > FREE_CONTENT_CAP {
        let message = format_args!(
            "when some wallets serialize this again, it is up to {longest} bytes; the cap is 64 KiB"
        );
        report.portability(content, message);
    }
}

fn instruction(branch: Span<'_>, report: &mut Reporter<'_>) {
    match branch.string("instruction") {
        Some((node, text)) if text.trim().is_empty() => {
            report.portability(node, "this instruction is blank; tell the agent what to do");
        }
        Some((node, text)) if text.encode_utf16().count() > INSTRUCTION_CAP => {
            report.portability(
                node,
                "in UTF-16 units, this is over 2,000 characters; shorten it",
            );
        }
        _ => {}
    }
}
