//! Rates what a producer said against each check of the catalogue.

mod calls;
mod descriptions;
mod discovery;
mod references;
mod resources;
mod results;
mod schemas;

use std::collections::VecDeque;

use serde_json::Value;

pub(crate) use calls::calls;
pub(crate) use descriptions::descriptions;
pub(crate) use discovery::discovery;
pub(crate) use resources::{has_skills, list_changed, skills, workflow};
pub(crate) use schemas::Schemas;

const NO_ROOT: &str = "a producer on stdio has no root; give --discovery";

/// `root` and every value in it, the shallowest first.
pub(crate) fn values(root: &Value) -> impl Iterator<Item = &Value> {
    let mut queue = VecDeque::from([root]);
    std::iter::from_fn(move || {
        let value = queue.pop_front()?;
        match value {
            Value::Array(items) => queue.extend(items),
            Value::Object(members) => queue.extend(members.values()),
            _ => {}
        }
        Some(value)
    })
}

/// Every member of every object in `root`. Its key is in lower case and has no `_` or `-`.
fn members(root: &Value) -> impl Iterator<Item = (String, &Value)> {
    let all = values(root).filter_map(Value::as_object).flatten();
    all.map(|(key, value)| (normalize(key), value))
}

fn holds_reference(root: &Value, artifact_type: &str) -> bool {
    values(root).any(|it| it["artifact_type"] == artifact_type)
}

fn normalize(name: &str) -> String {
    name.to_lowercase().replace(['_', '-'], "")
}

fn contains_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|it| text.contains(it))
}

fn ensure(holds: bool, otherwise: &str) -> Result<(), String> {
    holds.then_some(()).ok_or_else(|| otherwise.into())
}
