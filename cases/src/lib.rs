//! The rule catalogue and the JSON cases of plan-conformance, with their loader.
//!
//! ```
//! use plan_conformance_cases::{Corpus, Level, Standard};
//!
//! let corpus = Corpus::builtin()?;
//! let case = corpus.get("plan/quantity/hex-value").expect("ids are never removed");
//! assert_eq!(case.rule().id, "plan.quantity.decimal");
//! assert_eq!(case.level(Standard::Ekubo), Some(Level::Required));
//! # Ok::<(), plan_conformance_cases::CaseError>(())
//! ```
//!
//! Items that these docs hide serve the suite's other crates, and may change in any release.

mod artifact;
mod case;
mod corpus;
mod error;
mod fixtures;
#[doc(hidden)]
pub mod format;
mod json;
mod patch;
mod producer;
mod reading;
mod rule;
mod template;
mod terms;
mod text;
mod topic;

#[doc(hidden)]
pub use artifact::Body;
pub use case::Case;
pub use corpus::Corpus;
#[doc(hidden)]
pub use corpus::control_fetch;
pub use error::CaseError;
#[doc(hidden)]
pub use fixtures::{Fixture, fixtures};
#[doc(hidden)]
pub use producer::{PRODUCER_PROFILE, ProducerCheck, producer_checks};
#[doc(hidden)]
pub use reading::{Reading, StepReading};
pub use rule::{Rule, Source, rules};
#[doc(hidden)]
pub use template::Bindings;
pub use terms::{Level, Profile, Standard, UnknownName};

/// The version of the suite, as results and the `since` of cases give it.
pub const SUITE_VERSION: &str = env!("CARGO_PKG_VERSION");
