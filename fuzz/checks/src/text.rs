//! Writes JSON around parts that are already text, and may be too deep for `serde_json`.

use std::fmt::Display;

pub(crate) fn string(text: impl Display) -> Option<String> {
    Some(serde_json::Value::from(text.to_string()).to_string())
}

pub(crate) fn raw(text: impl Display) -> Option<String> {
    Some(text.to_string())
}

pub(crate) fn array<T>(items: &[T], write: impl Fn(&T) -> Option<String>) -> Option<String> {
    Some(format!(
        "[{}]",
        Vec::from_iter(items.iter().filter_map(write)).join(",")
    ))
}

/// A member that is `None` is left out.
pub(crate) fn object<'a>(
    members: impl IntoIterator<Item = (&'a str, Option<String>)>,
) -> Option<String> {
    let members = members
        .into_iter()
        .filter_map(|(key, value)| Some(format!("\"{key}\":{}", value?)));
    Some(format!("{{{}}}", Vec::from_iter(members).join(",")))
}

/// A copy that `serde_json` reads as plain JSON. It refuses, or obeys, keys of its own.
pub(crate) fn for_serde(json: &[u8]) -> Vec<u8> {
    let mut copy = json.to_vec();
    memchr::memmem::find_iter(json, b"$serde_json").for_each(|at| copy[at + 1] = b'S');
    copy
}

/// The length of a JSON text without the whitespace between its tokens.
pub(crate) fn compact_len(json: &str) -> usize {
    let (mut in_string, mut escaped) = (false, false);
    let counts = |byte: &u8| {
        in_string ^= *byte == b'"' && !escaped;
        escaped = *byte == b'\\' && !escaped;
        in_string || !byte.is_ascii_whitespace()
    };
    json.bytes().filter(counts).count()
}
