//! The wallet under test: its child processes, and the protocol.

pub(crate) mod child;
pub(crate) mod client;
pub(crate) mod hints;
pub(crate) mod launcher;
pub(crate) mod line;
mod memory;
pub(crate) mod output;
pub(crate) mod pool;
mod starvation;
