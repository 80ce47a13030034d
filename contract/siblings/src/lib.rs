//! Pure validators for the sibling contracts: bytes in, a typed value or every fault out.
//!
//! This crate serves the `plan-conformance` program, and its items may change in any release.
//!
//! | Document | Size | Nesting |
//! |---|---|---|
//! | [`typed_data`] request | 256 KiB | 64 levels of values, and 4,096 array elements |
//! | [`txkit`] envelope | 4 MiB | 128 levels |
//! | [`web3mcp`] manifest | 1 MiB | 128 levels |

mod fault;
mod shape;
pub mod txkit;
pub mod typed_data;
pub mod web3mcp;

pub use fault::{Checked, Fault, Refusal, Weight};
