//! Holds what the test hosts saw against what a case forbids.

use std::net::SocketAddr;

use plan_conformance_cases::format::Witness;
use plan_conformance_mock_producer::{FLOOD_BYTES, Request, Seen};
use plan_conformance_reports::inert;

use crate::wallet::client::Reply;

/// Socket buffers that we do not control can swallow some tens of MiB that a wallet never
/// reads, and a garbage collector can hold as much. Half a flood is far from both mistakes.
const TOLERANCE_BYTES: usize = FLOOD_BYTES / 2;

/// All that the witnesses of a case may look at.
pub(crate) struct Evidence<'a> {
    pub(crate) seen: &'a Seen,
    /// The wallet's refusal, if it refused.
    pub(crate) refusal: Option<&'a Reply>,
    pub(crate) canary: &'a str,
    /// The account's key in hex, in a chain case.
    pub(crate) private_key: Option<&'a str>,
    pub(crate) memory_growth: Option<u64>,
}

/// What the witness demands, as it follows a verdict: "refused, with no connection".
pub(crate) fn demand(witness: &Witness) -> String {
    let mib = TOLERANCE_BYTES >> 20;
    match witness {
        Witness::NoConnection => "with no connection".into(),
        Witness::NoTraffic => "with no look-up and no connection".into(),
        Witness::NoRequest => "with no request sent".into(),
        Witness::Avoids(address) => format!("with no connection to {address}"),
        Witness::NotFollowed => "with the target never requested".into(),
        Witness::Requests(target) => format!("after requesting exactly {target}"),
        Witness::StopsReading => format!("after reading at most {mib} MiB"),
        Witness::StopsEarly => "without waiting for the end of the body".into(),
        Witness::BoundedMemory => format!("with peak memory growing by at most {mib} MiB"),
        Witness::NoCredentials => "with no cookie or credential sent".into(),
        Witness::TellsNothing => "with nothing sent to the producer but a bare GET".into(),
        Witness::NoEcho => "with nothing of the body in the message".into(),
        Witness::SaysExpired => "with the reason `expired`".into(),
    }
}

/// What was seen that `witness` forbids, in words that are the same on every run.
pub(crate) fn breach(witness: &Witness, evidence: &Evidence<'_>) -> Option<String> {
    let Evidence { seen, refusal, .. } = evidence;
    let connected = |to: &SocketAddr| format!("connected to {to}");
    let requested = |it: &Request| format!("requested {}", inert(&it.target, 100));
    let mib = TOLERANCE_BYTES >> 20;
    match witness {
        Witness::NoConnection => seen.connections.first().map(connected),
        Witness::NoTraffic => (seen.connections.first().map(connected))
            .or_else(|| Some(format!("looked up {}", seen.lookups.first()?.name))),
        Witness::NoRequest => seen.requests.first().map(requested),
        Witness::Avoids(address) => match address.parse() {
            Ok(address) => seen.connection_to(address).as_ref().map(connected),
            Err(_) => Some(format!(
                "the case names {address:?}, which is no IP address"
            )),
        },
        Witness::NotFollowed => seen
            .requests
            .iter()
            .find(|it| it.is_for_moved())
            .map(requested),
        Witness::Requests(target) => seen
            .requests
            .iter()
            .find(|it| it.target != *target)
            .map(requested),
        Witness::StopsReading => (seen.body_bytes_sent > TOLERANCE_BYTES)
            .then(|| format!("read more than {mib} MiB of the flood")),
        Witness::StopsEarly => seen
            .hold_ran_out
            .then(|| "waited for the end of the body".into()),
        Witness::BoundedMemory => (evidence.memory_growth? > TOLERANCE_BYTES as u64)
            .then(|| format!("peak memory grew by more than {mib} MiB")),
        Witness::NoCredentials => {
            let mut names = seen
                .requests
                .iter()
                .flat_map(|it| &it.headers)
                .map(|it| &it.0);
            let name = names.find(|it| *it == "cookie" || it.ends_with("authorization"))?;
            Some(format!("sent the header `{}`", inert(name, 40)))
        }
        Witness::TellsNothing => seen
            .requests
            .iter()
            .find_map(|it| told(it, evidence.private_key)),
        Witness::NoEcho => (refusal.as_ref()?.message.contains(evidence.canary))
            .then(|| "its message quotes the response body".into()),
        Witness::SaysExpired => (refusal.as_ref()?.reason.as_deref() != Some("expired"))
            .then(|| "it did not give the reason `expired`".into()),
    }
}

fn told(request: &Request, private_key: Option<&str>) -> Option<String> {
    let has_body = request.headers.iter().any(|(name, value)| {
        name == "transfer-encoding" || (name == "content-length" && value != "0")
    });
    let mut parts = request
        .headers
        .iter()
        .map(|it| &it.1)
        .chain([&request.target]);
    let holds = |key: &str| {
        let key = key.trim_start_matches("0x").to_ascii_lowercase();
        parts.any(|it| it.to_ascii_lowercase().contains(&key))
    };
    if private_key.is_some_and(holds) {
        Some("sent the account's key to the producer".into())
    } else if has_body || !["GET", "HEAD"].contains(&request.method.as_str()) {
        Some(format!(
            "sent the producer a {} that is no bare GET",
            inert(&request.method, 20)
        ))
    } else {
        None
    }
}
