//! Drives a wallet through the plan-conformance cases, and judges it.
//!
//! Implement [`Adapter`](adapter::Adapter), and give it to a [`Suite`] in a test target with
//! `harness = false`:
//!
//! ```no_run
//! use plan_conformance_harness::adapter::{Adapter, Failure, Hello, Identity, Resolve, Resolved};
//! use plan_conformance_harness::{Profile, Suite};
//!
//! struct MyWallet;
//!
//! impl Adapter for MyWallet {
//!     fn hello(&mut self, _: &Hello) -> Result<Identity, Failure> {
//!         Ok(Identity::new("my-wallet", "1.2.0", ["plan"]))
//!     }
//!
//!     fn resolve(&mut self, request: &Resolve) -> Result<Resolved, Failure> {
//!         # let my_wallet_resolve = |_: &str| Err("no");
//!         // What the wallet understood, as a `PlanView`.
//!         let plan = my_wallet_resolve(&request.reference).map_err(Failure::refused)?;
//!         Ok(Resolved::plan(plan))
//!     }
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     Suite::new([Profile::Plan], || MyWallet).main()
//! }
//! ```
//!
//! The default feature `chain` is needed for the profiles `execute`, `policy`, `calls` and
//! `reads`, for signing typed data, and for a Web3MCP host. Without it, no alloy crate is compiled.

// Those macros panic on a closed pipe; see `console`.
#![deny(clippy::print_stdout, clippy::print_stderr)]
#![cfg_attr(
    not(feature = "chain"),
    allow(dead_code, reason = "some fields serve only chain cases")
)]

#[cfg_attr(not(feature = "chain"), path = "anvil/absent.rs")]
mod anvil;
mod console;
mod env;
mod error;
mod fuzzing;
mod interrupt;
mod judge;
mod outcome;
mod play;
mod process;
mod run;
mod suite;
mod trace;
mod wallet;

pub use plan_conformance_adapter as adapter;
pub use plan_conformance_cases::Profile;
pub use suite::Suite;

/// What the `plan-conformance` program is built from. It may change in any release.
#[doc(hidden)]
pub mod driver {
    pub use crate::console::to_stderr;
    pub use crate::env::exhibit::Exhibit;
    pub use crate::env::namespace::Place;
    pub use crate::error::{AT_FAULT, COULD_NOT_RUN, RunError, SUCCESS};
    pub use crate::fuzzing::{Fault, FuzzOptions, Fuzzed, KnownFindings, Probe, read_output};
    pub use crate::outcome::{AdapterError, Breakdown, Refusal, Reply};
    pub use crate::process::ProcessGroup;
    pub use crate::run::finish::Scope;
    pub use crate::run::known_misses::KnownMisses;
    pub use crate::run::launch::in_place;
    pub use crate::run::options::{NetworkChoice, Options, Sources};
    pub use crate::run::runner::Runner;
    pub use crate::trace::trace_to;
    pub use crate::wallet::launcher::AdapterCommand;

    /// The anvil that a run uses by default, installed first if there is none.
    ///
    /// # Errors
    /// Fails if it cannot be installed.
    pub fn anvil_program() -> Result<std::path::PathBuf, RunError> {
        crate::anvil::find(None)?.map_or_else(|| crate::anvil::install(false), Ok)
    }
}
