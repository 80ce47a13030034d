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

#[macro_use]
mod macros;

pub mod calls;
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
#[doc(hidden)]
pub mod wire;

pub use execute::{
    Connect, Decision, DecodedError, Review, SendHandle, SendReference, Sent, Simulate, Simulation,
    SimulationFailure, Unsettled,
};
pub use failure::Failure;
pub use hello::{Hello, Identity, Network, NetworkMode, Predeploy};
pub use policy::{Condition, Effect, Policy, PolicyRule};
pub use read::{AbiValue, CallResult, DecodeStatus, Read};
pub use resolve::{Context, PlanView, Resolve, Resolved, StepView, TokenView};
pub use serve::{serve, serve_on};
use wire::{Empty, MethodResult, Results, Reviews, SendAnswer};

/// The version of the protocol that this crate speaks.
pub const PROTOCOL: u64 = 1;

/// The most bytes that one line of the protocol holds.
pub const MAX_LINE_BYTES: usize = 64 << 20;

operations! {
    /// A wallet, as the suite sees it. Implement the operations of the profiles that you claim.
    ///
    /// | Profile | Operations |
    /// |---|---|
    /// | `plan`, `fetch`, `tokens` | `resolve` |
    /// | `execute` | `connect`, `simulate`, `send`, and `review` if the wallet ever queues a plan |
    /// | `policy` | those of `execute`, `set_policy`, `pending_reviews` |
    /// | `reads` | `resolve`, `connect`, `read` |
    /// | `calls` | `connect`, `calls_send`, and those of its features |
    /// | `typed-data`, `txkit`, `web3mcp` | those that start with the profile's name |
    pub trait Adapter;

    /// Fetches, verifies and validates the body behind a reference.
    fn resolve(request: Resolve) -> Resolved, [Accepted];
    /// Forgets all earlier state, and takes up a node and a key under a policy that allows all.
    fn connect(request: Connect) -> () as Empty = |()| Empty {}, [Ok];
    /// Replaces the owner's policy.
    fn set_policy(policy: Policy) -> () as Empty = |()| Empty {}, [Ok];
    /// Resolves a plan and simulates it. A simulation that fails is an `Ok` answer.
    fn simulate(request: Simulate) -> Simulation, [Ok];
    /// Asks the wallet to send a plan that it has simulated.
    fn send(request: SendHandle) -> Sent as SendAnswer = |it| it.0, [Sent, Queued, Unknown];
    /// Lists the ids of the reviews that wait for the owner.
    fn pending_reviews() -> Vec<String> as Reviews = |reviews| Reviews { reviews }, [Ok];
    /// Answers a review as the owner. A rejected review ends in a refusal.
    fn review(request: Review) -> Sent as SendAnswer = |it| it.0, [Sent, Queued, Unknown];
    /// With the feature `send_reference`: resolves, simulates and sends a plan, with no handle.
    fn send_reference(request: SendReference) -> Sent as SendAnswer = |it| it.0, [Sent, Queued, Unknown];
    /// With the feature `unknown_fate`: finds out what became of a transaction, and offers it again
    /// if the node lacks it. A refusal says that it has not run, and that the wallet gives it up.
    fn resend(request: Unsettled) -> Sent as SendAnswer = |it| it.0, [Sent, Unknown];
    /// With the feature `unknown_fate`: gives up a transaction that the node does not have.
    fn discard(request: Unsettled) -> () as Empty = |()| Empty {}, [Ok];
    /// Resolves a read bundle and makes its calls.
    fn read(request: Read) -> Vec<CallResult> as Results = |results| Results { results }, [Ok];

    /// Gives the wallet the parameters of `wallet_sendCalls`.
    fn calls_send(request: calls::Order) -> Sent as SendAnswer = |it| it.0, [Sent, Accepted, Queued];
    /// With the feature `wallet_call_api`: gives the result of another method of EIP-5792.
    fn calls_request(request: calls::Query) -> serde_json::Value as MethodResult = |result| MethodResult { result }, [Accepted];

    /// Validates the body of a typed-data request, and hashes it.
    fn typed_data_check(request: typed_data::Check) -> typed_data::Digests, [Accepted];
    /// Resolves a typed-data request, asks the owner, signs, and releases the signature.
    fn typed_data_sign(request: typed_data::Sign) -> typed_data::Released, [Accepted];

    /// Validates a txKit envelope.
    fn txkit_validate(request: txkit::Validate) -> txkit::Valid, [Accepted];
    /// With the feature `review`: judges a txKit envelope as a wallet.
    fn txkit_review(request: txkit::Offer) -> txkit::Assessment, [Accepted];
    /// With the feature `send_calls`: maps a txKit envelope to `wallet_sendCalls`.
    fn txkit_send_calls(request: txkit::Offer) -> txkit::SendCalls, [Accepted];
    /// With the feature `status`: gives the status code of a batch.
    fn txkit_status(request: txkit::Batch) -> txkit::Status, [Accepted];

    /// Validates a Web3MCP manifest.
    fn web3mcp_validate(request: web3mcp::Validate) -> (), [Accepted];
    // The guide of 0.1.0 gave `ok` here, and this crate wrote `accepted`.
    /// With the feature `host`, like the other operations below: takes up a node and a user.
    fn web3mcp_connect(request: web3mcp::Connect) -> (), [Accepted, Ok];
    /// Discovers the protocol that an ENS name publishes.
    fn web3mcp_discover(request: web3mcp::Discover) -> web3mcp::Discovered, [Accepted];
    /// Lists the MCP tools that the agent sees.
    fn web3mcp_tools() -> web3mcp::Tools, [Accepted];
    /// Runs a read tool.
    fn web3mcp_read(request: web3mcp::Invoke) -> web3mcp::Reading, [Accepted];
    /// Builds and simulates a write tool. A sequence that reverts is a refusal.
    fn web3mcp_prepare(request: web3mcp::Invoke) -> web3mcp::Prepared, [Accepted];
    /// Asks the wallet to sign the write that was prepared last, as the user says yes.
    fn web3mcp_hand_off() -> web3mcp::HandedOff, [Accepted];
}

/// The one list of the sibling contracts. Each layer of the suite matches on it, so the compiler
/// shows where a new one needs a module.
#[doc(hidden)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sibling {
    TypedData,
    Txkit,
    Web3mcp,
}

impl Sibling {
    pub const ALL: &[Self] = &[Self::TypedData, Self::Txkit, Self::Web3mcp];

    /// The name of its profile.
    pub fn name(self) -> &'static str {
        match self {
            Self::TypedData => "typed-data",
            Self::Txkit => "txkit",
            Self::Web3mcp => "web3mcp",
        }
    }
}

/// Go writes an empty list as `null`, and Python writes `null` for a field without a value.
fn null_as_default<'de, D, T>(input: D) -> Result<T, D::Error>
where
    D: serde::Deserializer<'de>,
    T: serde::Deserialize<'de> + Default,
{
    <Option<T> as serde::Deserialize>::deserialize(input).map(Option::unwrap_or_default)
}

/// For a field that is newer than the protocol. An older adapter may use its name for another thing.
fn if_well_formed<'de, D, T>(input: D) -> Result<Option<T>, D::Error>
where
    D: serde::Deserializer<'de>,
    T: serde::de::DeserializeOwned,
{
    let value = <serde_json::Value as serde::Deserialize>::deserialize(input)?;
    Ok(serde_json::from_value(value).ok())
}
