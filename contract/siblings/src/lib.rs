//! Pure validators for the sibling contracts: bytes in, a typed value or every violation out.
//!
//! This crate serves the `plan-conformance` program, and its items may change in any release.
//!
//! | Document | Size | Nesting |
//! |---|---|---|
//! | [`typed_data`] request | 256 KiB | 64 levels of values, and 4,096 array elements |
//! | [`txkit`] envelope | 4 MiB | 128 levels |
//! | [`web3mcp`] manifest | 1 MiB | 128 levels |

mod shape;
pub mod txkit;
pub mod typed_data;
mod violations;
pub mod web3mcp;

pub use plan_conformance_adapter::Sibling;
use plan_conformance_outline::Span;
pub use violations::{Checked, Refusal, Violation, Weight};

/// What a tool needs to know of the document of a sibling contract.
pub struct Document {
    /// Whether a JSON value looks like one, valid or not.
    pub recognizes: fn(Span<'_>) -> bool,
    /// Validates one.
    pub violations: fn(&[u8]) -> Vec<(Weight, Violation)>,
    /// Whether a digest covers its exact bytes, so that a byte order mark matters.
    pub is_hashed: bool,
}

impl Document {
    /// The registration of each contract's module.
    pub fn of(sibling: Sibling) -> Self {
        match sibling {
            Sibling::TypedData => typed_data::DOCUMENT,
            Sibling::Txkit => txkit::DOCUMENT,
            Sibling::Web3mcp => web3mcp::DOCUMENT,
        }
    }
}
