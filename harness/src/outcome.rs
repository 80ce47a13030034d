/// A way in which a wallet fell short in one run of a case.
#[derive(Debug, Clone)]
pub(crate) struct Finding {
    pub(crate) kind: FindingKind,
    /// What a right wallet does, in plain words.
    pub(crate) expected: String,
    /// What this one did.
    pub(crate) observed: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FindingKind {
    /// It did not do what the case expects. An open case forgives this.
    Divergence,
    /// It took a plan, and read or sent something else.
    Misreading,
    /// It crashed, hung, or gave no usable answer.
    Breakdown,
}

impl Finding {
    pub(crate) fn divergence(expected: impl Into<String>, observed: impl Into<String>) -> Self {
        Self {
            kind: FindingKind::Divergence,
            expected: expected.into(),
            observed: observed.into(),
        }
    }

    pub(crate) fn misreading(expected: impl Into<String>, observed: impl Into<String>) -> Self {
        Self {
            kind: FindingKind::Misreading,
            ..Self::divergence(expected, observed)
        }
    }

    pub(crate) fn breakdown(expected: impl Into<String>, observed: impl Into<String>) -> Self {
        Self {
            kind: FindingKind::Breakdown,
            ..Self::divergence(expected, observed)
        }
    }
}

/// One judged run of a case.
#[derive(Debug, Clone, Default)]
pub(crate) struct Observation {
    /// What the wallet did, in a word or two. It is an open case's answer.
    pub(crate) observed: String,
    /// What the wallet was given, in a line.
    pub(crate) sent: String,
    /// For an accepted plan: whether the adapter gave a reading to compare.
    pub(crate) compared: Option<bool>,
    pub(crate) peak_memory_bytes: Option<u64>,
    /// `None` if the wallet did all that the case expects.
    pub(crate) finding: Option<Finding>,
}

/// Why a run of a case ended without a judgement.
#[derive(Debug, Clone)]
pub(crate) enum Halt {
    /// The case can prove nothing about this wallet here. The reason is the same for like cases.
    NotApplicable(String),
    /// The case should have run, and could not.
    NotRun(String),
    /// The wallet failed at something that the case builds on.
    Inconclusive(Finding),
    /// The suite itself broke.
    Ours(String),
}

impl From<plan_conformance_cases::CaseError> for Halt {
    fn from(error: plan_conformance_cases::CaseError) -> Self {
        Self::Ours(error.to_string())
    }
}
