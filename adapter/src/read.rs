use serde::{Deserialize, Serialize};

requests! {
    /// A read bundle to resolve and run.
    pub struct Read {
        /// The envelope, as JSON text.
        pub reference: String,
    }
}

/// The result of one call of a bundle, or of one child of a nested decode.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CallResult {
    /// The call's `id`, if it had one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// Whether the call returned, and did not revert.
    pub success: bool,
    /// The raw return bytes, in hex.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub return_data: Option<String>,
    /// What became of the call's `decode`.
    #[serde(default, deserialize_with = "crate::null_as_default")]
    pub decode_status: DecodeStatus,
    /// The decoded outputs by position, for `function_result` and `abi_parameters`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<Vec<AbiValue>>,
    /// A result for each returned child, for `multicall3` and `function_result_bytes_array`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub children: Option<Vec<CallResult>>,
}

impl CallResult {
    /// A result that is not decoded, with the other fields left to fill in.
    pub fn new(success: bool, return_data: Option<String>) -> Self {
        Self {
            id: None,
            success,
            return_data,
            decode_status: DecodeStatus::NotRequested,
            values: None,
            children: None,
        }
    }
}

/// What became of a call's `decode`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DecodeStatus {
    /// The call had no `decode`, or failed before there was anything to decode.
    #[default]
    NotRequested,
    /// The bytes were decoded.
    Decoded,
    /// The bytes could not be decoded as asked.
    Failed,
}

/// A decoded ABI value.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(
    untagged,
    expecting = "an ABI value: a boolean, a string or an array (write integers as decimal strings)"
)]
#[non_exhaustive]
pub enum AbiValue {
    /// A `bool`.
    Bool(bool),
    /// An integer in decimal, an address or bytes in hex of either case, or a `string`.
    Text(String),
    /// An array, or a tuple by position.
    List(Vec<AbiValue>),
}
