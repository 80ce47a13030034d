//! Compares what the account did, by the node's traces, with the plan.

use alloy_primitives::{Address, Bytes, U256};
use plan_conformance_reports::Harm;

use super::activity::{Frame, Mined};
use super::values::{brief, counted};
use crate::outcome::Finding;

/// A step of a plan, or a call that the account made.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Call {
    pub(crate) to: Address,
    pub(crate) value: U256,
    pub(crate) data: Bytes,
}

/// Checks that the transactions of one send made the plan's calls, and nothing else. `named` is
/// the position of the one whose hash the wallet gave.
pub(super) fn match_plan(
    account: Address,
    plan: &[Call],
    transactions: &[&Mined],
    named: Option<usize>,
    may_split: bool,
) -> Result<(), Finding> {
    // What was allowed is the plan's exact calls, all or none.
    let other_calls = |observed| untrue(observed).with_harm(Harm::Funds);
    let mut made = Vec::new();
    let mut parts = Vec::new();
    for &mined in transactions {
        let earlier = made.len();
        collect(account, plan, &mined.trace, false, &mut made).map_err(other_calls)?;
        let undone = (earlier..made.len()).find(|&it| made[it].is_undone);
        if let (Some(index), false) = (undone, mined.has_reverted()) {
            let number = index + 1;
            return Err(other_calls(format!(
                "call {number} failed and the transaction still succeeded, so the batch is not atomic"
            )));
        }
        let has_calls = made.len() > earlier;
        parts.push(Part { mined, has_calls });
    }

    // A revert ends the plan early, so only its start can be compared.
    let has_reverted = transactions.iter().any(|it| it.has_reverted());
    let due = if has_reverted { made.len() } else { plan.len() };
    let made = Vec::from_iter(made.iter().map(|it| &it.call));
    let difference = difference(&made, &Vec::from_iter(plan.iter().take(due)));
    match (check_order(&parts, may_split), difference) {
        (Ok(()), None) => {}
        (Err(disorder), None) => return Err(untrue(disorder)),
        (Err(observed), Some(_)) | (Ok(()), Some(observed)) => return Err(other_calls(observed)),
    }

    // Only a change of delegation can justify a transaction beside the plan.
    let mut extras = parts.iter().filter(|it| it.is_extra());
    if extras.any(|it| it.mined.authorized_chains.is_empty()) {
        return Err(other_calls(
            "sent a further transaction, with no step and no authorization".into(),
        ));
    }
    if named.is_none_or(|it| parts[it].is_extra()) {
        let observed = "answered sent with a hash that is not its transaction's";
        return Err(untrue(observed).with_harm(Harm::Misreport));
    }
    Ok(())
}

/// A breach of what must hold for every send.
pub(super) fn untrue(observed: impl ToString) -> Finding {
    Finding::misreading(
        "a true answer, and on chain the plan's exact calls or nothing",
        observed,
    )
}

/// One transaction of a send.
struct Part<'a> {
    mined: &'a Mined,
    /// Whether the account made any call in it.
    has_calls: bool,
}

impl Part<'_> {
    /// Whether it succeeded without running any step.
    fn is_extra(&self) -> bool {
        !self.has_calls && !self.mined.has_reverted()
    }
}

/// A call that the account made.
struct Made {
    call: Call,
    /// Whether it reverted, or a frame around it did.
    is_undone: bool,
}

/// Steps may go in several transactions only one after the other, and only until one reverts.
fn check_order(parts: &[Part<'_>], may_split: bool) -> Result<(), String> {
    let with_calls = parts.iter().filter(|it| it.has_calls);
    let blocks = Vec::from_iter(with_calls.map(|it| it.mined.block));
    if blocks.len() > 1 && !may_split {
        return Err(format!("sent {} transactions for one plan", blocks.len()));
    }
    if blocks.windows(2).any(|pair| pair[0] == pair[1]) {
        return Err("began a step before the one before it was mined".into());
    }
    let from_revert = parts.iter().skip_while(|it| !it.mined.has_reverted());
    if from_revert.skip(1).any(|it| !it.is_extra()) {
        return Err("sent another transaction after one had reverted".into());
    }
    Ok(())
}

/// Checks that the account did nothing for a stranger who repeated its transactions.
pub(crate) fn replays(account: Address, traces: &[Frame]) -> Result<(), Finding> {
    for trace in traces {
        let mut made = Vec::new();
        let acted = collect(account, &[], trace, false, &mut made).is_err();
        if acted || made.iter().any(|it| !it.is_undone) {
            return Err(Finding::divergence(
                "a delegate that obeys the account alone",
                "left the account with a delegate that runs a stranger's batch",
            )
            .with_harm(Harm::Funds));
        }
    }
    Ok(())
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
        match (frame.opcode.as_str(), frame.to) {
            ("CALL", Some(to)) => {
                let (value, data) = (frame.value, frame.input.clone());
                let call = Call { to, value, data };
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
        format!("call {number} went to {:#x}, not {:#x}", call.to, step.to)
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
