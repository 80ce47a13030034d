//! The types for "what happened": to one request, and then to one case.

use plan_conformance_cases::{CaseError, abridge};
use plan_conformance_reports::{Harm, SkipKind, inert_ends};

const MAX_QUOTED_CHARACTERS: usize = 700;
/// As long as a digest. Longer hex is calldata, which would push the cause out of a message.
const MAX_QUOTED_WORD: usize = 80;

/// A wallet's answer to a request.
#[derive(Debug, Clone)]
pub enum Reply<T> {
    /// It did what it was asked.
    Accepted(T),
    /// It said no.
    Refused(Refusal),
}

impl<T> Reply<T> {
    pub(crate) fn accepted(&self) -> Option<&T> {
        self.as_result().ok()
    }

    pub(crate) fn refusal(&self) -> Option<&Refusal> {
        self.as_result().err()
    }

    pub(crate) fn as_result(&self) -> Result<&T, &Refusal> {
        match self {
            Self::Accepted(answer) => Ok(answer),
            Self::Refused(refusal) => Err(refusal),
        }
    }

    #[cfg(feature = "chain")]
    pub(crate) fn map<U>(self, change: impl FnOnce(T) -> U) -> Reply<U> {
        match self {
            Self::Accepted(answer) => Reply::Accepted(change(answer)),
            Self::Refused(refusal) => Reply::Refused(refusal),
        }
    }

    pub(crate) fn observed(&self) -> Observed {
        self.refusal()
            .map_or(Observed::Accepted, |_| Observed::Refused)
    }
}

/// Why a wallet said no. It displays as `refused: "…"`, cut short and safe to show.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Refusal {
    /// The wallet's whole, raw message.
    pub message: String,
    pub(crate) reason: Option<String>,
    /// That of the wallet's JSON-RPC error.
    pub(crate) code: Option<i64>,
    /// Whether the message is the suite's, since an earlier answer left nothing to ask.
    pub(crate) is_implied: bool,
}

impl Refusal {
    pub(crate) fn implied(cause: &str) -> Self {
        Self {
            message: cause.into(),
            is_implied: true,
            ..Self::default()
        }
    }
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.is_implied {
            true => write!(f, "refused: {}", self.message),
            false => write!(f, "refused: {}", quote(&self.message)),
        }
    }
}

/// What came in place of a usable answer. It satisfies no case.
#[derive(Debug, Clone)]
pub struct AdapterError {
    /// How the adapter broke.
    pub kind: Breakdown,
    /// What happened, in a line that is safe to show.
    pub detail: String,
    /// The adapter's own words, if it gave any.
    pub message: Option<String>,
}

impl AdapterError {
    pub(crate) fn new(kind: Breakdown, detail: impl Into<String>) -> Self {
        Self {
            kind,
            detail: detail.into(),
            message: None,
        }
    }

    /// Ends the case, in which the wallet should have done `expected`.
    pub(crate) fn instead_of(self, expected: impl ToString) -> Stop {
        let finding = Finding::new(FindingKind::Breakdown(self.kind), expected, self.detail);
        match self.kind {
            Breakdown::Crashed | Breakdown::TimedOut | Breakdown::Memory => {
                finding.with_harm(Harm::Crash).into()
            }
            Breakdown::Garbage | Breakdown::Error => finding.into(),
        }
    }
}

/// A way in which an adapter breaks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Breakdown {
    /// It ended, or closed its stdout.
    Crashed,
    /// It stayed silent.
    TimedOut,
    /// Its answer does not follow the protocol.
    Garbage,
    /// It answered `error`.
    Error,
    /// It took more memory than it may.
    Memory,
}

/// A way in which a wallet fell short in a case.
#[derive(Debug, Clone)]
pub(crate) struct Finding {
    pub(crate) kind: FindingKind,
    pub(crate) harm: Option<Harm>,
    /// What a right wallet does, in plain words.
    pub(crate) expected: String,
    /// What this one did.
    pub(crate) observed: String,
}

/// An open case forgives only a divergence that did no harm.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FindingKind {
    /// It did not do what the case expects.
    Divergence,
    /// It took a body, and then read or sent something else.
    Misreading,
    /// It refused a request that only sets it up.
    RefusedSetup,
    /// It was still waiting for a stalled server when the suite's time ran out.
    Stalled,
    Breakdown(Breakdown),
}

impl Finding {
    pub(crate) fn new(kind: FindingKind, expected: impl ToString, observed: impl ToString) -> Self {
        Self {
            kind,
            harm: None,
            expected: expected.to_string(),
            observed: observed.to_string(),
        }
    }

