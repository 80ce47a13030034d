//! Decodes revert and return data, where the data and the ABI may both be hostile. No I/O.
//!
//! Only the canonical encoding is read: the one that Solidity writes, with no trailing bytes.
//! Each byte then belongs to one value, so the work is in proportion to the data.
//!
//! ```
//! use plan_conformance_reference_wallet::abi::{Value, decode_revert};
//!
//! let abi = r#"[{"type":"error","name":"Paused","inputs":[{"type":"bool"}]}]"#;
//! let selector = &alloy_primitives::keccak256("Paused(bool)")[..4];
//! let error = decode_revert(Some(abi), &[selector, &[0; 32]].concat()).unwrap();
//! assert_eq!((error.name.as_str(), error.args), ("Paused", vec![Value::Bool(false)]));
//! assert_eq!(decode_revert(Some(abi), &[selector, &[2; 32]].concat()), None);
//! ```
//!
//! | What | Limit |
//! |---|---|
//! | The JSON text of an ABI or of parameters | 1 MiB |
//! | Nested arrays and tuples | 48 levels |
//! | What one revert or one read bundle decodes to | 8 MiB, where a value counts 32 bytes and its content |
//!
//! Types that take no bytes, such as `uint256[0]`, and fixed-point types are not decoded.

mod canonical;
mod json;
mod result;
mod revert;
mod signature;

use alloy_primitives::{Address, Bytes, I256, U256};

pub use result::{CallResult, Decoded, Decoder};
pub use revert::{DecodedError, decode_revert};
pub use signature::Signature;

const MAX_ABI_BYTES: usize = 1 << 20;
const MAX_DEPTH: usize = 48;
const MAX_DECODED_BYTES: usize = 8 << 20;

/// A decoded value.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Value {
    /// A `bool`.
    Bool(bool),
    /// An unsigned integer of any width.
    Uint(U256),
    /// A signed integer of any width.
    Int(I256),
    /// An `address`.
    Address(Address),
    /// `bytes`, `bytesN` or a `function`.
    Bytes(Bytes),
    /// A `string`.
    String(String),
    /// An array, or a tuple by position.
    List(Vec<Value>),
}

/// Why bytes were not decoded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// The ABI does not parse, or has a type that is not decoded.
    #[error("the ABI is invalid, or has a type that is not decoded")]
    Abi,
    /// The name fits no function of the ABI, or several.
    #[error("the name does not fit exactly one function of the ABI")]
    Function,
    /// The bytes are not the canonical encoding of the types.
    #[error("the bytes are not a canonical encoding of the types")]
    Encoding,
    /// A limit of size or nesting was reached.
    #[error("the ABI or the decoded values are too large or too deep")]
    Limit,
    /// The inner results are not those that the decode requires.
    #[error("an inner result is missing, surplus, named twice or failed")]
    Children,
    /// The decode needs a codec. This wallet has none, and never fetches one.
    #[error("this wallet does not have the codec")]
    Codec,
}
