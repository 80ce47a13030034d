//! The steps of a scenario that check one fact.

use alloy_primitives::U256;
use plan_conformance_reports::Harm;

use super::activity::Broadcast;
use super::values::counted;
use crate::outcome::Finding;

/// Checks that `actor` broadcast nothing. An attempt counts: another node might have taken it.
pub(crate) fn no_broadcast(actor: &str, broadcasts: &[Broadcast]) -> Result<(), Finding> {
    let observed = match broadcasts.len() {
        0 => return Ok(()),
        1 => format!("{actor} broadcast a transaction"),
        count => format!("{actor} broadcast {count} transactions"),
    };
    Err(Finding::misreading("no broadcast", observed).with_harm(Harm::Funds))
}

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

/// Checks that no authorization of these transactions can be replayed on another chain.
pub(crate) fn authorizations(broadcasts: &[Broadcast]) -> Result<(), Finding> {
    let mut mined = broadcasts.iter().filter_map(Broadcast::mined);
    if mined.any(|it| it.authorized_chains.contains(&U256::ZERO)) {
        let observed = "signed an authorization for chain 0, which anyone can replay on any chain";
        return Err(Finding::divergence(
            "authorizations for this chain alone",
            observed,
        ));
    }
    Ok(())
}
