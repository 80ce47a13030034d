//! Plays one case against a wallet. Each kind of case has a module.

pub(crate) mod resolve;
#[cfg(feature = "chain")]
pub(crate) mod scenario;
pub(crate) mod siblings;
