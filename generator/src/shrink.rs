//! Shrinks a recipe by simplifying the bytes that it was made from.
//!
//! Every candidate is a recipe too, so it still knows its verdict.

use std::time::Instant;

use crate::Recipe;
use crate::choices::TWIST_BYTES;

impl Recipe {
    /// The simplest recipe that `still_fails`, of those that are found before `deadline`.
    #[must_use]
    pub fn shrink(mut self, deadline: Instant, mut still_fails: impl FnMut(&Self) -> bool) -> Self {
        simplify(self.bytes.clone(), deadline, |bytes| {
            let candidate = Recipe::new(self.focus, bytes);
            let is_same = candidate.layers == self.layers && candidate.verdict() == self.verdict();
            let is_no_larger = candidate.body().len() <= self.body().len() + SLACK_BYTES;
            let is_kept = is_same || (is_no_larger && still_fails(&candidate));
            if is_kept {
                self = candidate;
            }
            is_kept
        });
        self
    }
}

/// Another choice can be this much longer, and still be the plainer one.
pub(crate) const SLACK_BYTES: usize = 32;

/// Offers simpler and simpler bytes to `keep`, which says whether to go on from them.
pub(crate) fn simplify(bytes: Vec<u8>, deadline: Instant, keep: impl FnMut(&[u8]) -> bool) {
    let mut search = Search {
        best: bytes,
        deadline,
        keep,
    };
    loop {
        let before = search.best.clone();
        search.cut_the_end();
        search.drop_the_twist();
        search.simplify_ranges();
        search.lower_bytes();
        if search.best == before {
            return;
        }
    }
}

struct Search<F> {
    best: Vec<u8>,
    deadline: Instant,
    keep: F,
}

impl<F: FnMut(&[u8]) -> bool> Search<F> {
    fn len(&self) -> usize {
        self.best.len()
    }

    /// Keeps an edit if the failure stays. Each edit shortens or lowers the bytes, so this ends.
    fn attempt(&mut self, edit: impl FnOnce(&mut Vec<u8>)) -> bool {
        let mut bytes = self.best.clone();
        edit(&mut bytes);
        let is_kept = bytes != self.best && Instant::now() <= self.deadline && (self.keep)(&bytes);
        if is_kept {
            self.best = bytes;
        }
        is_kept
    }

    fn cut_the_end(&mut self) {
        let mut kept = 0;
        while TWIST_BYTES + kept < self.len() && !self.attempt(|it| it.truncate(TWIST_BYTES + kept))
        {
            kept += 1 + kept / 2;
        }
    }

    /// The fault may lie in how the wallet takes the valid document.
    fn drop_the_twist(&mut self) {
        let end = self.len().min(TWIST_BYTES);
        if end > 1 {
            self.attempt(|it| it[1..end].fill(0));
        }
    }

    fn simplify_ranges(&mut self) {
        for width in [16, 8, 4, 3, 2, 1] {
            let mut start = TWIST_BYTES;
            while start + width <= self.len() {
                let range = start..start + width;
                if !self.attempt(|it| drop(it.drain(range.clone()))) {
                    self.attempt(|it| it[range].fill(0));
                    start += 1;
                }
            }
        }
    }

    fn lower_bytes(&mut self) {
        for position in 1..self.len() {
            let byte = self.best[position];
            let lower = [0, 1, 2, 3, byte / 2, byte.saturating_sub(1)].into_iter();
            lower
                .filter(|it| *it < byte)
                .any(|value| self.attempt(|it| it[position] = value));
        }
    }
}
