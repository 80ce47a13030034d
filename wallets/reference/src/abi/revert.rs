//! Decodes revert data.

use super::{Signature, Value, json};

/// The errors that Solidity raises by itself.
const BUILT_IN: [&str; 2] = ["Error(string)", "Panic(uint256)"];

/// An error, with its arguments by position.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct DecodedError {
    /// The error's name.
    pub name: String,
    /// Its arguments.
    pub args: Vec<Value>,
}

/// Decodes `data` as `Error`, `Panic` or an error of the JSON `abi`.
///
/// Gives nothing unless exactly one error fits. An ABI cannot rename a built-in error by
/// declaring another with the same selector.
pub fn decode_revert(abi: Option<&str>, data: &[u8]) -> Option<DecodedError> {
    let has_selector = |error: &Signature| data.starts_with(&error.selector());
    let mut built_in = BUILT_IN.iter().flat_map(|text| Signature::parse(text));
    let error = built_in.find(has_selector).or_else(|| {
        let entries = json::entries(abi?, "error").ok()?;
        let mut fitting = entries
            .iter()
            .flat_map(json::Entry::signature)
            .filter(has_selector);
        let first = fitting.next()?;
        fitting.all(|other| other == first).then_some(first)
    })?;
    Some(DecodedError {
        args: error.decode(data).ok()?,
        name: error.name().to_owned(),
    })
}
