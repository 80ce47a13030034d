//! One result file, matched to this suite's cases.

use std::collections::HashMap;

use plan_conformance_cases::{Case, Corpus, SUITE_VERSION, Standard};
use plan_conformance_reports::{
    CaseResult, Outcome, ProfileSummary, Report, SkipKind, Tally, Verdict,
};
use semver::Version;

use crate::{Origin, SiteError, Submission, submission};

pub(crate) struct Wallet {
    /// Its part in paths and links.
    pub(crate) slug: String,
    /// Its inert name, which no other wallet of the site has.
    pub(crate) name: String,
    pub(crate) origin: Origin,
    /// The file's report, with a skip for each case that it should hold and does not.
    pub(crate) report: Report,
    pub(crate) profiles: Vec<ProfileSummary>,
    /// How many of the report's cases this suite does not have.
    pub(crate) unknown: usize,
    /// For each case of the corpus, its place in the report, unless it is newer than the run.
    places: Vec<Option<usize>>,
}

impl Wallet {
    fn new(mut run: Submission, corpus: &Corpus) -> Self {
        let unknown = correct(&mut run.report, corpus);
        let places = fill_gaps(&mut run, corpus);
        let mut profiles = run.report.summaries();
        for summary in &mut profiles {
            for (case, place) in corpus.cases().iter().zip(&places) {
                if place.is_none() && case.profile().name() == summary.profile {
                    summary.tally.add(Outcome::NotRun);
                }
            }
        }
        Self {
            slug: run.slug,
            name: run.name,
            origin: run.origin,
            report: run.report,
            profiles,
            unknown,
            places,
        }
    }

    /// Its result in the case at this position of the corpus, unless the case is newer than the run.
    pub(crate) fn result(&self, position: usize) -> Option<&CaseResult> {
        self.places[position].map(|it| &self.report.cases[it])
    }

    pub(crate) fn outcome(&self, position: usize) -> Outcome {
        self.result(position).map_or(Outcome::NotRun, Outcome::of)
    }

    pub(crate) fn summary(&self, profile: &str) -> Option<&ProfileSummary> {
        self.profiles.iter().find(|it| it.profile == profile)
    }

    /// How many of this suite's cases are newer than the run.
    pub(crate) fn later(&self) -> usize {
        self.places.iter().filter(|it| it.is_none()).count()
    }

    /// Every case of the report and of this suite.
    pub(crate) fn tally(&self) -> Tally {
        let reported = self.report.cases.iter().map(Outcome::of);
        let later = std::iter::repeat_n(Outcome::NotRun, self.later());
        reported.chain(later).collect()
    }
}

/// The wallets in the order of the site. Those that share a name get their slugs added to it.
pub(crate) fn prepare(
    mut runs: Vec<Submission>,
    corpus: &Corpus,
) -> Result<Vec<Wallet>, SiteError> {
    let names: Vec<_> = runs.iter().map(|it| it.name.to_lowercase()).collect();
    for (run, name) in runs.iter_mut().zip(&names) {
        if names.iter().filter(|it| *it == name).count() > 1 {
            run.name += &format!(" ({})", run.slug);
        }
    }
    submission::sort(&mut runs)?;
    Ok(runs.into_iter().map(|it| Wallet::new(it, corpus)).collect())
}

/// Takes each case's profile and level from the suite, so that a file cannot move a failure out
/// of a verdict. Counts the cases that the suite does not have.
fn correct(report: &mut Report, corpus: &Corpus) -> usize {
    // Another release may rightly have given a case another level.
    let standard = report.standard.parse::<Standard>().ok();
    let standard = standard.filter(|_| report.suite_version == SUITE_VERSION);
    let mut unknown = 0;
    for result in &mut report.cases {
        let Some(case) = corpus.get(&result.id) else {
            unknown += 1;
            continue;
        };
        case.profile().name().clone_into(&mut result.profile);
        if let Some(level) = standard.and_then(|it| case.level(it)) {
            level.name().clone_into(&mut result.level);
        }
    }
    unknown
}

/// Finds each case of the corpus in the report. One that the run should have had, and lacks, is
/// added as a skip.
fn fill_gaps(run: &mut Submission, corpus: &Corpus) -> Vec<Option<usize>> {
    let ids = run.report.cases.iter().map(|it| it.id.clone());
    let places: HashMap<_, _> = ids.zip(0..).collect();
    let mut unclaimed = run.report.verdicts();
    unclaimed.retain(|it| it.verdict == Verdict::NotClaimed);
    let version = Version::parse(&run.report.suite_version).ok();
    let is_later = |case: &Case| match (Version::parse(case.since()), &version) {
        (Ok(since), Some(version)) => since > *version,
        _ => false,
    };
    let place = |case: &Case| {
        let profile = case.profile().name();
        let (kind, why) = if let Some(&place) = places.get(case.id()) {
            return Some(place);
        } else if unclaimed.iter().any(|it| it.name == profile) {
            (
                SkipKind::NotClaimed,
                "the wallet does not claim the profile",
            )
        } else if is_later(case) {
            return None;
        } else {
            (SkipKind::NotRun, "the result file does not hold the case")
        };
        Some(run.add_skip(case.id(), profile, kind, why))
    };
    corpus.cases().iter().map(place).collect()
}
