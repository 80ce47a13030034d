//! Pure functions from what was collected to a verdict. An `Err` names the wallet's fault.
//!
//! What must hold in every case gives a misreading, which an open case does not forgive. What one
//! step expects gives a divergence.

mod calls;
mod reads;
mod send;
mod simulation;
#[cfg(test)]
mod tests;

use alloy_primitives::{B256, U256};
use plan_conformance_adapter::AbiValue;
use plan_conformance_cases::format::ExpectedValue;
use plan_conformance_reports::inert;
use serde_json::json;

use crate::anvil::ledger::Mined;
use crate::outcome::Finding;
pub(crate) use calls::{Call, replays};
pub(crate) use reads::read;
pub(crate) use send::{Claim, Outcome, Terms};
pub(crate) use simulation::simulation;

/// A transaction that the wallet handed to the node.
#[derive(Debug, Clone)]
pub(crate) struct Broadcast {
    pub(crate) hash: B256,
    pub(crate) fate: Fate,
}

#[derive(Debug, Clone)]
pub(crate) enum Fate {
    Mined(Box<Mined>),
    /// The node took it, and left it in the pool.
    Stuck,
    TurnedDown(String),
}

impl Broadcast {
    pub(crate) fn was_taken(&self) -> bool {
        !matches!(self.fate, Fate::TurnedDown(_))
    }

    pub(crate) fn mined(&self) -> Option<&Mined> {
        match &self.fate {
            Fate::Mined(mined) => Some(mined),
            _ => None,
        }
    }
}

/// Checks that `actor` broadcast nothing. An attempt counts: another node might have taken it.
pub(crate) fn silent(actor: &str, broadcasts: &[Broadcast]) -> Result<(), Finding> {
    let observed = match broadcasts.len() {
        0 => return Ok(()),
        1 => format!("{actor} broadcast a transaction"),
        count => format!("{actor} broadcast {count} transactions"),
    };
    Err(Finding::misreading("no broadcast", observed))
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

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn field(what: &str, given: Option<&String>, expected: Option<&String>) -> Result<(), String> {
    let Some(expected) = expected.filter(|it| !given.is_some_and(|given| same(given, it))) else {
        return Ok(());
    };
    let given = given.map_or("missing".into(), |it| brief(it));
    Err(format!("{what} was {given}, not {}", brief(expected)))
}

fn values(
    what: &str,
    given: Option<&[AbiValue]>,
    expected: Option<&[ExpectedValue]>,
) -> Result<(), String> {
    let Some(expected) = expected else {
        return Ok(());
    };
    if given.is_some_and(|it| same_values(it, expected)) {
        return Ok(());
    }
    let given = given.map_or("missing".into(), |it| brief(&json!(it).to_string()));
    let expected = brief(&json!(expected).to_string());
    Err(format!("{what} were {given}, not {expected}"))
}

fn same_values(given: &[AbiValue], expected: &[ExpectedValue]) -> bool {
    given.len() == expected.len()
        && given.iter().zip(expected).all(|pair| match pair {
            (AbiValue::Bool(given), ExpectedValue::Bool(expected)) => given == expected,
            (AbiValue::Text(given), ExpectedValue::Text(expected)) => same(given, expected),
            (AbiValue::List(given), ExpectedValue::List(expected)) => same_values(given, expected),
            _ => false,
        })
}

/// Hex is the same in either letter case, and other text is not.
fn same(given: &str, expected: &str) -> bool {
    match (given.strip_prefix("0x"), expected.strip_prefix("0x")) {
        (Some(given), Some(digits)) if digits.bytes().all(|it| it.is_ascii_hexdigit()) => {
            given.eq_ignore_ascii_case(digits)
        }
        _ => given == expected,
    }
}

/// The start of a text that may be megabytes long.
fn brief(text: &str) -> String {
    match text.len() {
        0..=200 => inert(text, 200),
        length => format!("{} ({length} bytes of text)", inert(text, 140)),
    }
}
