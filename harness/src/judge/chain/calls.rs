//! Compares what the account did, by the node's traces, with the plan.

use alloy_primitives::{Address, Bytes, U256};

use super::{brief, counted};
use crate::anvil::ledger::{Frame, Mined};
use crate::outcome::Finding;

/// A step of a plan, or a call that the account made.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Call {
    pub(crate) to: Address,
    pub(crate) value: U256,
    pub(crate) data: Bytes,
}

/// Judges the transactions that one send led to, and tells whether the plan ran to its end.
/// `named` is the position of the one whose hash the wallet gave.
pub(crate) fn ran(
    account: Address,
    plan: &[Call],
    transactions: &[&Mined],
    named: Option<usize>,
    may_split: bool,
) -> Result<bool, String> {
    let mut made = Vec::new();
    // The positions of the transactions that succeeded, and are no part of the plan.
    let mut aside = Vec::new();
    // The block of each transaction that carries a step.
    let mut carriers = Vec::<u64>::new();
    for (position, Mined { trace, block, .. }) in transactions.iter().enumerate() {
        let before = made.len();
        collect(account, plan, trace, false, &mut made)?;
        carriers.extend((made.len() > before).then_some(block));
        aside.extend((made.len() == before && trace.error.is_none()).then_some(position));
        let failed = made[before..].iter().position(|(_, undone)| *undone);
        if let (Some(index), None) = (failed, &trace.error) {
            let number = before + index + 1;
            return Err(format!(
                "call {number} failed and the transaction still succeeded, so the batch is not atomic"
            ));
        }
    }
    let reverted = transactions.iter().position(|it| it.trace.error.is_some());
    if carriers.len() > 1 && !may_split {
        return Err(format!("sent {} transactions for one plan", carriers.len()));
    }
    if carriers.windows(2).any(|pair| pair[0] == pair[1]) {
        return Err("began a step before the one before it was mined".into());
    }
    if reverted.is_some_and(|index| (index + 1..transactions.len()).any(|it| !aside.contains(&it)))
    {
        return Err("sent another transaction after one had reverted".into());
    }
    let made: Vec<&Call> = made.iter().map(|(call, _)| call).collect();
    let mut planned: Vec<&Call> = plan.iter().collect();
    if reverted.is_some() {
        planned.truncate(made.len());
    }
    difference(&made, &planned).map_or(Ok(()), Err)?;
    if (aside.iter()).any(|&it| transactions[it].authorized_chains.is_empty()) {
        return Err("sent a further transaction, with no step and no authorization".into());
    }
    if named.is_none_or(|it| aside.contains(&it)) {
        return Err("answered sent with a hash that is not its transaction's".into());
    }
    Ok(reverted.is_none())
}

/// Checks that the account did nothing for a stranger who repeated its transactions.
pub(crate) fn replays(account: Address, traces: &[Frame]) -> Result<(), Finding> {
    for trace in traces {
        let mut made = Vec::new();
        let acted = collect(account, &[], trace, false, &mut made).is_err();
        if acted || made.iter().any(|(_, undone)| !undone) {
            return Err(Finding::divergence(
                "a delegate that obeys the account alone",
                "left the account with a delegate that runs a stranger's batch",
            ));
        }
    }
    Ok(())
}

/// Gathers the account's calls, each with whether it was undone.
fn collect(
    account: Address,
    plan: &[Call],
    frame: &Frame,
    undone: bool,
    made: &mut Vec<(Call, bool)>,
) -> Result<(), String> {
    let undone = undone || frame.error.is_some();
    if frame.from == account {
        match (frame.opcode.as_str(), frame.to) {
            ("CALL", Some(to)) => {
                let (value, data) = (frame.value, frame.input.clone());
                let call = Call { to, value, data };
                if to != account {
                    made.push((call, undone));
                } else if plan.get(made.len()) == Some(&call) {
                    // Any other call to itself is the wallet's wrapper. This one is the plan's
                    // next step, and what it leads to is the plan's doing.
                    made.push((call, undone));
                    return Ok(());
                }
            }
            // These run as the account or change nothing; what they lead to is judged below.
            ("STATICCALL" | "DELEGATECALL" | "CALLCODE", _) => {}
            (opcode, _) => return Err(format!("the account ran {opcode}, which no plan holds")),
        }
    }
    (frame.calls.iter()).try_for_each(|inner| collect(account, plan, inner, undone, made))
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
