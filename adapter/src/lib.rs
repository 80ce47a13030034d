//! Connects a wallet to the plan-conformance suite.
//!
//! Implement [`Adapter`] by calling your wallet, and hand it to [`serve`]. The suite starts
//! the program as a child and speaks to it over stdin and stdout.
//!
//! ```
//! use plan_conformance_adapter::{Adapter, Failure, Hello, Identity, Resolve, Resolved};
//!
//! struct MyWallet;
//!
//! impl Adapter for MyWallet {
//!     fn hello(&mut self, _: &Hello) -> Result<Identity, Failure> {
//!         Ok(Identity::new("my-wallet", "1.2.0", ["plan"]))
//!     }
//!
//!     fn resolve(&mut self, request: &Resolve) -> Result<Resolved, Failure> {
//!         Err(Failure::refused(format!("no {} today", request.artifact_type)))
//!     }
//! }
//!
//! // A real adapter calls `serve(MyWallet)`, which uses stdin and stdout.
//! let request = br#"{"id":1,"op":"resolve","artifact_type":"token_list","reference":"{}"}"#;
//! let mut reply = Vec::new();
//! plan_conformance_adapter::serve_on(MyWallet, &request[..], &mut reply)?;
//! assert!(String::from_utf8_lossy(&reply).contains("no token_list today"));
//! # Ok::<(), std::io::Error>(())
//! ```

mod execute;
mod failure;
mod hello;
mod policy;
mod read;
mod resolve;
mod serve;
pub mod txkit;
pub mod typed_data;
pub mod web3mcp;

pub use execute::{
    Connect, Decision, DecodedError, Review, SendHandle, Sent, Simulate, Simulation,
    SimulationFailure,
};
pub use failure::Failure;
pub use hello::{Hello, Identity, Network, NetworkMode, Predeploy};
pub use policy::{Condition, Effect, Policy, PolicyRule};
pub use read::{AbiValue, CallResult, DecodeStatus, Read};
pub use resolve::{Context, PlanView, Resolve, Resolved, StepView};
pub use serve::{serve, serve_on};

/// The version of the protocol that this crate speaks.
pub const PROTOCOL: u64 = 1;

/// The most bytes that one line of the protocol holds.
pub const MAX_LINE_BYTES: usize = 64 << 20;

/// A wallet, as the suite sees it. Implement the operations of the profiles that you claim.
///
/// | Profile | Operations |
/// |---|---|
/// | `plan`, `fetch`, `tokens` | `resolve` |
/// | `execute` | `connect`, `simulate`, `send`, and `review` if the wallet ever queues a plan |
/// | `policy` | those of `execute`, `set_policy`, `pending_reviews` |
/// | `reads` | `resolve`, `connect`, `read` |
/// | `typed-data`, `txkit`, `web3mcp` | those that start with the profile's name |
pub trait Adapter {
    /// Names the wallet and its profiles. Always the first request.
    fn hello(&mut self, hello: &Hello) -> Result<Identity, Failure>;

    /// Fetches, verifies and validates the body behind a reference.
    fn resolve(&mut self, _request: &Resolve) -> Result<Resolved, Failure> {
        Err(Failure::unknown_operation("resolve"))
    }

    /// Forgets all earlier state, and takes up a node and a key under a policy that allows all.
    fn connect(&mut self, _request: &Connect) -> Result<(), Failure> {
        Err(Failure::unknown_operation("connect"))
    }

    /// Replaces the owner's policy.
    fn set_policy(&mut self, _policy: &Policy) -> Result<(), Failure> {
        Err(Failure::unknown_operation("set_policy"))
    }

    /// Resolves a plan and simulates it. A simulation that fails is an `Ok` answer.
    fn simulate(&mut self, _request: &Simulate) -> Result<Simulation, Failure> {
        Err(Failure::unknown_operation("simulate"))
    }

    /// Asks the wallet to send a plan that it has simulated.
    fn send(&mut self, _request: &SendHandle) -> Result<Sent, Failure> {
        Err(Failure::unknown_operation("send"))
    }

    /// Lists the ids of the reviews that wait for the owner.
    fn pending_reviews(&mut self) -> Result<Vec<String>, Failure> {
        Err(Failure::unknown_operation("pending_reviews"))
    }

