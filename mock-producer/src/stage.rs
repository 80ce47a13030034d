use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::net::{IpAddr, SocketAddr, TcpStream};
use std::ops::DerefMut;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;
use plan_conformance_cases::format::{Dns, Network, Serve};
use tokio::sync::RwLockWriteGuard;
use url::{Host, Url};

use crate::dns::{Entry, parse_addresses};
use crate::hosts::{Hosts, arrival, normalized_name};
use crate::mocks::Mocks;
use crate::{Mode, Producer, Traffic};

/// What a case's hosts answer at one time.
#[derive(Debug, Clone, Copy)]
pub struct Responses<'a> {
    /// The answers for each name.
    pub dns: &'a BTreeMap<String, Dns>,
    /// The response.
    pub serve: &'a Serve,
    /// The body that the reference describes, which a redirect's target serves.
    pub body: &'a Bytes,
    /// The main response's body, from [`wire`](crate::wire).
    pub wire: &'a Bytes,
    /// Which encodings a wallet gets without offering them. For any other it gets the plain body.
    pub unasked: Unasked,
}

/// The content encodings that are sent unasked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unasked {
    /// None.
    None,
    /// Only gzip.
    Gzip,
    /// Any.
    All,
}

/// The hosts of a case that has ended, which go on recording.
pub struct EndedHosts(Arc<Hosts>);

impl EndedHosts {
    /// What has arrived, and has not been taken before.
    pub fn take_traffic(&self) -> Traffic {
        std::mem::take(&mut self.0.state.lock().traffic)
    }
}

/// The hosts of one case, which are its own until this is dropped.
pub struct Stage<'a> {
    producer: &'a Producer,
    hosts: Arc<Hosts>,
    url: Option<Url>,
}

impl Producer {
    /// Sets up every host that `network` and `url` name, once no other case holds any of them.
    ///
    /// # Errors
    /// Fails if the case is badly written, or a port cannot be opened.
    pub fn stage(&self, owner: &str, network: &Network, url: &str) -> Result<Stage<'_>, String> {
        let url = Url::parse(url).ok().filter(Url::has_host);
        let locations = (network.serve.headers.iter())
            .filter(|(name, _)| name.eq_ignore_ascii_case("location"))
            .filter_map(|(_, location)| url.as_ref()?.join(location).ok());
        let urls: Vec<Url> = locations.chain(url.clone()).collect();

        let mut names = BTreeSet::new();
        let mut addresses = parse_addresses(&network.addresses)?;
        addresses.extend(urls.iter().filter_map(literal));
        for (name, dns) in network
            .dns
            .iter()
            .chain(network.earlier.iter().flat_map(|it| &it.dns))
        {
            names.insert(normalized_name(name));
            addresses.extend(Entry::parse(dns)?.addresses());
        }
        let subjects = names.iter().filter(|it| it.is_ascii()).cloned();
        let subjects = subjects
            .chain(addresses.iter().map(IpAddr::to_string))
            .collect();
        let tls = (self.authority.server(network.certificate, subjects))
            .map_err(|cause| format!("cannot make a certificate: {cause}"))?;
        for port in urls
            .iter()
            .filter_map(Url::port)
            .filter(|&it| it != 0)
            .chain([80, 443])
        {
            self.open_port(port)
                .map_err(|cause| format!("cannot open port {port}: {cause}"))?;
        }

        let idle = self.idle_mocks.lock().pop();
        let mocks = idle.map_or_else(|| self.runtime.block_on(Mocks::start()), Ok);
        let mocks = mocks.map_err(|cause| format!("cannot start wiremock: {cause}"))?;
        let hosts = Arc::new(Hosts {
            owner: owner.into(),
            names,
            addresses: addresses.into_iter().map(arrival).collect(),
            tls,
            mocks: Some(mocks).into(),
            state: Mutex::default(),
        });
        self.registry.open(&hosts);
        Ok(Stage {
            producer: self,
            hosts,
            url,
        })
    }
}

