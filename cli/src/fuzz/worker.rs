//! One stream of inputs, and the copy of the wallet that gets them.

use std::time::{Duration, Instant};

use plan_conformance_adapter::{Context, Resolve};
use plan_conformance_generator::{Focus, Recipe};
use plan_conformance_harness::driver::{Probe, RunError};

use super::failure::Failure;
use super::stats::Stats;

/// How long one finding is shrunk, at most. Only hangs and slow starts come near it.
const SHRINK_TIME: Duration = Duration::from_secs(20);
const NOT_REPEATED: &str =
    "a new copy of the wallet did not fail, so earlier inputs play a part; run the seed again";

#[derive(Clone, Copy)]
pub(super) enum Size {
    Small,
    Large,
}

pub(super) struct Worker<'a> {
    pub(super) size: Size,
    pub(super) seed: u64,
    pub(super) profiles: &'a [&'a str],
    pub(super) probe: Probe<'a>,
    pub(super) stats: &'a Stats<'a>,
}

impl Worker<'_> {
    pub(super) fn run(mut self) -> Result<(), RunError> {
        for (index, focus) in (0..).zip(self.round().into_iter().cycle()) {
            if self.stats.is_over() {
                break;
            }
            let recipe = Recipe::seeded(focus, self.seed, index);
            if !self.profiles.contains(&recipe.profile()) {
                continue;
            }
            let failure = self.attempt(&recipe)?;
            self.stats.count_input(self.size);
            if let Some(failure) = failure.filter(|it| self.stats.is_new(&it.cause)) {
                self.investigate(recipe, failure)?;
            }
        }
        Ok(())
    }

    /// One round of the worker's inputs, with more of the kinds that have more to find.
    fn round(&self) -> Vec<Focus> {
        let shares = [
            ("plan", Focus::Plans, 8),
            ("plan", Focus::Envelopes, 2),
            ("plan", Focus::DataUris, 1),
            ("reads", Focus::ReadBundles, 4),
            ("tokens", Focus::TokenLists, 1),
        ];
        let claimed = shares
            .into_iter()
            .filter(|it| self.profiles.contains(&it.0));
        match self.size {
            Size::Small => claimed
                .flat_map(|(_, focus, share)| vec![focus; share])
                .collect(),
            Size::Large => vec![Focus::Caps],
        }
    }

    fn attempt(&mut self, recipe: &Recipe) -> Result<Option<Failure>, RunError> {
        let context = Context::new(recipe.chain_id(), recipe.sender());
        let resolve = Resolve::new(recipe.artifact_type(), recipe.reference(), context);
        let answer = self.probe.ask(resolve, recipe.body().len())?;
        // An interruption cuts the answer off, which is not the wallet's fault.
        Ok(Failure::of(recipe, answer, self.probe.log()).filter(|_| !self.stats.is_interrupted()))
    }

    /// Shrinks a failure on a new copy of the wallet, which is what will get the saved case, and
    /// records it.
    fn investigate(&mut self, recipe: Recipe, mut failure: Failure) -> Result<(), RunError> {
        let deadline = Instant::now() + SHRINK_TIME;
        self.probe.restart();
        let repeated = self.attempt(&recipe)?;
        if repeated.is_none_or(|it| it.cause != failure.cause) {
            return self.stats.record(&recipe, &failure, NOT_REPEATED);
        }
        let recipe = recipe.shrink(deadline, |candidate| {
            if self.stats.is_interrupted() || !self.profiles.contains(&candidate.profile()) {
                return false;
            }
            // An adapter that no longer starts ends the run at its next input.
            let again = self.attempt(candidate).ok().flatten();
            let same = again.filter(|it| it.cause == failure.cause);
            same.map(|it| failure = it).is_some()
        });
        self.stats.record(&recipe, &failure, "")
    }
}
