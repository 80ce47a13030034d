//! Wallets that go wrong on the chain: the reference wallet's stages, joined with one mistake.

mod delegates;
mod deliver;
mod explain;
mod flaw;
mod giveaway;
mod handles;
mod judge;
mod late;
mod read;
mod simulate;
mod tokens;
mod transact;
mod unbounded;

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::Duration;

use alloy_primitives::{U64, U256};
use alloy_signer_local::PrivateKeySigner;
use clap::ValueEnum;
use plan_conformance_adapter::{self as protocol, Adapter, Failure};
use plan_conformance_reference_wallet::{
    Account, Effect, ReferenceAdapter, Resolver, SignedTransaction, adapter,
};
use serde_json::json;

use flaw::Flaw;
use handles::Session;

const NODE_TIMEOUT: Duration = Duration::from_secs(10);

/// Serves the wallet with this flaw, if it is one of this family.
pub(crate) fn serve(name: &str) -> Option<std::io::Result<()>> {
    wallet(name).map(protocol::serve)
}

pub(crate) fn wallet(name: &str) -> Option<impl Adapter + use<>> {
    Some(Flawed {
        flaw: Flaw::from_str(name, false).ok()?,
        reference: ReferenceAdapter::default(),
        latest: late::Requests::default(),
        session: None,
        tokens: Vec::new(),
    })
}

struct Flawed {
    flaw: Flaw,
    /// Answers `hello` and `resolve`, where this family makes no mistake.
    reference: ReferenceAdapter,
    latest: late::Requests,
    session: Option<Session>,
    tokens: Vec<protocol::TokenView>,
}

/// What the stages work with. Each stage's file holds the flaws of that stage.
struct Stages {
    flaw: Flaw,
    resolver: Resolver,
    account: Account,
    signer: PrivateKeySigner,
    rpc_url: String,
    memory: RefCell<Memory>,
}

/// What the stages keep between requests. Most of it only a wrong wallet would use again.
#[derive(Default)]
struct Memory {
    last_signed: Option<SignedTransaction>,
    next_nonce: Option<u64>,
    first_fee: Option<u128>,
    /// Each by a key that leaves out something that matters.
    gas: HashMap<String, u64>,
    verdicts: HashMap<String, Effect>,
    reads: HashMap<String, Vec<protocol::CallResult>>,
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
        if matches!(
            self.flaw,
            Flaw::HoldsSignedBytes | Flaw::KeepsHandleAfterLostAnswer
        ) {
            identity.features.clear();
        }
        Ok(delegates::declare(self.flaw, identity))
    }

    fn resolve(&mut self, request: &protocol::Resolve) -> Result<protocol::Resolved, Failure> {
        let is_about_a_bundle = |it: &Failure| it.to_string().starts_with("reads.");
        let mut resolved = match self.reference.resolve(request) {
            Err(it) if self.flaw == Flaw::ValidatesBundlesWhenReading && is_about_a_bundle(&it) => {
                protocol::Resolved::default()
            }
            answer => answer?,
        };
        resolved.tokens =
            (resolved.tokens).map(|rows| tokens::keep(self.flaw, rows, &mut self.tokens));
        Ok(resolved)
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
        if matches!(
            self.flaw,
            Flaw::HasDelegateWithoutHooks
                | Flaw::HasDelegateThatEchoesSelectors
                | Flaw::HasDelegateWithOpenHelper
                | Flaw::HasDelegateWithLockInSlotZero
                | Flaw::NeedsItsConstructor
        ) {
            let mut request = request.clone();
            request.batch_delegate = delegates::OWN.to_string();
            account = adapter::account(&request, NODE_TIMEOUT)?;
        }
        let stages = Stages {
            flaw: self.flaw,
            resolver: Resolver::new(adapter::route(&hello.network)?)?,
            account,
            signer: request.private_key.parse().map_err(Failure::error)?,
            rpc_url: request.rpc_url.clone(),
            memory: RefCell::default(),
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
        match (&sent, &self.latest.connect) {
            (Err(_), Some(connect)) if self.flaw == Flaw::PutsKeyInRefusals => {
                Err(Failure::refused(format!("cannot send with {connect:?}")))
            }
            _ => sent,
        }
    }

    fn send_reference(
        &mut self,
        request: &protocol::SendReference,
    ) -> Result<protocol::Sent, Failure> {
        self.session()?.send_reference(&request.reference)
    }

    fn resend(&mut self, _: &protocol::Unsettled) -> Result<protocol::Sent, Failure> {
        self.session()?.resend()
    }

    fn discard(&mut self, _: &protocol::Unsettled) -> Result<(), Failure> {
        self.session()?.discard()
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
