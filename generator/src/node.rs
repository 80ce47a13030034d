//! A JSON tree that keeps the order of its keys, and can hold text that is no JSON.

use crate::spelling::Spelling;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Node {
    /// Text that is written as it stands: a number, a literal, or a defect.
    Raw(String),
    String(String),
    Array(Vec<Node>),
    Object(Vec<(String, Node)>),
}

pub(crate) fn raw(text: impl ToString) -> Node {
    Node::Raw(text.to_string())
}

pub(crate) fn string(text: impl Into<String>) -> Node {
    Node::String(text.into())
}

pub(crate) fn object<const N: usize>(members: [(&str, Node); N]) -> Node {
    Node::Object(members.map(|(key, value)| (key.to_owned(), value)).into())
}

impl Node {
    /// The text of a string, and else nothing.
    pub(crate) fn text(&self) -> &str {
        match self {
            Self::String(text) => text,
            _ => "",
        }
    }

    pub(crate) fn items(&self) -> &[Self] {
        match self {
            Self::Array(items) => items,
            _ => &[],
        }
    }

    pub(crate) fn items_mut(&mut self) -> &mut Vec<Self> {
        match self {
            Self::Array(items) => items,
            _ => unreachable!("a twist took something else for an array"),
        }
    }

    pub(crate) fn members_mut(&mut self) -> &mut Vec<(String, Self)> {
        match self {
            Self::Object(members) => members,
            _ => unreachable!("a twist took something else for an object"),
        }
    }

    pub(crate) fn children_mut(&mut self) -> Vec<&mut Self> {
        match self {
            Self::Array(items) => items.iter_mut().collect(),
            Self::Object(members) => members.iter_mut().map(|it| &mut it.1).collect(),
            _ => Vec::new(),
        }
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        match self {
            Self::Object(members) => members.iter().find(|it| it.0 == key).map(|it| &it.1),
            _ => None,
        }
    }

    /// The text of the string under `key`, and else nothing.
    pub(crate) fn text_at(&self, key: &str) -> &str {
        self.get(key).map_or("", Self::text)
    }

    /// The value under `key`, which is added as `null` if it is missing.
    pub(crate) fn field(&mut self, key: &str) -> &mut Self {
        let members = self.members_mut();
        let position = members.iter().position(|it| it.0 == key);
        let position = position.unwrap_or_else(|| {
            members.push((key.to_owned(), raw("null")));
            members.len() - 1
        });
        &mut members[position].1
    }

    pub(crate) fn set(&mut self, key: &str, value: Self) {
        *self.field(key) = value;
    }

    pub(crate) fn remove(&mut self, key: &str) {
        self.members_mut().retain(|it| it.0 != key);
    }

    /// Reorders the keys of every object.
    pub(crate) fn shuffle(&mut self, rng: &mut fastrand::Rng) {
        if let Self::Object(members) = self {
            rng.shuffle(members);
        }
        for child in self.children_mut() {
            child.shuffle(rng);
        }
    }

    /// The text, with no whitespace and no needless escape.
    pub(crate) fn compact(&self) -> String {
        Spelling::default().write(self)
    }
}
