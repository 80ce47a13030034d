use plan_conformance_cases::Profile;
use serde::{Deserialize, Serialize};

use crate::{CaseResult, FORMAT, Outcome, ProfileSummary, Tally, inert};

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
    /// Whether only a part of the suite was selected. Only its `whole_profiles` can then be conformant.
    #[serde(default)]
    pub filtered: bool,
    /// In a filtered run: the profiles of which every case was selected, before any split into shards.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub whole_profiles: Vec<String>,
    /// The profiles that the user required. One that is incomplete ends the run with status 2.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub required: Vec<String>,
    /// What else a reader should know of the run, a sentence each.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<String>,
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
    /// The harm that was seen during the run, and cannot be traced to one case. Each has the id
    /// `run/untraced`, and no profile.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub untraced: Vec<CaseResult>,
    /// Each selected case.
    pub cases: Vec<CaseResult>,
}

impl Report {
    /// A report of these results, with a verdict on each of their profiles.
    pub fn new(wallet: Wallet, cases: Vec<CaseResult>, filtered: bool) -> Self {
        let mut report = Self {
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
            whole_profiles: Vec::new(),
            required: Vec::new(),
            remarks: Vec::new(),
            profiles: Vec::new(),
            untraced: Vec::new(),
            cases,
        };
        report.state_verdicts();
        report
    }

    /// Works out `profiles` again, after other fields have changed.
    #[doc(hidden)]
    pub fn state_verdicts(&mut self) {
        self.profiles.clear();
        self.profiles = self.verdicts();
    }

    /// The verdicts to show: those that the cases support, whatever `profiles` states.
    pub fn verdicts(&self) -> Vec<ProfileResult> {
        let result = |it: ProfileSummary| ProfileResult {
            name: it.profile,
            verdict: it.verdict,
            harm: it.tally.harm(),
        };
        self.summaries().into_iter().map(result).collect()
    }

    /// The same verdicts, each with its counts.
    #[doc(hidden)]
    pub fn summaries(&self) -> Vec<ProfileSummary> {
        let summary = |(name, tally): (&str, Tally)| {
            let verdict = match (
                tally.verdict(self.is_partial_in(name)),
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
                is_in_part: self.wallet.partial_profiles.iter().any(|it| it == name),
                has_untraced_harm: !self.untraced.is_empty()
                    && !matches!(verdict, Verdict::NotClaimed | Verdict::NotApplicable),
                verdict,
                tally,
            }
        };
        let tallies = Tally::by_profile(&self.cases);
        tallies.into_iter().map(summary).collect()
    }

    /// What there is to explain: the cases that ran and did not pass, and untraced harm. Harm
    /// comes first, the worst kind at the top, and the rest keep their order.
    #[doc(hidden)]
    pub fn not_passed(&self) -> impl Iterator<Item = &CaseResult> {
        let all = self.cases.iter().chain(&self.untraced);
        let mut problems = Vec::from_iter(all.filter(|it| Outcome::of(it).is_problem()));
        problems.sort_by_key(|it| it.harm_rank());
        problems.into_iter()
    }

    /// The required profiles of which the run did not see everything. A shard answers only for
    /// its own part.
    #[doc(hidden)]
    pub fn incomplete_required(&self) -> Vec<&str> {
        let tallies = Tally::by_profile(&self.cases);
        let is_filtered = self.shard.map_or(self.filtered, |it| it.filtered);
        let is_incomplete = |profile: &&String| {
            let tally = tallies.iter().find(|it| it.0 == *profile).map(|it| it.1);
            let is_left_out = is_filtered && !self.whole_profiles.contains(profile);
            is_left_out || tally.is_some_and(|it| it.unseen() > 0)
        };
        self.required
            .iter()
            .filter(is_incomplete)
            .map(String::as_str)
            .collect()
    }

    /// The standard by which `profile` was scored. A sibling contract has none but its own.
    #[doc(hidden)]
    pub fn standard_of(&self, profile: &str) -> Option<&str> {
        let is_sibling = profile
            .parse::<Profile>()
            .is_ok_and(|it| it.sibling().is_some());
        (!is_sibling).then_some(&*self.standard)
    }

    /// What the wallet was tested against: `standard ekubo`, or the sibling contracts if it was
    /// tested on no other. Text from the file is made inert, and then goes through `quote`.
    #[doc(hidden)]
    pub fn contract_words(&self, quote: impl Fn(String) -> String) -> String {
        let summaries = self.summaries();
        let tested = summaries.iter().filter(|it| it.was_tested());
        let titles =
            tested.map(|it| Some(it.profile.parse::<Profile>().ok()?.sibling()?.text.title));
        match titles
            .collect::<Option<Vec<_>>>()
            .filter(|it| !it.is_empty())
        {
            Some(titles) => format!("contract \"{}\"", titles.join("\" and \"")),
            None => format!("standard {}", quote(inert(&self.standard, 40))),
        }
    }

    /// Whether the run may have left out cases of `profile`.
    pub(crate) fn is_partial_in(&self, profile: &str) -> bool {
        let is_whole = !self.filtered || self.whole_profiles.iter().any(|it| it == profile);
        !is_whole || self.shard.is_some() || self.stopped.is_some()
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
    /// The profiles of which it has only a part, as its features say.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub partial_profiles: Vec<String>,
}

impl Wallet {
    /// The wallet `name` at `version`.
    pub fn new(name: impl Into<String>, version: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            version: version.into(),
            partial_profiles: Vec::new(),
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
    /// In how many of its cases harm was seen.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub harm: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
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
    /// Every case that applies was run, its evidence was there, and no failure counts against it.
    Conformant,
    /// A required case failed or was inconclusive, or the wallet misread a body or broke down.
    NotConformant,
    /// No such case failed, but some were filtered out, not run or not compared, or the suite broke.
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
