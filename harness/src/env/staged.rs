//! One run of one case: its variables, its wallet, and its hosts.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use plan_conformance_cases::format::{Dns, Network, Serve};
use plan_conformance_cases::{Bindings, Body, Case, Level, Standard};
use plan_conformance_mock_producer::{Mode, Producer, Scene, Seen, Stage};

use crate::outcome::Halt;
use crate::wallet::client::Wallet;

pub(crate) struct Trial<'a> {
    pub(crate) case: &'a Case,
    /// The name from which the run's hosts and key are derived.
    pub(crate) run: &'a str,
    pub(crate) standard: Standard,
    pub(crate) bindings: Bindings<'static>,
    pub(crate) wallet: &'a mut Wallet,
    /// `None` for a case without hosts.
    pub(crate) hosts: Option<Hosts<'a>>,
}

/// The test hosts of a network case.
pub(crate) struct Hosts<'a> {
    pub(crate) network: Network,
    producer: &'a Producer,
    /// Set up by the first offer.
    stage: Option<Stage<'a>>,
}

/// A body, ready for the wallet to ask for.
pub(crate) struct Offer {
    pub(crate) body: Body,
    /// The envelope, as the wallet gets it.
    pub(crate) reference: String,
    /// Where the body is, in a line for a failure's reader.
    pub(crate) description: String,
}

impl<'a> Trial<'a> {
    pub(crate) fn new(
        case: &'a Case,
        run: &'a str,
        standard: Standard,
        wallet: &'a mut Wallet,
        producer: Option<&'a Producer>,
    ) -> Result<Self, Halt> {
        let bindings = bindings(case, run);
        let hosts = match network(case, &bindings)? {
            Some(network) => Some(Hosts {
                network,
                producer: producer.ok_or(Halt::NotRun("the run has no network".into()))?,
                stage: None,
            }),
            None => None,
        };
        Ok(Self {
            case,
            run,
            standard,
            bindings,
            wallet,
            hosts,
        })
    }

    /// Builds the case's body, or a further one by name, and the reference to it. In a network
    /// case the hosts serve it from now on, as the case's `network` says.
    pub(crate) fn offer(&mut self, name: Option<&str>) -> Result<Offer, Halt> {
        let network = self
            .hosts
            .as_ref()
            .map(|it| it.network.clone())
            .unwrap_or_default();
        self.offer_as(name, &network.dns, &network.serve)
    }

    /// Like [`Trial::offer`], with other answers and another response. To change what the hosts
    /// serve under a reference that is already out, call this and drop the result.
    pub(crate) fn offer_as(
        &mut self,
        name: Option<&str>,
        dns: &BTreeMap<String, Dns>,
        serve: &Serve,
    ) -> Result<Offer, Halt> {
        let (case, mut bindings) = (self.case, self.bindings.clone());
        let body = case.body(name, &bindings)?;
        let mut description = format!("an inline body of {} bytes", body.bytes.len());
        if let Some(hosts) = &mut self.hosts {
            let url = case.url(&body, &bindings)?;
            let other = serve.body.as_deref().filter(|&it| Some(it) != name);
            let other = other.map(|it| case.body(Some(it), &bindings)).transpose()?;
            let scene = Scene {
                dns,
                serve,
                body: &body.bytes,
                other_body: other.as_ref().map(|it| &it.bytes[..]),
                insist: case.level(self.standard) == Some(Level::Open),
            };
            bindings.set("wire", hosts.play(&url, scene)?);
            if !url.starts_with("data:") {
                description = describe(&url, &hosts.destinations());
            }
        }
        Ok(Offer {
            reference: case.reference(&body, &bindings)?,
            body,
            description,
        })
    }

    /// What the hosts saw since the last call.
    pub(crate) fn take_seen(&self) -> Result<Seen, Halt> {
        let stage = self.hosts.as_ref().and_then(|it| it.stage.as_ref());
        let seen = stage.map(Stage::take_seen).unwrap_or_default();
        match (&seen.fault, seen.not_offered) {
            (Some(fault), _) => Err(Halt::Ours(fault.clone())),
            (_, Some(encoding)) => Err(Halt::NotApplicable(format!(
                "the wallet does not offer {encoding}"
            ))),
            _ => Ok(seen),
        }
    }
}

impl Hosts<'_> {
    /// Every address that the URL's host has at present.
    pub(crate) fn destinations(&self) -> Vec<IpAddr> {
        self.stage
            .as_ref()
            .map(Stage::destinations)
            .unwrap_or_default()
    }

    fn play(&mut self, url: &str, scene: Scene<'_>) -> Result<Vec<u8>, Halt> {
        let stage = match &mut self.stage {
            Some(stage) => return Ok(stage.play(scene).map_err(Halt::Ours)?.into()),
            empty => empty.insert(
                self.producer
                    .stage(&self.network, url)
                    .map_err(Halt::Ours)?,
            ),
        };
        // Clients go around a proxy for link-local addresses, and so onto their owner's network.
        if self.producer.mode() == Mode::Routed && stage.addresses().any(is_link_local) {
            return Err(Halt::NotApplicable(
                "link-local cases run only in sealed mode".into(),
            ));
        }
        let wire = stage.play(scene).map_err(Halt::Ours)?;
        let destinations = stage.destinations();
        if !destinations.is_empty() && !destinations.iter().any(|&it| stage.can_be_reached(it)) {
            let reason = "no client could connect to the address in sealed mode";
            return Err(Halt::NotApplicable(reason.into()));
        }
        stage.take_seen();
        Ok(if scene.serve.encoding.is_empty() {
            Vec::new()
        } else {
            wire.into()
        })
    }
}

/// The variables of the run of `case` that is called `run`.
pub(crate) fn bindings(case: &Case, run: &str) -> Bindings<'static> {
    #[cfg_attr(
        not(feature = "chain"),
        expect(unused_mut, reason = "only cases with an account set more")
    )]
    let mut bindings = case.bindings(run);
    #[cfg(feature = "chain")]
    if case.needs_chain() || case.operation().is_some() && case.has_reference() {
        bindings.set("sender", crate::anvil::account(run).address.into_bytes());
    }
    bindings
}

/// The case's `network`, with the usual answers for the run's own two names added.
pub(crate) fn network(case: &Case, bindings: &Bindings<'_>) -> Result<Option<Network>, Halt> {
    if !case.needs_network() {
        return Ok(None);
    }
    let mut network = case.network(bindings)?.unwrap_or_default();
    let value = |name| bindings.get(name).unwrap_or_default().to_owned();
    let earlier = network.earlier.as_mut().map(|it| &mut it.dns);
    for dns in earlier.into_iter().chain([&mut network.dns]) {
        let named: BTreeSet<_> = dns
            .keys()
            .map(|it| it.trim_end_matches('.').to_ascii_lowercase())
            .collect();
        for (host, address) in [("host", "public"), ("other_host", "other_public")] {
            if !named.contains(&value(host)) {
                dns.insert(value(host), Dns::Addresses(vec![value(address)]));
            }
        }
    }
    Ok(Some(network))
}

fn is_link_local(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    }
}

fn describe(url: &str, addresses: &[IpAddr]) -> String {
    let url = plan_conformance_reports::inert(url, 200);
    let addresses: Vec<_> = addresses.iter().map(IpAddr::to_string).collect();
    match addresses.split_last() {
        None => url,
        Some((only, [])) => format!("{url}, resolving to {only}"),
        Some((last, others)) => format!("{url}, resolving to {} and {last}", others.join(", ")),
    }
}
