//! Wallets whose fetcher lacks one guard, or has one that is too strict.
//!
//! They share one plain, blocking client, in which each guard asks whether it is switched off.

mod admission;
mod body;
mod client;
mod flaw;
mod http;
mod network;
mod stream;
mod tls;

use std::collections::HashMap;
use std::io;
use std::time::Duration;

use clap::ValueEnum;
use plan_conformance_adapter::{Adapter, Failure, Hello, Identity, Resolve, Resolved};
use plan_conformance_contract::{ArtifactType, Plan, Reference};
use plan_conformance_reference_wallet::adapter::plan_view;
use plan_conformance_reference_wallet::fetch::{Fetcher, Route};
use serde::Deserialize;

use body::Claims;
use client::Client;
use flaw::Flaw;

/// A refusal's cause.
type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Serves the wallet with this flaw, if it is one of this family.
pub(crate) fn serve(name: &str) -> Option<io::Result<()>> {
    Some(plan_conformance_adapter::serve(Wallet {
        name: name.to_owned(),
        flaw: Flaw::from_str(name, false).ok()?,
        client: None,
        hello: None,
        cache: HashMap::new(),
    }))
}

struct Wallet {
    name: String,
    flaw: Flaw,
    client: Option<Client>,
    hello: Option<Hello>,
    cache: HashMap<String, Vec<u8>>,
}

/// The contract's parser would refuse a bad URL before a flawed guard could let it through.
#[derive(Deserialize)]
struct Envelope {
    artifact_type: String,
    url: String,
    integrity: Option<body::Integrity>,
    bytes: Option<u64>,
    instruction: Option<String>,
}

impl Adapter for Wallet {
    fn hello(&mut self, hello: &Hello) -> std::result::Result<Identity, Failure> {
        self.client = Some(Client::new(self.flaw, hello).map_err(Failure::error)?);
        self.hello = Some(hello.clone());
        let version = env!("CARGO_PKG_VERSION");
        Ok(Identity::new(&self.name, version, ["fetch"]))
    }

    fn resolve(&mut self, request: &Resolve) -> std::result::Result<Resolved, Failure> {
        let body = self.body(&request.reference).map_err(|cause| {
            match cause.is::<client::Expired>() && !self.flaw.has(Flaw::NeverSaysExpired) {
                true => Failure::expired(cause),
                false => Failure::refused(cause),
            }
        })?;
        // With its padding, a body would meet the parser's own cap and hide a missing one here.
        let plan = Plan::parse(body.trim_ascii_end()).map_err(Failure::refused)?;
        Ok(Resolved::plan(plan_view(&plan)))
    }
}

impl Wallet {
    fn body(&mut self, reference: &str) -> Result<Vec<u8>> {
        let client = self.client.as_mut().ok_or("`hello` must come first")?;
        let envelope: Envelope = serde_json::from_str(reference)?;
        if envelope.artifact_type != ArtifactType::ExecutionPlan.name() {
            return Err("the reference is not to a plan".into());
        }
        if self.flaw.has(Flaw::PreviewsLinks) {
            let words = envelope.instruction.iter().flat_map(|it| it.split(' '));
            for link in words.filter(|it| it.starts_with("https://")) {
                // A preview that fails is simply not shown.
                let _ = client.get(link, &Claims::default());
            }
        }
        if envelope.url.starts_with("data:") {
            let reference = Reference::parse(reference, ArtifactType::ExecutionPlan)?;
            return Ok(Fetcher::new(Route::Offline)?.body(&reference)?);
        }
        if let Some(body) = self.cache.get(&envelope.url) {
            return Ok(body.clone());
        }
        let claims = Claims::new(self.flaw, envelope.integrity, envelope.bytes)?;
        let body = client.get(&envelope.url, &claims);
        let is_name = url::Url::parse(&envelope.url).is_ok_and(|it| it.domain().is_some());
        let tries_again = self.flaw == Flaw::FetchesAfterRefusing
            || (self.flaw == Flaw::FetchesNameAfterRefusing && is_name);
        if let (Err(_), true, Some(hello)) = (&body, tries_again, &self.hello) {
            let (mut unguarded, url) = (Client::new(Flaw::Unguarded, hello)?, envelope.url.clone());
            std::thread::spawn(move || {
                std::thread::sleep(Duration::from_millis(50));
                unguarded.get(&url, &claims)
            });
        }
        let body = body?;
        if self.flaw.has(Flaw::CachesByUrl) {
            self.cache.insert(envelope.url, body.clone());
        }
        Ok(body)
    }
}
