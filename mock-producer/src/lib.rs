//! A small internet for the wallets that plan-conformance tests: DNS, a certificate authority,
//! wiremock behind TLS, a SOCKS5 gateway, and a record of what each of them saw.
//!
//! This crate serves the suite's harness. It may change in any release.

mod authority;
mod delivery;
mod dns;
mod encoding;
mod forwarding;
mod front;
mod gateway;
mod hosts;
mod mocks;
#[cfg(target_os = "linux")]
pub mod namespace;
#[cfg(target_os = "linux")]
mod overlay;
mod producer;
mod request;
mod stage;
mod traffic;
#[cfg(target_os = "linux")]
mod trust_store;

pub use encoding::wire;
pub use producer::{Mode, Producer};
pub use stage::{EndedHosts, Responses, Stage, Unasked};
pub use traffic::{Lookup, Request, Traffic};

/// How many bytes a flood has, and how many a bomb inflates to.
///
/// It is finite so that a wallet with no cap cannot exhaust the machine's memory.
pub const FLOOD_BYTES: usize = 256 << 20;
