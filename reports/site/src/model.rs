//! The data behind the pages. A case is known by its position in the corpus.

use std::collections::HashMap;

use plan_conformance_cases::{Case, Corpus, Rule};
use plan_conformance_reports::Tally;

use crate::wallet::Wallet;
use crate::{Input, Links, Submission};

pub(crate) struct Site<'a> {
    pub(crate) corpus: &'a Corpus,
    pub(crate) links: &'a Links,
    pub(crate) wallets: Vec<Wallet>,
    pub(crate) producers: Vec<Submission>,
    /// The profiles of the corpus, in its order.
    pub(crate) profiles: Vec<&'static str>,
    inputs: HashMap<&'a str, Input>,
    positions: HashMap<&'a str, usize>,
    by_rule: HashMap<&'a str, Vec<usize>>,
    by_twin: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Site<'a> {
    pub(crate) fn new(
        corpus: &'a Corpus,
        links: &'a Links,
        wallets: Vec<Wallet>,
        producers: Vec<Submission>,
        inputs: HashMap<&'a str, Input>,
    ) -> Self {
        let mut site = Self {
            corpus,
            links,
            wallets,
            producers,
            profiles: corpus
                .cases()
                .iter()
                .map(|it| it.profile().name())
                .collect(),
            inputs,
            positions: HashMap::new(),
            by_rule: HashMap::new(),
            by_twin: HashMap::new(),
        };
        site.profiles.dedup();
        for (position, case) in corpus.cases().iter().enumerate() {
            site.positions.insert(case.id(), position);
            site.by_rule
                .entry(&case.rule().id)
                .or_default()
                .push(position);
            if let Some(twin) = case.twin() {
                site.by_twin.entry(twin).or_default().push(position);
            }
        }
        site
    }

    pub(crate) fn case(&self, position: usize) -> &'a Case {
        &self.corpus.cases()[position]
    }

    pub(crate) fn position(&self, id: &str) -> Option<usize> {
        self.positions.get(id).copied()
    }

    pub(crate) fn input(&self, id: &str) -> Option<&Input> {
        self.inputs.get(id)
    }

    pub(crate) fn cases_of(&self, rule: &Rule) -> &[usize] {
        self.by_rule.get(&*rule.id).map_or(&[], Vec::as_slice)
    }

    /// The cases whose twin is `case`.
    pub(crate) fn twinned_with(&self, case: &Case) -> &[usize] {
        self.by_twin.get(case.id()).map_or(&[], Vec::as_slice)
    }

    /// How the wallets did in one case.
    pub(crate) fn tally(&self, position: usize) -> Tally {
        self.wallets.iter().map(|it| it.outcome(position)).collect()
    }
}
