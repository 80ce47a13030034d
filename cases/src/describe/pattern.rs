//! The pattern of an answer, in words.

use serde_json::Value;

use super::{MAX_VALUE, abridge, listed};

/// Such as ``"`action` is "warn" and `concerns` includes "origin_unverified""``.
pub fn pattern_in_words(pattern: &Value) -> String {
    condition("", pattern)
}

/// What `pattern` asks of the value at `path`.
fn condition(path: &str, pattern: &Value) -> String {
    let subject = match path {
        "" => "it".into(),
        path => format!("`{path}`"),
    };
    let clause = |(key, operand): (&String, &Value)| match (&**key, operand) {
        ("$any", Value::Array(all)) if all.iter().all(is_plain) => {
            format!("{subject} is {}", listed(all.iter().map(value), "or"))
        }
        ("$any", Value::Array(all)) => {
            format!(
                "either {}",
                Vec::from_iter(all.iter().map(|it| condition(path, it))).join(", or ")
            )
        }
        ("$all", Value::Array(all)) => listed(all.iter().map(|it| condition(path, it)), "and"),
        ("$not", Value::Null) => format!("{subject} is present"),
        ("$not", it) if is_plain(it) => format!("{subject} is not {}", value(it)),
        ("$not", it) => format!("it is not true that ({})", condition(path, it)),
        ("$has", it) if is_plain(it) => format!("{subject} includes {}", value(it)),
        ("$has", it) => format!("{subject} has an item where ({})", condition("", it)),
        ("$each", it) if is_plain(it) => format!("{subject} has nothing but {}", value(it)),
        ("$each", it) => format!("{subject} has only items where ({})", condition("", it)),
        ("$like", it) => format!("{subject} matches {}", value(it)),
        _ if path.is_empty() => condition(key, operand),
        _ => condition(&format!("{path}.{key}"), operand),
    };
    match pattern {
        Value::Null => format!("{subject} is absent"),
        Value::Object(fields) if fields.is_empty() => format!("{subject} has any value"),
        Value::Object(fields) => listed(fields.iter().map(clause), "and"),
        Value::Array(items) if !is_plain(pattern) => {
            let each = items
                .iter()
                .zip(0..)
                .map(|(it, index)| condition(&format!("{path}[{index}]"), it));
            let count = format!(
                "{subject} has {}",
                super::counted(items.len() as u64, "item")
            );
            listed([count].into_iter().chain(each), "and")
        }
        _ => format!("{subject} is {}", value(pattern)),
    }
}

/// Whether the pattern is one exact value.
fn is_plain(pattern: &Value) -> bool {
    match pattern {
        Value::Object(_) => false,
        Value::Array(items) => items.iter().all(is_plain),
        _ => true,
    }
}

fn value(value: &Value) -> String {
    abridge(&value.to_string(), MAX_VALUE)
}
