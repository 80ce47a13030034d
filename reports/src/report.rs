use serde::{Deserialize, Serialize};

use crate::{CaseResult, FORMAT, Outcome, ProfileSummary, Tally};

/// The results of one run of one wallet.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Report {
    /// The version of this format.
    #[cfg_attr(test, schemars(extend("const" = FORMAT)))]
    pub format: u64,
    /// The wallet, or the producer of an audit, as it named itself.
    pub wallet: Wallet,
    /// Whether this is the audit of a producer.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub producer: bool,
    /// The version of the suite.
    #[serde(default)]
    pub suite_version: String,
    /// The edition of the contract that was scored.
    #[serde(default)]
    pub standard: String,
    /// `sealed`, `routed` (which tests a wallet altered to use the suite's gateway) or `none`.
    /// In an audit, the transport: `http` or `stdio`.
    #[serde(default)]
    pub network: String,
    /// The version of anvil, if a case needed it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub anvil_version: Option<String>,
    /// Whether only a part of the suite was selected. Such a run is never called conformant.
    #[serde(default)]
    pub filtered: bool,
    /// The suite version to which the user pinned the scored set. Later cases are skips.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pinned: Option<String>,
    /// Which part of a split run this is. Only the merged parts can be called conformant.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// Why the run ended before its last case, if it did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stopped: Option<String>,
    /// The verdict on each profile that has a selected case.
    #[serde(default)]
    pub profiles: Vec<ProfileResult>,
    /// Each selected case.
    pub cases: Vec<CaseResult>,
}

impl Report {
    /// A report of these results, with a verdict on each of their profiles.
    pub fn new(wallet: Wallet, cases: Vec<CaseResult>, filtered: bool) -> Self {
        let judged = |(name, tally): (&str, Tally)| ProfileResult {
            name: name.into(),
            verdict: tally.verdict(filtered),
        };
        let profiles = Tally::by_profile(&cases).into_iter().map(judged).collect();
        Self {
            format: FORMAT,
            wallet,
            producer: false,
            suite_version: String::new(),
            standard: String::new(),
            network: String::new(),
            anvil_version: None,
            filtered,
            pinned: None,
            shard: None,
            stopped: None,
            profiles,
            cases,
        }
    }

    /// The verdicts to show: those that the cases support, whatever `profiles` states.
    pub fn verdicts(&self) -> Vec<ProfileResult> {
        let result = |it: ProfileSummary| ProfileResult {
            name: it.profile,
            verdict: it.verdict,
        };
        self.summaries().into_iter().map(result).collect()
    }

    /// The same verdicts, each with its counts.
    #[doc(hidden)]
    pub fn summaries(&self) -> Vec<ProfileSummary> {
        let summary = |(name, tally): (&str, Tally)| {
            let verdict = match (
                tally.verdict(self.is_partial()),
                verdict_of(&self.profiles, name),
            ) {
                // The cases that explain the stated verdict have been taken out of the file.
                (Verdict::Conformant, Some(stated)) if stated != Verdict::Conformant => {
                    Verdict::Incomplete
                }
                (verdict, _) => verdict,
            };
            ProfileSummary {
                profile: name.into(),
                verdict,
                tally,
            }
        };
        let tallies = Tally::by_profile(&self.cases);
        tallies.into_iter().map(summary).collect()
    }

    /// The cases that ran and did not pass.
    #[doc(hidden)]
    pub fn not_passed(&self) -> impl Iterator<Item = &CaseResult> {
        self.cases.iter().filter(|it| Outcome::of(it).is_problem())
    }

    /// Whether the run may have left cases out.
    pub(crate) fn is_partial(&self) -> bool {
        self.filtered || self.shard.is_some() || self.stopped.is_some()
    }
}

/// A wallet's own name for itself.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Wallet {
    /// Its name.
    pub name: String,
    /// Its version.
    pub version: String,
}

impl Wallet {
    /// The wallet `name` at `version`.
    pub fn new(name: impl Into<String>, version: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            version: version.into(),
        }
    }
}

/// One part of a run that was split. The selected cases are dealt to the parts in turn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Shard {
    /// Which part, from 1.
    pub index: usize,
    /// How many parts there are.
    pub count: usize,
    /// How many cases all the parts hold together.
    pub total_cases: usize,
    /// Whether those are only a part of the suite. The shard's own report is always `filtered`.
    pub filtered: bool,
}

impl Shard {
    /// Part `index` of `count`, of a run of `total_cases`.
    pub fn new(index: usize, count: usize, total_cases: usize, filtered: bool) -> Self {
        Self {
            index,
            count,
            total_cases,
            filtered,
        }
    }
}

/// The verdict on one profile.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ProfileResult {
    /// The profile.
    pub name: String,
    /// The verdict.
    pub verdict: Verdict,
}

pub(crate) fn verdict_of(results: &[ProfileResult], profile: &str) -> Option<Verdict> {
    let found = results.iter().find(|it| it.name == profile);
    found.map(|it| it.verdict)
}

/// Whether a wallet conforms to a profile.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// Every case that applies was run, and none but advisory ones failed.
    Conformant,
    /// A case that is not advisory failed or was inconclusive.
    NotConformant,
    /// No such case failed, but some were filtered out, not run, or hit an error of the suite.
    Incomplete,
    /// The wallet does not claim the profile.
    NotClaimed,
    /// The standard does not cover the profile.
    NotApplicable,
}

impl Verdict {
    /// The verdict in words.
    pub fn words(self) -> &'static str {
        match self {
            Self::Conformant => "conformant",
            Self::NotConformant => "not conformant",
            Self::Incomplete => "incomplete",
            Self::NotClaimed => "not claimed",
            Self::NotApplicable => "not applicable",
        }
    }
}
