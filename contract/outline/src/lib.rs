//! Where each value of a JSON text is, so that a message can point at it.
//!
//! This crate serves the `plan-conformance` program, and its items may change in any release.

use std::borrow::Cow;
use std::ops::Range;

use serde::de::IgnoredAny;

/// Why some bytes are not valid JSON.
#[derive(Debug)]
pub struct Malformed {
    /// Where reading stopped, in bytes.
    pub offset: usize,
    /// What is wrong there.
    pub cause: String,
}

/// The values and keys of a valid JSON text, in its order. It is built and walked without recursion.
pub struct Outline<'a> {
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

/// The part of the text that holds one value, or one key of an object.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    outline: &'a Outline<'a>,
    index: usize,
}

impl<'a> Outline<'a> {
    /// Reads UTF-8 JSON of less than 4 GiB.
    pub fn new(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let malformed = |offset, cause: &dyn ToString| Malformed {
            offset,
            cause: cause.to_string(),
        };
        u32::try_from(bytes.len()).map_err(|_| malformed(0, &"the text is too long"))?;
        let text = str::from_utf8(bytes).map_err(|it| malformed(it.valid_up_to(), &it))?;
        serde_json::from_str::<IgnoredAny>(text).map_err(|it| {
            let earlier = text.split_inclusive('\n').take(it.line().saturating_sub(1));
            let start: usize = earlier.map(str::len).sum();
            malformed(start + it.column().saturating_sub(1), &it)
        })?;
        Ok(Self::of_valid(text))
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

    /// The whole value.
    pub fn root(&self) -> Span<'_> {
        Span {
            outline: self,
            index: 0,
        }
    }
}

impl<'a> Span<'a> {
    /// Its bytes within the text.
    pub fn range(self) -> Range<usize> {
        let entry = &self.outline.entries[self.index];
        entry.start as usize..entry.end as usize
    }

    /// The value as it is written.
    pub fn text(self) -> &'a str {
        &self.outline.text[self.range()]
    }

    /// The length of the text that holds it.
    pub fn whole_len(self) -> usize {
        self.outline.text.len()
    }

    /// Whether it is an object.
    pub fn is_object(self) -> bool {
        self.text().starts_with('{')
    }

    /// Whether it is an array.
    pub fn is_array(self) -> bool {
        self.text().starts_with('[')
    }

    /// Whether it is a number.
    pub fn is_number(self) -> bool {
        matches!(self.text().as_bytes()[0], b'-' | b'0'..=b'9')
    }

    /// A string's characters; `None` for half a surrogate pair, and for any other value.
    pub fn as_str(self) -> Option<Cow<'a, str>> {
        let inner = self.text().strip_prefix('"')?.strip_suffix('"')?;
        match inner.contains('\\') {
            true => serde_json::from_str(self.text()).map(Cow::Owned).ok(),
            false => Some(inner.into()),
        }
    }

    /// Whether it is the string `text`.
    pub fn is(self, text: &str) -> bool {
        self.as_str().is_some_and(|it| it == text)
    }

    /// Whether it is one of these strings.
    pub fn is_one_of(self, texts: &[&str]) -> bool {
        self.as_str().is_some_and(|it| texts.contains(&&*it))
    }

    /// An array's items, and nothing for any other value.
    pub fn items(self) -> impl Iterator<Item = Self> {
        self.children().take_while(move |_| self.is_array())
    }

    /// An object's keys and values, and nothing for any other value.
    pub fn members(self) -> impl Iterator<Item = (Self, Self)> {
        let mut children = self.children().take_while(move |_| self.is_object());
        std::iter::from_fn(move || children.next().zip(children.next()))
    }

    /// The first member called `key`.
    pub fn get(self, key: &str) -> Option<Self> {
        self.members().find(|it| it.0.is(key)).map(|it| it.1)
    }

    /// The items of the array under `key`.
    pub fn items_of(self, key: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.get(key).into_iter().flat_map(Self::items)
    }

    /// The members of the object under `key`.
    pub fn members_of(self, key: &str) -> impl Iterator<Item = (Self, Self)> + use<'a> {
        self.get(key).into_iter().flat_map(Self::members)
    }

    /// An object's keys that are not in `known`.
    pub fn unknown_keys(self, known: &[&str]) -> impl Iterator<Item = Self> {
        let keys = self.members().map(|(key, _)| key);
        keys.filter(|key| !key.is_one_of(known))
    }

    /// Whether the member `key` is the string `text`.
    pub fn has_string(self, key: &str, text: &str) -> bool {
        self.get(key).is_some_and(|it| it.is(text))
    }

    /// The member `key`, if it is a string.
    pub fn string(self, key: &str) -> Option<(Self, Cow<'a, str>)> {
        self.get(key).and_then(|it| Some((it, it.as_str()?)))
    }

    /// This value, and every key and value in it.
    pub fn all(self) -> impl Iterator<Item = Self> {
        (self.index..self.next()).map(move |index| Self { index, ..self })
    }

    /// Whether `other` is this value, or lies in it.
    pub fn contains(self, other: Self) -> bool {
        (self.index..self.next()).contains(&other.index)
    }

    /// The first container that lies more than `limit` levels deep in this value.
    pub fn deeper_than(self, limit: usize) -> Option<Self> {
        let mut open = Vec::<Self>::new();
        self.all().find(|&node| {
            while open.pop_if(|it| !it.contains(node)).is_some() {}
            open.extend((node.is_array() || node.is_object()).then_some(node));
            open.len() > limit
        })
    }

    /// The last 64 segments of the JSON pointer, each of at most 256 bytes.
    pub fn pointer(self) -> String {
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
        let segments = Vec::from_iter(lineage.take(64).map(segment));
        segments.into_iter().rev().collect()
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
pub fn compact(mut rest: &[u8]) -> Vec<u8> {
    let mut compact = Vec::with_capacity(rest.len());
    while !rest.is_empty() {
        let token;
        (token, rest) = rest.split_at(token_len(rest));
        compact.extend_from_slice(token.trim_ascii());
    }
    compact
}

/// The length of the string, number, word or single other byte that `bytes` starts with.
pub fn token_len(bytes: &[u8]) -> usize {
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
