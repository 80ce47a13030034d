//! Pure functions from what a wallet answered and what the suite saw, to a finding.
//!
//! They do no I/O, and know no rule and no parser. An `Err` is the wallet's fault.

#[cfg(feature = "chain")]
pub(crate) mod chain;
pub(crate) mod evidence;
pub(crate) mod harm;
pub(crate) mod pattern;
pub(crate) mod reading;
#[cfg(test)]
mod tests;
pub(crate) mod twin;
pub(crate) mod verdict;
pub(crate) mod witness;