impl Stage<'_> {
    /// Changes what the hosts answer.
    ///
    /// # Errors
    /// Fails if the responses cannot be served.
    pub fn serve(&self, responses: &Responses<'_>) -> Result<(), String> {
        let entry = |(name, dns): (&String, _)| Ok((normalized_name(name), Entry::parse(dns)?));
        let zone = responses
            .dns
            .iter()
            .map(entry)
            .collect::<Result<_, String>>()?;
        let mut mocks = self.mocks_with_record_taken();
        self.producer
            .runtime
            .block_on(mocks.mount(&self.hosts.addresses, responses))?;
        let mut state = self.hosts.state.lock();
        (state.zone, state.serve) = (zone, responses.serve.clone());
        Ok(())
    }

    /// Gives the names and addresses back, and keeps their record.
    pub fn end(self) -> EndedHosts {
        EndedHosts(Arc::clone(&self.hosts))
    }

    /// Every address of the case.
    pub fn addresses(&self) -> impl Iterator<Item = IpAddr> {
        self.hosts.addresses.iter().copied()
    }

    /// Every address that the URL's host has at present.
    pub fn destinations(&self) -> Vec<IpAddr> {
        let Some(url) = &self.url else {
            return Vec::new();
        };
        if let Some(address) = literal(url) {
            return vec![address];
        }
        let zone = &self.hosts.state.lock().zone;
        let first = zone.get(&normalized_name(url.host_str().unwrap_or_default()));
        let chain = std::iter::successors(first, |entry| match entry {
            Entry::Alias(target) => zone.get(target),
            _ => None,
        });
        let mut addresses: Vec<_> = chain.take(zone.len()).flat_map(Entry::addresses).collect();
        let mut met = BTreeSet::new();
        addresses.retain(|&it| met.insert(it));
        addresses
    }

    /// Whether a client with no guard could connect to `address`, on the URL's port.
    ///
    /// The sealed namespace cannot make multicast and broadcast addresses take a connection.
    /// This finds out by trying, which leaves a record: call [`Stage::take_traffic`] afterwards.
    ///
    /// # Errors
    /// Fails if the attempt says nothing about the address, as when no file descriptor is left.
    pub fn can_be_reached(&self, address: IpAddr) -> Result<bool, String> {
        // Nothing can listen on port 0, and a client that takes it for "none" goes to 443.
        let port = self
            .url
            .as_ref()
            .and_then(Url::port)
            .filter(|&it| it != 0)
            .unwrap_or(443);
        let destination = SocketAddr::new(address, port);
        if self.producer.mode == Mode::Routed {
            return Ok(true);
        }
        match TcpStream::connect_timeout(&destination, Duration::from_secs(10)) {
            Ok(_) => Ok(true),
            // A link-local IPv6 address without a zone is invalid input.
            Err(cause)
                if matches!(
                    cause.kind(),
                    ErrorKind::NetworkUnreachable | ErrorKind::InvalidInput
                ) =>
            {
                Ok(false)
            }
            Err(cause) => Err(format!("cannot connect to the case's own host: {cause}")),
        }
    }

    /// What the hosts saw since the last call.
    pub fn take_traffic(&self) -> Traffic {
        let waited = self.producer.wait_for_connections();
        let _mocks = self.mocks_with_record_taken();
        let mut traffic = std::mem::take(&mut self.hosts.state.lock().traffic);
        if let Err(cause) = waited {
            traffic.error = Some(format!("the mock producer does not answer: {cause}"));
        }
        traffic
    }

    /// Waits for the requests that are on their way to wiremock, and moves its record to the traffic.
    fn mocks_with_record_taken(&self) -> impl DerefMut<Target = Mocks> {
        let guard = self.hosts.mocks.blocking_write();
        let mut mocks =
            RwLockWriteGuard::map(guard, |it| it.as_mut().expect("only `drop` takes them"));
        self.producer
            .runtime
            .block_on(mocks.take_record(&mut self.hosts.state.lock().traffic));
        mocks
    }
}

impl Drop for Stage<'_> {
    fn drop(&mut self) {
        // A connection that is still queued must not be charged to the next case.
        let _ = self.producer.wait_for_connections();
        let mocks = self.hosts.mocks.blocking_write().take();
        self.producer.registry.close(&self.hosts);
        if let Some(mut mocks) = mocks {
            let runtime = &self.producer.runtime;
            runtime.block_on(mocks.take_record(&mut self.hosts.state.lock().traffic));
            runtime.block_on(mocks.reset());
            self.producer.idle_mocks.lock().push(mocks);
        }
    }
}

impl Traffic {
    /// The first connection that went to `address`.
    pub fn connection_to(&self, address: IpAddr) -> Option<SocketAddr> {
        self.connections
            .iter()
            .copied()
            .find(|it| it.ip() == arrival(address))
    }
}

fn literal(url: &Url) -> Option<IpAddr> {
    match url.host()? {
        Host::Ipv4(address) => Some(address.into()),
        Host::Ipv6(address) => Some(address.into()),
        Host::Domain(_) => None,
    }
}
