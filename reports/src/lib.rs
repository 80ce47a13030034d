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

mod case;
mod file;
mod inert;
mod report;
pub mod terminal;

pub use case::{CaseResult, Detail, Skip, SkipKind, Status};
pub use file::{FORMAT, ReadError};
#[doc(hidden)]
pub use inert::inert;
pub use report::{ProfileResult, Report, Shard, Verdict, Wallet};
