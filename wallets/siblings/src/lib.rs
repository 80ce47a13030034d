//! The reference implementations of the sibling contracts: a signer of typed-data requests, a
//! txKit wallet and a Web3MCP host.
//!
//! This crate serves the `plan-conformance` program, and its items may change in any release.

mod adapter;
pub mod txkit;
pub mod typed_data;
pub mod web3mcp;

pub use adapter::FullAdapter;
