//! Runs many cases: options, scheduling, twins, known failures and results.

pub(crate) mod known_failures;
pub(crate) mod options;
pub(crate) mod pin;
pub(crate) mod result;
pub(crate) mod runner;
pub(crate) mod schedule;
pub(crate) mod semaphore;
