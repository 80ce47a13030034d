//! The chain side: anvil behind a proxy that records what the wallet does, and can misbehave.

mod admission;
mod archive;
mod broadcast;
mod chains;
mod download;
mod faults;
mod install;
mod instance;
mod keys;
mod launch;
mod ledger;
mod methods;
mod pool;
mod predeploy;
mod probes;
mod proxy;
mod relay;
mod repair;
mod reverts;
mod routes;
mod rpc;
pub(crate) mod session;
mod socket;
mod stranger;
#[cfg(test)]
mod tests;

pub(crate) use chains::{Chains, Guest};
pub(crate) use install::{find, install};
pub(crate) use launch::CHAIN_ID;
pub(crate) use predeploy::delegates;
