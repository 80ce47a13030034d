//! Runs many cases: options, scheduling, twins, known failures, results and the exit status.

mod applicability;
mod exit;
pub(crate) mod finish;
pub(crate) mod known_failures;
pub(crate) mod known_misses;
mod large;
pub(crate) mod launch;
mod marks;
pub(crate) mod options;
mod outputs;
mod pin;
pub(crate) mod result;
pub(crate) mod runner;
mod schedule;
mod semaphore;
#[cfg(test)]
mod tests;
