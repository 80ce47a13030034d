use std::fmt;

use plan_conformance_json::Json;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

/// An edit to a JSON tree, in the manner of JSON Patch (RFC 6902).
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Patch {
    /// What to do.
    pub(crate) op: PatchOp,
    /// Where, as a JSON pointer.
    pub(crate) path: String,
    /// The new value, which keeps the spelling that it has here.
    #[serde(default, deserialize_with = "even_if_null")]
    pub(crate) value: Option<Box<RawValue>>,
    /// Text to put in the value's place, which need not be JSON.
    pub(crate) raw: Option<String>,
    /// The source of `move` and `copy`.
    pub(crate) from: Option<String>,
    /// The length that `repeat` gives the array.
    pub(crate) count: Option<usize>,
    /// The size in bytes that `pad` reaches.
    pub(crate) size: Option<usize>,
    /// The part whose compact text `pad` measures; by default the whole.
    pub(crate) measure: Option<String>,
    /// What `pad` repeats; by default `a`.
    pub(crate) with: Option<String>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum PatchOp {
    /// Adds a key at the end of its object, or inserts an item.
    Add,
    /// Replaces a value.
    Replace,
    /// Removes a key or an item.
    Remove,
    /// Removes the value at `from`, and adds it here.
    Move,
    /// Adds a copy of the value at `from`.
    Copy,
    /// Grows an array to `count` items: with `value`, in which `${n}` counts from 1, or else with
    /// copies of its last item, whose `step` is renumbered.
    Repeat,
    /// Lengthens a string until `measure` is exactly `size` bytes.
    Pad,
    /// Replaces an object with the array of its values.
    Positional,
    /// Reverses the order of keys or items.
    Reverse,
}

/// An edit to serialized bytes.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum TextEdit {
    /// Replaces text, which must be there.
    Replace {
        find: String,
        with: String,
        #[serde(default)]
        which: Occurrence,
    },
    /// Replaces the whole.
    Set(String),
    /// Adds text at the start.
    Prefix(String),
    /// Adds text at the end.
    Suffix(String),
    /// Adds spaces at the end, up to this many bytes in all.
    PadTo(usize),
    /// Removes this many bytes from the end.
    DropLast(usize),
    /// Turns UTF-8 into another encoding.
    Encode(WideEncoding),
}

#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Occurrence {
    #[default]
    First,
    Last,
    All,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) enum WideEncoding {
    #[serde(rename = "utf-16le")]
    Utf16Le,
    #[serde(rename = "utf-16be")]
    Utf16Be,
}

/// `"value": null` is a value, where `Option` would take it for none.
fn even_if_null<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Box<RawValue>>, D::Error> {
    Deserialize::deserialize(input).map(Some)
}

impl fmt::Display for Patch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = if self.path.is_empty() {
            "the whole"
        } else {
            &self.path
        };
        let from = self.from.as_deref().unwrap_or_default();
        let value = self
            .value
            .as_ref()
            .and_then(|it| Json::parse(it.get()).ok());
        let value = value
            .map(|it| it.compact())
            .or(self.raw.clone())
            .unwrap_or_default();
        match self.op {
            PatchOp::Add | PatchOp::Replace => write!(f, "{path} = {value}"),
            PatchOp::Remove => write!(f, "no {path}"),
            PatchOp::Move => write!(f, "{from} moved to {path}"),
            PatchOp::Copy => write!(f, "{from} copied to {path}"),
            PatchOp::Repeat => write!(f, "{} items in {path}", self.count.unwrap_or_default()),
            PatchOp::Pad => {
                let measure = self.measure.as_deref().unwrap_or("the whole");
                write!(
                    f,
                    "{measure} padded to {} bytes",
                    self.size.unwrap_or_default()
                )
            }
            PatchOp::Positional => write!(f, "{path} as an array of its values"),
            PatchOp::Reverse => write!(f, "{path} reversed"),
        }
    }
}

impl fmt::Display for TextEdit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Replace { find, with, .. } => write!(f, "`{with}` in place of `{find}`"),
            Self::Set(text) => write!(f, "the text `{text}`"),
            Self::Prefix(text) => write!(f, "`{text}` at the start"),
            Self::Suffix(text) => write!(f, "`{text}` at the end"),
            Self::PadTo(size) => write!(f, "spaces up to {size} bytes"),
            Self::DropLast(count) => write!(f, "{count} bytes cut off"),
            Self::Encode(_) => f.write_str("in UTF-16"),
        }
    }
}
