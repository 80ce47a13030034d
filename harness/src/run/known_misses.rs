//! A list of known failures, as far as it names the checks of an audit.

use std::io;
use std::path::Path;

use plan_conformance_cases::producer_checks;
use plan_conformance_reports::{CaseResult, Report};

use super::known_failures::{self, KnownFailures};
use crate::error::RunError;

/// The checks that a producer is known to miss.
#[derive(Default)]
pub struct KnownMisses(KnownFailures);

impl KnownMisses {
    /// Reads the list.
    ///
    /// # Errors
    /// Names the file and the line of the first fault.
    pub fn load(path: &Path) -> Result<Self, RunError> {
        let ids = producer_checks().iter().map(|it| &*it.id);
        KnownFailures::load_among(path, &ids.collect()).map(Self)
    }

    /// Marks the failures that the list covers, and says which entries are out of date.
    pub fn apply(&self, report: &mut Report) -> Vec<String> {
        report.cases.iter_mut().for_each(|it| self.0.mark(it));
        report.remarks.extend(self.0.review(&mut report.cases));
        self.0.stale(&report.cases)
    }

    /// Writes a new list.
    ///
    /// # Errors
    /// Fails if the file exists, or cannot be written.
    pub fn write<'a>(path: &Path, misses: impl Iterator<Item = &'a CaseResult>) -> io::Result<()> {
        known_failures::write_list(path, misses, None)
    }
}
