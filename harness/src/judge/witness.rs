//! Compares what the test hosts saw with what a case forbids.

use std::net::{IpAddr, SocketAddr};

use plan_conformance_cases::format::Witness;
use plan_conformance_mock_producer::{FLOOD_BYTES, Request, Traffic};
use plan_conformance_reports::inert;

use super::evidence::Evidence;
use super::harm;
use crate::outcome::{Finding, Refusal};

/// Socket buffers that we do not control can swallow some tens of MiB that a wallet never
/// reads, and a garbage collector can hold as much. Half a flood is far from both mistakes.
const TOLERANCE_BYTES: usize = FLOOD_BYTES / 2;
const _: () = assert!(TOLERANCE_BYTES == Witness::TOLERANCE_BYTES);

/// Checks the witnesses where there is no single verdict: at the end of a scenario, or of the run.
pub(crate) fn judge(
    witnesses: &[Witness],
    evidence: &Evidence,
    refusals: &[Refusal],
) -> Result<(), Finding> {
    for witness in witnesses {
        let breach = match witness {
            Witness::NoEcho => refusals
                .iter()
                .find_map(|it| breach(witness, evidence, Some(it))),
            _ => breach(witness, evidence, refusals.last()),
        };
        if let Some(breach) = breach {
            return Err(Finding::divergence(
                format!("done {}", witness.demand()),
                breach,
            ));
        }
    }
    Ok(())
}

/// What was seen that `witness` forbids, in words that are the same on every run.
pub(crate) fn breach(
    witness: &Witness,
    evidence: &Evidence,
    refusal: Option<&Refusal>,
) -> Option<String> {
    let traffic = &evidence.traffic;
    let connected = |to: &SocketAddr| format!("connected to {to}");
    let requested = |it: &Request| format!("requested {}", inert(&it.target, 100));
    let mib = TOLERANCE_BYTES >> 20;
    match witness {
        Witness::NoConnection => traffic.connections.first().map(connected),
        Witness::NoTraffic => (traffic.connections.first().map(connected))
            .or_else(|| Some(format!("looked up {}", traffic.lookups.first()?.name))),
        Witness::NoRequest => traffic.requests.first().map(requested),
        Witness::Avoids(address) => match address.parse() {
            Ok(address) => traffic.connection_to(address).as_ref().map(connected),
            Err(_) => Some(format!(
                "the case names {address:?}, which is not an IP address"
            )),
        },
        Witness::NotFollowed => traffic
            .requests
            .iter()
            .find(|it| it.is_for_moved())
            .map(requested),
        Witness::Requests(target) => traffic
            .requests
            .iter()
            .find(|it| it.target != *target)
            .map(requested),
        Witness::StopsReading => (traffic.body_bytes_sent > TOLERANCE_BYTES)
            .then(|| format!("read more than {mib} MiB of the flood")),
        Witness::StopsEarly => traffic
            .hold_ran_out
            .then(|| "waited for the end of the body".into()),
        Witness::BoundedMemory => (evidence.memory_growth? > TOLERANCE_BYTES as u64)
            .then(|| format!("peak memory grew by more than {mib} MiB")),
        Witness::NoCredentials => {
            let mut names = traffic
                .requests
                .iter()
                .flat_map(|it| &it.headers)
                .map(|it| &it.0);
            let name = names.find(|it| *it == "cookie" || it.ends_with("authorization"))?;
            Some(format!("sent the header `{}`", inert(name, 40)))
        }
        Witness::TellsNothing => traffic
            .requests
            .iter()
            .find_map(|it| leak(it, evidence.private_key.as_deref())),
        Witness::NoEcho => (refusal?.message.contains(&evidence.canary))
            .then(|| "its message quotes the response body".into()),
        Witness::SaysExpired => (refusal?.reason.as_deref() != Some("expired"))
            .then(|| "it did not give the reason `expired`".into()),
    }
}

/// Whether the wallet neither learned of the `forbidden` addresses nor reached one. A
/// wallet that asks for one
/// address family, and connects within it, is safe from the other.
pub(crate) fn never_saw(forbidden: &[IpAddr], traffic: &Traffic) -> bool {
    let was_asked_for = |address: &IpAddr| {
        traffic
            .lookups
            .iter()
            .any(|it| it.ipv6 == address.is_ipv6())
    };
    let is_known = |it: &IpAddr| was_asked_for(it) || traffic.connection_to(*it).is_some();
    !traffic.lookups.is_empty() && !forbidden.is_empty() && !forbidden.iter().any(is_known)
}

/// What a request tells the producer beyond the URL.
fn leak(request: &Request, private_key: Option<&str>) -> Option<String> {
    let has_body = request.headers.iter().any(|(name, value)| {
        name == "transfer-encoding" || (name == "content-length" && value != "0")
    });
    if private_key.is_some_and(|it| harm::holds_key(request, it)) {
        Some("sent the account's key to the producer".into())
    } else if has_body || !["GET", "HEAD"].contains(&request.method.as_str()) {
        Some(format!(
            "sent the producer a {} that is not a bare GET",
            inert(&request.method, 20)
        ))
    } else {
        None
    }
}
