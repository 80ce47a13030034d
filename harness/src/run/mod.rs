//! Runs many cases: options, scheduling, twins, known failures, results and the exit status.

mod exit;
mod known_failures;
pub(crate) mod launch;
pub(crate) mod options;
mod pin;
mod result;
pub(crate) mod runner;
mod schedule;
mod semaphore;
