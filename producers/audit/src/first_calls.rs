//! A first calls file, from the producer's list of tools.

use std::time::Duration;

use plan_conformance_reports::inert;
use serde_json::{Map, Value, json};

use crate::Target;
use crate::calls::{FORMAT, MAX_CALLS};
use crate::connect::Connection;

/// Nobody holds its key.
const ACCOUNT: &str = "0x5e9de7ab1c0ffee000000000000000000000cafe";
/// anvil's.
const CHAIN_ID: u64 = 31337;
/// A schema may refer to itself.
const MAX_DEPTH: usize = 8;
const MAX_VALUES: usize = 200;

/// The text of a calls file, and the tools that it leaves out. No tool is called.
///
/// # Errors
/// Fails if the list of tools cannot be read, or has none to call.
pub fn first_calls(target: &Target, timeout: Duration) -> Result<(String, Vec<String>), String> {
    let connection = Connection::open(target, timeout)?;
    let session = connection.session.as_ref().map_err(Clone::clone);
    let tools = (session.and_then(|it| it.tools()))
        .map_err(|cause| format!("cannot list the tools: {}", inert(&cause, 700)))?;
    let (mut calls, mut left_out) = (Vec::new(), Vec::new());
    for tool in &tools {
        // The user may run the file before reading it.
        if tool["annotations"]["destructiveHint"] == true || calls.len() == MAX_CALLS {
            left_out.push(inert(tool["name"].as_str().unwrap_or_default(), 200));
        } else {
            calls.push(call(tool));
        }
    }
    if calls.is_empty() {
        return Err("the producer lists no tool that is safe to call".into());
    }
    let calls = calls.join(",\n");
    let text = format!("{{\n  \"format\": {FORMAT},\n  \"calls\": [\n{calls}\n  ]\n}}\n");
    Ok((text, left_out))
}

fn call(tool: &Value) -> String {
    let root = &tool["inputSchema"];
    let mut examples = Examples {
        root,
        budget: MAX_VALUES,
    };
    let arguments = Value::from(examples.members(root, 0));
    let said = |key: &str| tool[key].to_string().to_lowercase();
    let prepares = said("name").starts_with("\"prepare")
        || said("description").contains("reference")
        || said("outputSchema").contains("_reference");
    let expect = if prepares { "reference" } else { "result" };
    format!(
        "    {{\n      \"tool\": {},\n      \"arguments\": {arguments},\n      \"expect\": \"{expect}\"\n    }}",
        tool["name"]
    )
}

struct Examples<'a> {
    root: &'a Value,
    budget: usize,
}

impl Examples<'_> {
    /// A value for each required property.
    fn members(&mut self, schema: &Value, depth: usize) -> Map<String, Value> {
        let required = schema["required"].as_array().into_iter().flatten();
        (required.filter_map(Value::as_str))
            .map(|name| {
                (
                    name.into(),
                    self.value(name, &schema["properties"][name], depth + 1),
                )
            })
            .collect()
    }

    fn value(&mut self, name: &str, schema: &Value, depth: usize) -> Value {
        if depth > MAX_DEPTH || self.budget == 0 {
            return Value::Null;
        }
        self.budget -= 1;
        let given = [
            &schema["const"],
            &schema["examples"][0],
            &schema["default"],
            &schema["enum"][0],
        ];
        if let Some(value) = given.into_iter().find(|it| !it.is_null()) {
            return value.clone();
        }
        let root = self.root;
        let referred = (schema["$ref"].as_str()).and_then(|it| root.pointer(it.strip_prefix('#')?));
        let choice = || {
            ["anyOf", "oneOf", "allOf"]
                .iter()
                .find_map(|it| schema[it].get(0))
        };
        if let Some(inner) = referred.or_else(choice) {
            return self.value(name, inner, depth + 1);
        }
        let kind = schema["type"].as_str().or(schema["type"][0].as_str());
        let name = name.to_lowercase();
        let number = match name.contains("chain") {
            true => json!(CHAIN_ID),
            false => schema
                .get("minimum")
                .filter(|it| it.as_f64() > Some(1.0))
                .cloned()
                .unwrap_or(json!(1)),
        };
        match kind {
            Some("object") => self.members(schema, depth).into(),
            Some("array") => json!([self.value(&name, &schema["items"], depth + 1)]),
            Some("boolean") => json!(false),
            Some("integer" | "number") => number,
            _ => text(
                &name,
                schema["pattern"].as_str().unwrap_or_default(),
                &number,
            )
            .into(),
        }
    }
}

fn text(name: &str, pattern: &str, number: &Value) -> String {
    let is_named = |words: &[&str]| name.split('_').any(|it| words.contains(&it));
    if name.contains("chain") || is_named(&["amount", "wei", "value"]) {
        number.to_string()
    } else if pattern.contains("{40}")
        || is_named(&[
            "sender",
            "from",
            "to",
            "owner",
            "account",
            "recipient",
            "address",
        ])
    {
        ACCOUNT.into()
    } else {
        "FILL IN".into()
    }
}
