//! The reference implementations of the sibling contracts: a signer of typed-data requests, a
//! txKit wallet, a Web3MCP host and a wallet of EIP-5792. [`FullAdapter`] puts them and the
//! reference wallet behind one adapter.
//!
//! This crate serves the `plan-conformance` program, and its items may change in any release.

pub mod calls;
pub mod txkit;
pub mod typed_data;
pub mod web3mcp;

use std::time::Duration;

use alloy_primitives::keccak256;
use plan_conformance_adapter::calls::{Order, Query};
use plan_conformance_adapter::txkit::{Assessment, Batch, Offer, SendCalls, Status, Valid};
use plan_conformance_adapter::typed_data::{Check, Digests, Released, Sign};
use plan_conformance_adapter::web3mcp::{
    Discover, Discovered, HandedOff, Invoke, Prepared, Reading, Tools,
};
use plan_conformance_adapter::{
    self as adapter, Adapter, CallResult, Connect, Decision, Failure, Hello, Identity, Policy,
    Read, Resolve, Resolved, Review, SendHandle, Sent, Sibling, Simulate, Simulation,
};
use plan_conformance_reference_wallet::adapter::{account, route};
use plan_conformance_reference_wallet::{Node, ReferenceAdapter};
use plan_conformance_siblings::web3mcp::Manifest;

use crate::calls::CallsWallet;
use crate::typed_data::Signer;
use crate::web3mcp::Host;

/// Every profile, as `plan-conformance adapter` answers it.
#[derive(Default)]
pub struct FullAdapter {
    plans: ReferenceAdapter,
    signer: Option<Signer>,
    host: Option<Host>,
    /// The last `connect`, until a request of `calls` makes a wallet of it.
    connection: Option<Connect>,
    calls: Option<CallsWallet>,
    connections: u64,
    node_timeout: Duration,
}

impl FullAdapter {
    /// The wallet of the profile `calls`, for the account of the last `connect`.
    pub fn calls(&mut self) -> Result<&mut CallsWallet, Failure> {
        if let Some(connection) = self.connection.take() {
            let secret = keccak256(format!("{} {}", connection.private_key, self.connections));
            self.calls = Some(CallsWallet::new(
                account(&connection, self.node_timeout)?,
                secret,
            ));
        }
        (self.calls.as_mut()).ok_or_else(|| Failure::error("`connect` must come first"))
    }

    fn host(&mut self) -> Result<&mut Host, Failure> {
        (self.host.as_mut()).ok_or_else(|| Failure::error("`web3mcp_connect` must come first"))
    }
}

macro_rules! forward_to_reference_wallet {
    ($($operation:ident($($request:ty)?) -> $answer:ty;)*) => {$(
        forward_to_reference_wallet!(@one $operation, $answer $(, request: $request)?);
    )*};
    (@one $operation:ident, $answer:ty $(, $name:ident: $request:ty)?) => {
        fn $operation(&mut self $(, $name: &$request)?) -> Result<$answer, Failure> {
            self.plans.$operation($($name)?)
        }
    };
}

#[deny(clippy::missing_trait_methods)]
impl Adapter for FullAdapter {
    fn hello(&mut self, hello: &Hello) -> Result<Identity, Failure> {
        self.signer = Some(Signer::new(route(&hello.network)?)?);
        self.node_timeout = Duration::from_millis(hello.timeout_ms / 3);
        let mut identity = self.plans.hello(hello)?;
        for sibling in Sibling::ALL {
            let features: &[&str] = match sibling {
                Sibling::TypedData => &["clock", "delivery"],
                Sibling::Txkit => &["echo", "review", "send_calls", "status"],
                Sibling::Web3mcp => &["host"],
            };
            identity.profiles.push(sibling.name().into());
            identity
                .features
                .extend(features.iter().map(|&it| it.into()));
        }
        identity.profiles.push("calls".into());
        Ok(calls::FEATURES
            .into_iter()
            .fold(identity, Identity::with_feature))
    }

