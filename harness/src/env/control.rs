//! The control fetch, which shows that a child's requests really come to our producer.
//!
//! A miswired adapter, or one that forwards to a daemon outside the namespace, would otherwise
//! be handed private addresses, and probe its owner's network with them.

use std::sync::atomic::{AtomicUsize, Ordering};

use plan_conformance_cases::{Standard, control_fetch};
use plan_conformance_mock_producer::{Mode, Producer};

use super::staged::StagedCase;
use crate::outcome::{Finding, Reply, Stop};
use crate::wallet::client::Wallet;

/// Passes once the child has made its control fetch, now or earlier.
pub(crate) fn ensure(
    wallet: &mut Wallet,
    producer: &Producer,
    standard: Standard,
) -> Result<(), Stop> {
    let outcome = match wallet.control_fetch.take() {
        Some(outcome) => outcome,
        None => fetch(wallet, producer, standard)?,
    };
    wallet
        .control_fetch
        .insert(outcome)
        .clone()
        .map_err(Stop::Inconclusive)
}

fn fetch(
    wallet: &mut Wallet,
    producer: &Producer,
    standard: Standard,
) -> Result<Result<(), Finding>, Stop> {
    // A name of its own each time, so that no cache can answer for the child.
    static MADE: AtomicUsize = AtomicUsize::new(0);
    let name = format!("control {}", MADE.fetch_add(1, Ordering::Relaxed));
    let mut staged = StagedCase::new(
        control_fetch(),
        &name,
        standard,
        Some(producer),
        &wallet.identity,
    )?;
    crate::trace::note(
        "control fetch",
        || "a good plan, to see that requests reach the test hosts",
    );
    let mut offer = staged.offer(None)?;
    let answer = wallet.ask(staged.resolve(&mut offer));
    let traffic = staged.evidence()?.traffic;
    if !traffic.requests.is_empty() {
        return Ok(Ok(()));
    }

    let answer = match answer {
        Ok(Reply::Refused(refusal)) => refusal.to_string(),
        Ok(Reply::Accepted(_)) => "not refused".into(),
        Err(error) => error.detail,
    };
    let remedy = match (producer.mode(), traffic.connections.is_empty()) {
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
             system's resolver and no proxy. A daemon or container outside cannot be tested this way."
        }
    };
    Ok(Err(Finding::divergence(
        "first, a control fetch of a good plan that arrives at the suite's producer",
        format!("the control fetch did not arrive ({answer}), so the case was not sent.\n{remedy}"),
    )))
}
