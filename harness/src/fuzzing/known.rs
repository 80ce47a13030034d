//! The findings that a user already knows of.

use std::path::Path;
use std::sync::LazyLock;

use plan_conformance_cases::Corpus;
use plan_conformance_reports::CaseResult;

use crate::error::RunError;
use crate::run::known_failures::{self, KnownFailures};

/// A list of known failures, as far as it names findings.
#[derive(Default)]
pub struct KnownFindings(KnownFailures);

impl KnownFindings {
    /// Reads the list.
    ///
    /// # Errors
    /// Names the file and the line of the first fault.
    pub fn load(path: &Path) -> Result<Self, RunError> {
        static NO_CASES: LazyLock<Corpus> = LazyLock::new(Corpus::default);
        KnownFailures::load(path, &NO_CASES).map(Self)
    }

    /// Whether the list covers this failure.
    pub fn covers(&self, finding: &CaseResult) -> bool {
        self.0.covers_finding(finding)
    }

    /// Writes a new list.
    ///
    /// # Errors
    /// Fails if the file exists, or cannot be written.
    pub fn write(path: &Path, findings: &[CaseResult]) -> std::io::Result<()> {
        known_failures::write_list(path, findings.iter(), None)
    }
}
