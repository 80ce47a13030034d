//! One result file, lined up with this suite's cases.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use plan_conformance_cases::{Case, Corpus, SUITE_VERSION, Standard};
use plan_conformance_reports::{
    CaseResult, Outcome, Report, Skip, SkipKind, Tally, Verdict, file_name, inert,
};
use semver::Version;

use crate::SiteError;

/// A result file to show.
#[derive(Debug)]
pub struct Submission {
    file: PathBuf,
    pub(crate) report: Report,
    pub(crate) origin: Origin,
}

impl Submission {
    /// The `report` that was read from `file`, whose name becomes the address of its page.
    pub fn new(file: PathBuf, report: Report, origin: Origin) -> Self {
        Self {
            file,
            report,
            origin,
        }
    }
}

/// Gives each submission its part in paths and links.
pub(crate) fn with_slugs(
    submissions: Vec<Submission>,
) -> Result<Vec<(String, Submission)>, SiteError> {
    let mut files = HashMap::new();
    let named = |it: Submission| {
        let slug = file_name(&it.file.file_stem().unwrap_or_default().to_string_lossy());
        match files.insert(slug.clone(), it.file.clone()) {
            Some(earlier) => Err(SiteError::SameName(earlier, it.file)),
            None => Ok((slug, it)),
        }
    };
    submissions.into_iter().map(named).collect()
}

/// Whose wallet it is. Whoever builds the site says so, since a result file can say anything.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// Someone else's. These come first, as they are what a reader comes for.
    Other,
    /// The suite's own project wrote it.
    Own,
}

pub(crate) struct Wallet {
    /// Its part in paths and links.
    pub(crate) slug: String,
    /// Its inert name, which no other wallet of the site has.
    pub(crate) name: String,
    pub(crate) origin: Origin,
    /// The file's report, with a skip for each case that it should hold and does not.
    pub(crate) report: Report,
    pub(crate) profiles: Vec<Standing>,
    /// How many of this suite's cases are newer than the run.
    pub(crate) later: usize,
    /// How many of the report's cases this suite does not have.
    pub(crate) unknown: usize,
    /// For each case of the corpus, its place in the report and its outcome.
    results: Vec<(Option<usize>, Outcome)>,
}

/// How a wallet did in one profile.
pub(crate) struct Standing {
    pub(crate) profile: String,
    pub(crate) verdict: Verdict,
    pub(crate) tally: Tally,
}

impl Standing {
    pub(crate) fn all(report: &Report) -> Vec<Self> {
        let both = report
            .verdicts()
            .into_iter()
            .zip(Tally::by_profile(&report.cases));
        both.map(|(it, (_, tally))| Self {
            profile: it.name,
            verdict: it.verdict,
            tally,
        })
        .collect()
    }
}

impl Wallet {
    fn new(slug: String, mut report: Report, origin: Origin, corpus: &Corpus) -> Self {
        let unknown = correct(&mut report, corpus);
        let places = fill_gaps(&mut report, corpus);
        let mut profiles = Standing::all(&report);
        let mut later = 0;
        for (case, _) in corpus
            .cases()
            .iter()
            .zip(&places)
            .filter(|it| it.1.is_none())
        {
            later += 1;
            if let Some(it) = profiles
                .iter_mut()
                .find(|it| it.profile == case.profile().name())
            {
                it.tally.add(Outcome::NotRun);
            }
        }
        let outcome = |place: Option<usize>| {
            place.map_or(Outcome::NotRun, |it| Outcome::of(&report.cases[it]))
        };
        Self {
            name: match report.wallet.name.trim() {
                "" => slug.clone(),
                name => inert(name, 40),
            },
            results: places.into_iter().map(|it| (it, outcome(it))).collect(),
            slug,
            origin,
            report,
            profiles,
            later,
            unknown,
        }
    }

    /// Its result in the case at this position of the corpus, unless the case is newer than the run.
    pub(crate) fn result(&self, position: usize) -> Option<&CaseResult> {
        self.results[position].0.map(|it| &self.report.cases[it])
    }

    pub(crate) fn outcome(&self, position: usize) -> Outcome {
        self.results[position].1
    }

    pub(crate) fn standing(&self, profile: &str) -> Option<&Standing> {
        self.profiles.iter().find(|it| it.profile == profile)
    }

    /// Every case of the report and of this suite.
    pub(crate) fn tally(&self) -> Tally {
        let later = std::iter::repeat_n(Outcome::NotRun, self.later);
        self.report
            .cases
            .iter()
            .map(Outcome::of)
            .chain(later)
            .collect()
    }
}

/// The wallets in the order of the site, which does not depend on that of the arguments.
pub(crate) fn line_up(
    submissions: Vec<Submission>,
    corpus: &Corpus,
) -> Result<Vec<Wallet>, SiteError> {
    let named = with_slugs(submissions)?.into_iter();
    let mut wallets =
        Vec::from_iter(named.map(|(slug, it)| Wallet::new(slug, it.report, it.origin, corpus)));
    let names: Vec<_> = wallets.iter().map(|it| it.name.to_lowercase()).collect();
    for (wallet, name) in wallets.iter_mut().zip(&names) {
        if names.iter().filter(|it| *it == name).count() > 1 {
            wallet.name += &format!(" ({})", wallet.slug);
        }
    }
    wallets.sort_by_cached_key(|it| (it.origin, it.name.to_lowercase(), it.slug.clone()));
    Ok(wallets)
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
fn fill_gaps(report: &mut Report, corpus: &Corpus) -> Vec<Option<usize>> {
    let held = report.cases.iter().enumerate();
    let held: HashMap<_, _> = held.map(|(place, it)| (&*it.id, place)).collect();
    let mut places: Vec<_> = corpus
        .cases()
        .iter()
        .map(|it| held.get(it.id()).copied())
        .collect();

    let verdicts = report.verdicts().into_iter();
    let unclaimed: HashSet<_> = verdicts
        .filter(|it| it.verdict == Verdict::NotClaimed)
        .map(|it| it.name)
        .collect();
    let version = Version::parse(&report.suite_version).ok();
    let is_later = |case: &Case| {
        let since = Version::parse(case.since()).ok();
        since
            .zip(version.as_ref())
            .is_some_and(|(since, run)| since > *run)
    };
    for (case, place) in corpus
        .cases()
        .iter()
        .zip(&mut places)
        .filter(|it| it.1.is_none())
    {
        let skip = if unclaimed.contains(case.profile().name()) {
            Skip::new(
                SkipKind::NotClaimed,
                "the wallet does not claim the profile",
            )
        } else if is_later(case) {
            continue;
        } else {
            Skip::new(SkipKind::NotRun, "the result file does not hold the case")
        };
        let mut result = CaseResult::default();
        result.id = case.id().into();
        result.profile = case.profile().name().into();
        result.skip = Some(skip);
        *place = Some(report.cases.len());
        report.cases.push(result);
    }
    places
}
