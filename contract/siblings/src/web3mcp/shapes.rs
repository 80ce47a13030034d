//! The fields of a manifest, as shapes.

use super::name::is_normalized;
use crate::shape::Shape::{self, Any, Bool, List, Map, Number, Object, OneOf, Rule, Text};
use crate::shape::{ADDRESS, NON_EMPTY, STRING, may, must};

pub(super) const CONTRACTS: &str = "web3mcp.contracts";
pub(super) const INPUT: &str = "web3mcp.input";
pub(super) const OUTPUT: &str = "web3mcp.output";

/// A tool's fields depend on its kind, and are checked separately.
pub(super) const MANIFEST: Shape = Object(&[
    must("web3mcp", Rule("web3mcp.version", &OneOf(&["0.1-evm"]))),
    must(
        "chainId",
        Number(|it| it.parse::<u64>().is_ok_and(|it| it > 0), "a chain id"),
    ),
    must(
        "name",
        Rule(
            "web3mcp.name",
            &Text(is_normalized, "a normalized ENS name"),
        ),
    ),
    must("contracts", Rule(CONTRACTS, &Map(&ADDRESS))),
    must("tools", List(&Any)),
    // The page has neither. They must have the form that Web3MCP's own validator asks for.
    may("description", NON_EMPTY),
    may(
        "keywords",
        List(&Text(is_keyword, "2 to 30 lower-case letters and digits")),
    ),
]);

pub(super) const READ: Shape = Object(&[
    must("name", NAME),
    must("description", NON_EMPTY),
    must("kind", Any),
    may("inputs", INPUTS),
    must("call", CALL),
    may("output", Rule(OUTPUT, &FORMAT)),
    may("dryRun", Bool),
]);

pub(super) const WRITE: Shape = Object(&[
    must("name", NAME),
    must("description", NON_EMPTY),
    must("kind", Any),
    may("inputs", INPUTS),
    must(
        "steps",
        List(&Object(&[may("call", CALL), may("approve", APPROVE)])),
    ),
]);

const NAME: Shape = Rule(
    "web3mcp.tool.name",
    &Text(is_identifier, "a lower-case identifier"),
);

const INPUTS: Shape = Rule(
    INPUT,
    &Map(&Object(&[
        must("type", STRING),
        may("description", STRING),
        may("token", STRING),
    ])),
);

const CALL: Shape = Object(&[
    must("contract", STRING),
    must("function", STRING),
    may("args", List(&STRING)),
    may("value", STRING),
]);

const APPROVE: Shape = Object(&[
    must("token", STRING),
    must("spender", STRING),
    must("amount", STRING),
]);

const FORMAT: Shape = Object(&[
    may("decimalsFrom", STRING),
    may(
        "decimals",
        Number(|it| it.parse::<u8>().is_ok_and(|it| it <= 77), "0 to 77"),
    ),
    may("symbol", STRING),
]);

pub(super) fn is_identifier(text: &str) -> bool {
    text.starts_with(|it: char| it.is_ascii_lowercase())
        && (text.bytes()).all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'_'))
}

fn is_keyword(text: &str) -> bool {
    (2..=30).contains(&text.len())
        && (text.bytes()).all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9'))
}
