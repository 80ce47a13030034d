//! Turns a played case into its entry in the report.

use plan_conformance_cases::{Case, Level, Standard};
use plan_conformance_reports::{CaseResult, Detail, Skip, Status, inert};

use crate::outcome::{Finding, FindingKind, Observed, Played, Stop};

pub(super) fn of(case: &Case, standard: Standard, played: Played, log: String) -> CaseResult {
    let Played {
        mut observation,
        end,
    } = played;
    // What a standard does not cover, it leaves open.
    let level = case.level(standard).unwrap_or(Level::Open);
    let mut result = CaseResult::default();
    result.id = case.id().into();
    result.rule = case.rule().id.clone();
    result.level = level.name().into();
    result.profile = case.profile().name().into();
    result.since = Some(case.since().into());
    result.question = case.question(standard).map(Into::into);

    let is_forgiven = |it: &Finding| level == Level::Open && it.kind == FindingKind::Divergence;
    let finding;
    (result.status, finding) = match end {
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
    if let Some(FindingKind::Breakdown(breakdown)) = finding.as_ref().map(|it| it.kind) {
        observation.observed = Some(Observed::Broke(breakdown));
    }
    let is_judged = matches!(result.status, Status::Pass | Status::Fail);
    if is_judged {
        result.observed = Some(observation.observed.map_or("", Observed::word).into());
        result.compared = observation.compared;
        result.peak_memory_bytes = observation.peak_memory_bytes;
    }
    result.detail = finding.map(|finding| {
        let mut detail = Detail::default();
        if is_judged && !observation.sent.is_empty() {
            let differences = case.differences().into_iter().map(|it| inert(&it, 300));
            detail.sent =
                Vec::from_iter([observation.sent].into_iter().chain(differences)).join("\n");
        }
        detail.statement = case.rule().statement.clone();
        (detail.expected, detail.observed) = (finding.expected, finding.observed);
        (detail.why, detail.log) = (case.why().into(), log);
        detail
    });
    result
}
