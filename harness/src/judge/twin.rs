//! A refusal counts only if the wallet accepts the twin, which differs from the case in one way.

use plan_conformance_reports::twin_failed;

use crate::outcome::{Finding, FindingKind, Observed, Played, Stop};

/// Whether a wallet that refuses everything could have played the case like this.
pub(crate) fn is_needed(played: &Played) -> bool {
    played.end.is_ok() && played.observation.observed != Some(Observed::Accepted)
}

/// How a case ends that the wallet met, given how its twin ended.
pub(crate) fn judge(
    twin_id: &str,
    twin_is_on_chain: bool,
    twin_end: Result<(), Stop>,
) -> Result<(), Stop> {
    let Err(Stop::Failed(finding)) = twin_end else {
        return twin_end;
    };
    // A misread twin was still accepted, and fails as a case of its own. On chain, a misreading
    // may have ended the scenario before the step that had to succeed.
    if finding.kind == FindingKind::Misreading && !twin_is_on_chain {
        return Ok(());
    }
    let (expected, observed) = twin_failed(twin_id, &finding.observed);
    Err(Stop::Inconclusive(Finding::divergence(expected, observed)))
}
