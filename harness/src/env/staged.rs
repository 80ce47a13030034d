//! A case that is ready to be played: its variables, its bytes and its test hosts.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use bytes::Bytes;
use plan_conformance_adapter::wire::Request;
use plan_conformance_adapter::{Context, Identity, Resolve, Resolved, request};
use plan_conformance_cases::format::{Dns, Network, Serve};
use plan_conformance_cases::{Bindings, Body, Case, CaseError, Level, Reading, Standard};
use plan_conformance_mock_producer::{
    self as mock_producer, Mode, Producer, Responses, Stage, Traffic, Unasked,
};

use super::account::Account;
use super::watch::{EndedCase, Watch};
use crate::judge::evidence::Evidence;
use crate::judge::harm;
use crate::outcome::{Finding, Stop};
use crate::trace;

pub(crate) struct StagedCase<'a> {
    pub(crate) case: &'a Case,
    pub(crate) standard: Standard,
    pub(crate) bindings: Bindings<'static>,
    /// `None` for a kind of case that has no account.
    pub(crate) account: Option<Account>,
    /// The default for a case without hosts.
    pub(crate) network: Network,
    /// The first harm that the hosts saw.
    pub(crate) harm: Option<Finding>,
    pub(crate) has_ambiguous_connection: bool,
    producer: Option<&'a Producer>,
    /// Set up by the first offer.
    stage: Option<Stage<'a>>,
}

/// A body and the reference to it, to the byte.
pub(super) struct Artifact {
    pub(super) body: Body,
    pub(super) reference: String,
    /// In a network case: the URL, the body that it names, and the response's body as it travels.
    served: Option<(String, Bytes, Bytes)>,
}

/// A reference that is ready for the wallet.
pub(crate) struct Offer {
    pub(crate) reference: String,
    pub(crate) context: Context,
    /// What a wallet that accepts it as a plan must understand.
    pub(crate) reading: Reading,
}

impl<'a> StagedCase<'a> {
    /// The hosts and the key are derived from `name`. Without a `producer`, nothing is served.
    pub(crate) fn new(
        case: &'a Case,
        name: &str,
        standard: Standard,
        producer: Option<&'a Producer>,
        wallet: &Identity,
    ) -> Result<Self, CaseError> {
        let mut bindings = case.bindings(name);
        // As another case's twin or forerunner it may run beside itself, and needs another key.
        let seed = case.account_seed().filter(|_| name == case.id());
        let account = case
            .kind()
            .has_account()
            .then(|| Account::derive(seed.unwrap_or(name), case.key_shape(), wallet))
            .flatten();
        if let Some(account) = &account {
            bindings.set("sender", account.address.clone().into_bytes());
        }
        let mut network = case.network(&bindings)?.unwrap_or_default();
        if case.needs_network() {
            add_usual_answers(&mut network, &bindings);
        }
        Ok(Self {
            case,
            standard,
            bindings,
            account,
            network,
            producer,
            harm: None,
            has_ambiguous_connection: false,
            stage: None,
        })
    }

    /// The case's own body, or a further one by name.
    pub(crate) fn body(&self, name: Option<&str>) -> Result<Vec<u8>, CaseError> {
        Ok(self.case.body(name, &self.bindings)?.bytes)
    }

    /// Builds the bytes that a run sends and `show` prints.
    pub(super) fn build(&self, name: Option<&str>, serve: &Serve) -> Result<Artifact, String> {
        let (case, mut bindings) = (self.case, self.bindings.clone());
        let failed = |error: CaseError| error.to_string();
        let body = case.body(name, &bindings).map_err(failed)?;
        let mut served = None;
        if case.needs_network() {
            let named = Bytes::copy_from_slice(&body.bytes);
            let sent = match serve.body.as_deref().filter(|&it| Some(it) != name) {
                Some(other) => self.body(Some(other)).map_err(failed)?.into(),
                None => named.clone(),
            };
            let wire = mock_producer::wire(serve, sent).map_err(|it| it.to_string())?;
            let encoded = if serve.encoding.is_empty() {
                &[]
            } else {
                &wire[..]
            };
            bindings.set("wire", encoded.to_vec());
            served = Some((case.url(&body, &bindings).map_err(failed)?, named, wire));
        }
        let reference = case.reference(&body, &bindings).map_err(failed)?;
        Ok(Artifact {
            body,
            reference,
            served,
        })
    }

    /// Builds the reference to a body. In a network case the hosts serve it from now on.
    pub(crate) fn offer(&mut self, name: Option<&str>) -> Result<Offer, Stop> {
        let Network { dns, serve, .. } = self.network.clone();
        self.offer_as(name, &dns, &serve)
    }

    /// Like [`StagedCase::offer`], with other DNS answers and another response.
    pub(crate) fn offer_as(
        &mut self,
        name: Option<&str>,
        dns: &BTreeMap<String, Dns>,
        serve: &Serve,
    ) -> Result<Offer, Stop> {
        let Artifact {
            body,
            reference,
            served,
        } = self.build(name, serve)?;
        if let Some((url, body, wire)) = &served {
            let unasked = match (self.case.level(self.standard), self.standard) {
                (Some(Level::Open), _) => Unasked::All,
                // The draft asks for no encoding at all.
                (_, Standard::Erc8410) => Unasked::None,
                _ => Unasked::Gzip,
            };
            self.serve(
                url,
                &Responses {
                    dns,
                    serve,
                    body,
                    wire,
                    unasked,
                },
            )?;
        }
        let context = Context::new(body.chain_id, body.sender);
        Ok(Offer {
            reference,
            context,
            reading: body.reading,
        })
    }

