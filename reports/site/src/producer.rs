//! One audit, matched to this suite's checks.

use plan_conformance_cases::{PRODUCER_PROFILE, SUITE_VERSION, producer_checks};
use plan_conformance_reports::SkipKind;

use crate::{SiteError, Submission, submission};

pub(crate) fn prepare(mut audits: Vec<Submission>) -> Result<Vec<Submission>, SiteError> {
    submission::sort(&mut audits)?;
    audits.iter_mut().for_each(correct);
    Ok(audits)
}

/// Keeps a file from moving a failure out of its verdict, or from dropping it.
fn correct(audit: &mut Submission) {
    for result in &mut audit.report.cases {
        result.profile = PRODUCER_PROFILE.into();
    }
    // Another release may rightly have other checks and levels.
    if audit.report.suite_version != SUITE_VERSION {
        return;
    }
    for check in producer_checks() {
        let found = audit.report.cases.iter().position(|it| it.id == check.id);
        let index = found.unwrap_or_else(|| {
            let why = "the result file does not hold the check";
            audit.add_skip(&check.id, PRODUCER_PROFILE, SkipKind::NotRun, why)
        });
        audit.report.cases[index].level = check.level.name().into();
    }
}
