//! A small internet for the wallets that plan-conformance tests: DNS, a certificate authority,
//! wiremock behind TLS, a SOCKS5 gateway, and a record of what each of them saw.
//!
//! This crate serves the suite's harness. It may change in any release.

mod authority;
mod delivery;
mod dns;
mod encoding;
mod front;
mod gateway;
#[cfg(target_os = "linux")]
pub mod namespace;
mod origin;
mod producer;
mod request;
mod seen;
mod site;
mod stage;

pub use producer::{Mode, Producer};
pub use seen::{Lookup, Request, Seen};
pub use stage::{Scene, Stage};

/// How many bytes a flood has, and how many a bomb inflates to.
///
/// It is finite so that a wallet with no cap cannot exhaust the machine's memory.
pub const FLOOD_BYTES: usize = 256 << 20;
