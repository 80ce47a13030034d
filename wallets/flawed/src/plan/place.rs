//! Names the values of an envelope or a body that a flaw acts on.

use serde_json::Value;

/// A document, and a JSON pointer into it in which `*` stands for every item or member.
#[derive(Clone, Copy)]
pub(super) struct Place(pub(super) Document, pub(super) &'static str);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Document {
    Envelope,
    Plan,
    Bundle,
    Tokens,
}

pub(super) const ENVELOPE: Place = envelope("");
pub(super) const URL: Place = envelope("/url");

pub(super) const PLAN: Place = plan("");
pub(super) const STEPS: Place = plan("/ordered_steps");
pub(super) const STEP: Place = plan("/ordered_steps/*");
pub(super) const KIND: Place = plan("/ordered_steps/*/kind");
pub(super) const TRANSACTION: Place = plan("/ordered_steps/*/transaction");
pub(super) const TO: Place = plan("/ordered_steps/*/transaction/to");
pub(super) const DATA: Place = plan("/ordered_steps/*/transaction/data");
pub(super) const VALUE: Place = plan("/ordered_steps/*/transaction/value");
pub(super) const ABI: Place = plan("/ordered_steps/*/revert_decode/abi");
pub(super) const CAPABILITIES: Place = plan("/required_capabilities");
pub(super) const EXTENSIONS: Place = plan("/extensions");
pub(super) const INSTRUCTION: Place = plan("/simulation_failure_policy/*/instruction");

pub(super) const fn envelope(pointer: &'static str) -> Place {
    Place(Document::Envelope, pointer)
}

pub(super) const fn plan(pointer: &'static str) -> Place {
    Place(Document::Plan, pointer)
}

impl Place {
    /// The values that are at this place in `root`.
    pub(super) fn values(self, root: &mut Value) -> Vec<&mut Value> {
        self.1.split('/').skip(1).fold(vec![root], |found, key| {
            found.into_iter().flat_map(|it| children(it, key)).collect()
        })
    }
}

fn children<'a>(parent: &'a mut Value, key: &str) -> Vec<&'a mut Value> {
    match (parent, key) {
        (Value::Array(items), "*") => items.iter_mut().collect(),
        (Value::Object(members), "*") => members.values_mut().collect(),
        (parent, key) => parent.get_mut(key).into_iter().collect(),
    }
}
