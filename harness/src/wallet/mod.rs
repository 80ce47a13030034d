//! The wallet under test: its child processes, and the protocol.

pub(crate) mod child;
pub(crate) mod client;
pub(crate) mod line;
pub(crate) mod memory;
pub(crate) mod pool;
