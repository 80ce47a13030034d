//! The chain side: anvil behind a proxy that records what the wallet does, and can misbehave.

mod archive;
mod chains;
mod install;
mod instance;
mod launch;
mod ledger;
mod proxy;
mod relay;
mod repair;
mod rpc;
pub(crate) mod session;
#[cfg(test)]
mod tests;

pub(crate) use chains::Chains;
pub(crate) use install::{find, install};
pub(crate) use launch::CHAIN_ID;
