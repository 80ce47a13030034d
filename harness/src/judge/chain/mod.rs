//! Judges the steps of a scenario.
//!
//! What must hold in every case gives a misreading, which an open case does not forgive. What one
//! step expects gives a divergence.

pub(crate) mod activity;
pub(crate) mod calls;
pub(crate) mod checks;
pub(crate) mod permission;
pub(crate) mod reads;
pub(crate) mod send;
pub(crate) mod simulation;
#[cfg(test)]
mod tests;
mod values;
