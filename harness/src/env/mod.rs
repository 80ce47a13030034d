//! Where the cases run: the namespace, the test hosts and the files.

pub(crate) mod account;
pub(crate) mod control;
pub(crate) mod environment;
pub(crate) mod exhibit;
pub(crate) mod files;
pub(crate) mod namespace;
pub(crate) mod staged;
pub(crate) mod watch;
