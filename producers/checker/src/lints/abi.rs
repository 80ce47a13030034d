//! JSON ABIs that some libraries refuse.

use std::collections::HashSet;

use plan_conformance_contract::MAX_NESTING;
use plan_conformance_outline::{Span, compact};

use crate::Lint;
use crate::findings::Reporter;

const ENTRY_KEYS: [&str; 3] = ["type", "name", "inputs"];
const PARAMETER_KEYS: [&str; 4] = ["type", "name", "internalType", "components"];
/// Real types stay far below this, in dimensions and in tuples.
const USUAL_DEPTH: usize = 16;
const USUAL_LENGTH: u64 = 65_536;

pub(super) fn of_reverts(abi: Span<'_>, report: &mut Reporter<'_>) {
    let mut seen = HashSet::new();
    for entry in abi.items().take(128) {
        if let Some((node, kind)) = entry.string("type").filter(|it| it.1 != "error") {
            report.warn(
                Lint::RevertAbi,
                node,
                format_args!("this is a {kind:.20}; remove the entry"),
            );
        } else if !seen.insert(compact(entry.text().as_bytes())) {
            report.warn(
                Lint::RevertAbi,
                entry,
                "this error is repeated; list it once",
            );
        } else {
            keys(entry, &ENTRY_KEYS, report);
            entry
                .items_of("inputs")
                .for_each(|it| parameter(it, 1, report));
        }
    }
}

fn parameter(parameter: Span<'_>, depth: usize, report: &mut Reporter<'_>) {
    keys(parameter, &PARAMETER_KEYS, report);
    if parameter.is_object() && parameter.get("name").is_none() {
        report.portability(
            parameter,
            "some libraries need a `name`, which may be empty",
        );
    }
    if let Some((node, text)) = parameter.string("type") {
        let mut parts = text.split('[').map(|it| it.trim_end_matches(']'));
        let base = parts.next().unwrap_or_default();
        if let "uint" | "int" = base {
            let message =
                format_args!("a selector is hashed from the full name; write `{base}256`");
            report.portability(node, message);
        } else if base == "function" || base.contains("fixed") {
            report.portability(node, "many libraries cannot decode this type");
        } else if depth + parts.clone().count() > USUAL_DEPTH || !parts.all(is_usual_length) {
            let message = "some libraries refuse a type that is this deep, this long or empty";
            report.portability(node, message);
        }
    }
    if depth < MAX_NESTING {
        for component in parameter.items_of("components") {
            self::parameter(component, depth + 1, report);
        }
    }
}

fn is_usual_length(length: &str) -> bool {
    length.is_empty() || matches!(length.parse(), Ok(1..=USUAL_LENGTH))
}

fn keys(object: Span<'_>, known: &[&str], report: &mut Reporter<'_>) {
    for key in object.unknown_keys(known) {
        report.portability(
            key,
            "a strict wallet refuses this key in an error; remove it",
        );
    }
}
