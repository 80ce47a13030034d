//! The body of a `token_list` artifact.

use crate::hex::decode_array;
use crate::json::{Count, Document, Json, Path, Schema, Value};
use crate::{Address, ArtifactType, Rule, Violations};

const SHAPE: Rule = Rule::TokensShape;

const LIST: Schema = schema(
    "a token list",
    &["tokens", "name", "version", "timestamp"],
    &[SHAPE],
);
const VERSION: Schema = schema("a version", &["major", "minor", "patch"], &[]);
const ROW: Schema = schema(
    "a token",
    &[
        "address", "symbol", "decimals", "chainId", "chain_id", "name",
    ],
    &[SHAPE; 3],
);
const ROWS: Count = Count {
    items: "tokens",
    max: 10_000,
    rule: Rule::TokensCount,
    shape: SHAPE,
};

/// A valid token list. Its strings are the producer's, uncleaned and uncut.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TokenList {
    /// The list's name.
    pub name: Option<String>,
    /// The list's version: major, minor and patch.
    pub version: Option<[u64; 3]>,
    /// When the list was made. It is not parsed.
    pub timestamp: Option<String>,
    /// The rows that have an EVM address, in order. Never empty.
    pub tokens: Vec<Token>,
    /// How many rows were left out because their address is not 20 bytes of hex.
    pub skipped_non_evm: usize,
}

/// One row of a token list.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Token {
    /// The token's chain.
    pub chain_id: u64,
    /// The token's contract.
    pub address: Address,
    /// The token's symbol.
    pub symbol: String,
    /// The number of decimal places in its amounts.
    pub decimals: u8,
    /// The token's name.
    pub name: Option<String>,
}

impl TokenList {
    /// Parses a list of 1 to 10,000 rows: an object with `tokens`, or a bare array.
    ///
    /// Published lists vary, so unknown fields are ignored, and a row's
    /// `chainId` or `chain_id` may be a number, or a decimal or hex string.
    pub fn parse(body: &[u8]) -> Result<Self, Violations> {
        Document::parse_body(body, ArtifactType::TokenList, read_list)
    }
}

const fn schema(
    name: &'static str,
    fields: &'static [&'static str],
    missing: &'static [Rule],
) -> Schema {
    Schema {
        name,
        fields,
        missing,
        shape: SHAPE,
        unknown: None,
    }
}

fn read_list(document: &mut Document<'_>, at: &Path<'_>) -> Option<TokenList> {
    if document.reader.peek() == Some(b'[') {
        return read_rows(document, at);
    }
    let (mut rows, mut name, mut version, mut timestamp) = (None, None, None, None);
    document.object(&LIST, at, |document, at, field| match field {
        "tokens" => rows = read_rows(document, at),
        "name" => name = optional_string(document, at),
        "version" => version = document.nullable(|document| read_version(document, at)),
        _ => timestamp = optional_string(document, at),
    })?;
    Some(TokenList {
        name,
        version,
        timestamp,
        ..rows?
    })
}

fn read_version(document: &mut Document<'_>, at: &Path<'_>) -> Option<[u64; 3]> {
    let [mut major, mut minor, mut patch] = [0; 3];
    document.object(&VERSION, at, |document, at, field| {
        let number = document.unsigned(SHAPE, at).unwrap_or_default();
        match field {
            "major" => major = number,
            "minor" => minor = number,
            _ => patch = number,
        }
    })?;
    Some([major, minor, patch])
}

fn read_rows(document: &mut Document<'_>, at: &Path<'_>) -> Option<TokenList> {
    let offset = document.reader.offset();
    let reported_before = document.findings.reported();
    let rows = document.counted(&ROWS, at, |document, at, _| read_row(document, at))?;
    let count = rows.len();
    let tokens: Vec<_> = rows.into_iter().flatten().collect();
    if tokens.is_empty() && document.findings.reported() == reported_before {
        let message = format_args!("no row has an address of `0x` and 40 hex digits");
        return document
            .findings
            .report(Rule::TokensCount, at, offset, message);
    }
    Some(TokenList {
        skipped_non_evm: count - tokens.len(),
        tokens,
        ..TokenList::default()
    })
}

/// `Some(None)` is a well-formed row for a chain that is not an EVM.
fn read_row(document: &mut Document<'_>, at: &Path<'_>) -> Option<Option<Token>> {
    let start = document.reader.offset();
    let (mut address, mut symbol, mut decimals, mut name) = (None, None, None, None);
    let (mut camel_chain, mut snake_chain) = (None, None);
    document.object(&ROW, at, |document, at, field| match field {
        "address" => address = document.string(SHAPE, at),
        "symbol" => symbol = document.owned_string(SHAPE, at),
        "decimals" => decimals = document.unsigned(SHAPE, at),
        "chainId" => camel_chain = Some((field, document.reader.value())),
        "chain_id" => snake_chain = Some((field, document.reader.value())),
        _ => name = optional_string(document, at),
    })?;
    let Some((field, chain)) = camel_chain.xor(snake_chain) else {
        let message =
            format_args!("a token needs exactly one of the fields `chainId` and `chain_id`");
        return document.findings.report(SHAPE, at, start, message);
    };
    match (decode_array(&address?), chain_id(&chain)) {
        (Some(address), Some(chain_id)) => Some(Some(Token {
            chain_id,
            address: Address(address),
            symbol: symbol?,
            decimals: decimals?,
            name,
        })),
        // Other kinds of chain have ids of their own.
        (None, _) if matches!(chain.json, Json::Number(_) | Json::String(_)) => Some(None),
        _ => document.expected(
            SHAPE,
            &at.key(field),
            &chain,
            "a 64-bit chain id, as a number or a decimal or hex string",
        ),
    }
}

fn chain_id(value: &Value<'_>) -> Option<u64> {
    let Some(text) = value.as_str().map(str::trim) else {
        return value.as_u64();
    };
    match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

fn optional_string(document: &mut Document<'_>, at: &Path<'_>) -> Option<String> {
    document.nullable(|document| document.owned_string(SHAPE, at))
}
