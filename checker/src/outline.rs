//! Where each value of a JSON text lies, so that a warning can point at it.

use std::borrow::Cow;
use std::ops::Range;

use plan_conformance_contract::{ArtifactType, Reference, Violation};
use serde::de::IgnoredAny;

use crate::MAX_INPUT_BYTES;

/// The values and keys of a valid JSON text, in its order. It is built and walked without recursion.
pub(crate) struct Outline<'a> {
    text: &'a str,
    entries: Vec<Entry>,
}

struct Entry {
    start: u32,
    end: u32,
    /// The index of the first entry that is not part of this one.
    next: u32,
    parent: u32,
    /// Among its parent's children, from 0.
    position: u32,
}

/// A value, or an object's key.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    outline: &'a Outline<'a>,
    index: usize,
}

impl<'a> Outline<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Result<Self, Violation> {
        // The limit keeps every offset within 32 bits.
        let text = Some(bytes).filter(|it| it.len() <= MAX_INPUT_BYTES);
        let text = text.and_then(|it| str::from_utf8(it).ok());
        match text.filter(|it| serde_json::from_str::<IgnoredAny>(it).is_ok()) {
            Some(text) => Ok(Self::of_valid(text)),
            None => Err(syntax_error(bytes)),
        }
    }

    fn of_valid(text: &'a str) -> Self {
        let (mut entries, mut open) = (Vec::<Entry>::new(), Vec::<(u32, u32)>::new());
        let mut start = 0;
        while let Some(byte) = text.as_bytes().get(start) {
            let end = start + token_len(&text.as_bytes()[start..]);
            let next = entries.len() as u32;
            match byte {
                b' ' | b'\t' | b'\r' | b'\n' | b',' | b':' => {}
                b']' | b'}' => {
                    let (opener, _) = open.pop().expect("the text is valid JSON");
                    let container = &mut entries[opener as usize];
                    (container.end, container.next) = (end as u32, next);
                }
                _ => {
                    let (parent, position) = open.last().copied().unwrap_or_default();
                    open.last_mut().into_iter().for_each(|it| it.1 += 1);
                    open.extend(matches!(byte, b'[' | b'{').then_some((next, 0)));
                    let (start, end, next) = (start as u32, end as u32, next + 1);
                    entries.push(Entry {
                        start,
                        end,
                        next,
                        parent,
                        position,
                    });
                }
            }
            start = end;
        }
        Self { text, entries }
    }

    pub(crate) fn root(&self) -> Node<'_> {
        Node {
            outline: self,
            index: 0,
        }
    }
}

impl<'a> Node<'a> {
    pub(crate) fn range(self) -> Range<usize> {
        let entry = &self.outline.entries[self.index];
        entry.start as usize..entry.end as usize
    }

