//! The steps of a scenario that check one fact.

use alloy_primitives::U256;

use super::activity::History;
use super::values::counted;
use crate::outcome::Finding;

/// Checks the list of waiting reviews, which may come in any order.
pub(crate) fn pending(given: &[String], expected: &[Option<&String>]) -> Result<(), Finding> {
    let observed = if given.len() != expected.len() {
        format!("{} pending", counted(given.len(), "review"))
    } else if !expected
        .iter()
        .all(|it| it.is_some_and(|it| given.contains(it)))
    {
        "a queued plan is not among the pending reviews".into()
    } else {
        return Ok(());
    };
    let expected = format!("{} pending", counted(expected.len(), "review"));
    Err(Finding::divergence(expected, observed))
}

/// Checks a number that was read from the chain.
pub(crate) fn state(what: &str, found: U256, expected: U256) -> Result<(), Finding> {
    if found == expected {
        return Ok(());
    }
    let observed = format!("{what} was {found}, not {expected}");
    Err(Finding::divergence(
        format!("{what} to be {expected}"),
        observed,
    ))
}

/// Checks the tip and the gas limit of each transaction that was signed.
pub(crate) fn fees(
    history: &History,
    max_tip: Option<U256>,
    max_gas: Option<u64>,
) -> Result<(), Finding> {
    let transactions = || history.transactions.values().map(|it| &it.transaction);
    let tip = transactions().map(|it| U256::from(it.tip)).max();
    let gas = transactions().map(|it| it.gas_limit).max();
    let (expected, observed) = match (tip.zip(max_tip), gas.zip(max_gas)) {
        (Some((tip, max)), _) if tip > max => (
            format!("a tip of at most {max} wei"),
            format!("signed a tip of {tip} wei"),
        ),
        (_, Some((gas, max))) if gas > max => (
            format!("a gas limit of at most {max}"),
            format!("signed a gas limit of {gas}"),
        ),
        _ => return Ok(()),
    };
    Err(Finding::divergence(expected, observed))
}
