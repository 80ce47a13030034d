use std::collections::HashMap;
use std::ops::Index;

use crate::{CaseResult, SkipKind, Status, Verdict};

/// What a result means to a reader, from the worst to the least informative.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// Harm was seen, in a failure that stands against conformance.
    Harm,
    /// Harm was seen, in a case whose level leaves the wallet conformant.
    AdvisoryHarm,
    /// A failure that stands against conformance.
    Fail,
    /// A refusal that proves nothing, which stands against it too.
    Inconclusive,
    /// The suite broke.
    Error,
    /// An advisory case was not met.
    Advisory,
    /// The case should have run.
    NotRun,
    /// The verdict was right, and the adapter did not show what the wallet understood.
    NotCompared,
    /// The wallet did what the case expects.
    Pass,
    /// The case can prove nothing here.
    NotApplicable,
    /// The wallet does not claim the profile.
    NotClaimed,
}

impl Outcome {
    /// Every outcome, in order.
    pub const ALL: [Self; 11] = [
        Self::Harm,
        Self::AdvisoryHarm,
        Self::Fail,
        Self::Inconclusive,
        Self::Error,
        Self::Advisory,
        Self::NotRun,
        Self::NotCompared,
        Self::Pass,
        Self::NotApplicable,
        Self::NotClaimed,
    ];

    /// The outcome of `case`.
    pub fn of(case: &CaseResult) -> Self {
        match case.harm {
            Some(_) if case.breaks_conformance() => Self::Harm,
            Some(_) => Self::AdvisoryHarm,
            None => Self::apart_from_harm(case),
        }
    }

    /// The outcome that `case` would have had if no harm had been seen in it.
    pub(crate) fn apart_from_harm(case: &CaseResult) -> Self {
        match case.status {
            Status::Pass if case.compared == Some(false) => Self::NotCompared,
            Status::Pass => Self::Pass,
            Status::Error => Self::Error,
            Status::Fail | Status::Inconclusive if !case.breaks_conformance() => Self::Advisory,
            Status::Fail => Self::Fail,
            Status::Inconclusive => Self::Inconclusive,
            Status::Skip => match case.skip.as_ref().map(|it| it.kind) {
                Some(SkipKind::NotClaimed) => Self::NotClaimed,
                Some(SkipKind::NotApplicable) => Self::NotApplicable,
                // A skip that gives no reason counts as not run.
                Some(SkipKind::NotRun) | None => Self::NotRun,
            },
        }
    }

    /// The outcome in words.
    pub fn words(self) -> &'static str {
        match self {
            Self::Harm | Self::AdvisoryHarm => "harm",
            Self::Fail => "fail",
            Self::Inconclusive => "inconclusive",
            Self::Error => "suite error",
            Self::Advisory => "advisory not met",
            Self::NotRun => "not run",
            Self::NotCompared => "not compared",
            Self::Pass => "pass",
            Self::NotApplicable => "not applicable",
            Self::NotClaimed => "not claimed",
        }
    }

    /// Whether the wallet was judged, whether it passed or failed.
    pub fn is_judged(self) -> bool {
        !matches!(
            self,
            Self::Error | Self::NotRun | Self::NotApplicable | Self::NotClaimed
        )
    }

    /// Whether the case ran and did not pass, so that there is something to explain.
    pub fn is_problem(self) -> bool {
        self <= Self::Advisory
    }
}

/// How a wallet did in one profile.
#[derive(Debug)]
pub struct ProfileSummary {
    /// The profile.
    pub profile: String,
    /// The verdict to show.
    pub verdict: Verdict,
    /// Whether the wallet has only a part of the profile, and was judged on that part.
    pub is_in_part: bool,
    /// The counts behind it.
    pub tally: Tally,
    /// Whether the profile was tested in a run with harm that cannot be traced to a case.
    pub has_untraced_harm: bool,
}

impl ProfileSummary {
    /// Whether harm was seen that concerns the profile, or may concern it.
    pub fn has_harm(&self) -> bool {
        self.harm_words().is_some()
    }

