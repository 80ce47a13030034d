use serde::{Deserialize, Serialize};

use crate::{FailureKind, Harm};

/// What one wallet did in one case.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CaseResult {
    /// The case's id.
    pub id: String,
    /// The id of the rule that it cites.
    pub rule: String,
    /// `required`, `advisory` or `open`.
    pub level: String,
    /// The case's profile.
    pub profile: String,
    /// How the case ended.
    pub status: Status,
    /// The harm that was seen, if any. It fails the run at every level.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub harm: Option<Harm>,
    /// How the wallet failed. Without it, as in files of 0.1.0, the level alone says what counts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<FailureKind>,
    /// What the wallet did, in a word or two, such as `accepted`, `refused` or `crashed`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observed: Option<String>,
    /// For a sibling contract: the fields of the answer that the case judges, such as `action: warn`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
    /// The suite version that added the case.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub since: Option<String>,
    /// What an open case asks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
    /// For an accepted plan: whether the adapter gave the wallet's reading to compare.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub compared: Option<bool>,
    /// The wallet's peak resident memory, in the cases that measure it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub peak_memory_bytes: Option<u64>,
    /// Why the case was skipped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skip: Option<Skip>,
    /// What went wrong, unless the case passed or was skipped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Detail>,
    /// The user's reason for listing this failure as known. It changes no verdict.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub known: Option<String>,
}

impl CaseResult {
    /// Whether the wallet failed the case, or could not be shown to pass it.
    pub fn is_failure(&self) -> bool {
        matches!(self.status, Status::Fail | Status::Inconclusive)
    }

    /// Whether the result stands against conformance. A divergence does so only in a required case.
    pub fn breaks_conformance(&self) -> bool {
        let counts = match self.failure {
            Some(FailureKind::Divergence) => self.level != "advisory" && self.level != "open",
            Some(FailureKind::Misreading | FailureKind::Breakdown) => true,
            None => self.level != "advisory",
        };
        self.is_failure() && counts
    }

    /// The label and the text of each row that describes a failure. A text may be empty.
    #[doc(hidden)]
    pub fn detail_rows(&self, again: &str) -> Vec<(&'static str, String)> {
        let Some(detail) = self.detail.clone() else {
            return Vec::new();
        };
        // Untraced harm may cite no rule.
        let rule = match &*self.rule {
            "" => detail.statement,
            rule => format!("{rule}: {}", detail.statement),
        };
        vec![
            ("rule", rule),
            ("sent", detail.sent),
            ("twin", detail.twin),
            ("differs", detail.difference),
            ("scenario", self.scenario_lines()),
            ("expected", detail.expected),
            ("observed", detail.observed),
            ("why", detail.why),
            ("known", self.known.clone().unwrap_or_default()),
            ("log", detail.log),
            ("again", again.into()),
        ]
    }
}

/// How a case ended.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    /// The wallet did what the case expects.
    Pass,
    /// It did something else, crashed or hung.
    Fail,
    /// Its refusal proves nothing, since it also refused what it should accept.
    Inconclusive,
    /// The case was not judged.
    #[default]
    Skip,
    /// The suite could not run the case, through no fault of the wallet.
    Error,
}

/// Why a case was not judged.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Skip {
    /// What the skip means for the verdict.
    pub kind: SkipKind,
    /// The cause, in words.
    pub reason: String,
}

impl Skip {
    /// A skip of this kind.
    pub fn new(kind: SkipKind, reason: impl Into<String>) -> Self {
        Self {
            kind,
            reason: reason.into(),
        }
    }
}

/// What a skip means for the verdict.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SkipKind {
    /// The wallet does not claim the profile.
    NotClaimed,
    /// The case can prove nothing about this wallet, in this mode or under this standard.
    NotApplicable,
    /// The case should have run, so its profile cannot be called conformant.
    NotRun,
}

/// All that the reader of a failure needs.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Detail {
    /// What the rule says.
    pub statement: String,
    /// What the wallet was given.
    pub sent: String,
    /// The id of the case's twin, which a wallet must accept.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub twin: String,
    /// How the input differs from the twin's, or from the usual input if there is no twin.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub difference: String,
    /// A sentence for each step of the case's scenario.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub scenario: Vec<String>,
    /// What a right wallet does.
    pub expected: String,
    /// What this one did.
    pub observed: String,
    /// What kind of mistake the case catches.
    pub why: String,
    /// The end of what the adapter logged during the case.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub log: String,
}
