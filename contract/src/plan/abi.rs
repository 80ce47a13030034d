//! Checks that a revert ABI is a Solidity JSON ABI that declares an error.

use super::abi_type::{self, TypeKind};
use super::check_serialized_size;
use crate::Rule;
use crate::json::{Document, Path, Schema, Value};

const MAX_ENTRIES: usize = 128;
const PARSE: Rule = Rule::PlanAbiParse;

// Compilers and libraries add keys of their own, so unknown ones are ignored.
const ENTRY: Schema = Schema {
    name: "an ABI entry",
    fields: &[
        "type",
        "name",
        "inputs",
        "outputs",
        "stateMutability",
        "anonymous",
    ],
    missing: &[PARSE],
    shape: PARSE,
    unknown: None,
};

const PARAMETER: Schema = Schema {
    name: "an ABI parameter",
    fields: &["type", "name", "internalType", "components", "indexed"],
    missing: &[PARSE],
    shape: PARSE,
    unknown: None,
};

const ENTRY_TYPES: [&str; 6] = [
    "error",
    "function",
    "event",
    "constructor",
    "fallback",
    "receive",
];
const MUTABILITIES: [&str; 4] = ["pure", "view", "nonpayable", "payable"];

/// Returns the ABI's text.
pub(super) fn read<'a>(document: &mut Document<'a>, at: &Path<'_>) -> Option<&'a str> {
    let mark = document.reader.mark();
    let reported_before = document.findings.reported();
    let mut has_error = false;
    let count = document.array(Rule::PlanAbiEntries, at, |document, at, index| {
        if index < MAX_ENTRIES {
            has_error |= read_entry(document, at) == Some("error");
        } else {
            document.reader.skip();
        }
    })?;
    let span = document.reader.since(mark);
    if !(1..=MAX_ENTRIES).contains(&count) {
        document.findings.retract(span.range.clone());
        let message = format_args!("expected 1 to {MAX_ENTRIES} ABI entries, found {count}");
        return document
            .findings
            .report(Rule::PlanAbiEntries, at, span.range.start, message);
    }
    if !has_error && document.findings.reported() == reported_before {
        let message = format_args!("the ABI needs an entry of the type `error`");
        document
            .findings
            .add(Rule::PlanAbiError, at, span.range.start, message);
    }
    check_serialized_size(document, Rule::PlanAbiSize, at, &span);
    Some(span.text)
}

/// Returns the entry's type.
fn read_entry(document: &mut Document<'_>, at: &Path<'_>) -> Option<&'static str> {
    let start = document.reader.offset();
    let (mut entry_type, mut name, mut has_inputs) = (None, None, false);
    document.object(&ENTRY, at, |document, at, field| match field {
        "type" => entry_type = document.keyword(PARSE, at, &ENTRY_TYPES),
        "name" => name = Some(document.reader.value()),
        "inputs" | "outputs" => {
            has_inputs |= field == "inputs";
            read_parameters(document, at, 1);
        }
        "stateMutability" => _ = document.keyword(PARSE, at, &MUTABILITIES),
        _ => _ = document.boolean(PARSE, at),
    })?;
    if let Some(named @ ("error" | "function" | "event")) = entry_type {
        for (field, present) in [("name", name.is_some()), ("inputs", has_inputs)] {
            if !present {
                document.findings.add(
                    PARSE,
                    at,
                    start,
                    format_args!("an ABI {named} needs the field `{field}`"),
                );
            }
        }
        if let Some(name) = name {
            check_identifier(document, &at.key("name"), &name);
        }
    }
    entry_type
}

/// Returns how many parameters there are.
fn read_parameters(document: &mut Document<'_>, at: &Path<'_>, depth: usize) -> Option<usize> {
    document.array(PARSE, at, |document, at, _| {
        _ = read_parameter(document, at, depth)
    })
}

fn read_parameter(document: &mut Document<'_>, at: &Path<'_>, depth: usize) -> Option<()> {
    document.check_depth(PARSE, at, depth, "parameters")?;
    let start = document.reader.offset();
    let (mut kind, mut components) = (None, None);
    document.object(&PARAMETER, at, |document, at, field| match field {
        "type" => {
            let value = document.reader.value();
            kind = value.as_str().and_then(abi_type::classify).or_else(|| {
                document.expected(
                    PARSE,
                    at,
                    &value,
                    "an ABI type, such as `uint256`, `bytes32[]` or `tuple`",
                )
            });
        }
        "name" => {
            let name = document.reader.value();
            if name.as_str() != Some("") {
                check_identifier(document, at, &name);
            }
        }
        "internalType" => _ = document.string(PARSE, at),
        "components" => components = Some(read_parameters(document, at, depth + 1)),
        _ => _ = document.boolean(PARSE, at),
    })?;
    let flaw = match (kind?, components) {
        (TypeKind::Tuple, None) => "a tuple needs the field `components`",
        (TypeKind::Elementary, Some(Some(1..))) => "only a tuple may have `components`",
        _ => return Some(()),
    };
    document
        .findings
        .report(PARSE, at, start, format_args!("{flaw}"))
}

fn check_identifier(document: &mut Document<'_>, at: &Path<'_>, name: &Value<'_>) {
    let is_identifier = |text: &str| {
        text.bytes()
            .next()
            .is_some_and(|first| !first.is_ascii_digit())
            && text
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$'))
    };
    if !name.as_str().is_some_and(is_identifier) {
        document.expected::<()>(PARSE, at, name, "a Solidity identifier");
    }
}
