//! One result file, matched to this suite's cases.

use std::collections::HashMap;

use plan_conformance_cases::{Case, Corpus};
use plan_conformance_reports::{
    CaseResult, Outcome, ProfileSummary, Report, Tally, check_completeness,
};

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
    /// How many cases of its tested profiles are newer than the run.
    pub(crate) later: usize,
    /// Where the result of each case of the corpus is.
    places: Vec<Place>,
}

enum Place {
    /// At this index of the report.
    Held(usize),
    /// Nowhere, since the run did not select the case. This skip is shown for it.
    LeftOut(Box<CaseResult>),
    /// Nowhere, since the case is newer than the run.
    Later,
}

impl Place {
    /// What to count for a case that the report does not hold.
    fn absent_outcome(&self) -> Option<Outcome> {
        match self {
            Self::Held(_) => None,
            Self::LeftOut(skip) => Some(Outcome::of(skip)),
            Self::Later => Some(Outcome::NotRun),
        }
    }
}

impl Wallet {
    fn new(mut run: Submission, corpus: &Corpus) -> Self {
        let scope = check_completeness(&mut run.report, corpus);
        let ids = run.report.cases.iter().map(|it| &*it.id);
        let unknown = ids.clone().filter(|it| corpus.get(it).is_none()).count();
        let held: HashMap<_, _> = ids.zip(0..).collect();
        let place = |case: &Case| match held.get(case.id()) {
            Some(&index) => Place::Held(index),
            None => scope
                .stand_in(case)
                .map_or(Place::Later, |it| Place::LeftOut(it.into())),
        };
        let places: Vec<_> = corpus.cases().iter().map(place).collect();
        let mut profiles = run.report.summaries();
        let mut later = 0;
        for summary in &mut profiles {
            for (case, place) in corpus.cases().iter().zip(&places) {
                if case.profile().name() == summary.profile
                    && let Some(outcome) = place.absent_outcome()
                {
                    summary.tally.add(outcome);
                    later += usize::from(matches!(place, Place::Later) && summary.was_tested());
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
            later,
            places,
        }
    }

    /// Its result in the case at this position of the corpus, unless the case is newer than the run.
    pub(crate) fn result(&self, position: usize) -> Option<&CaseResult> {
        match &self.places[position] {
            Place::Held(index) => Some(&self.report.cases[*index]),
            Place::LeftOut(skip) => Some(skip),
            Place::Later => None,
        }
    }

    pub(crate) fn outcome(&self, position: usize) -> Outcome {
        self.result(position).map_or(Outcome::NotRun, Outcome::of)
    }

    pub(crate) fn summary(&self, profile: &str) -> Option<&ProfileSummary> {
        self.profiles.iter().find(|it| it.profile == profile)
    }

    /// Every case of the profiles that were tested.
    pub(crate) fn tally(&self) -> Tally {
        let tested = self.profiles.iter().filter(|it| it.was_tested());
        let each = |it: &ProfileSummary| {
            let tally = it.tally;
            Outcome::ALL
                .into_iter()
                .flat_map(move |it| std::iter::repeat_n(it, tally[it]))
        };
        tested.flat_map(each).collect()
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
