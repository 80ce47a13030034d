//! The reference wallet of plan-conformance: a small wallet that keeps the whole contract.
//!
//! [`Wallet`] is what an agent and an owner talk to. It is made of stages that also stand alone:
//!
//! | Stage | Where |
//! |---|---|
//! | Resolve | [`Resolver`] |
//! | Simulate | [`Account::bind`], [`Account::simulate`], [`SimulationFailure::explain`] |
//! | Judge | [`Policy::judge`] |
//! | Prepare and broadcast | [`Account::prepare`], [`Account::sign`], [`Account::broadcast`] |
//! | Read | [`Account::read`], [`abi`] |
//!
//! ```
//! use plan_conformance_reference_wallet::{Wallet, fetch::Route};
//!
//! let wallet = Wallet::new(Route::Offline)?;
//! let reference = r#"{"kind":"artifact_reference","artifact_type":"execution_plan",
//!                     "url":"data:application/json,%5B%5D"}"#;
//! let refusal = wallet.resolver().plan(reference).unwrap_err();
//! assert!(refusal.to_string().starts_with("plan.shape"));
//! # Ok::<(), plan_conformance_reference_wallet::Error>(())
//! ```
//!
//! It holds its key in plain memory and has no screen, so keep real funds away from it.
//!
//! # Limits
//!
//! | What | Limit |
//! |---|---|
//! | A handle's life | Two minutes, and one use |
//! | Live handles, and waiting reviews | 1,024 of each; the next is refused |
//! | A send whose fate is unknown | One; no other is signed until it is resent or discarded |
//! | The tip | 200 gwei for a unit of gas |
//! | One answer of the node | 64 MiB |
//! | The return data of one read bundle | 16 MiB |
//!
//! [`abi`] has the limits of decoding.

pub mod abi;
mod account;
pub mod adapter;
mod broadcast;
mod call;
mod error;
mod failure;
pub mod fetch;
mod node;
mod policy;
mod read;
mod resolve;
mod simulate;
mod transaction;
mod wallet;

pub use account::Account;
pub use adapter::ReferenceAdapter;
pub use call::Call;
pub use error::Error;
pub use failure::{FailureClass, Revert, SimulationFailure};
pub use node::{Node, NodeError};
pub use policy::{Condition, Effect, Policy, PolicyRule};
pub use resolve::Resolver;
pub use simulate::Fault;
pub use transaction::{SignedTransaction, Transaction};
pub use wallet::{Sent, Simulation, Wallet};

/// What `check --simulate` shares with the wallet. It may change in any release.
#[doc(hidden)]
pub mod dry_run {
    pub use crate::account::Header;
    pub use crate::call::unwrap_batch_revert;
    pub use crate::simulate::SimulatedCall;
}
