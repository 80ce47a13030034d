//! One JSON value, without the contents of a container.

use std::borrow::Cow;
use std::fmt;

use crate::violation::Brief;

/// A value and where it starts. `Display` describes it for a message.
pub(crate) struct Value<'a> {
    pub json: Json<'a>,
    pub offset: usize,
}

pub(crate) enum Json<'a> {
    Null,
    Bool(bool),
    /// The literal, as written.
    Number(&'a str),
    String(Cow<'a, str>),
    Array,
    Object,
}

impl Value<'_> {
    pub(crate) fn as_str(&self) -> Option<&str> {
        match &self.json {
            Json::String(text) => Some(text),
            _ => None,
        }
    }

    /// A number written in digits alone, which `1.0` and `1e0` are not.
    pub(crate) fn as_u64(&self) -> Option<u64> {
        match self.json {
            Json::Number(literal) => literal.parse().ok(),
            _ => None,
        }
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.json {
            Json::Null => f.write_str("null"),
            Json::Bool(boolean) => write!(f, "{boolean}"),
            Json::Number(literal) => write!(f, "the number {}", Brief(literal)),
            Json::String(text) if text.is_empty() => f.write_str("an empty string"),
            Json::String(text) => write!(f, "the string `{}`", Brief(text)),
            Json::Array => f.write_str("an array"),
            Json::Object => f.write_str("an object"),
        }
    }
}
