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

#[macro_use]
mod terms;

mod artifact;
mod case;
mod citation;
mod corpus;
mod describe;
mod error;
#[doc(hidden)]
pub mod feature;
mod fixtures;
#[doc(hidden)]
pub mod format;
mod kind;
mod limits;
mod patch;
mod producer;
#[doc(hidden)]
pub mod profiles;
mod reading;
mod release;
mod rule;
mod sibling;
mod template;
mod text;
mod topic;

pub use case::Case;
pub use corpus::Corpus;
pub use error::CaseError;
pub use profiles::Profile;
pub use rule::{Rule, Source, rules};
pub use terms::{Level, Standard, UnknownName};
#[doc(hidden)]
pub use {
    artifact::Body,
    citation::{Citation, Text},
    corpus::control_fetch,
    describe::{Description, Traits, abridge, pattern_in_words},
    feature::{Feature, FeatureRole},
    fixtures::{Fixture, fixtures},
    kind::Kind,
    producer::{PRODUCER_PROFILE, ProducerCheck, producer_checks},
    reading::{Reading, StepReading, TokenReading},
    sibling::Contract,
    template::Bindings,
};

/// The version of the suite, as results and the `since` of cases give it.
pub const SUITE_VERSION: &str = env!("CARGO_PKG_VERSION");

/// Every release of the suite, from the first to this one.
#[doc(hidden)]
pub const RELEASES: &[&str] = &["0.1.0", "0.1.1"];
