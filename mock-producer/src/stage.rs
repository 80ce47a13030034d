use std::collections::{BTreeMap, BTreeSet};
use std::net::{IpAddr, SocketAddr, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use plan_conformance_cases::format::{Delivery, Dns, Network, Serve};
use url::{Host, Url};

use crate::dns::{Entry, parse_addresses};
use crate::site::{Site, arrival, plain_name};
use crate::{Mode, Producer, Seen, encoding, origin};

/// What a case's hosts answer at one time.
#[derive(Debug, Clone, Copy)]
pub struct Scene<'a> {
    /// The answers for each name.
    pub dns: &'a BTreeMap<String, Dns>,
    /// The response.
    pub serve: &'a Serve,
    /// The body that the reference describes, which a redirect's target serves.
    pub body: &'a [u8],
    /// What the response holds in its place, before any content encoding.
    pub other_body: Option<&'a [u8]>,
    /// Whether to encode even for a wallet that does not offer the encoding.
    pub insist: bool,
}

impl Scene<'_> {
    /// The response's body as it travels.
    ///
    /// # Errors
    /// Fails if the scene cannot be served.
    pub fn wire(&self) -> Result<Bytes, String> {
        let body = Bytes::copy_from_slice(self.other_body.unwrap_or(self.body));
        let wire = match self.serve.delivery {
            Delivery::Bomb | Delivery::HeldBomb => encoding::bomb(&self.serve.encoding),
            _ => encoding::encode(body, &self.serve.encoding),
        };
        wire.map_err(|cause| cause.to_string())
    }
}

/// The hosts of one case, which are its own until this is dropped.
pub struct Stage<'a> {
    producer: &'a Producer,
    site: Arc<Site>,
    url: Option<Url>,
}

impl Producer {
    /// Sets up every host that `network` and `url` name, once no other case holds any of them.
    ///
    /// # Errors
    /// Fails if the case is badly written, or a port cannot be opened.
    pub fn stage(&self, network: &Network, url: &str) -> Result<Stage<'_>, String> {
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
            names.insert(plain_name(name));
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

        let site = Arc::new(Site {
            names,
            addresses: addresses.into_iter().map(arrival).collect(),
            tls,
            state: Mutex::default(),
        });
        self.sites.open(&site);
        Ok(Stage {
            producer: self,
            site,
            url,
        })
    }
}

impl Stage<'_> {
    /// Changes what the hosts answer, and gives the body as it will travel.
    ///
    /// # Errors
    /// Fails if the scene cannot be served.
    pub fn play(&self, scene: Scene<'_>) -> Result<Bytes, String> {
        origin::headers(scene.serve).map_err(|cause| format!("headers: {cause}"))?;
        let statuses = [scene.serve.status, scene.serve.post.status];
        if statuses
            .iter()
            .flatten()
            .any(|it| !(200..1000).contains(it))
        {
            return Err("a status is from 200 to 999".into());
        }
        let entry = |(name, dns): (&String, _)| Ok((plain_name(name), Entry::parse(dns)?));
        let zone = scene.dns.iter().map(entry).collect::<Result<_, String>>()?;
        let wire = scene.wire()?;
        let mut state = self.site.state();
        state.zone = zone;
        state.serve = scene.serve.clone();
        state.body = match wire == scene.body {
            true => wire.clone(),
            false => Bytes::copy_from_slice(scene.body),
        };
        state.wire = wire.clone();
        state.insist = scene.insist;
        Ok(wire)
    }

    /// Every address of the case.
    pub fn addresses(&self) -> impl Iterator<Item = IpAddr> {
        self.site.addresses.iter().copied()
    }

    /// Every address that the URL's host has in the present scene.
    pub fn destinations(&self) -> Vec<IpAddr> {
        let Some(url) = &self.url else {
            return Vec::new();
        };
        if let Some(address) = literal(url) {
            return vec![address];
        }
        let zone = &self.site.state().zone;
        let first = zone.get(&plain_name(url.host_str().unwrap_or_default()));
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
    /// This finds out by trying, which leaves a record: call [`Stage::take_seen`] afterwards.
    pub fn can_be_reached(&self, address: IpAddr) -> bool {
        // Nothing can listen on port 0, and a client that takes it for "none" goes to 443.
        let port = self
            .url
            .as_ref()
            .and_then(Url::port)
            .filter(|&it| it != 0)
            .unwrap_or(443);
        let destination = SocketAddr::new(address, port);
        self.producer.mode == Mode::Routed
            || TcpStream::connect_timeout(&destination, Duration::from_secs(10)).is_ok()
    }

    /// What the hosts saw since the last call.
    pub fn take_seen(&self) -> Seen {
        let settled = self.producer.settle();
        let mut seen = std::mem::take(&mut self.site.state().seen);
        if let Err(cause) = settled {
            seen.fault = Some(format!("the mock producer does not answer: {cause}"));
        }
        seen
    }
}

impl Drop for Stage<'_> {
    fn drop(&mut self) {
        // A connection that is still queued must not be laid at the next holder's door.
        let _ = self.producer.settle();
        self.producer.sites.close(&self.site);
    }
}

impl Seen {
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
