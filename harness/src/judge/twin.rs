//! A refusal counts only if the wallet accepts the twin, which differs from the case in one way.

use crate::outcome::{Finding, FindingKind, Observed, Played, Stop};

/// Whether a wallet that refuses everything could have played the case like this.
pub(crate) fn is_needed(played: &Played) -> bool {
    played.end.is_ok() && played.observation.observed != Some(Observed::Accepted)
}

/// How a case ends in which the wallet did `observed`, given how its twin ended.
pub(crate) fn judge(
    observed: Option<Observed>,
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
    let observed = observed.map_or("", Observed::word);
    Err(Stop::Inconclusive(Finding::divergence(
        format!("{observed}, and its twin {twin_id} {}", finding.expected),
        format!(
            "{observed}, which proves nothing, since the twin gave: {}",
            finding.observed
        ),
    )))
}
