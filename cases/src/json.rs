//! A JSON tree that keeps the order of keys and the spelling of scalars.
//!
//! `serde_json::Value` does either only with features that a user's build may or may not turn
//! on, and a case's bytes must not depend on that.

use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

/// Deeper nesting is written with `raw` and a repeat template, and is never parsed.
const MAX_DEPTH: usize = 64;

#[derive(Debug, Clone)]
pub(crate) enum Json {
    /// A scalar as it is spelled, or any text that a case puts in a value's place.
    Raw(String),
    Array(Vec<Json>),
    Object(Vec<(String, Json)>),
}

impl Json {
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        Self::parse_below(text.trim_ascii(), MAX_DEPTH)
    }

    fn parse_below(text: &str, depth: usize) -> Result<Self, String> {
        let Some(depth) = depth.checked_sub(1) else {
            return Err(format!("nested more than {MAX_DEPTH} deep; use `raw`"));
        };
        let child = |raw: &RawValue| Self::parse_below(raw.get(), depth);
        let failed = |cause: serde_json::Error| cause.to_string();
        Ok(match text.as_bytes().first() {
            Some(b'[') => {
                let items: Vec<&RawValue> = serde_json::from_str(text).map_err(failed)?;
                Self::Array(items.into_iter().map(child).collect::<Result<_, _>>()?)
            }
            Some(b'{') => {
                let Members(members) = serde_json::from_str(text).map_err(failed)?;
                let members = members.into_iter().map(|(key, raw)| Ok((key, child(raw)?)));
                Self::Object(members.collect::<Result<_, String>>()?)
            }
            _ => Self::Raw(text.to_owned()),
        })
    }

    pub(crate) fn string(text: &str) -> Self {
        Self::Raw(quoted(text))
    }

    pub(crate) fn as_string(&self) -> Option<String> {
        match self {
            Self::Raw(text) => serde_json::from_str(text).ok(),
            _ => None,
        }
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        match self {
            Self::Object(members) => members.iter().find(|it| it.0 == key).map(|it| &it.1),
            _ => None,
        }
    }

    pub(crate) fn child_mut(&mut self, token: &str) -> Option<&mut Self> {
        match self {
            Self::Object(members) => members
                .iter_mut()
                .find(|it| it.0 == token)
                .map(|it| &mut it.1),
            Self::Array(items) => items.get_mut(token.parse::<usize>().ok()?),
            Self::Raw(_) => None,
        }
    }

    /// Replaces each raw value that is exactly `placeholder`.
    pub(crate) fn fill(&mut self, placeholder: &str, value: &dyn Fn() -> Self) {
        match self {
            Self::Raw(text) if text == placeholder => *self = value(),
            Self::Raw(_) => {}
            Self::Array(items) => items.iter_mut().for_each(|it| it.fill(placeholder, value)),
            Self::Object(members) => members
                .iter_mut()
                .for_each(|it| it.1.fill(placeholder, value)),
        }
    }

    /// The text, with no whitespace between tokens.
    pub(crate) fn compact(&self) -> String {
        let mut out = String::new();
        self.write(&mut out);
        out
    }

    fn write(&self, out: &mut String) {
        match self {
            Self::Raw(text) => out.push_str(text),
            Self::Array(items) => {
                out.push('[');
                for (index, item) in items.iter().enumerate() {
                    out.push_str(if index == 0 { "" } else { "," });
                    item.write(out);
                }
                out.push(']');
            }
            Self::Object(members) => {
                out.push('{');
                for (index, (key, value)) in members.iter().enumerate() {
                    out.push_str(if index == 0 { "" } else { "," });
                    out.push_str(&quoted(key));
                    out.push(':');
                    value.write(out);
                }
                out.push('}');
            }
        }
    }
}

pub(crate) fn quoted(text: &str) -> String {
    serde_json::to_string(text).expect("a string always serializes")
}

struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