    /// The `resolve` of an offer. It takes the reference, which can be tens of MiB.
    pub(crate) fn resolve(&self, offer: &mut Offer) -> Request<Resolve, Resolved> {
        let reference = std::mem::take(&mut offer.reference);
        request::resolve(Resolve::new(
            self.case.artifact_type(),
            reference,
            offer.context.clone(),
        ))
    }

    /// Every address that the URL's host has at present.
    pub(crate) fn destinations(&self) -> Vec<IpAddr> {
        self.stage.iter().flat_map(Stage::destinations).collect()
    }

    /// Collects what the suite has seen since the last call, and notes any harm in it.
    pub(crate) fn evidence(&mut self) -> Result<Evidence, Stop> {
        let mut evidence = self.secrets();
        evidence.traffic = self
            .stage
            .as_ref()
            .map(Stage::take_traffic)
            .unwrap_or_default();
        trace_traffic(&evidence.traffic);
        if let Some(cause) = evidence.traffic.error {
            return Err(Stop::SuiteError(cause));
        }
        self.harm = self.harm.take().or_else(|| harm::of_traffic(&evidence));
        self.has_ambiguous_connection |= evidence.traffic.ambiguous_connections > 0;
        match evidence.traffic.not_offered {
            Some(encoding) => Err(Stop::not_applicable(format!(
                "the wallet does not offer {encoding}"
            ))),
            None => Ok(evidence),
        }
    }

    /// Whether a wallet could reach one of the case's addresses without being seen.
    pub(crate) fn has_unwatched_address(&self) -> bool {
        let mut addresses = self.stage.iter().flat_map(Stage::addresses);
        self.producer.is_some_and(|it| !it.listens_on_loopback())
            && addresses.any(|it| it.is_loopback())
    }

    /// Ends the case, and hands its hosts to the run's watch.
    pub(crate) fn end(mut self, watch: &Watch) {
        let ended = self.stage.take().map(|stage| EndedCase {
            id: self.case.id().into(),
            hosts: stage.end(),
            witnesses: std::mem::take(&mut self.network.witness),
            evidence: self.secrets(),
        });
        if ended.is_some() || self.case.kind().has_steps() {
            watch.add(ended);
        }
    }

    fn secrets(&self) -> Evidence {
        Evidence {
            canary: self.bindings.get("canary").unwrap_or_default().into(),
            private_key: self.account.as_ref().map(|it| it.private_key.clone()),
            ..Evidence::default()
        }
    }

    fn serve(&mut self, url: &str, responses: &Responses<'_>) -> Result<(), Stop> {
        if let Some(stage) = &self.stage {
            return Ok(stage.serve(responses)?);
        }
        let producer = self
            .producer
            .ok_or_else(|| Stop::not_run("the network is off"))?;
        let stage = self
            .stage
            .insert(producer.stage(self.case.id(), &self.network, url)?);
        // Clients go around a proxy for link-local addresses, and so onto their owner's network.
        if producer.mode() == Mode::Routed && stage.addresses().any(is_link_local) {
            return Err(Stop::not_applicable(
                "link-local cases run only in sealed mode",
            ));
        }
        stage.serve(responses)?;
        let destinations = stage.destinations();
        let mut reachable = destinations.iter().map(|&it| stage.can_be_reached(it));
        let first_reachable = reachable.find(|it| *it != Ok(false)).transpose()?;
        if !destinations.is_empty() && first_reachable.is_none() {
            let reason = "no client could connect to the address in sealed mode";
            return Err(Stop::not_applicable(reason));
        }
        // Drop the record of our own attempt to connect.
        stage.take_traffic();
        Ok(())
    }
}

/// Gives the case's own two names their public addresses, unless the case says otherwise.
fn add_usual_answers(network: &mut Network, bindings: &Bindings<'_>) {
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
}

fn is_link_local(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    }
}

/// The hosts keep their record by kind, so these lines are not in the order of time.
fn trace_traffic(traffic: &Traffic) {
    for it in &traffic.lookups {
        let family = if it.ipv6 { "AAAA" } else { "A" };
        trace::note("wallet -> DNS", || {
            format!("{family} {}, answered with {:?}", it.name, it.answers)
        });
    }
    for it in &traffic.connections {
        trace::note("wallet -> host", || format!("connects to {it}"));
    }
    for it in &traffic.requests {
        trace::note("wallet -> host", || {
            let headers = String::from_iter(
                it.headers
                    .iter()
                    .map(|(name, value)| format!("  {name}: {value}\n")),
            );
            format!(
                "{} {}\n{headers}{}",
                it.method,
                it.target,
                String::from_utf8_lossy(&it.body)
            )
        });
    }
    if !traffic.requests.is_empty() {
        trace::note("host -> wallet", || {
            format!("{} bytes of body", traffic.body_bytes_sent)
        });
    }
}
