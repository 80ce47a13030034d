//! The five ways to decode what a read returns.

use super::{Codec, SemanticCodec};

/// How to decode the bytes that a call returns.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Decode {
    /// The kind, with its fields.
    pub kind: DecodeKind,
    /// Whether the result is unusable if the decode fails.
    pub required: bool,
}

/// A decode's `kind`, with the fields of that kind.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DecodeKind {
    /// The outputs of a function.
    #[non_exhaustive]
    FunctionResult {
        /// The text of a JSON array, whose entries are not checked.
        abi: String,
        /// A bare name, or a signature.
        function_name: String,
        /// Rewrites of decoded values.
        semantic_codecs: Vec<SemanticCodec>,
    },
    /// A list of ABI parameters.
    #[non_exhaustive]
    AbiParameters {
        /// The text of a JSON array of parameters, whose types are not checked.
        parameters: String,
        /// Rewrites of decoded values.
        semantic_codecs: Vec<SemanticCodec>,
    },
    /// A function that returns a success flag and bytes for each inner call.
    Multicall3(NestedResults),
    /// A function that returns `bytes[]`.
    FunctionResultBytesArray(NestedResults),
    /// The whole return value, through a codec.
    #[non_exhaustive]
    SemanticValue {
        /// What the value means.
        semantic_type: String,
        /// The codec that reads it.
        codec: Codec,
    },
}

/// A function whose output holds the results of inner calls.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NestedResults {
    /// The text of a JSON array, whose entries are not checked.
    pub abi: String,
    /// A bare name, or a signature.
    pub function_name: String,
    /// How many inner results there must be.
    pub expected_result_count: Option<u64>,
    /// What to do with some of them. The indexes are not checked.
    pub results: Vec<ChildDecode>,
}

/// What to do with one inner result.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChildDecode {
    /// The inner result's position, from 0.
    pub index: u64,
    /// Whether the inner call must have succeeded. Only `multicall3` can say so.
    pub required_success: bool,
    /// How to decode the inner result.
    pub decode: Option<Box<Decode>>,
}
