//! The limits that keep a small case file from taking much memory or time.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use plan_conformance_json::Json;

/// The most bytes that a case may build, in one text or by all the edits of one tree.
const MAX_BUILT_BYTES: usize = 60 << 20;
/// A value costs some tens of bytes in a tree, however short its text.
const MAX_VALUES: usize = 2_000_000;
/// Trees are written and dropped by recursion.
const MAX_DEPTH: usize = 256;
const MAX_WORK_BYTES: usize = 1 << 30;

pub(crate) fn within_limit(bytes: usize) -> Result<(), String> {
    Size {
        bytes,
        ..Size::default()
    }
    .check()
}

/// Counts the bytes that templates and edits read and write. Its clones share the count.
#[derive(Debug, Clone, Default)]
pub(crate) struct Work(Arc<AtomicUsize>);

impl Work {
    pub(crate) fn spend(&self, bytes: usize) -> Result<(), String> {
        let add =
            |spent: usize| Some(spent.saturating_add(bytes)).filter(|&it| it <= MAX_WORK_BYTES);
        let spent = self
            .0
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, add);
        spent.map(drop).map_err(|_| {
            format!(
                "templates and edits may go through at most {} GiB in all",
                MAX_WORK_BYTES >> 30
            )
        })
    }
}

/// How large some JSON is.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Size {
    /// Of its keys and scalars.
    pub(crate) bytes: usize,
    pub(crate) values: usize,
    pub(crate) depth: usize,
}

impl Size {
    pub(crate) fn of(tree: &Json) -> Self {
        let mut size = Self {
            values: 1,
            ..Self::default()
        };
        let mut add = |key: &str, child: &Json| {
            size = size.with(Self::of(child), 1);
            size.bytes += key.len();
        };
        match tree {
            Json::Raw(text) | Json::String(text) => size.bytes = text.len(),
            Json::Array(items) => items.iter().for_each(|it| add("", it)),
            Json::Object(members) => members.iter().for_each(|it| add(&it.0, &it.1)),
        }
        size
    }

    /// About the size that `text` has as a tree, found without building one.
    pub(crate) fn of_text(text: &str) -> Self {
        let mut size = Self {
            bytes: text.len(),
            values: 1,
            depth: 0,
        };
        let (mut rest, mut depth) = (text.as_bytes(), 0_usize);
        while let [byte, after @ ..] = rest {
            rest = after;
            match byte {
                b'"' => rest = after_string(rest),
                b',' => size.values += 1,
                b'[' | b'{' => {
                    depth += 1;
                    (size.values, size.depth) = (size.values + 1, size.depth.max(depth));
                }
                b']' | b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        size
    }

    /// This size, with `other` added `levels` below the top.
    pub(crate) fn with(self, other: Self, levels: usize) -> Self {
        Self {
            bytes: self.bytes.saturating_add(other.bytes),
            values: self.values.saturating_add(other.values),
            depth: self.depth.max(other.depth + levels),
        }
    }

    /// The work of going through it once.
    pub(crate) fn work(self) -> usize {
        self.bytes + self.values * size_of::<Json>()
    }

    pub(crate) fn check(self) -> Result<(), String> {
        if self.bytes > MAX_BUILT_BYTES || self.values > MAX_VALUES {
            Err(format!(
                "a case may build at most {} MiB, in at most {MAX_VALUES} values",
                MAX_BUILT_BYTES >> 20
            ))
        } else if self.depth > MAX_DEPTH {
            Err(format!("nested more than {MAX_DEPTH} deep; use `raw`"))
        } else {
            Ok(())
        }
    }
}

/// What follows the string in which `text` starts.
fn after_string(mut text: &[u8]) -> &[u8] {
    while let Some(at) = memchr::memchr2(b'"', b'\\', text) {
        if text[at] == b'"' {
            return &text[at + 1..];
        }
        text = text.get(at + 2..).unwrap_or_default();
    }
    &[]
}

/// Counts the cases that one file makes, with those of `each` and `reuse`.
#[derive(Default)]
pub(crate) struct FileTotal {
    cases: usize,
    bytes: usize,
    pub(crate) work: Work,
}

impl FileTotal {
    const MAX_CASES: usize = 100_000;
    const MAX_BYTES: usize = 64 << 20;

    pub(crate) fn add_case(&mut self, source: &str) -> Result<(), String> {
        self.cases += 1;
        self.bytes += source.len();
        if self.cases > Self::MAX_CASES || self.bytes > Self::MAX_BYTES {
            return Err(format!(
                "a file may make at most {} cases, of {} MiB in all",
                Self::MAX_CASES,
                Self::MAX_BYTES >> 20
            ));
        }
        Ok(())
    }
}
