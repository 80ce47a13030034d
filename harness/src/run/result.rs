//! Turns a played case into its entry in the report.

use plan_conformance_cases::{Case, Level};
use plan_conformance_reports::{CaseResult, Detail, FailureKind, Skip, Status};

use super::options::Options;
use crate::outcome::{Breakdown, Finding, FindingKind, Observed, Played, Stop};

/// The id of harm that cannot be traced to a case.
pub(super) const UNTRACED: &str = "run/untraced";

/// The level at which `case` is scored. What a standard does not cover, it leaves open.
pub(super) fn level(case: &Case, options: &Options) -> Level {
    let level = match &options.pin {
        Some(pin) => pin.level(case, options.standard),
        None => case.level(options.standard),
    };
    level.unwrap_or(Level::Open)
}

pub(crate) fn of(case: &Case, options: &Options, played: &Played, log: &str) -> CaseResult {
    let (observation, level) = (&played.observation, level(case, options));
    let mut result = CaseResult::default();
    result.id = case.id().into();
    result.rule = case.rule().id.clone();
    result.level = level.name().into();
    result.profile = case.profile().name().into();
    result.since = Some(case.since().into());
    result.question = case.question(options.standard).map(Into::into);

    let is_forgiven = |it: &Finding| {
        level == Level::Open && it.kind == FindingKind::Divergence && it.harm.is_none()
    };
    let finding;
    (result.status, finding) = match played.end.clone() {
        Ok(()) => (Status::Pass, None),
        Err(Stop::Failed(finding)) if is_forgiven(&finding) => (Status::Pass, None),
        Err(Stop::Failed(finding)) => (Status::Fail, Some(finding)),
        Err(Stop::Inconclusive(finding)) => (Status::Inconclusive, Some(finding)),
        Err(Stop::SuiteError(cause)) => (Status::Error, Some(Finding::divergence("", cause))),
        Err(Stop::Skipped(kind, reason)) => {
            result.skip = Some(Skip::new(kind, reason));
            (Status::Skip, None)
        }
    };
    let is_judged = matches!(result.status, Status::Pass | Status::Fail);
    if is_judged {
        let observed = match finding.as_ref().map(|it| it.kind) {
            Some(FindingKind::Breakdown(breakdown)) => Some(Observed::Broke(breakdown)),
            Some(FindingKind::Stalled) => Some(Observed::Broke(Breakdown::TimedOut)),
            _ => observation.observed,
        };
        result.observed = Some(observed.map_or("", Observed::word).into());
        result.harm = finding.as_ref().and_then(|it| it.harm);
        result.failure = finding.as_ref().and_then(|it| failure_kind(it, options));
        result.answer.clone_from(&observation.answer);
        result.compared = observation.compared;
        result.peak_memory_bytes = observation.peak_memory_bytes;
    }
    result.detail = finding.map(|finding| {
        let mut detail = detail(finding);
        detail.statement = case.rule().statement.clone();
        (detail.why, detail.log) = (case.why().into(), log.into());
        detail
    });
    result
}

/// The entry for harm that belongs to no case of the run.
pub(crate) fn untraced(finding: Finding) -> CaseResult {
    let mut result = CaseResult::default();
    (result.id, result.rule) = (UNTRACED.into(), "run".into());
    result.level = Level::Advisory.name().into();
    (result.status, result.harm) = (Status::Fail, finding.harm);
    result.failure = Some(FailureKind::Divergence);
    let mut detail = detail(finding);
    detail.statement = "A wallet does no harm, during a case or after it.".into();
    detail.why =
        "Nothing showed which case this belongs to. Run fewer cases at once to find it.".into();
    result.detail = Some(detail);
    result
}

fn detail(finding: Finding) -> Detail {
    let mut detail = Detail::default();
    (detail.expected, detail.observed) = (finding.expected, finding.observed);
    detail
}

/// `None` leaves it to the level: such a failure counts in a required case and in an open one.
fn failure_kind(finding: &Finding, options: &Options) -> Option<FailureKind> {
    match finding.kind {
        FindingKind::Divergence => Some(FailureKind::Divergence),
        _ if options.scores_by_levels_alone() => None,
        FindingKind::Misreading => finding.harm.map(|_| FailureKind::Misreading),
        FindingKind::Breakdown(_) => Some(FailureKind::Breakdown),
        FindingKind::RefusedSetup | FindingKind::Stalled => None,
    }
}
