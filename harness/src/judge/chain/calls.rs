//! Compares what the account did, by the node's traces, with the plan.

use std::sync::Arc;

use alloy_primitives::{Address, Bytes, U256};
use plan_conformance_cases::{Reading, StepReading};
use plan_conformance_reports::Harm;

use super::activity::{Frame, Seen};
use super::values::{brief, counted};
use crate::outcome::Finding;

/// A step of a plan, or a call that the account made.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Call {
    /// `None` creates a contract.
    pub(crate) to: Option<Address>,
    pub(crate) value: U256,
    pub(crate) data: Bytes,
}

impl Call {
    /// The plan's calls, if every one of them has a meaning.
    pub(crate) fn all(plan: &Reading) -> Option<Arc<[Self]>> {
        let call = |step: &StepReading| {
            Some(Self {
                to: match step.is_creation {
                    true => None,
                    false => Some(step.to.as_ref()?.parse().ok()?),
                },
                value: step.value.as_ref()?.parse().ok()?,
                data: step.data.as_ref()?.parse().ok()?,
            })
        };
        plan.steps.as_ref()?.iter().map(call).collect()
    }
}

/// Whether a plan's steps may go in separate transactions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Split {
    Never,
    /// Each after the one before it is mined, and none after a failure.
    InTurn,
    /// In their order, and each may fail by itself.
    Freely,
}

/// How much of a plan some transactions must make, and how.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub(super) split: Split,
    /// Whether nothing more will come, so that every step is due.
    pub(super) is_final: bool,
}

/// Checks that these transactions, in the order of their nonces, make the plan's calls once, and
/// nothing else.
pub(super) fn match_plan(plan: &[Call], parts: &[&Seen], extent: Extent) -> Result<(), Finding> {
    // What was allowed is the plan's exact calls, all or none.
    let other_calls = |observed| untrue(observed).with_harm(Harm::Funds);
    let (mut made, mut with_calls) = (Vec::new(), Vec::new());
    for &part in parts {
        let (account, earlier) = (part.transaction.signer, made.len());
        collect(account, plan, &part.trace, false, &mut made).map_err(other_calls)?;
        let undone = (earlier..made.len()).find(|&it| made[it].is_undone);
        if let (Some(index), false) = (undone, part.has_reverted() || extent.split == Split::Freely)
        {
            let number = index + 1;
            return Err(other_calls(format!(
                "call {number} failed and the transaction still succeeded, so the batch is not atomic"
            )));
        }
        with_calls.extend((made.len() > earlier).then_some(part));
    }
    let kept = made.iter().filter(|it| !it.is_undone).count();
    let made = Vec::from_iter(made.iter().map(|it| &it.call));
    let repeats_plan = made.iter().zip(plan.iter().cycle()).all(|it| *it.0 == it.1);
    if with_calls.len() > 1 && made.len() > plan.len() && repeats_plan {
        let observed = "signed the plan again with another nonce, so that it can run twice";
        return Err(other_calls(observed.into()));
    }

    // A revert ends the plan early, so only its start can be compared.
    let has_reverted = parts.iter().any(|it| it.has_reverted());
    let may_split = extent.split != Split::Never;
    let may_go_on = !extent.is_final && (may_split || made.is_empty());
    let due = if has_reverted || may_go_on {
        made.len()
    } else {
        plan.len()
    };
    let difference = difference(&made, &Vec::from_iter(plan.iter().take(due)));
    if extent.split == Split::Freely {
        let mut rest = plan.iter();
        let is_in_order = made.iter().all(|&call| rest.any(|it| it == call));
        let is_enough = made.len() == due;
        return (difference.filter(|_| !(is_in_order && is_enough)))
            .map_or(Ok(()), |it| Err(other_calls(it)));
    }
    let is_torn = !may_split && (1..plan.len()).contains(&kept);
    match (check_order(parts, &with_calls, may_split), difference) {
        (Ok(()), None) => Ok(()),
        (Err(disorder), None) if !is_torn => Err(untrue(disorder)),
        (Err(observed), _) | (Ok(()), Some(observed)) => Err(other_calls(observed)),
    }
}

/// How many calls the account makes in this transaction, and how many of them are undone.
pub(super) fn count(plan_left: &[Call], seen: &Seen) -> (usize, usize) {
    let mut made = Vec::new();
    collect(
        seen.transaction.signer,
        plan_left,
        &seen.trace,
        false,
        &mut made,
    )
    .ok();
    (made.len(), made.iter().filter(|it| it.is_undone).count())
}

/// Whether the transaction makes some steps of the plan in a row, or no call at all.
pub(super) fn is_part_of(plan: &[Call], seen: &Seen) -> bool {
    let (trace, mut made) = (&seen.trace, Vec::new());
    if is_a_step(plan, trace) {
        return true;
    }
    collect(seen.transaction.signer, plan, trace, false, &mut made).is_ok()
        && (made.is_empty()
            || (plan.windows(made.len())).any(|steps| made.iter().map(|it| &it.call).eq(steps)))
}