    forward_to_reference_wallet! {
        resolve(Resolve) -> Resolved;
        set_policy(Policy) -> ();
        simulate(Simulate) -> Simulation;
        send(SendHandle) -> Sent;
        send_reference(adapter::SendReference) -> Sent;
        resend(adapter::Unsettled) -> Sent;
        discard(adapter::Unsettled) -> ();
        pending_reviews() -> Vec<String>;
        read(Read) -> Vec<CallResult>;
    }

    fn connect(&mut self, request: &Connect) -> Result<(), Failure> {
        (self.connection, self.calls) = (Some(request.clone()), None);
        self.connections += 1;
        self.plans.connect(request)
    }

    fn review(&mut self, review: &Review) -> Result<Sent, Failure> {
        match &mut self.calls {
            Some(calls) => calls
                .decide(&review.review, review.decision == Decision::Approve)
                .map(Sent::accepted),
            None => self.plans.review(review),
        }
    }

    fn calls_send(&mut self, order: &Order) -> Result<Sent, Failure> {
        Ok(Sent::queued(self.calls()?.queue(&order.params)?, None))
    }

    fn calls_request(&mut self, query: &Query) -> Result<serde_json::Value, Failure> {
        self.calls()?.request(&query.method, &query.params)
    }

    fn typed_data_check(&mut self, check: &Check) -> Result<Digests, Failure> {
        typed_data::parse(&check.request).map(|it| typed_data::digests(&it))
    }

    fn typed_data_sign(&mut self, sign: &Sign) -> Result<Released, Failure> {
        let signer = self.signer.as_ref();
        signer
            .ok_or_else(|| Failure::error("`hello` must come first"))?
            .handle(sign)
    }

    fn txkit_validate(&mut self, request: &adapter::txkit::Validate) -> Result<Valid, Failure> {
        txkit::read(&request.envelope)?;
        let mut valid = Valid::default();
        valid.envelope = serde_json::from_str(&request.envelope).ok();
        Ok(valid)
    }

    fn txkit_review(&mut self, offer: &Offer) -> Result<Assessment, Failure> {
        let envelope = txkit::read(&offer.envelope)?;
        Ok(txkit::assess(txkit::concerns(&envelope, offer.now)))
    }

    fn txkit_send_calls(&mut self, offer: &Offer) -> Result<SendCalls, Failure> {
        txkit::send_calls(&txkit::read(&offer.envelope)?, offer.now)
    }

    fn txkit_status(&mut self, batch: &Batch) -> Result<Status, Failure> {
        Ok(Status::new(txkit::status(&batch.calls)))
    }

    fn web3mcp_validate(&mut self, request: &adapter::web3mcp::Validate) -> Result<(), Failure> {
        let manifest = Manifest::check(request.manifest.as_bytes()).accept();
        manifest.map(drop).map_err(Failure::refused)
    }

    fn web3mcp_connect(&mut self, request: &adapter::web3mcp::Connect) -> Result<(), Failure> {
        let node = Node::new(&request.rpc_url, self.node_timeout).map_err(Failure::error)?;
        self.host = Some(Host::new(Box::new(node), request)?);
        Ok(())
    }

    fn web3mcp_discover(&mut self, request: &Discover) -> Result<Discovered, Failure> {
        self.host()?.discover(&request.name)
    }

    fn web3mcp_tools(&mut self) -> Result<Tools, Failure> {
        Ok(self.host()?.tools())
    }

    fn web3mcp_read(&mut self, request: &Invoke) -> Result<Reading, Failure> {
        self.host()?.read(request)
    }

    fn web3mcp_prepare(&mut self, request: &Invoke) -> Result<Prepared, Failure> {
        self.host()?.prepare(request)
    }

    fn web3mcp_hand_off(&mut self) -> Result<HandedOff, Failure> {
        self.host()?.hand_off()
    }
}
