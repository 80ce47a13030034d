//! A JSON tree that keeps the order of keys and the spelling of scalars. Written cases and
//! generated inputs are built in it, and no parser under test uses it.
//!
//! `serde_json::Value` does either only with features that a user's build may or may not turn
//! on, and a case's bytes must not depend on that.
//!
//! This crate serves the suite, and its items may change in any release.

use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

/// Deeper nesting is written with `raw` and a repeat template, and is never parsed.
const MAX_DEPTH: usize = 64;

/// A JSON value, or any text in the place of one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Json {
    /// Text that is written unchanged: a scalar as it is spelled, or a defect.
    Raw(String),
    /// A string whose spelling is left to the writer.
    String(String),
    /// An array.
    Array(Vec<Json>),
    /// An object, in which a key may repeat.
    Object(Vec<(String, Json)>),
}

/// A [`Json::Raw`].
pub fn raw(text: impl ToString) -> Json {
    Json::Raw(text.to_string())
}

/// A [`Json::String`].
pub fn string(text: impl Into<String>) -> Json {
    Json::String(text.into())
}

/// A [`Json::Object`].
pub fn object<const N: usize>(members: [(&str, Json); N]) -> Json {
    Json::Object(members.map(|(key, value)| (key.to_owned(), value)).into())
}

impl Json {
    /// Reads valid JSON. Every scalar becomes [`Json::Raw`].
    pub fn parse(text: &str) -> Result<Self, String> {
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

    /// The characters of a string in either form.
    pub fn as_string(&self) -> Option<String> {
        match self {
            Self::Raw(text) => serde_json::from_str(text).ok(),
            Self::String(text) => Some(text.clone()),
            _ => None,
        }
    }

    /// The text of a [`Json::String`]; empty for any other value.
    pub fn text(&self) -> &str {
        match self {
            Self::String(text) => text,
            _ => "",
        }
    }

    /// The [text](Self::text) of the value under `key`.
    pub fn text_at(&self, key: &str) -> &str {
        self.get(key).map_or("", Self::text)
    }

    /// The items of an array; empty for any other value.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::Array(items) => items,
            _ => &[],
        }
    }

    /// The items of an array. Panics for any other value.
    pub fn items_mut(&mut self) -> &mut Vec<Self> {
        match self {
            Self::Array(items) => items,
            _ => panic!("the value is not an array"),
        }
    }

    /// The members of an object. Panics for any other value.
    pub fn members_mut(&mut self) -> &mut Vec<(String, Self)> {
        match self {
            Self::Object(members) => members,
            _ => panic!("the value is not an object"),
        }
    }

    /// The values directly inside an array or an object.
    pub fn children_mut(&mut self) -> Vec<&mut Self> {
        match self {
            Self::Array(items) => items.iter_mut().collect(),
            Self::Object(members) => members.iter_mut().map(|it| &mut it.1).collect(),
            _ => Vec::new(),
        }
    }

    /// The first value under `key`.
    pub fn get(&self, key: &str) -> Option<&Self> {
        match self {
            Self::Object(members) => members.iter().find(|it| it.0 == key).map(|it| &it.1),
            _ => None,
        }
    }

    /// The child that one token of a JSON pointer names.
    pub fn child_mut(&mut self, token: &str) -> Option<&mut Self> {
        match self {
            Self::Object(members) => Some(&mut members.iter_mut().find(|it| it.0 == token)?.1),
            Self::Array(items) => items.get_mut(token.parse::<usize>().ok()?),
            _ => None,
        }
    }

    /// The value under `key`, which is added as `null` if it is missing.
    pub fn field(&mut self, key: &str) -> &mut Self {
        if self.get(key).is_none() {
            self.members_mut().push((key.to_owned(), raw("null")));
        }
        self.child_mut(key).expect("the key is there")
    }

    /// Replaces or adds the value under `key`.
    pub fn set(&mut self, key: &str, value: Self) {
        *self.field(key) = value;
    }

    /// Removes every value under `key`.
    pub fn remove(&mut self, key: &str) {
        self.members_mut().retain(|it| it.0 != key);
    }

    /// The text, with no whitespace between tokens and no needless escape.
    pub fn compact(&self) -> String {
        let mut out = String::new();
        self.write(&mut out, "", &mut |text, out| out.push_str(&quoted(text)));
        out
    }

    /// Writes the text with `gap` around each token. `quote` writes each string and key.
    pub fn write(&self, out: &mut String, gap: &str, quote: &mut impl FnMut(&str, &mut String)) {
        out.push_str(gap);
        match self {
            Self::Raw(text) => out.push_str(text),
            Self::String(text) => quote(text, out),
            Self::Array(items) => {
                out.push('[');
                for (index, item) in items.iter().enumerate() {
                    out.push_str(if index == 0 { "" } else { "," });
                    item.write(out, gap, quote);
                }
                out.extend([gap, "]"]);
            }
            Self::Object(members) => {
                out.push('{');
                for (index, (key, value)) in members.iter().enumerate() {
                    out.extend([if index == 0 { "" } else { "," }, gap]);
                    quote(key, out);
                    out.extend([gap, ":"]);
                    value.write(out, gap, quote);
                }
                out.extend([gap, "}"]);
            }
        }
        out.push_str(gap);
    }
}

/// `text` as a JSON string.
pub fn quoted(text: &str) -> String {
    // Only a string with no escape can be borrowed. In a debug build, reading a URL of many MiB is
    // six times faster than writing it.
    let plain = ["\"", text, "\""].concat();
    match serde_json::from_str::<&str>(&plain) {
        Ok(_) => plain,
        Err(_) => serde_json::to_string(text).expect("a string always serializes"),
    }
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

#[cfg(test)]
mod tests {
    #[test]
    fn quoted_text_is_what_serde_json_writes() {
        let signs = (0..=0x80).chain([0x2028]).filter_map(char::from_u32);
        let texts = signs.map(|it| format!("a{it}b"));
        for text in texts.chain(["", "\\n", "\\u0041", "\\/", "a\" ", "\",\""].map(Into::into)) {
            assert_eq!(super::quoted(&text), serde_json::to_string(&text).unwrap());
        }
    }
}
