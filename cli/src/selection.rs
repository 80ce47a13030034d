use plan_conformance_cases::{Case, Corpus, Standard};
use plan_conformance_harness::driver::RunError;

/// Which cases a command is about.
#[derive(clap::Args)]
pub(crate) struct Selection {
    /// Take only the cases whose id holds one of these
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,

    /// Leave out the cases whose id holds this
    #[arg(long, value_name = "FILTER")]
    skip: Vec<String>,
}

impl Selection {
    pub(crate) fn apply<'a>(&self, corpus: &'a Corpus) -> Result<Vec<&'a Case>, RunError> {
        let holds = |case: &Case, filter: &String| case.id().contains(filter.as_str());
        // A misspelled filter among good ones would silently test less.
        let unused = |filter: &&String| !corpus.cases().iter().any(|case| holds(case, filter));
        if let Some(filter) = self.filters.iter().find(unused) {
            return Err(RunError::Setup(format!(
                "the filter {filter:?} matches no case; `plan-conformance list` prints their ids"
            )));
        }
        let selected = corpus.cases().iter().filter(|case| {
            (self.filters.is_empty() || self.filters.iter().any(|it| holds(case, it)))
                && !self.skip.iter().any(|it| holds(case, it))
        });
        match selected.collect::<Vec<_>>() {
            none if none.is_empty() => Err(RunError::Setup("--skip leaves no case".into())),
            selected => Ok(selected),
        }
    }
}

/// Which standard a command applies.
#[derive(clap::Args)]
pub(crate) struct Edition {
    /// The edition of the contract: ekubo or erc-8410
    #[arg(long, default_value = "ekubo", env = "PLAN_CONFORMANCE_STANDARD")]
    pub(crate) standard: Standard,
}
