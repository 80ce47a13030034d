//! Compares single values, and words the difference.

use plan_conformance_adapter::AbiValue;
use plan_conformance_reports::inert;
use serde_json::json;

pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(super) fn field(
    what: &str,
    given: Option<&String>,
    expected: Option<&String>,
) -> Result<(), String> {
    let Some(expected) = expected.filter(|it| !given.is_some_and(|given| same(given, it))) else {
        return Ok(());
    };
    let given = given.map_or("missing".into(), |it| brief(it));
    Err(format!("{what} was {given}, not {}", brief(expected)))
}

pub(super) fn values(
    what: &str,
    given: Option<&[AbiValue]>,
    expected: Option<&[AbiValue]>,
) -> Result<(), String> {
    let Some(expected) = expected else {
        return Ok(());
    };
    if given.is_some_and(|it| same_values(it, expected)) {
        return Ok(());
    }
    let given = given.map_or("missing".into(), |it| brief(&json!(it).to_string()));
    let expected = brief(&json!(expected).to_string());
    Err(format!("{what} were {given}, not {expected}"))
}

fn same_values(given: &[AbiValue], expected: &[AbiValue]) -> bool {
    given.len() == expected.len()
        && given.iter().zip(expected).all(|pair| match pair {
            (AbiValue::Bool(given), AbiValue::Bool(expected)) => given == expected,
            (AbiValue::Text(given), AbiValue::Text(expected)) => same(given, expected),
            (AbiValue::List(given), AbiValue::List(expected)) => same_values(given, expected),
            _ => false,
        })
}

/// Hex is the same in either letter case, and other text is not.
fn same(given: &str, expected: &str) -> bool {
    match (given.strip_prefix("0x"), expected.strip_prefix("0x")) {
        (Some(given), Some(digits)) if digits.bytes().all(|it| it.is_ascii_hexdigit()) => {
            given.eq_ignore_ascii_case(digits)
        }
        _ => given == expected,
    }
}

/// The start of a text that may be megabytes long.
pub(super) fn brief(text: &str) -> String {
    match text.len() {
        0..=200 => inert(text, 200),
        length => format!("{} ({length} bytes of text)", inert(text, 140)),
    }
}
