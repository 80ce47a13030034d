//! Inputs that are whole cases, which the harness plays and judges as it does written ones.
//!
//! So what is saved of a finding is what the wallet was given.

mod decoder;
mod read;
mod revert;
mod scenario;
mod sibling;
mod values;

use std::sync::Arc;
use std::time::Instant;

use plan_conformance_json::Json;

pub use scenario::{Abilities, CallsAbilities, Scenario};
pub use sibling::Document;

use crate::case_file::{CaseFile, Heading};
use crate::recipe::seeded_bytes;
use crate::shrink::{SLACK_BYTES, simplify};

/// What a generated case tries.
#[derive(Clone)]
pub enum Target {
    /// The decoders of `read`.
    Reads,
    /// The decoder of a simulation's revert.
    Reverts,
    /// The same, on nodes that report a revert in other ways or fail. Some of that is advisory.
    Failures,
    /// The validators of sibling contracts, starting from these valid documents.
    Siblings(Arc<[Document]>),
}

/// A case that is made from a fuzzer's bytes, as a recipe is.
#[derive(Clone)]
pub struct Generated {
    target: Target,
    bytes: Vec<u8>,
}

/// A case file, before it is put together.
struct Parts {
    profile: &'static str,
    twist: &'static str,
    bases: Json,
    cases: Vec<Json>,
    /// How many bytes the wallet gets.
    size: usize,
}

impl Generated {
    /// The case number `index` of the run `seed`.
    pub fn seeded(target: Target, seed: u64, index: u64) -> Self {
        Self {
            target,
            bytes: seeded_bytes(seed, index),
        }
    }

    /// The name of its twist.
    pub fn twist(&self) -> &'static str {
        self.parts(&Heading::new("", "")).twist
    }

    /// Its file.
    pub fn to_case(&self, heading: &Heading<'_>) -> CaseFile {
        let parts = self.parts(heading);
        CaseFile::new(parts.profile, &parts.bases, &parts.cases)
    }

    /// The simplest case that `still_fails`, of those that are found before `deadline`.
    #[must_use]
    pub fn shrink(mut self, deadline: Instant, mut still_fails: impl FnMut(&Self) -> bool) -> Self {
        let heading = Heading::new("", "");
        let mut best = self.parts(&heading);
        simplify(self.bytes.clone(), deadline, |bytes| {
            let candidate = Self {
                target: self.target.clone(),
                bytes: bytes.into(),
            };
            let parts = candidate.parts(&heading);
            let is_same = (&parts.bases, &parts.cases) == (&best.bases, &best.cases);
            let is_kept =
                is_same || (parts.size <= best.size + SLACK_BYTES && still_fails(&candidate));
            if is_kept {
                (self, best) = (candidate, parts);
            }
            is_kept
        });
        self
    }

    fn parts(&self, heading: &Heading<'_>) -> Parts {
        let mut parts = match &self.target {
            Target::Reads => read::case(&self.bytes, heading),
            Target::Reverts => revert::case(&self.bytes, false, heading),
            Target::Failures => revert::case(&self.bytes, true, heading),
            Target::Siblings(documents) => sibling::case(documents, &self.bytes, heading),
        };
        if let Some(found) = parts.cases.last_mut().filter(|_| heading.watches_memory) {
            found.set("bounded_memory", plan_conformance_json::raw(true));
        }
        parts
    }
}
