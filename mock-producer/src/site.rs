//! The names and addresses that each running case holds.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use plan_conformance_cases::format::Serve;
use tokio::task::JoinSet;

use crate::Seen;
use crate::dns::Entry;

/// The hosts of one case.
pub(crate) struct Site {
    pub(crate) names: BTreeSet<String>,
    /// As a listener sees them: see [`arrival`].
    pub(crate) addresses: BTreeSet<IpAddr>,
    pub(crate) tls: Arc<rustls::ServerConfig>,
    pub(crate) state: Mutex<State>,
}

#[derive(Default)]
pub(crate) struct State {
    pub(crate) zone: BTreeMap<String, Entry>,
    pub(crate) serve: Serve,
    pub(crate) body: Bytes,
    /// The body after its content encodings.
    pub(crate) wire: Bytes,
    /// Whether to encode even for a wallet that does not offer the encoding.
    pub(crate) insist: bool,
    pub(crate) seen: Seen,
    /// The open connections, which end when this is dropped.
    pub(crate) connections: JoinSet<()>,
}

impl Site {
    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The sites of all running cases. No two share a name or an address, so whatever arrives
/// belongs to exactly one case.
#[derive(Default)]
pub(crate) struct Sites {
    open: Mutex<Vec<Arc<Site>>>,
    closed: Condvar,
}

impl Sites {
    /// Waits until no other case holds any of the site's names and addresses.
    pub(crate) fn open(&self, site: &Arc<Site>) {
        let apart = |other: &Arc<Site>| {
            other.names.is_disjoint(&site.names) && other.addresses.is_disjoint(&site.addresses)
        };
        let free = self
            .closed
            .wait_while(self.lock(), |open| !open.iter().all(apart));
        free.unwrap_or_else(PoisonError::into_inner)
            .push(Arc::clone(site));
    }

    pub(crate) fn close(&self, site: &Arc<Site>) {
        self.lock().retain(|other| !Arc::ptr_eq(other, site));
        site.state().connections.abort_all();
        self.closed.notify_all();
    }

    pub(crate) fn named(&self, name: &str) -> Option<Arc<Site>> {
        self.lock()
            .iter()
            .find(|site| site.names.contains(name))
            .cloned()
    }

    pub(crate) fn at(&self, address: IpAddr) -> Option<Arc<Site>> {
        let address = arrival(address);
        self.lock()
            .iter()
            .find(|site| site.addresses.contains(&address))
            .cloned()
    }

    /// Notes a connection to `destination`, and gives the site that it is for.
    pub(crate) fn connect(&self, destination: SocketAddr) -> Option<Arc<Site>> {
        let site = self.at(destination.ip())?;
        let destination = SocketAddr::new(arrival(destination.ip()), destination.port());
        site.state().seen.connections.push(destination);
        Some(site)
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Arc<Site>>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Where a connection to `address` arrives.
pub(crate) fn arrival(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
        other => other,
    }
}

/// The form in which names are compared.
pub(crate) fn plain_name(name: &str) -> String {
    name.trim_end_matches('.').to_ascii_lowercase()
}
