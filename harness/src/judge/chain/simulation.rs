//! Judges the answer to `simulate`.

use alloy_primitives::Bytes;
use plan_conformance_adapter::{Simulation, SimulationFailure};
use plan_conformance_cases::format::{ExpectedFailure, ExpectedSimulation};

use super::values::{brief, field, values};
use crate::outcome::{Finding, Refusal, quote};

/// Compares a simulation, or a refusal, with what the step expects. `reverts` are
/// the revert bytes that the node gave meanwhile.
pub(crate) fn judge(
    answer: Result<&Simulation, &Refusal>,
    expected: &ExpectedSimulation,
    reverts: &[Bytes],
) -> Result<(), Finding> {
    use ExpectedSimulation::{Any, Derived, Failure, NoSuccess, Refused, Success};
    let judged = match (expected, answer.map(|it| it.failure.as_ref())) {
        (Any | Derived, _) | (Success, Ok(None)) | (Refused | NoSuccess, Err(_)) => Ok(()),
        (NoSuccess, Ok(Some(_))) => Ok(()),
        (Failure(expected), Ok(Some(given))) => failure(given, expected, reverts),
        (Failure(expected), Err(_)) if expected.or_refused => Ok(()),
        (Success | Failure(_), Err(refusal)) => Err(refusal.to_string()),
        (Success, Ok(Some(given))) => Err(format!(
            "the simulation failed with {}",
            brief(&given.class)
        )),
        (Refused, Ok(_)) => Err("simulated a plan that it must refuse".into()),
        (Failure(_) | NoSuccess, Ok(None)) => Err("the simulation succeeded".into()),
    };
    let wanted = match expected {
        Success | Any | Derived => "a simulation that succeeds",
        Failure(_) => "a simulation that fails, and a true report of it",
        Refused => "a refusal",
        NoSuccess => "a refusal, or a simulation that fails",
    };
    let said = answer
        .ok()
        .and_then(|it| it.failure.as_ref()?.message.as_ref());
    judged.map_err(|fault| {
        let fault = said.map_or(fault.clone(), |it| {
            format!("{fault}; it said {}", quote(it))
        });
        Finding::divergence(wanted, fault)
    })
}

fn failure(
    given: &SimulationFailure,
    expected: &ExpectedFailure,
    reverts: &[Bytes],
) -> Result<(), String> {
    field("the class", Some(&given.class), expected.class.as_ref())?;
    field(
        "the action",
        given.action.as_ref(),
        expected.action.as_ref(),
    )?;
    if let Some(action) = given
        .action
        .as_ref()
        .filter(|_| given.action == expected.not_action)
    {
        return Err(format!(
            "the action was {action}, which this failure rules out"
        ));
    }
    // A wallet may put words of its own around the producer's, to say whose they are.
    let quoted = |wanted: &&String| (given.instruction.iter()).any(|it| it.contains(*wanted));
    let missing = expected.instruction.as_ref().filter(|it| !quoted(it));
    field("the instruction", given.instruction.as_ref(), missing)?;
    if let Some(innermost) = &expected.revert_data {
        revert_bytes(given, innermost, reverts)?;
    }
    let name = given.error.as_ref().map(|it| &it.name);
    field("the decoded error", name, expected.error.as_ref())?;
    if let Some(name) = name.filter(|&it| Some(it) == expected.not_error.as_ref()) {
        return Err(format!(
            "decoded {name}, which the revert bytes do not hold"
        ));
    }
    let arguments = given.error.as_ref().map(|it| &it.args[..]);
    values("the error's arguments", arguments, expected.args.as_deref())
}

fn revert_bytes(
    given: &SimulationFailure,
    innermost: &String,
    reverts: &[Bytes],
) -> Result<(), String> {
    let outer = given.revert_data.as_ref();
    let inner = given.inner_revert_data.as_ref().or(outer);
    field("the innermost revert data", inner, Some(innermost))?;
    let outer = outer
        .ok_or("the outer revert data was missing")?
        .to_lowercase();
    let core = innermost.trim_start_matches("0x").to_lowercase();
    // A wallet with an EVM of its own asks the node for no revert, and then any wrapper will do.
    let from_node = reverts.iter().map(Bytes::to_string);
    let from_node: Vec<String> = from_node.filter(|it| it.contains(&core)).collect();
    if !outer.contains(&core) || !(from_node.is_empty() || from_node.contains(&outer)) {
        let outer = brief(&outer);
        return Err(format!(
            "the outer revert data was {outer}, which the node never gave"
        ));
    }
    Ok(())
}