    /// The value as it is written.
    pub(crate) fn text(self) -> &'a str {
        &self.outline.text[self.range()]
    }

    /// The length of the text that holds it.
    pub(crate) fn whole_len(self) -> usize {
        self.outline.text.len()
    }

    pub(crate) fn is_object(self) -> bool {
        self.text().starts_with('{')
    }

    pub(crate) fn is_array(self) -> bool {
        self.text().starts_with('[')
    }

    pub(crate) fn is_number(self) -> bool {
        matches!(self.text().as_bytes()[0], b'-' | b'0'..=b'9')
    }

    pub(crate) fn as_str(self) -> Option<Cow<'a, str>> {
        let inner = self.text().strip_prefix('"')?.strip_suffix('"')?;
        match inner.contains('\\') {
            true => serde_json::from_str(self.text()).map(Cow::Owned).ok(),
            false => Some(inner.into()),
        }
    }

    pub(crate) fn is(self, text: &str) -> bool {
        self.as_str().is_some_and(|it| it == text)
    }

    /// An array's items, and nothing for any other value.
    pub(crate) fn items(self) -> impl Iterator<Item = Self> {
        self.children().take_while(move |_| self.is_array())
    }

    /// An object's keys and values, and nothing for any other value.
    pub(crate) fn members(self) -> impl Iterator<Item = (Self, Self)> {
        let mut children = self.children().take_while(move |_| self.is_object());
        std::iter::from_fn(move || children.next().zip(children.next()))
    }

    pub(crate) fn get(self, key: &str) -> Option<Self> {
        self.members().find(|it| it.0.is(key)).map(|it| it.1)
    }

    /// The items of the array under `key`.
    pub(crate) fn items_of(self, key: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.get(key).into_iter().flat_map(Self::items)
    }

    /// The member `key`, if it is a string.
    pub(crate) fn string(self, key: &str) -> Option<(Self, Cow<'a, str>)> {
        self.get(key).and_then(|it| Some((it, it.as_str()?)))
    }

    /// This value, and every key and value in it.
    pub(crate) fn all(self) -> impl Iterator<Item = Self> {
        (self.index..self.next()).map(move |index| Self { index, ..self })
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        (self.index..self.next()).contains(&other.index)
    }

    /// The first container that lies more than `limit` levels deep in this value.
    pub(crate) fn deeper_than(self, limit: usize) -> Option<Self> {
        let mut open = Vec::<Self>::new();
        self.all().find(|&node| {
            while open.pop_if(|it| !it.contains(node)).is_some() {}
            open.extend((node.is_array() || node.is_object()).then_some(node));
            open.len() > limit
        })
    }

    /// The last 64 segments of the JSON pointer, each of at most 256 bytes.
    pub(crate) fn pointer(self) -> String {
        let at = |index| Self { index, ..self };
        let entry = |node: Self| &self.outline.entries[node.index];
        let parent = |node: &Self| Some(at(entry(*node).parent as usize));
        let lineage = std::iter::successors(Some(self), parent).take_while(|it| it.index > 0);
        let segment = |node: Self| {
            let position = entry(node).position as usize;
            if parent(&node).is_some_and(Self::is_array) {
                return format!("/{position}");
            }
            // Keys have the even positions, and each value follows its key.
            let key = at(node.index - position % 2).as_str().unwrap_or_default();
            let key = &key[..key.floor_char_boundary(256)];
            format!("/{}", key.replace('~', "~0").replace('/', "~1"))
        };
        Vec::from_iter(lineage.take(64).map(segment))
            .into_iter()
            .rev()
            .collect()
    }

    fn next(self) -> usize {
        self.outline.entries[self.index].next as usize
    }

    fn children(self) -> impl Iterator<Item = Self> {
        let child = move |index| (index < self.next()).then_some(Self { index, ..self });
        std::iter::successors(child(self.index + 1), move |it| child(it.next()))
    }
}

/// The text without the whitespace between its tokens.
pub(crate) fn compact(mut rest: &[u8]) -> Vec<u8> {
    let mut compact = Vec::with_capacity(rest.len());
    while !rest.is_empty() {
        let token;
        (token, rest) = rest.split_at(token_len(rest));
        compact.extend_from_slice(token.trim_ascii());
    }
    compact
}

/// The length of the string, number, word or single other byte that `bytes` starts with.
pub(crate) fn token_len(bytes: &[u8]) -> usize {
    let is_in_word = |it: &&u8| it.is_ascii_alphanumeric() || b"+-.".contains(it);
    if !bytes.starts_with(b"\"") {
        let word = bytes.iter().take_while(is_in_word).count();
        return word.max(1).min(bytes.len());
    }
    let mut position = 1;
    while let Some(skipped) =
        (bytes.get(position..)).and_then(|it| memchr::memchr2(b'"', b'\\', it))
    {
        position += skipped + 1;
        if bytes[position - 1] == b'"' {
            return position;
        }
        position += 1;
    }
    bytes.len()
}

/// Asks the contract's reader, whose messages say how to mend the text.
fn syntax_error(bytes: &[u8]) -> Violation {
    let violations = Reference::parse(bytes, ArtifactType::ExecutionPlan).err();
    let violation = violations.and_then(|it| it.first().cloned());
    violation.expect("what is no JSON is no reference")
}
