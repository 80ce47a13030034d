//! Choices drawn from a fuzzer's bytes.
//!
//! A zero byte, or the end of the bytes, always gives the simplest choice. Shrinking relies on it.

use arbitrary::Unstructured;
use fastrand::Rng;

/// The bytes that choose the twist and its details. The rest choose the document.
pub(crate) const TWIST_BYTES: usize = 16;

pub(crate) struct Choices<'a>(Unstructured<'a>);

impl<'a> Choices<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self(Unstructured::new(bytes))
    }

    pub(crate) fn of_twist_and_document(bytes: &'a [u8]) -> (Self, Self) {
        let (head, content) = bytes.split_at(bytes.len().min(TWIST_BYTES));
        (
            Self::new(head.get(1..).unwrap_or_default()),
            Self::new(content),
        )
    }

    /// One of `0..count`.
    pub(crate) fn below(&mut self, count: usize) -> usize {
        // Not `usize`, so that a corpus means the same on every machine.
        let last = count.saturating_sub(1) as u32;
        self.0.int_in_range(0..=last).unwrap_or(0) as usize
    }

    pub(crate) fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    pub(crate) fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    /// One of the words of `list`.
    pub(crate) fn word<'w>(&mut self, list: &'w str) -> &'w str {
        let index = self.below(list.split_ascii_whitespace().count());
        list.split_ascii_whitespace().nth(index).unwrap_or_default()
    }

    /// A number from `low` to `high`, where each doubling is about as likely as the next.
    pub(crate) fn scale(&mut self, low: usize, high: usize) -> usize {
        let floor = low << self.below((high / low).ilog2() as usize + 1);
        (floor + floor * self.below(64) / 64).min(high)
    }

    /// A random generator seeded from two bytes, or `None` for the plain value.
    pub(crate) fn rng(&mut self) -> Option<Rng> {
        let seed = self.below(1 << 16);
        (seed != 0).then(|| Rng::with_seed(seed as u64))
    }
}
