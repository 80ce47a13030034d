//! The body of a `read_calls` artifact.

mod codec;
mod decode;
mod decode_fields;

use std::fmt;

pub use codec::{Codec, CodecImplementation, SemanticCodec};
pub use decode::{ChildDecode, Decode, DecodeKind, NestedResults};

use crate::json::{Count, Document, Path, Schema};
use crate::violation::one_of;
use crate::{Address, ArtifactType, Quantity, Rule, Violations};

const BUNDLE: Schema = Schema {
    name: "a read bundle",
    fields: &["chain_id", "calls", "block_parameter", "from"],
    missing: &[Rule::ReadsFieldRequired; 2],
    shape: Rule::ReadsShape,
    unknown: Some(Rule::ReadsFieldUnknown),
};

const CALL: Schema = Schema {
    name: "a call",
    fields: &["to", "data", "id", "decode", "include_raw"],
    missing: &[Rule::ReadsFieldRequired; 2],
    shape: Rule::ReadsShape,
    unknown: Some(Rule::ReadsFieldUnknown),
};

const CALLS: Count = Count {
    items: "calls",
    max: 4096,
    rule: Rule::ReadsCallsCount,
    shape: Rule::ReadsShape,
};

/// A valid bundle of read-only calls.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReadBundle {
    /// The chain to read. Never zero.
    pub chain_id: Quantity,
    /// The block to read at.
    pub block: Block,
    /// The caller of every call.
    pub from: Option<Address>,
    /// The 1 to 4,096 calls, in order.
    pub calls: Vec<ReadCall>,
}

/// One call of a read bundle.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReadCall {
    /// The producer's label for the result. It need not be unique.
    pub id: Option<String>,
    /// The account that is called.
    pub to: Address,
    /// The calldata.
    pub data: Vec<u8>,
    /// How to decode what the call returns.
    pub decode: Option<Decode>,
    /// Whether the result keeps the raw bytes beside decoded values.
    pub include_raw: bool,
}

/// A bundle's `block_parameter`. `Display` writes it as JSON-RPC does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Block {
    /// The newest block.
    #[default]
    Latest,
    /// The block being built.
    Pending,
    /// The newest safe block.
    Safe,
    /// The newest finalized block.
    Finalized,
    /// The oldest block that the node has.
    Earliest,
    /// The block of this number.
    Number(u64),
}

impl ReadBundle {
    /// Parses and validates a read bundle's body.
    ///
    /// Of a decode, only the JSON shape is checked: an ABI that does not fit
    /// fails that one decode later, and not the bundle.
    pub fn parse(body: &[u8]) -> Result<Self, Violations> {
        Document::parse_body(body, ArtifactType::ReadCalls, read_bundle)
    }
}

impl Block {
    const TAGS: [(&str, Self); 5] = [
        ("latest", Self::Latest),
        ("pending", Self::Pending),
        ("safe", Self::Safe),
        ("finalized", Self::Finalized),
        ("earliest", Self::Earliest),
    ];

    fn parse(text: &str) -> Option<Self> {
        let Some(digits) = text.strip_prefix("0x") else {
            return Self::TAGS
                .iter()
                .find(|(tag, _)| *tag == text)
                .map(|(_, block)| *block);
        };
        // `from_str_radix` would take a sign.
        let is_canonical = digits == "0" || !digits.starts_with(['0', '+']);
        u64::from_str_radix(digits, 16)
            .ok()
            .filter(|_| is_canonical)
            .map(Self::Number)
    }
}

impl fmt::Display for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "{number:#x}"),
            _ => Self::TAGS
                .iter()
                .filter(|(_, block)| block == self)
                .try_for_each(|(tag, _)| f.pad(tag)),
        }
    }
}

fn read_bundle(document: &mut Document<'_>, at: &Path<'_>) -> Option<ReadBundle> {
    let (mut chain_id, mut calls, mut block, mut from) = (None, None, None, None);
    document.object(&BUNDLE, at, |document, at, field| match field {
        "chain_id" => chain_id = read_chain(document, at),
        "calls" => calls = document.counted(&CALLS, at, |document, at, _| read_call(document, at)),
        "block_parameter" => block = read_block(document, at),
        _ => from = document.nullable(|document| document.address(Rule::ReadsAddress, at)),
    })?;
    Some(ReadBundle {
        chain_id: chain_id?,
        block: block.unwrap_or_default(),
        from,
        calls: calls?,
    })
}

fn read_chain(document: &mut Document<'_>, at: &Path<'_>) -> Option<Quantity> {
    let value = document.reader.value();
    match document.quantity(Rule::ReadsChainId, Rule::ReadsChainId, at, &value)? {
        Quantity::ZERO => document.expected(Rule::ReadsChainId, at, &value, "a chain above zero"),
        chain_id => Some(chain_id),
    }
}

fn read_block(document: &mut Document<'_>, at: &Path<'_>) -> Option<Block> {
    let value = document.reader.value();
    value.as_str().and_then(Block::parse).or_else(|| {
        let tags = one_of(Block::TAGS.iter().map(|(tag, _)| *tag));
        let expected = format_args!("{tags}, or `0x` and 1 to 16 hex digits with no leading zero");
        document.expected(Rule::ReadsBlockParameter, at, &value, expected)
    })
}

fn read_call(document: &mut Document<'_>, at: &Path<'_>) -> Option<ReadCall> {
    let (mut to, mut data, mut id, mut decode, mut include_raw) = (None, None, None, None, None);
    document.object(&CALL, at, |document, at, field| match field {
        "to" => to = document.address(Rule::ReadsAddress, at),
        "data" => data = document.calldata(Rule::ReadsData, at),
        "id" => id = document.nullable(|document| document.owned_string(Rule::ReadsId, at)),
        "decode" => decode = document.nullable(|document| decode_fields::read(document, at, 1)),
        _ => include_raw = document.boolean(Rule::ReadsShape, at),
    })?;
    Some(ReadCall {
        id,
        to: to?,
        data: data?,
        decode,
        include_raw: include_raw.unwrap_or(true),
    })
}
