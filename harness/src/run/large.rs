//! The cases of many MiB: how many run at once, and how each of them ended.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use plan_conformance_cases::Case;

use super::semaphore::Semaphore;
use crate::outcome::{Played, Stop};

/// One bounds memory. Without optimization, these cases take most of the time, and use one core each.
const AT_ONCE: usize = if cfg!(debug_assertions) { 2 } else { 1 };

/// Locked while its case is played.
type End = Mutex<Option<Result<(), Stop>>>;

pub(super) struct LargeCases {
    pub(super) turns: Semaphore,
    /// A large twin costs too much to run again after each of its refusals.
    ends: Mutex<HashMap<String, Arc<End>>>,
}

impl LargeCases {
    pub(super) fn new() -> Self {
        Self {
            turns: Semaphore::new(AT_ONCE),
            ends: Mutex::default(),
        }
    }

    /// Plays any case, and keeps the end of a large one.
    pub(super) fn remember(
        &self,
        case: &Case,
        play: impl FnOnce() -> Result<Played, Stop>,
    ) -> Result<Played, Stop> {
        if !case.is_large() {
            return play();
        }
        let end = Arc::clone(self.ends.lock().entry(case.id().into()).or_default());
        let mut end = end.lock();
        play().inspect(|played| *end = Some(played.end.clone()))
    }

    /// How a large case ended, if it was played. Waits if it is being played now.
    pub(super) fn end_of(&self, case: &Case) -> Option<Result<(), Stop>> {
        let end = self.ends.lock().get(case.id()).cloned()?;
        end.lock().clone()
    }
}
