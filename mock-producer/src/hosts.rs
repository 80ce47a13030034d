//! The names and addresses of each case. They stay on record after the case has ended.

use std::collections::{BTreeMap, BTreeSet, HashMap};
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
    /// The case that they belong to.
    pub(crate) owner: String,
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

/// The hosts of all cases so far. No two running cases share a name or an address.
#[derive(Default)]
pub(crate) struct Registry {
    index: Mutex<Index>,
    closed: Condvar,
    /// The connections that cannot be traced to a case.
    pub(crate) untraced: Mutex<Vec<SocketAddr>>,
}

#[derive(Default)]
struct Index {
    running: Vec<Arc<Hosts>>,
    /// The latest holder of each name.
    names: HashMap<String, Arc<Hosts>>,
    /// The latest holder of each address, and whether another case held it before.
    addresses: HashMap<IpAddr, (Arc<Hosts>, bool)>,
}

/// A connection that is on record.
pub(crate) struct Connection {
    registry: Arc<Registry>,
    pub(crate) to: SocketAddr,
    /// The hosts that it is charged to; `None` while it is untraced.
    pub(crate) hosts: Option<Arc<Hosts>>,
    /// Whether a running case held the address.
    pub(crate) is_during_case: bool,
    /// Whether it could also be a late one of another case that had the address.
    is_ambiguous: bool,
}

impl Registry {
    /// Waits until no other case holds any of these names and addresses.
    pub(crate) fn open(&self, hosts: &Arc<Hosts>) {
        let apart = |other: &Arc<Hosts>| {
            other.names.is_disjoint(&hosts.names) && other.addresses.is_disjoint(&hosts.addresses)
        };
        let mut index = self.index.lock();
        self.closed
            .wait_while(&mut index, |it| !it.running.iter().all(apart));
        index.running.push(Arc::clone(hosts));
        for name in &hosts.names {
            index.names.insert(name.clone(), Arc::clone(hosts));
        }
        for &address in &hosts.addresses {
            let earlier = index.addresses.get(&address);
            let is_shared =
                earlier.is_some_and(|(it, is_shared)| *is_shared || it.owner != hosts.owner);
            index
                .addresses
                .insert(address, (Arc::clone(hosts), is_shared));
        }
    }

    pub(crate) fn close(&self, hosts: &Arc<Hosts>) {
        self.index
            .lock()
            .running
            .retain(|it| !Arc::ptr_eq(it, hosts));
        hosts.state.lock().connections.abort_all();
        self.closed.notify_all();
    }

    pub(crate) fn named(&self, name: &str) -> Option<Arc<Hosts>> {
        self.index.lock().names.get(name).cloned()
    }

    /// Records a connection to `destination`.
    pub(crate) fn connect(self: &Arc<Self>, destination: SocketAddr) -> Connection {
        let to = SocketAddr::new(arrival(destination.ip()), destination.port());
        let index = self.index.lock();
        let holder = index.addresses.get(&to.ip());
        let is_during_case = index
            .running
            .iter()
            .any(|it| it.addresses.contains(&to.ip()));
        let (hosts, is_ambiguous) = match holder {
            Some((hosts, is_shared)) if !is_shared || is_during_case => {
                (Some(Arc::clone(hosts)), *is_shared)
            }
            _ => (None, false),
        };
        let connection = Connection {
            registry: Arc::clone(self),
            to,
            hosts,
            is_during_case,
            is_ambiguous,
        };
        connection.with_list(|list| keep(list, to));
        if let (Some(hosts), true) = (&connection.hosts, is_ambiguous) {
            hosts.state.lock().traffic.ambiguous_connections += 1;
        }
        connection
    }
}

impl Connection {
    /// Charges it to the case that has `name`, which the client gave in TLS or in `Host`.
    pub(crate) fn identify(&mut self, name: &str) {
        let named = self.registry.named(&normalized_name(name));
        let Some(named) = named.filter(|it| it.addresses.contains(&self.to.ip())) else {
            return;
        };
        if let (Some(hosts), true) = (&self.hosts, std::mem::take(&mut self.is_ambiguous)) {
            let count = &mut hosts.state.lock().traffic.ambiguous_connections;
            *count = count.saturating_sub(1);
        }
        if self
            .hosts
            .as_ref()
            .is_none_or(|it| !Arc::ptr_eq(it, &named))
        {
            let to = self.to;
            self.with_list(|list| {
                _ = list
                    .iter()
                    .rposition(|&it| it == to)
                    .map(|it| list.remove(it))
            });
            self.hosts = Some(named);
            self.with_list(|list| keep(list, to));
        }
    }

    fn with_list(&self, change: impl FnOnce(&mut Vec<SocketAddr>)) {
        match &self.hosts {
            Some(hosts) => change(&mut hosts.state.lock().traffic.connections),
            None => change(&mut self.registry.untraced.lock()),
        }
    }
}

/// A wallet that connects without end must not fill the record. Each destination is still kept.
fn keep(list: &mut Vec<SocketAddr>, to: SocketAddr) {
    if list.len() < 1000 || !list.contains(&to) {
        list.push(to);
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
