use plan_conformance_cases::{Case, Corpus, Profile, Standard};
use plan_conformance_harness::driver::{RunError, to_stderr};
use wildmatch::WildMatch;

/// Which cases a command is about.
#[derive(clap::Args)]
pub(crate) struct Selection {
    /// Take the cases whose id holds one of these, or matches it as a glob with * and ?
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,

    /// Take every case of these profiles, so that each can be called conformant
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    profile: Vec<Profile>,

    /// Leave out the cases that this filter matches
    #[arg(long, value_name = "FILTER")]
    skip: Vec<String>,
}

impl Selection {
    pub(crate) fn apply<'a>(&self, corpus: &'a Corpus) -> Result<Vec<&'a Case>, RunError> {
        let is_unused = |filter: &&String| !corpus.cases().iter().any(|it| matches(filter, it));
        // A misspelled filter among good ones would silently test less.
        if let Some(filter) = self.filters.iter().find(is_unused) {
            return Err(RunError::Setup(format!(
                "the filter {filter:?} matches no case; `plan-conformance list` prints their ids"
            )));
        }
        for filter in self.skip.iter().filter(is_unused) {
            to_stderr(format!("note: --skip {filter:?} matches no case"));
        }
        let takes_all = self.filters.is_empty() && self.profile.is_empty();
        let selected = corpus.cases().iter().filter(|case| {
            let any = |filters: &[String]| filters.iter().any(|it| matches(it, case));
            (takes_all || self.profile.contains(&case.profile()) || any(&self.filters))
                && !any(&self.skip)
        });
        match selected.collect::<Vec<_>>() {
            none if none.is_empty() && self.skip.is_empty() => {
                Err(RunError::Setup("no case belongs to that profile".into()))
            }
            none if none.is_empty() => Err(RunError::Setup("--skip leaves no case".into())),
            selected => Ok(selected),
        }
    }

    /// The one case that is selected. A whole id selects no longer id here.
    pub(crate) fn only_case<'a>(&self, corpus: &'a Corpus) -> Result<&'a Case, RunError> {
        let named = match (&self.filters[..], &self.profile[..]) {
            ([id], []) => corpus.get(id),
            _ => None,
        };
        match (named, &self.apply(corpus)?[..]) {
            (Some(case), _) | (None, &[case]) => Ok(case),
            (None, several) => Err(RunError::Setup(format!(
                "--trace needs one case, and {} are selected; give a whole id, such as {}",
                several.len(),
                several[0].id()
            ))),
        }
    }
}

fn matches(filter: &str, case: &Case) -> bool {
    match filter.contains(['*', '?']) {
        true => WildMatch::new(filter).matches(case.id()),
        false => case.id().contains(filter),
    }
}

/// Which standard a command applies.
#[derive(clap::Args)]
pub(crate) struct Edition {
    /// The edition of the contract: ekubo or erc-8410
    #[arg(long, default_value = "ekubo", env = "PLAN_CONFORMANCE_STANDARD")]
    pub(crate) standard: Standard,
}
