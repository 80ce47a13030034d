//! Validates JSON against a producer's own schema. Nothing that a schema names is ever loaded.

use std::error::Error;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use boon::{CompileError, Compiler, Draft, SchemaIndex, Schemas, UrlLoader, ValidationError};
use serde_json::{Value, json};

const LOCATION: &str = "tool:///schema";
/// With its references written out. A few references can multiply a schema without bound.
const MAX_VALUES: usize = 100_000;
const MAX_DEPTH: usize = 128;
const MAX_PATTERN_BYTES: usize = 2000;
const TIME_LIMIT: Duration = Duration::from_secs(10);
/// The validator recurses for each level of the schema, within each level of the value.
const STACK_BYTES: usize = 512 << 20;
const MAX_FAULTS: usize = 3;

pub(crate) enum Validity {
    Valid,
    /// The schema itself is of no use to a client.
    BadSchema(String),
    BadValue(String),
    /// The validator cannot tell, for this reason.
    Unknown(&'static str),
    TimedOut,
}

/// In place of boon's own loader, which reads files.
struct NoLoader;

impl UrlLoader for NoLoader {
    fn load(&self, _: &str) -> Result<Value, Box<dyn Error>> {
        Err("nothing is loaded".into())
    }
}

/// Checks `schema`, and then `value` against it.
pub(crate) fn validate(schema: &Value, value: Option<&Value>) -> Validity {
    if !is_bounded(schema, schema, &mut Vec::new(), 0, &mut { MAX_VALUES }) {
        return Validity::Unknown("a schema is too large or too deep to validate");
    }
    let (schema, value) = (schema.clone(), value.cloned());
    let (sender, receiver) = mpsc::channel();
    let work = move || _ = sender.send(validate_now(schema, value.as_ref()));
    match thread::Builder::new().stack_size(STACK_BYTES).spawn(work) {
        Ok(_) => (receiver.recv_timeout(TIME_LIMIT)).unwrap_or(Validity::TimedOut),
        Err(_) => Validity::Unknown("there is no memory for the validator"),
    }
}

fn validate_now(mut schema: Value, value: Option<&Value>) -> Validity {
    // Leaving a pattern out only lets more values pass, unless the schema negates it.
    let negates = ["oneOf", "not", "if", "patternProperties"];
    let is_loosened = drop_foreign_patterns(&mut schema);
    let is_inexact = is_loosened && negates.iter().any(|it| has_key(&schema, it));
    // MCP's default is 2020-12, but older SDKs write draft 7 and do not say so.
    let compiled = compile(&schema, Draft::V2020_12)
        .or_else(|first| compile(&schema, Draft::V7).map_err(|_| first));
    let (schemas, index) = match compiled {
        Ok(compiled) => compiled,
        Err(cause) => return Validity::BadSchema(cause),
    };
    match value.and_then(|it| schemas.validate(it, index).err()) {
        None => Validity::Valid,
        Some(_) if is_inexact => Validity::Unknown("a schema has a pattern with a look-around"),
        Some(error) => Validity::BadValue(faults(&error)),
    }
}

fn compile(schema: &Value, draft: Draft) -> Result<(Schemas, SchemaIndex), String> {
    let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
    compiler.use_loader(Box::new(NoLoader));
    compiler.set_default_draft(draft);
    (compiler.add_resource(LOCATION, schema.clone())).map_err(explain)?;
    let index = compiler.compile(LOCATION, &mut schemas).map_err(explain)?;
    Ok((schemas, index))
}

fn explain(error: CompileError) -> String {
    match error {
        CompileError::ValidationError { src, .. } => faults(&src),
        CompileError::LoadUrlError { url, .. } => {
            format!("it refers to {url}, which a client does not load; put that under `$defs`")
        }
        other => other.to_string().replace(LOCATION, ""),
    }
}

/// The first few of the innermost faults, each with its place.
fn faults(error: &ValidationError<'_, '_>) -> String {
    let (mut open, mut found) = (vec![error], Vec::new());
    while let Some(error) = open.pop().filter(|_| found.len() < MAX_FAULTS) {
        open.extend(error.causes.iter().rev());
        if error.causes.is_empty() {
            found.push(format!("at #{}, {}", error.instance_location, error.kind));
        }
    }
    found.join("; ")
}

/// Removes the patterns that JavaScript reads and Rust does not, and says if there were any.
/// zod's e-mail addresses and pydantic's decimals have look-aheads, for example.
fn drop_foreign_patterns(schema: &mut Value) -> bool {
    let is_foreign = |it: &str| {
        it.len() > MAX_PATTERN_BYTES || compile(&json!({ "pattern": it }), Draft::V7).is_err()
    };
    let mut dropped = false;
    if let Some(members) = schema.as_object_mut() {
        if (members.get("pattern").and_then(Value::as_str)).is_some_and(is_foreign) {
            dropped = members.remove("pattern").is_some();
        }
        if let Some(Value::Object(patterns)) = members.get_mut("patternProperties") {
            let count = patterns.len();
            patterns.retain(|it, _| !is_foreign(it));
            dropped |= patterns.len() < count;
        }
    }
    let children: Vec<&mut Value> = match schema {
        Value::Object(members) => members.values_mut().collect(),
        Value::Array(items) => items.iter_mut().collect(),
        _ => Vec::new(),
    };
    for child in children {
        dropped |= drop_foreign_patterns(child);
    }
    dropped
}

fn has_key(schema: &Value, key: &str) -> bool {
    crate::judge::values(schema).any(|it| it.get(key).is_some())
}

/// Whether `schema` is within the limits, with each reference written out but for those in `open`.
fn is_bounded<'a>(
    root: &'a Value,
    schema: &'a Value,
    open: &mut Vec<&'a str>,
    depth: usize,
    budget: &mut usize,
) -> bool {
    if depth > MAX_DEPTH || *budget == 0 {
        return false;
    }
    *budget -= 1;
    let reference = schema.get("$ref").and_then(Value::as_str);
    if let Some(reference) = reference.filter(|it| !open.contains(it)) {
        open.push(reference);
        // A reference by anchor or by id may lead to any part of the schema.
        let target = reference.strip_prefix('#').and_then(|it| root.pointer(it));
        if !is_bounded(root, target.unwrap_or(root), open, depth + 1, budget) {
            return false;
        }
        open.pop();
    }
    let members = schema.as_object().into_iter().flat_map(|it| it.values());
    let mut children = members.chain(schema.as_array().into_iter().flatten());
    children.all(|it| is_bounded(root, it, open, depth + 1, budget))
}