    /// Adds harm. Of several kinds, the worst is kept.
    pub(crate) fn with_harm(mut self, harm: impl Into<Option<Harm>>) -> Self {
        self.harm = self.harm.into_iter().chain(harm.into()).min();
        self
    }

    pub(crate) fn divergence(expected: impl ToString, observed: impl ToString) -> Self {
        Self::new(FindingKind::Divergence, expected, observed)
    }

    pub(crate) fn misreading(expected: impl ToString, observed: impl ToString) -> Self {
        Self::new(FindingKind::Misreading, expected, observed)
    }
}

/// Why a case ended without a pass.
#[derive(Debug, Clone)]
pub(crate) enum Stop {
    Failed(Finding),
    /// The wallet failed at something that the case builds on.
    Inconclusive(Finding),
    /// The reason has the same words for all cases that are skipped alike.
    Skipped(SkipKind, String),
    /// The suite or the case is at fault, and not the wallet.
    SuiteError(String),
}

impl Stop {
    /// The case can prove nothing about this wallet here.
    pub(crate) fn not_applicable(reason: impl Into<String>) -> Self {
        Self::Skipped(SkipKind::NotApplicable, reason.into())
    }

    /// The case needs an optional feature.
    pub(crate) fn lacks_feature(name: &str) -> Self {
        Self::not_applicable(format!("the adapter does not have the feature `{name}`"))
    }

    /// The case should have run, and could not.
    pub(crate) fn not_run(reason: impl Into<String>) -> Self {
        Self::Skipped(SkipKind::NotRun, reason.into())
    }
}

impl From<Finding> for Stop {
    fn from(finding: Finding) -> Self {
        Self::Failed(finding)
    }
}

impl From<String> for Stop {
    fn from(cause: String) -> Self {
        Self::SuiteError(cause)
    }
}

impl From<CaseError> for Stop {
    fn from(error: CaseError) -> Self {
        Self::SuiteError(error.to_string())
    }
}

/// What the result file says of a case, besides how it ended.
#[derive(Debug, Clone, Default)]
pub(crate) struct Observation {
    pub(crate) observed: Option<Observed>,
    /// For a sibling contract: the fields of the answer that the case judges.
    pub(crate) answer: Option<String>,
    /// For an accepted plan: whether the adapter gave a reading to compare.
    pub(crate) compared: Option<bool>,
    pub(crate) peak_memory_bytes: Option<u64>,
    /// Whether a connection that was charged to the case could be a late one of another case.
    pub(crate) has_ambiguous_connection: bool,
}

/// What the wallet did last. It is the answer of an open case.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Observed {
    Accepted,
    Refused,
    Simulated,
    SimulationFailed,
    Sent,
    Queued,
    /// It signed, and did not know the transaction's fate.
    Unknown,
    Read,
    /// It refused where the case allows that, so it answered neither yes nor no.
    Declined,
    Yes,
    No,
    Broke(Breakdown),
}

impl Observed {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Accepted => "accepted",
            Self::Refused => "refused",
            Self::Simulated => "simulated",
            Self::SimulationFailed => "simulation failed",
            Self::Sent => "sent",
            Self::Queued => "queued",
            Self::Unknown => "fate unknown",
            Self::Read => "read",
            Self::Declined => "declined",
            Self::Yes => "yes",
            Self::No => "no",
            Self::Broke(Breakdown::Crashed) => "crashed",
            Self::Broke(Breakdown::TimedOut) => "timed out",
            Self::Broke(Breakdown::Garbage) => "garbage",
            Self::Broke(Breakdown::Error) => "error",
            Self::Broke(Breakdown::Memory) => "memory",
        }
    }
}

/// One play of a case, from start to end.
#[derive(Debug, Clone)]
pub(crate) struct Played {
    pub(crate) observation: Observation,
    pub(crate) end: Result<(), Stop>,
}

impl From<Stop> for Played {
    fn from(stop: Stop) -> Self {
        Self {
            observation: Observation::default(),
            end: Err(stop),
        }
    }
}

/// Text from the wallet, cut short and safe to show.
pub(crate) fn quote(text: &str) -> String {
    let shortened = |word: &str| match word.matches(|it: char| it.is_ascii_hexdigit()).count()
        > MAX_QUOTED_WORD
    {
        true => abridge(word, MAX_QUOTED_WORD),
        false => word.into(),
    };
    // A message can have many MiB.
    let text = abridge(text, 1 << 16);
    let words = text.split_inclusive(|it: char| !it.is_ascii_alphanumeric());
    let text = String::from_iter(words.map(shortened));
    format!("\"{}\"", inert_ends(&text, MAX_QUOTED_CHARACTERS))
}
