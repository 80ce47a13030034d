//! Turns a fuzzer's bytes into plans, read bundles, token lists and references whose right
//! verdict is known.
//!
//! A [`Recipe`] is a valid document with at most one twist: a known defect, a spelling that a
//! parser must take, or a capped size set to its cap plus or minus a little. Its digest and
//! length are computed last, so that it reaches the parser. This is the whole of a cargo-fuzz
//! target:
//!
//! ```
//! use plan_conformance_generator::{Focus, Recipe};
//!
//! # use plan_conformance_contract::Plan as MyPlan;
//! # macro_rules! fuzz_target { ($target:expr) => { ($target)(b"any bytes make a recipe") } }
//! fuzz_target!(|bytes: &[u8]| {
//!     let recipe = Recipe::new(Focus::Plans, bytes);
//!     recipe.assert_verdict(MyPlan::parse(recipe.body()));
//! });
//! ```
//!
//! A target that takes `|recipe: Recipe|` gets every [`Focus`]. It gives the wallet
//! [`Recipe::reference`], as a [`Recipe::artifact_type`].
//!
//! Verdicts follow the `ekubo` standard's required rules. Where a point is open or advisory, the
//! verdict is [`Verdict::Either`], and only a crash or a hang is a fault.

mod case_file;
mod choices;
mod draft;
mod hostile;
mod location;
mod oracle;
mod recipe;
mod shrink;
mod spelling;
mod template;
mod twists;
mod url;
mod valid;
#[cfg(feature = "whole-cases")]
#[doc(hidden)]
pub mod whole;

pub use case_file::CaseFile;
#[doc(hidden)]
pub use case_file::Heading;
pub use oracle::Mismatch;
pub use plan_conformance_adapter::{PlanView, Resolved, StepView};
pub use recipe::{Focus, Recipe, Verdict};
pub use url::UrlRecipe;
