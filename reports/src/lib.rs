//! The result file of a plan-conformance run, and its rendering for people.
//!
//! ```
//! use plan_conformance_reports::{Report, Status};
//!
//! let report = Report::from_json(br#"{
//!     "format": 1,
//!     "wallet": { "name": "my-wallet", "version": "1.2.0" },
//!     "cases": [{ "id": "plan/quantity/hex-value", "rule": "plan.quantity.decimal",
//!                 "level": "required", "profile": "plan", "status": "fail", "observed": "accepted" }]
//! }"#)?;
//! assert_eq!(report.cases[0].status, Status::Fail);
//! # Ok::<(), plan_conformance_reports::ReadError>(())
//! ```
//!
//! Items that these docs hide serve the suite's other crates, and may change in any release.

mod answers;
#[cfg(feature = "xml")]
#[doc(hidden)]
pub mod badge;
mod case;
mod change;
mod completeness;
#[doc(hidden)]
pub mod destination;
mod diff;
mod explain;
mod file;
mod findings;
mod grouping;
mod harm;
mod harm_seen;
mod inert;
#[cfg(feature = "xml")]
#[doc(hidden)]
pub mod junit;
#[doc(hidden)]
pub mod listing;
#[doc(hidden)]
pub mod markdown;
mod merge;
mod notes;
mod outcome;
mod report;
mod symptom;
pub mod terminal;

pub use case::{CaseResult, Detail, Skip, SkipKind, Status};
pub use file::{FORMAT, FileError, ReadError};
pub use harm::{FailureKind, Harm};
pub use report::{ProfileResult, Report, Shard, Verdict, Wallet};
#[doc(hidden)]
pub use {
    completeness::{Scope, check_completeness},
    destination::write_atomically,
    diff::Diff,
    explain::twin_failed,
    file::SCHEMA,
    findings::{Finding, Findings, Weight},
    inert::{counted, file_name, inert, inert_ends, inert_lines},
    merge::{MergeError, merge},
    notes::{again, notes, remarks, repeat},
    outcome::{Outcome, ProfileSummary, Tally},
};
