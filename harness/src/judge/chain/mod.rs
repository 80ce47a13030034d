//! Judges the steps of a scenario.
//!
//! What must hold in every case gives a misreading, which an open case does not forgive. What one
//! step expects gives a divergence.

pub(crate) mod activity;
pub(crate) mod call_api;
pub(crate) mod calls;
pub(crate) mod checks;
pub(crate) mod delegate;
pub(crate) mod derive;
mod grant;
pub(crate) mod permissions;
#[cfg(test)]
mod permissions_tests;
pub(crate) mod policy;
pub(crate) mod reads;
pub(crate) mod scan;
pub(crate) mod send;
pub(crate) mod signed;
pub(crate) mod simulation;
pub(crate) mod status;
#[cfg(test)]
mod tests;
mod values;
