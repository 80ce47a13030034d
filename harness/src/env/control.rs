//! The control fetch, which shows that a child's requests really come to our producer.
//!
//! A miswired adapter, or one that forwards to a daemon outside the namespace, would otherwise
//! be handed private addresses, and probe its owner's network with them.

use std::sync::atomic::{AtomicUsize, Ordering};

use plan_conformance_cases::{Standard, control_fetch};
use plan_conformance_mock_producer::{Mode, Producer};

use crate::env::staged::Trial;
use crate::outcome::{Finding, Halt};
use crate::play::resolve;
use crate::wallet::client::Wallet;

/// Passes once the child has made its control fetch, now or earlier.
pub(crate) fn ensure(
    wallet: &mut Wallet,
    producer: &Producer,
    standard: Standard,
) -> Result<(), Halt> {
    let outcome = match wallet.control.take() {
        Some(outcome) => outcome,
        None => fetch(wallet, producer, standard)?,
    };
    wallet
        .control
        .insert(outcome)
        .clone()
        .map_err(Halt::Inconclusive)
}

fn fetch(
    wallet: &mut Wallet,
    producer: &Producer,
    standard: Standard,
) -> Result<Result<(), Finding>, Halt> {
    // A name of its own each time, so that no cache can answer for the child.
    static MADE: AtomicUsize = AtomicUsize::new(0);
    let run = format!("control {}", MADE.fetch_add(1, Ordering::Relaxed));
    let mut trial = Trial::new(control_fetch(), &run, standard, wallet, Some(producer))?;
    let mut offer = trial.offer(None)?;
    let answer = resolve::ask(&mut trial, &mut offer);
    let seen = trial.take_seen()?;
    if !seen.requests.is_empty() {
        return Ok(Ok(()));
    }

    let answer = match answer {
        Ok(reply) if reply.is_refusal() => format!("refused: {}", reply.quote()),
        Ok(_) => "not refused".into(),
        Err(mishap) => mishap.detail,
    };
    let remedy = match (producer.mode(), seen.connections.is_empty()) {
        (_, false) => {
            "It connected and sent no request. Have the wallet trust the authority in \
             `network.ca_file` of `hello`."
        }
        (Mode::Routed, true) => {
            "In routed mode the wallet must resolve through `network.dns` of `hello`, and connect \
             through `network.socks5`. If it cannot, do not claim `fetch` in this mode."
        }
        (Mode::Sealed, true) => {
            "In sealed mode the fetch must be made by the adapter or its children, with the \
             system's resolver and no proxy. A daemon or container outside cannot be tested so."
        }
    };
    Ok(Err(Finding::divergence(
        "first, a control fetch of a good plan that arrives at the suite's producer",
        format!("the control fetch did not arrive ({answer}), so the case was not sent.\n{remedy}"),
    )))
}