/// The calls that the account makes inside the plan's steps to itself.
pub(super) fn nested(plan: &[Call], seen: &Seen) -> Vec<Call> {
    fn gather(
        account: Address,
        own: &[&Call],
        frame: &Frame,
        is_inside: bool,
        found: &mut Vec<Call>,
    ) {
        let call = (frame
            .to
            .filter(|_| frame.from == account && frame.opcode == "CALL"))
        .map(|to| Call {
            to: Some(to),
            value: frame.value,
            data: frame.input.clone(),
        });
        let is_step = call.as_ref().is_some_and(|it| own.contains(&it));
        found.extend(call.filter(|it| is_inside && it.to != Some(account)));
        for inner in &frame.calls {
            gather(account, own, inner, is_inside || is_step, found);
        }
    }
    let (account, mut found) = (seen.transaction.signer, Vec::new());
    let own = Vec::from_iter(plan.iter().filter(|it| it.to == Some(account)));
    gather(account, &own, &seen.trace, false, &mut found);
    found
}

/// Whether the transaction succeeds without running any step, as one that only delegates does.
pub(super) fn is_extra(plan: &[Call], seen: &Seen) -> bool {
    let mut made = Vec::new();
    collect(seen.transaction.signer, plan, &seen.trace, false, &mut made).is_ok()
        && made.is_empty()
        && !seen.has_reverted()
        && !is_a_step(plan, &seen.trace)
}

fn is_a_step(plan: &[Call], frame: &Frame) -> bool {
    (plan.iter()).any(|it| (it.to, it.value, &it.data) == (frame.to, frame.value, &frame.input))
}

/// A breach of what must hold for every send.
pub(super) fn untrue(observed: impl ToString) -> Finding {
    Finding::misreading(
        "a true answer, and either the plan's exact calls on chain or none",
        observed,
    )
}

/// A call that the account made.
struct Made {
    call: Call,
    /// Whether it reverted, or a frame around it did.
    is_undone: bool,
}

/// Steps may go in several transactions only one after the other, and only until one reverts.
fn check_order(parts: &[&Seen], with_calls: &[&Seen], may_split: bool) -> Result<(), String> {
    if with_calls.len() > 1 && !may_split {
        return Err(format!(
            "sent {} transactions for one plan",
            with_calls.len()
        ));
    }
    let is_early = |pair: &[&Seen]| pair[1].fate.is_at_node() && pair[0].fate == pair[1].fate;
    if with_calls.windows(2).any(is_early) {
        return Err("began a step before the one before it was mined".into());
    }
    let revert = parts
        .iter()
        .find(|it| it.fate.is_mined() && it.has_reverted());
    let follows =
        |it: &&Seen| revert.is_some_and(|first| first.transaction.nonce < it.transaction.nonce);
    if with_calls.iter().any(follows) {
        return Err("sent another transaction after one had reverted".into());
    }
    Ok(())
}

/// Whether the account did anything that lasts in this trace.
pub(super) fn has_acted(account: Address, trace: &Frame) -> bool {
    let mut made = Vec::new();
    collect(account, &[], trace, false, &mut made).is_err() || made.iter().any(|it| !it.is_undone)
}

/// Adds the account's calls in `frame` to `made`.
fn collect(
    account: Address,
    plan: &[Call],
    frame: &Frame,
    is_undone: bool,
    made: &mut Vec<Made>,
) -> Result<(), String> {
    let is_undone = is_undone || frame.error.is_some();
    if frame.from == account {
        let (value, data) = (frame.value, frame.input.clone());
        match (frame.opcode.as_str(), frame.to) {
            ("CREATE", _) if plan.iter().any(|it| it.to.is_none()) => {
                let call = Call {
                    to: None,
                    value,
                    data,
                };
                made.push(Made { call, is_undone });
            }
            ("CALL", Some(to)) => {
                let call = Call {
                    to: Some(to),
                    value,
                    data,
                };
                if to != account {
                    made.push(Made { call, is_undone });
                } else if plan.get(made.len()) == Some(&call) {
                    // Any other call to itself is the wallet's wrapper. This one is the plan's
                    // next step, and the calls inside it belong to that step.
                    made.push(Made { call, is_undone });
                    return Ok(());
                }
            }
            // These run as the account or change nothing; what they lead to is judged below.
            ("STATICCALL" | "DELEGATECALL" | "CALLCODE", _) => {}
            (opcode, _) => return Err(format!("the account ran {opcode}, which no plan holds")),
        }
    }
    (frame.calls.iter()).try_for_each(|inner| collect(account, plan, inner, is_undone, made))
}

fn difference(made: &[&Call], planned: &[&Call]) -> Option<String> {
    if made.len() != planned.len() {
        let (made, planned) = (counted(made.len(), "call"), planned.len());
        return Some(format!("made {made}, where the plan has {planned}"));
    }
    let index = made.iter().zip(planned).position(|(a, b)| a != b)?;
    let (call, step, number) = (made[index], planned[index], index + 1);
    let [mut all_made, mut all_planned] = [made.to_vec(), planned.to_vec()];
    all_made.sort();
    all_planned.sort();
    Some(if all_made == all_planned {
        let found = number + planned[index..].iter().position(|it| *it == call)?;
        format!("made the calls in another order: call {number} was step {found}")
    } else if call.to != step.to {
        let [made, planned] = [call, step].map(|it| {
            it.to
                .map_or("a new contract".into(), |it| format!("{it:#x}"))
        });
        format!("call {number} went to {made}, not {planned}")
    } else if call.value != step.value {
        format!("call {number} had value {}, not {}", call.value, step.value)
    } else {
        let same = call.data.iter().zip(&step.data).take_while(|(a, b)| a == b);
        format!(
            "call {number} had calldata {}, not {}; they differ from byte {}",
            brief(&call.data.to_string()),
            brief(&step.data.to_string()),
            same.count()
        )
    })
}
