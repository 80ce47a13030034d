//! Turns the run of a case into its entry in the report.

use plan_conformance_cases::{Case, Level, Standard};
use plan_conformance_reports::{CaseResult, Detail, Skip, SkipKind, Status, inert};

use crate::outcome::{Finding, FindingKind, Halt, Observation};

pub(crate) fn skipped(
    case: &Case,
    standard: Standard,
    kind: SkipKind,
    reason: impl Into<String>,
) -> CaseResult {
    let mut result = blank(case, standard);
    result.skip = Some(Skip::new(kind, reason));
    result
}

pub(crate) fn judged(
    case: &Case,
    standard: Standard,
    played: Result<Observation, Halt>,
    log: String,
) -> CaseResult {
    let mut result = blank(case, standard);
    let (status, sent, finding) = match played {
        Ok(observation) => {
            let open = case.level(standard) == Some(Level::Open);
            let finding = observation
                .finding
                .filter(|it| !open || it.kind != FindingKind::Divergence);
            result.observed = Some(observation.observed);
            result.compared = observation.compared;
            result.peak_memory_bytes = observation.peak_memory_bytes;
            let status = if finding.is_some() {
                Status::Fail
            } else {
                Status::Pass
            };
            (status, observation.sent, finding)
        }
        Err(Halt::NotApplicable(why)) => {
            return skipped(case, standard, SkipKind::NotApplicable, why);
        }
        Err(Halt::NotRun(why)) => return skipped(case, standard, SkipKind::NotRun, why),
        Err(Halt::Inconclusive(finding)) => (Status::Inconclusive, String::new(), Some(finding)),
        Err(Halt::Ours(cause)) => (
            Status::Error,
            String::new(),
            Some(Finding::breakdown("", cause)),
        ),
    };
    result.status = status;
    result.detail = finding.map(|finding| {
        let mut detail = Detail::default();
        detail.statement = case.rule().statement.clone();
        let differences = case.differences().into_iter().map(|it| inert(&it, 300));
        let lines = (!sent.is_empty()).then(|| [sent].into_iter().chain(differences));
        detail.sent = lines.into_iter().flatten().collect::<Vec<_>>().join("\n");
        detail.expected = finding.expected;
        detail.observed = finding.observed;
        detail.why = case.why().into();
        detail.log = log;
        detail
    });
    result
}

fn blank(case: &Case, standard: Standard) -> CaseResult {
    let mut result = CaseResult::default();
    result.id = case.id().into();
    result.rule = case.rule().id.clone();
    // What a standard does not cover, it leaves open.
    result.level = case.level(standard).unwrap_or(Level::Open).name().into();
    result.profile = case.profile().name().into();
    result.since = Some(case.since().into());
    result.question = case.question(standard).map(Into::into);
    result
}
