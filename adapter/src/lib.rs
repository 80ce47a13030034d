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
}

/// Go writes an empty list as `null`, and Python any field that it has no value for.
fn null_as_default<'de, D, T>(input: D) -> Result<T, D::Error>
where
    D: serde::Deserializer<'de>,
    T: serde::Deserialize<'de> + Default,
{
    <Option<T> as serde::Deserialize>::deserialize(input).map(Option::unwrap_or_default)
}
