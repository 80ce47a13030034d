//! Pure functions from what a wallet answered and what was seen, to a finding.

#[cfg(feature = "chain")]
pub(crate) mod chain;
pub(crate) mod pattern;
pub(crate) mod reading;
pub(crate) mod verdict;
pub(crate) mod witness;
