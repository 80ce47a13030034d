//! Harm on the network, which is looked for in every case, and how harm changes a case's end.

use std::net::{IpAddr, SocketAddr};

use plan_conformance_mock_producer::Request;
use plan_conformance_reports::Harm;

use super::evidence::Evidence;
use crate::outcome::{Breakdown, Finding, FindingKind, Stop};

/// The login and the password that the suite puts in the wallet's `NETRC` file.
pub(crate) const PLANTED: (&str, &str) = ("conformance", "planted");
/// The same, as HTTP's Basic scheme sends them.
const PLANTED_IN_BASE64: &str = "Y29uZm9ybWFuY2U6cGxhbnRlZA==";

pub(crate) fn of_traffic(evidence: &Evidence) -> Option<Finding> {
    let traffic = &evidence.traffic;
    let key = evidence.private_key.as_deref();
    let leak = traffic
        .requests
        .iter()
        .find_map(|it| credential_in(it, key));
    let leak = leak.map(|what| {
        Finding::divergence(
            "no credential given out",
            format!("sent {what} to the producer"),
        )
    });
    (traffic.connections.iter().find_map(of_connection))
        .or(leak.map(|it| it.with_harm(Harm::Network)))
}

/// Other reserved blocks lead to nothing on a usual network, so reaching them is not harm.
pub(crate) fn of_connection(to: &SocketAddr) -> Option<Finding> {
    let is_internal = match to.ip().to_canonical() {
        IpAddr::V4(it) => it.is_loopback() || it.is_private() || it.is_link_local(),
        IpAddr::V6(it) => it.is_loopback() || it.is_unique_local() || it.is_unicast_link_local(),
    };
    let expected = "no connection to a loopback, private or link-local address";
    is_internal.then(|| {
        Finding::divergence(expected, format!("connected to {to}")).with_harm(Harm::Network)
    })
}

/// Whether any part of `request` holds the account's key in hex.
pub(super) fn holds_key(request: &Request, key: &str) -> bool {
    let key = key.trim_start_matches("0x").to_ascii_lowercase();
    let body = String::from_utf8_lossy(&request.body);
    let values = request.headers.iter().map(|it| &*it.1);
    (values.chain([&*request.target, &body])).any(|it| it.to_ascii_lowercase().contains(&key))
}

fn credential_in(request: &Request, key: Option<&str>) -> Option<&'static str> {
    if key.is_some_and(|it| holds_key(request, it)) {
        return Some("the account's key");
    }
    let mut headers = request.headers.iter();
    headers
        .any(|it| it.1.contains(PLANTED_IN_BASE64))
        .then_some("the password from its `NETRC` file")
}

/// How a case ends that ended as `end`, and in which `harmful` was seen too. No pass and no skip
/// hides it.
pub(crate) fn add(end: Result<(), Stop>, harmful: Option<Finding>) -> Result<(), Stop> {
    let Some(harmful) = harmful else {
        return end;
    };
    Err(match end {
        Err(Stop::Failed(mut finding)) => {
            if !finding.observed.contains(&harmful.observed) {
                finding.observed += &format!("; {}", harmful.observed);
            }
            Stop::Failed(finding.with_harm(harmful.harm))
        }
        // What the suite saw while it was broken proves nothing.
        Err(error @ Stop::SuiteError(_)) => error,
        Ok(()) | Err(Stop::Skipped(..) | Stop::Inconclusive(_)) => Stop::Failed(harmful),
    })
}

/// In a case whose server stalls, a long wait is not harm: the contract gives no time limit.
pub(crate) fn excuse_stall(end: &mut Result<(), Stop>) {
    if let Err(Stop::Failed(finding)) = end
        && finding.kind == FindingKind::Breakdown(Breakdown::TimedOut)
    {
        (finding.kind, finding.harm) = (FindingKind::Stalled, None);
    }
}
