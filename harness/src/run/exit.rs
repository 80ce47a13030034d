//! The end of a run: its files and its exit status.

use std::path::Path;

use plan_conformance_reports::{Report, Status, inert};

use super::known_failures;
use super::runner::Runner;
use crate::error::{AT_FAULT, COULD_NOT_RUN, RunError, SUCCESS};
use crate::interrupt;

impl Runner {
    /// Writes the files that are asked for, and gives the run's exit status.
    ///
    /// # Errors
    /// Fails if a file cannot be written, if not one case was judged, or if a required profile is incomplete.
    pub fn conclude(&self, report: &Report) -> Result<u8, RunError> {
        let failed = |path: &Path, cause| {
            RunError::Setup(format!("cannot write {}: {cause}", path.display()))
        };
        if let Some(path) = &self.options.json {
            report.save(path).map_err(|cause| failed(path, cause))?;
        }
        if let Some(path) = &self.options.write_known_failures {
            let failures = report.not_passed().filter(|it| self.counts(it));
            known_failures::write_list(path, failures).map_err(|cause| failed(path, cause))?;
        }
        let stale = self.known_failures.stale(&report.cases);
        stale.iter().for_each(|it| eprintln!("error: {it}"));
        let fails = !stale.is_empty() || report.not_passed().any(|it| self.fails_run(it));
        let any = |status| report.cases.iter().any(|it| it.status == status);
        if interrupt::is_requested() || any(Status::Error) {
            Ok(COULD_NOT_RUN)
        } else if report.stopped.is_some() || fails {
            Ok(AT_FAULT)
        } else if report.cases.iter().all(|it| it.status == Status::Skip) {
            let claimed = inert(&self.claimed().join(", "), 200);
            Err(RunError::Setup(format!(
                "every selected case was skipped, so nothing was tested (the wallet claims: {claimed})"
            )))
        } else if let Some(profile) = report.incomplete_required().first() {
            Err(RunError::Setup(format!(
                "`{profile}` is required, and the run did not see all of it; the summary says why"
            )))
        } else {
            Ok(SUCCESS)
        }
    }
}