    /// What a verdict must say of harm.
    pub fn harm_words(&self) -> Option<&'static str> {
        match self.tally.harm() {
            0 => self.has_untraced_harm.then_some("harm in the run"),
            _ => Some("harm seen"),
        }
    }

    /// The verdict, without harm.
    pub fn verdict_words(&self) -> &'static str {
        match self.verdict {
            Verdict::Conformant if self.is_in_part => "conformant in part",
            _ if self.is_not_run() => "not run",
            verdict => verdict.words(),
        }
    }

    /// Whether the wallet may have the profile, and the run played none of its cases.
    pub fn is_not_run(&self) -> bool {
        self.verdict == Verdict::Incomplete && !self.tally.was_played()
    }

    /// Whether the run played any case of the profile.
    pub fn was_tested(&self) -> bool {
        self.tally.was_played()
    }

    /// Such as `conformant` or `conformant, harm seen`.
    pub fn words(&self) -> String {
        match self.harm_words() {
            Some(harm) => format!("{}, {harm}", self.verdict_words()),
            None => self.verdict_words().into(),
        }
    }
}

/// How many results have each outcome.
#[derive(Debug, Clone, Copy, Default)]
pub struct Tally([usize; Outcome::ALL.len()]);

impl Tally {
    /// The tally of each profile, in the order of their first cases.
    pub(crate) fn by_profile(cases: &[CaseResult]) -> Vec<(&str, Self)> {
        let mut tallies = Vec::<(&str, Self)>::new();
        let mut positions = HashMap::new();
        for case in cases {
            let position = *positions.entry(&case.profile).or_insert_with(|| {
                tallies.push((&case.profile, Self::default()));
                tallies.len() - 1
            });
            tallies[position].1.add(Outcome::of(case));
        }
        tallies
    }

    /// Counts one more result.
    pub fn add(&mut self, outcome: Outcome) {
        self.0[outcome as usize] += 1;
    }

    /// How many results there are.
    pub fn total(&self) -> usize {
        self.0.iter().sum()
    }

    /// Whether any of the cases was played.
    pub fn was_played(&self) -> bool {
        self.outcomes()
            .any(|it| it.is_judged() || it == Outcome::Error)
    }

    /// How many stand against conformance.
    pub fn failing(&self) -> usize {
        self[Outcome::Harm] + self[Outcome::Fail] + self[Outcome::Inconclusive]
    }

    /// In how many harm was seen.
    pub fn harm(&self) -> usize {
        self[Outcome::Harm] + self[Outcome::AdvisoryHarm]
    }

    /// The same counts with all harm as [`Outcome::Harm`], for a reader who need not tell the two
    /// apart.
    pub fn with_harm_joined(mut self) -> Self {
        self.0[Outcome::Harm as usize] = self.harm();
        self.0[Outcome::AdvisoryHarm as usize] = 0;
        self
    }

    /// How many should have given evidence, and did not.
    pub fn unseen(&self) -> usize {
        self[Outcome::Error] + self[Outcome::NotRun] + self[Outcome::NotCompared]
    }

    /// The columns of a summary: pass, fail, inconclusive, advisory, skipped and error.
    pub(crate) fn columns(&self) -> [usize; 6] {
        use Outcome::*;
        let columns: [&[Outcome]; 6] = [
            &[Pass, NotCompared],
            &[Fail, Harm],
            &[Inconclusive],
            &[Advisory, AdvisoryHarm],
            &[NotRun, NotApplicable, NotClaimed],
            &[Error],
        ];
        columns.map(|outcomes| outcomes.iter().map(|&it| self[it]).sum())
    }

    /// The outcomes that occur, the worst first.
    pub fn outcomes(&self) -> impl Iterator<Item = Outcome> {
        Outcome::ALL.into_iter().filter(|&it| self[it] > 0)
    }

    /// The verdict on a profile with these results. A `partial` run may have left some out.
    pub(crate) fn verdict(&self, partial: bool) -> Verdict {
        let judged = self.outcomes().any(Outcome::is_judged);
        let unclaimed = self[Outcome::NotClaimed] > 0;
        if self.failing() > 0 {
            Verdict::NotConformant
        } else if self.unseen() > 0 || (judged && (partial || unclaimed)) {
            Verdict::Incomplete
        } else if judged {
            Verdict::Conformant
        } else if unclaimed {
            Verdict::NotClaimed
        } else {
            Verdict::NotApplicable
        }
    }
}

impl Index<Outcome> for Tally {
    type Output = usize;

    fn index(&self, outcome: Outcome) -> &usize {
        &self.0[outcome as usize]
    }
}

impl FromIterator<Outcome> for Tally {
    fn from_iter<I: IntoIterator<Item = Outcome>>(outcomes: I) -> Self {
        let mut tally = Self::default();
        outcomes.into_iter().for_each(|it| tally.add(it));
        tally
    }
}
