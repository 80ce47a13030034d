//! One input of any kind, and how a wallet is tried on it.

use std::time::Instant;

use plan_conformance_adapter::{Context, Resolve};
use plan_conformance_cases::Corpus;
use plan_conformance_generator::whole::{Generated, Scenario};
use plan_conformance_generator::{CaseFile, Heading, Recipe};
use plan_conformance_harness::driver::{Probe, RunError};

use super::failure::Failure;

#[derive(Clone)]
pub(super) enum Input {
    /// One `resolve`. It is not written as a case first, which would cost most of the speed.
    Recipe(Box<Recipe>),
    Case(Generated),
    Scenario(Scenario),
}

impl Input {
    pub(super) fn twist(&self) -> Option<&'static str> {
        match self {
            Self::Recipe(it) => Some(it.twist()),
            Self::Case(it) => Some(it.twist()),
            Self::Scenario(_) => None,
        }
    }

    pub(super) fn describe(&self) -> String {
        match self {
            Self::Recipe(it) => format!("{}, a body of {} bytes", it.twist(), it.body().len()),
            Self::Case(it) => it.twist().into(),
            Self::Scenario(it) if it.step_count() == 1 => "a scenario of 1 step".into(),
            Self::Scenario(it) => format!("a scenario of {} steps", it.step_count()),
        }
    }

    pub(super) fn to_case(&self, heading: &Heading<'_>) -> CaseFile {
        match self {
            Self::Recipe(it) => it.to_case_under(heading),
            Self::Case(it) => it.to_case(heading),
            Self::Scenario(it) => it.to_case(heading),
        }
    }

    /// Gives the wallet this input. `on_case` is told the id of a case that is about to be played.
    pub(super) fn attempt(
        &self,
        probe: &mut Probe<'_>,
        on_case: impl FnOnce(&str),
    ) -> Result<Option<Failure>, RunError> {
        if let Self::Recipe(recipe) = self {
            let context = Context::new(recipe.chain_id(), recipe.sender());
            let resolve = Resolve::new(recipe.artifact_type(), recipe.reference(), context);
            let answer = probe.ask(resolve, recipe.body().len())?;
            return Ok(Failure::of_recipe(recipe, answer, probe.log()));
        }
        let file = self.to_case(&Heading::new("input", ""));
        let corpus = Corpus::of_file("a generated case", &file.text)?;
        on_case(&file.id);
        let fault = probe.play(corpus.get(&file.id).expect("a file holds its own case"))?;
        Ok(fault.map(|it| Failure::of_case(self.twist(), it)))
    }

    /// The simplest input that `still_fails`, of those that are found before `deadline`.
    pub(super) fn shrink(
        self,
        deadline: Instant,
        mut still_fails: impl FnMut(Self) -> bool,
    ) -> Self {
        match self {
            Self::Recipe(it) => it
                .shrink(deadline, |it| still_fails(it.clone().into()))
                .into(),
            Self::Case(it) => {
                Self::Case(it.shrink(deadline, |it| still_fails(Self::Case(it.clone()))))
            }
            Self::Scenario(it) => {
                Self::Scenario(it.shrink(deadline, |it| still_fails(Self::Scenario(it.clone()))))
            }
        }
    }
}

impl From<Recipe> for Input {
    fn from(recipe: Recipe) -> Self {
        Self::Recipe(recipe.into())
    }
}
