//! A pull reader for JSON (RFC 8259) that never recurses.

use std::borrow::Cow;
use std::ops::Range;

use super::string::{self, Literal};
use super::{Json, Value};
use crate::violation::Brief;

/// Reads one JSON text from start to end.
///
/// After a syntax error it behaves as if every container closed there, so a
/// validator needs no error path: [`Reader::finish`] returns the error.
pub(crate) struct Reader<'a> {
    text: &'a str,
    position: usize,
    /// Bytes of whitespace between tokens so far.
    whitespace: usize,
    /// The closing brackets that `skip` awaits.
    closers: Vec<u8>,
    error: Option<SyntaxError>,
}

pub(super) struct SyntaxError {
    pub offset: usize,
    pub message: String,
}

/// The start of a value, from which its text and size can be taken later.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    offset: usize,
    whitespace: usize,
}

/// The text of a value.
pub(crate) struct Span<'a> {
    pub text: &'a str,
    pub range: Range<usize>,
    /// Its length without the whitespace between tokens.
    pub compact_len: usize,
}

impl<'a> Reader<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self {
            text,
            position: 0,
            whitespace: 0,
            closers: Vec::new(),
            error: None,
        }
    }

    pub(super) fn finish(mut self) -> Result<(), SyntaxError> {
        if self.peek().is_some() {
            self.unexpected("the end of the text");
        }
        self.error.map_or(Ok(()), Err)
    }

    /// The first byte of the next token.
    #[inline]
    pub(crate) fn peek(&mut self) -> Option<u8> {
        loop {
            match self.byte() {
                Some(b' ' | b'\t' | b'\n' | b'\r') => {
                    self.position += 1;
                    self.whitespace += 1;
                }
                other => return other,
            }
        }
    }

    /// The offset of the next token.
    #[inline]
    pub(crate) fn offset(&mut self) -> usize {
        self.peek();
        self.position
    }

    pub(crate) fn mark(&mut self) -> Mark {
        Mark {
            offset: self.offset(),
            whitespace: self.whitespace,
        }
    }

    /// The value that began at `mark` and has just been read.
    pub(crate) fn since(&self, mark: Mark) -> Span<'a> {
        let range = mark.offset..self.position;
        Span {
            text: &self.text[range.clone()],
            compact_len: range.len() - (self.whitespace - mark.whitespace),
            range,
        }
    }

    /// Consumes the next token if it is `punctuation`.
    #[inline]
    pub(super) fn eat(&mut self, punctuation: u8) -> bool {
        let found = self.peek() == Some(punctuation);
        self.position += usize::from(found);
        found
    }

    /// Moves to an open array's next item, or past its end.
    #[inline]
    pub(super) fn next_item(&mut self, first: bool) -> bool {
        self.next_member(first, b']')
    }

    /// Moves to an open object's next value, or past its end. Returns the key
    /// and its offset.
    #[inline]
    pub(super) fn next_key(&mut self, first: bool) -> Option<(Cow<'a, str>, usize)> {
        if !self.next_member(first, b'}') {
            return None;
        }
        let offset = self.offset();
        Some((self.key()?.decode(), offset))
    }

    /// Reads again a key that `next_key` returned.
    pub(super) fn key_at(&self, offset: usize) -> Cow<'a, str> {
        string::scan(self.text, offset)
            .map(Literal::decode)
            .unwrap_or_default()
    }

    /// Reads a whole value. The contents of a container are skipped.
    #[inline]
    pub(crate) fn value(&mut self) -> Value<'a> {
        let first = self.peek();
        let offset = self.position;
        let json = if first == Some(b'"') {
            self.string()
                .map_or(Json::Null, |literal| Json::String(literal.decode()))
        } else {
            self.skip();
            match first {
                Some(b'{') => Json::Object,
                Some(b'[') => Json::Array,
                Some(b't') => Json::Bool(true),
                Some(b'f') => Json::Bool(false),
                Some(b'-' | b'0'..=b'9') => Json::Number(&self.text[offset..self.position]),
                _ => Json::Null,
            }
        };
        Value { json, offset }
    }

    /// Passes over a value of any depth, checking only its syntax.
    pub(crate) fn skip(&mut self) {
        loop {
            let mut first = false;
            match self.peek() {
                Some(opener @ (b'[' | b'{')) => {
                    self.position += 1;
                    self.closers.push(if opener == b'[' { b']' } else { b'}' });
                    first = true;
                }
                Some(b'"') => _ = self.string(),
                Some(b'-' | b'0'..=b'9') => self.number(),
                Some(b't') => self.word("true"),
                Some(b'f') => self.word("false"),
                Some(b'n') => self.word("null"),
                _ => self.unexpected("a value"),
            }
            loop {
                let Some(&closer) = self.closers.last() else {
                    return;
                };
                if self.next_member(first, closer) {
                    if closer == b'}' {
                        self.key();
                    }
                    break;
                }
                self.closers.pop();
                first = false;
            }
        }
    }

    #[inline]
    fn byte(&self) -> Option<u8> {
        self.text.as_bytes().get(self.position).copied()
    }

    #[inline]
    fn next_member(&mut self, first: bool, closer: u8) -> bool {
        match self.peek() {
            Some(b',') if !first => {
                self.position += 1;
                true
            }
            Some(byte) if byte == closer => {
                self.position += 1;
                false
            }
            _ if first => true,
            _ => {
                self.unexpected(if closer == b']' {
                    "`,` or `]`"
                } else {
                    "`,` or `}`"
                });
                false
            }
        }
    }

    #[inline]
    fn key(&mut self) -> Option<Literal<'a>> {
        if self.peek() != Some(b'"') {
            self.unexpected("a key in double quotes");
            return None;
        }
        let key = self.string()?;
        if !self.eat(b':') {
            self.unexpected("`:`");
            return None;
        }
        Some(key)
    }

    #[inline]
    fn string(&mut self) -> Option<Literal<'a>> {
        match string::scan(self.text, self.position) {
            Ok(literal) => {
                self.position += literal.len();
                Some(literal)
            }
            Err((offset, message)) => {
                self.fail(offset, message.into());
                None
            }
        }
    }

    fn word(&mut self, word: &str) {
        if self.text.as_bytes()[self.position..].starts_with(word.as_bytes()) {
            self.position += word.len();
        } else {
            self.fail(self.position, format!("expected a value, such as `{word}`"));
        }
    }

    #[inline]
    fn number(&mut self) {
        self.position += usize::from(self.byte() == Some(b'-'));
        if self.byte() == Some(b'0') {
            self.position += 1;
        } else {
            self.digits();
        }
        if self.byte() == Some(b'.') {
            self.position += 1;
            self.digits();
        }
        if let Some(b'e' | b'E') = self.byte() {
            self.position += 1;
            self.position += usize::from(matches!(self.byte(), Some(b'+' | b'-')));
            self.digits();
        }
    }

    #[inline]
    fn digits(&mut self) {
        let start = self.position;
        while let Some(b'0'..=b'9') = self.byte() {
            self.position += 1;
        }
        if self.position == start {
            self.unexpected("a digit");
        }
    }

    #[cold]
    fn unexpected(&mut self, expected: &str) {
        let rest = &self.text[self.position..];
        let message = match rest.chars().next() {
            None => format!("expected {expected}, found the end of the text"),
            Some('\u{feff}') => format!("expected {expected}, found a byte-order mark; remove it"),
            Some(found) => format!(
                "expected {expected}, found `{}`",
                Brief(&rest[..found.len_utf8()])
            ),
        };
        self.fail(self.position, message);
    }

    #[cold]
    fn fail(&mut self, offset: usize, message: String) {
        self.error.get_or_insert(SyntaxError { offset, message });
        self.position = self.text.len();
        self.closers.clear();
    }
}