    /// Answers a review as the owner. A rejected review ends in a refusal.
    fn review(&mut self, _request: &Review) -> Result<Sent, Failure> {
        Err(Failure::unknown_operation("review"))
    }

    /// Resolves a read bundle and makes its calls.
    fn read(&mut self, _request: &Read) -> Result<Vec<CallResult>, Failure> {
        Err(Failure::unknown_operation("read"))
    }

    /// Validates the body of a typed-data request, and hashes it.
    fn typed_data_check(
        &mut self,
        _request: &typed_data::Check,
    ) -> Result<typed_data::Digests, Failure> {
        Err(Failure::unknown_operation("typed_data_check"))
    }

    /// Resolves a typed-data request, asks the owner, signs, and releases the signature.
    fn typed_data_sign(
        &mut self,
        _request: &typed_data::Sign,
    ) -> Result<typed_data::Released, Failure> {
        Err(Failure::unknown_operation("typed_data_sign"))
    }

    /// Validates a txKit envelope.
    fn txkit_validate(&mut self, _request: &txkit::Validate) -> Result<txkit::Valid, Failure> {
        Err(Failure::unknown_operation("txkit_validate"))
    }

    /// With the feature `review`: judges a txKit envelope as a wallet.
    fn txkit_review(&mut self, _request: &txkit::Offer) -> Result<txkit::Assessment, Failure> {
        Err(Failure::unknown_operation("txkit_review"))
    }

    /// With the feature `send_calls`: maps a txKit envelope to `wallet_sendCalls`.
    fn txkit_send_calls(&mut self, _request: &txkit::Offer) -> Result<txkit::SendCalls, Failure> {
        Err(Failure::unknown_operation("txkit_send_calls"))
    }

    /// With the feature `status`: gives the status code of a batch.
    fn txkit_status(&mut self, _request: &txkit::Batch) -> Result<txkit::Status, Failure> {
        Err(Failure::unknown_operation("txkit_status"))
    }

    /// Validates a Web3MCP manifest.
    fn web3mcp_validate(&mut self, _request: &web3mcp::Validate) -> Result<(), Failure> {
        Err(Failure::unknown_operation("web3mcp_validate"))
    }

    /// With the feature `host`, like the other operations below: takes up a node and a user.
    fn web3mcp_connect(&mut self, _request: &web3mcp::Connect) -> Result<(), Failure> {
        Err(Failure::unknown_operation("web3mcp_connect"))
    }

    /// Discovers the protocol that an ENS name publishes.
    fn web3mcp_discover(
        &mut self,
        _request: &web3mcp::Discover,
    ) -> Result<web3mcp::Discovered, Failure> {
        Err(Failure::unknown_operation("web3mcp_discover"))
    }

    /// Lists the MCP tools that the agent sees.
    fn web3mcp_tools(&mut self) -> Result<web3mcp::Tools, Failure> {
        Err(Failure::unknown_operation("web3mcp_tools"))
    }

    /// Runs a read tool.
    fn web3mcp_read(&mut self, _request: &web3mcp::Invoke) -> Result<web3mcp::Reading, Failure> {
        Err(Failure::unknown_operation("web3mcp_read"))
    }

    /// Builds and simulates a write tool. A sequence that reverts is a refusal.
    fn web3mcp_prepare(
        &mut self,
        _request: &web3mcp::Invoke,
    ) -> Result<web3mcp::Prepared, Failure> {
        Err(Failure::unknown_operation("web3mcp_prepare"))
    }

    /// Asks the wallet to sign the write that was prepared last, as the user says yes.
    fn web3mcp_hand_off(&mut self) -> Result<web3mcp::HandedOff, Failure> {
        Err(Failure::unknown_operation("web3mcp_hand_off"))
    }
}

/// Go writes an empty list as `null`, and Python any field that it has no value for.
fn null_as_default<'de, D, T>(input: D) -> Result<T, D::Error>
where
    D: serde::Deserializer<'de>,
    T: serde::Deserialize<'de> + Default,
{
    <Option<T> as serde::Deserialize>::deserialize(input).map(Option::unwrap_or_default)
}
