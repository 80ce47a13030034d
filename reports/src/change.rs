//! Whether one result is better or worse than another of the same case.

use crate::{CaseResult, FailureKind, Outcome};

/// What `observed` holds after a breakdown. In a file of 0.1.0 nothing else tells one.
const BREAKDOWNS: [&str; 5] = ["crashed", "timed out", "garbage", "error", "memory"];

/// How a case changed, in the order of the lists in a diff.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Change {
    Regression,
    /// The old run's suite did not record harm, so this may have been there before.
    HarmNowRecorded,
    NoLongerRun,
    Fix,
    New,
    NewlyRun,
    Other,
}

impl Change {
    /// `old_records_harm` says whether the old run would have recorded any.
    pub(crate) fn between(
        old: Option<&CaseResult>,
        new: Option<&CaseResult>,
        old_records_harm: bool,
    ) -> Option<Self> {
        let (old, new) = match (old, new) {
            (None, _) => return Some(Self::New),
            (Some(old), None) if Outcome::of(old).is_judged() => return Some(Self::NoLongerRun),
            (Some(_), None) => return Some(Self::Other),
            (Some(old), Some(new)) => (old, new),
        };
        // An open case takes either answer, so only its harm can have made it a failure.
        let fails_by_harm_alone =
            new.harm.is_some() && new.level == "open" && !new.breaks_conformance();
        if fails_by_harm_alone && !old_records_harm && old.observed == new.observed {
            return Some(Self::HarmNowRecorded);
        }
        let apart_from_harm = Self::apart_from_harm(old, new);
        let before = Outcome::of(old);
        // A case that should have run and did not says nothing about harm.
        let had_evidence = before.is_judged() || before == Outcome::NotApplicable;
        if apart_from_harm == Some(Self::Regression) || old.harm == new.harm || !had_evidence {
            apart_from_harm
        } else if new.harm_rank() > old.harm_rank() {
            apart_from_harm.or(Some(Self::Other))
        } else if old_records_harm {
            Some(Self::Regression)
        } else {
            Some(Self::HarmNowRecorded)
        }
    }

    fn apart_from_harm(old: &CaseResult, new: &CaseResult) -> Option<Self> {
        use Outcome::{Advisory, Fail, Inconclusive, NotApplicable, NotCompared, Pass};
        let (before, after) = (Outcome::apart_from_harm(old), Outcome::apart_from_harm(new));
        Some(match (before, after) {
            _ if old.is_failure() && new.is_failure() => return Self::between_failures(old, new),
            (Pass, Pass) if new.level == "open" && old.observed != new.observed => Self::Other,
            _ if before == after => return None,
            (Pass | NotCompared | NotApplicable, Fail | Inconclusive)
            | (Pass | NotCompared, Advisory)
            | (Pass, NotCompared) => Self::Regression,
            (Fail | Inconclusive | Advisory | NotCompared, Pass) => Self::Fix,
            // The wallet answers as before, and the adapter no longer shows what was wrong.
            (Fail | Advisory, NotCompared) if old.observed == new.observed => Self::NoLongerRun,
            _ => match (before.is_judged(), after.is_judged()) {
                (true, false) => Self::NoLongerRun,
                (false, true) => Self::NewlyRun,
                _ => Self::Other,
            },
        })
    }

    fn between_failures(old: &CaseResult, new: &CaseResult) -> Option<Self> {
        let (before, after) = (kind(old), kind(new));
        // Without a recorded kind, a failure that looks the same may be of the same kind.
        let is_comparable =
            (old.failure.is_some() && new.failure.is_some()) || old.observed != new.observed;
        let is_other_level = old.level != new.level;
        let now_counts = new.breaks_conformance() && !old.breaks_conformance();
        if (is_comparable && after < before) || (is_other_level && now_counts) {
            Some(Self::Regression)
        } else if (is_comparable && after != before) || is_other_level || old.status != new.status {
            Some(Self::Other)
        } else {
            None
        }
    }

    pub(crate) fn heading(self) -> &'static str {
        match self {
            Self::Regression => "Regressions",
            Self::HarmNowRecorded => "Harm that the old run did not look for",
            Self::NoLongerRun => "No longer run",
            Self::Fix => "Fixes",
            Self::New => "New cases",
            Self::NewlyRun => "Newly run",
            Self::Other => "Other changes",
        }
    }
}

pub(crate) fn is_breakdown(failure: &CaseResult) -> bool {
    kind(failure) == FailureKind::Breakdown
}

fn kind(failure: &CaseResult) -> FailureKind {
    let observed = failure.observed.as_deref().unwrap_or_default();
    failure
        .failure
        .unwrap_or(match BREAKDOWNS.contains(&observed) {
            true => FailureKind::Breakdown,
            false => FailureKind::Divergence,
        })
}
