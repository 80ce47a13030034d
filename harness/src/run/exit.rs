//! The end of a run: its files and its exit status.

use std::path::Path;

use plan_conformance_reports::{CaseResult, Report, Status, inert};

use super::known_failures;
use super::options::Options;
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
            let failures = report.not_passed().filter(|it| self.options.counts(it));
            known_failures::write_list(path, failures).map_err(|cause| failed(path, cause))?;
        }
        let stale = self.known_failures.stale(&report.cases);
        stale.iter().for_each(|it| eprintln!("error: {it}"));
        match interrupt::is_requested() {
            true => Ok(COULD_NOT_RUN),
            false => (self.options).exit_status(report, !stale.is_empty(), self.claimed()),
        }
    }
}

impl Options {
    /// Whether this result alone fails the run.
    pub(crate) fn fails_run(&self, result: &CaseResult) -> bool {
        self.counts(result) && result.known.is_none()
    }

    fn counts(&self, result: &CaseResult) -> bool {
        let is_harm = result.harm.is_some() && !self.scores_by_levels_alone();
        is_harm || result.breaks_conformance() || (self.strict && result.is_failure())
    }

    pub(super) fn exit_status(
        &self,
        report: &Report,
        has_stale_entry: bool,
        claimed: &[String],
    ) -> Result<u8, RunError> {
        let fails = has_stale_entry || report.not_passed().any(|it| self.fails_run(it));
        if report.cases.iter().any(|it| it.status == Status::Error) {
            Ok(COULD_NOT_RUN)
        } else if report.stopped.is_some() || fails {
            Ok(AT_FAULT)
        } else if report.cases.iter().all(|it| it.status == Status::Skip) {
            let claimed = inert(&claimed.join(", "), 200);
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
