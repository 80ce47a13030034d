//! The names and addresses that each running case holds.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use parking_lot::{Condvar, Mutex};
use plan_conformance_cases::format::Serve;
use tokio::sync::RwLock;
use tokio::task::JoinSet;

use crate::Traffic;
use crate::dns::Entry;
use crate::mocks::Mocks;

/// The hosts of one case.
pub(crate) struct Hosts {
    pub(crate) names: BTreeSet<String>,
    /// As a listener sees them: see [`arrival`].
    pub(crate) addresses: BTreeSet<IpAddr>,
    pub(crate) tls: Arc<rustls::ServerConfig>,
    /// `None` while the case is not running. A request holds the lock until wiremock has recorded it.
    pub(crate) mocks: RwLock<Option<Mocks>>,
    pub(crate) state: Mutex<State>,
}

#[derive(Default)]
pub(crate) struct State {
    pub(crate) zone: BTreeMap<String, Entry>,
    pub(crate) serve: Serve,
    pub(crate) traffic: Traffic,
    /// The open connections, which end when this is dropped.
    pub(crate) connections: JoinSet<()>,
}

/// The hosts of all running cases. No two share a name or an address, so whatever arrives
/// belongs to exactly one case.
#[derive(Default)]
pub(crate) struct Registry {
    open: Mutex<Vec<Arc<Hosts>>>,
    closed: Condvar,
}

impl Registry {
    /// Waits until no other case holds any of these names and addresses.
    pub(crate) fn open(&self, hosts: &Arc<Hosts>) {
        let apart = |other: &Arc<Hosts>| {
            other.names.is_disjoint(&hosts.names) && other.addresses.is_disjoint(&hosts.addresses)
        };
        let mut open = self.open.lock();
        self.closed
            .wait_while(&mut open, |open| !open.iter().all(apart));
        open.push(Arc::clone(hosts));
    }

    pub(crate) fn close(&self, hosts: &Arc<Hosts>) {
        self.open.lock().retain(|other| !Arc::ptr_eq(other, hosts));
        hosts.state.lock().connections.abort_all();
        self.closed.notify_all();
    }

    pub(crate) fn named(&self, name: &str) -> Option<Arc<Hosts>> {
        self.open
            .lock()
            .iter()
            .find(|hosts| hosts.names.contains(name))
            .cloned()
    }

    pub(crate) fn at(&self, address: IpAddr) -> Option<Arc<Hosts>> {
        let address = arrival(address);
        self.open
            .lock()
            .iter()
            .find(|hosts| hosts.addresses.contains(&address))
            .cloned()
    }

    /// Notes a connection to `destination`, and gives the hosts that it reaches.
    pub(crate) fn connect(&self, destination: SocketAddr) -> Option<Arc<Hosts>> {
        let hosts = self.at(destination.ip())?;
        let destination = SocketAddr::new(arrival(destination.ip()), destination.port());
        hosts.state.lock().traffic.connections.push(destination);
        Some(hosts)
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
pub(crate) fn normalized_name(name: &str) -> String {
    name.trim_end_matches('.').to_ascii_lowercase()
}
