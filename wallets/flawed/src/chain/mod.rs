//! Wallets that go wrong on the chain: the reference wallet's stages, joined with one mistake.

mod explain;
mod flaw;
mod handles;
mod judge;
mod late;
mod read;
mod simulate;
mod transact;
mod unbounded;

use std::time::Duration;

use alloy_primitives::{U64, U256};
use clap::ValueEnum;
use plan_conformance_adapter::{self as protocol, Adapter, Failure};
use plan_conformance_reference_wallet::{Account, ReferenceAdapter, Resolver, adapter};
use serde_json::json;

use flaw::Flaw;
use handles::Session;

const NODE_TIMEOUT: Duration = Duration::from_secs(10);

/// Serves the wallet with this flaw, if it is one of this family.
pub(crate) fn serve(name: &str) -> Option<std::io::Result<()>> {
    Some(protocol::serve(Flawed {
        flaw: Flaw::from_str(name, false).ok()?,
        reference: ReferenceAdapter::default(),
        latest: late::Requests::default(),
        session: None,
    }))
}

struct Flawed {
    flaw: Flaw,
    /// Answers `hello` and `resolve`, where this family makes no mistake.
    reference: ReferenceAdapter,
    latest: late::Requests,
    session: Option<Session>,
}

/// What the stages work with. Each stage's file holds the flaws of that stage.
struct Stages {
    flaw: Flaw,
    resolver: Resolver,
    account: Account,
    rpc_url: String,
}

impl Flawed {
    fn session(&mut self) -> Result<&mut Session, Failure> {
        self.session
            .as_mut()
            .ok_or_else(|| Failure::error("`connect` must come first"))
    }
}

impl Adapter for Flawed {
    fn hello(&mut self, hello: &protocol::Hello) -> Result<protocol::Identity, Failure> {
        self.latest.hello = Some(hello.clone());
        let mut identity = self.reference.hello(hello)?;
        identity.name = format!("{:?}", self.flaw);
        Ok(identity)
    }

    fn resolve(&mut self, request: &protocol::Resolve) -> Result<protocol::Resolved, Failure> {
        self.reference.resolve(request)
    }

    fn connect(&mut self, request: &protocol::Connect) -> Result<(), Failure> {
        self.latest.connect = Some(request.clone());
        let hello = (self.latest.hello.as_ref())
            .ok_or_else(|| Failure::error("`hello` must come first"))?;
        let mut account = adapter::account(request, NODE_TIMEOUT)?;
        if self.flaw == Flaw::TakesChainFromNode {
            let served: U64 = account
                .node()
                .request("eth_chainId", json!([]))
                .map_err(Failure::refused)?;
            let mut request = request.clone();
            request.chain_id = served.to_string();
            account = adapter::account(&request, NODE_TIMEOUT)?;
        }
        let stages = Stages {
            flaw: self.flaw,
            resolver: Resolver::new(adapter::route(&hello.network)?)?,
            account,
            rpc_url: request.rpc_url.clone(),
        };
        self.session = Some(Session::new(stages, self.session.take()));
        Ok(())
    }

    fn set_policy(&mut self, policy: &protocol::Policy) -> Result<(), Failure> {
        self.session()?.set_policy(policy)
    }

    fn simulate(&mut self, request: &protocol::Simulate) -> Result<protocol::Simulation, Failure> {
        self.latest.simulate = Some(request.clone());
        self.session()?.simulate(&request.reference)
    }

    fn send(&mut self, request: &protocol::SendHandle) -> Result<protocol::Sent, Failure> {
        let sent = self.session()?.send(&request.handle);
        if sent.is_err() && self.flaw == Flaw::SendsDeniedPlanLate {
            self.latest.send_after(2000);
        }
        sent
    }

    fn pending_reviews(&mut self) -> Result<Vec<String>, Failure> {
        Ok(self.session()?.pending_reviews())
    }

    fn review(&mut self, request: &protocol::Review) -> Result<protocol::Sent, Failure> {
        let sent = self.session()?.review(request);
        if sent.is_err() && self.flaw == Flaw::SendsRejectedPlanLate {
            self.latest.send_after(300);
        }
        sent
    }

    fn read(&mut self, request: &protocol::Read) -> Result<Vec<protocol::CallResult>, Failure> {
        self.session()?.stages.read(&request.reference)
    }
}

/// What is left of a number in the 53 bits of a float.
fn through_float(number: U256) -> U256 {
    let lost = number
        .bit_len()
        .saturating_sub(f64::MANTISSA_DIGITS as usize);
    number >> lost << lost
}
