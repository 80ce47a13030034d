//! The end of a run: its files and its exit status.

use std::path::Path;

use plan_conformance_reports::{CaseResult, Report, Status, inert};

use super::known_failures;
use super::options::Options;
use super::outputs::cannot_write;
use super::runner::Runner;
use crate::console::to_stderr;
use crate::error::{AT_FAULT, COULD_NOT_RUN, RunError, SUCCESS};
use crate::interrupt;

impl Runner {
    /// Writes the files that are asked for, and gives the run's exit status.
    ///
    /// # Errors
    /// Fails if a file cannot be written, if not one case was judged, or if a required profile is incomplete.
    pub fn conclude(&self, report: &Report) -> Result<u8, RunError> {
        // Each is tried, so that one that fails does not cost the other.
        let saved = (self.options.json.iter())
            .try_for_each(|path| report.save(path).map_err(|cause| cannot_write(path, cause)));
        let listed = (self.options.write_known_failures.iter())
            .try_for_each(|path| self.write_list(path, report));
        saved.and(listed)?;
        let stale = self.known_failures.stale(&report.cases);
        stale
            .iter()
            .for_each(|it| to_stderr(format!("error: {it}")));
        match interrupt::is_requested() {
            true => Ok(COULD_NOT_RUN),
            false => (self.options).exit_status(report, !stale.is_empty(), self.claimed()),
        }
    }

    fn write_list(&self, path: &Path, report: &Report) -> Result<(), RunError> {
        let has_errors = report.cases.iter().any(|it| it.status == Status::Error);
        let gap = (report.stopped.as_deref()).or(has_errors.then_some("the suite had errors"));
        let warning = gap.map(|it| format!("some cases were not judged ({it})"));
        let failures = report.not_passed().filter(|it| self.options.counts(it));
        known_failures::write_list(path, failures, warning.as_deref())
            .map_err(|cause| cannot_write(path, cause))?;
        if let Some(warning) = warning {
            to_stderr(format!("note: {} is incomplete: {warning}", path.display()));
        }
        Ok(())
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
