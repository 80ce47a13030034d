//! Walks a JSON text once, and collects what the validators find wrong with it.

mod findings;
mod object;
mod path;
mod reader;
mod string;
mod value;

use std::borrow::Cow;
use std::fmt::Display;

pub(crate) use findings::Findings;
pub(crate) use object::Schema;
pub(crate) use path::Path;
pub(crate) use reader::Span;
pub(crate) use value::{Json, Value};

use crate::violation::one_of;
use crate::{ArtifactType, MAX_NESTING, Rule, Violation, Violations};
use reader::Reader;

/// A JSON text under validation.
///
/// A validator consumes exactly one value. It returns `None` only after it has
/// reported why.
pub(crate) struct Document<'a> {
    pub reader: Reader<'a>,
    pub findings: Findings,
}

impl<'a> Document<'a> {
    /// Validates the body of an artifact.
    pub(crate) fn parse_body<T>(
        body: &'a [u8],
        artifact_type: ArtifactType,
        validate: impl FnOnce(&mut Self, &Path<'_>) -> Option<T>,
    ) -> Result<T, Violations> {
        artifact_type.check_size(body.len())?;
        Self::parse(body, Rule::JsonSyntax, validate)
    }

    /// Validates a text of under 4 GiB, in which a syntax error breaks `syntax`.
    pub(crate) fn parse<T>(
        bytes: &'a [u8],
        syntax: Rule,
        validate: impl FnOnce(&mut Self, &Path<'_>) -> Option<T>,
    ) -> Result<T, Violations> {
        let syntax_error = |offset, message| Violation::new(syntax, String::new(), offset, message);
        let text = str::from_utf8(bytes).map_err(|error| {
            syntax_error(error.valid_up_to(), "the text is not valid UTF-8".into())
        })?;
        let mut document = Self {
            reader: Reader::new(text),
            findings: Findings::default(),
        };
        let value = validate(&mut document, &Path::Root);
        document
            .reader
            .finish()
            .map_err(|error| syntax_error(error.offset, error.message))?;
        document.findings.finish(value)
    }

    /// Reports that `value` is not what the rule expects.
    #[cold]
    pub(crate) fn expected<T>(
        &mut self,
        rule: Rule,
        at: &Path<'_>,
        value: &Value<'_>,
        expected: impl Display,
    ) -> Option<T> {
        let message = format_args!("expected {expected}, found {value}");
        self.findings.report(rule, at, value.offset, message)
    }

    /// Skips and reports a value that is nested too deeply. `what` is its name, in the plural.
    pub(crate) fn check_depth(
        &mut self,
        rule: Rule,
        at: &Path<'_>,
        depth: usize,
        what: &str,
    ) -> Option<()> {
        if depth <= MAX_NESTING {
            return Some(());
        }
        let offset = self.reader.value().offset;
        let message = format_args!("{what} nest more than {MAX_NESTING} deep");
        self.findings.report(rule, at, offset, message)
    }

    /// Calls `item` for each item of an array, and returns their number.
    pub(crate) fn array(
        &mut self,
        rule: Rule,
        at: &Path<'_>,
        mut item: impl FnMut(&mut Self, &Path<'_>, usize),
    ) -> Option<usize> {
        if !self.reader.eat(b'[') {
            let value = self.reader.value();
            return self.expected(rule, at, &value, "an array");
        }
        let mut count = 0;
        while self.reader.next_item(count == 0) {
            item(self, &Path::Index(at, count), count);
            count += 1;
        }
        Some(count)
    }

    /// Reads an array of any length.
    pub(crate) fn list<T>(
        &mut self,
        rule: Rule,
        at: &Path<'_>,
        mut item: impl FnMut(&mut Self, &Path<'_>) -> Option<T>,
    ) -> Option<Vec<T>> {
        let mut items = Vec::new();
        self.array(rule, at, |document, at, _| {
            if let Some(item) = item(document, at) {
                push_sparingly(&mut items, item);
            }
        })?;
        items.shrink_to_fit();
        Some(items)
    }

    /// Reads an array of 1 to `count.max` items. Any past that are only counted.
    pub(crate) fn counted<T>(
        &mut self,
        count: &Count,
        at: &Path<'_>,
        mut item: impl FnMut(&mut Self, &Path<'_>, usize) -> Option<T>,
    ) -> Option<Vec<T>> {
        let offset = self.reader.offset();
        let mut items = Vec::new();
        let found = self.array(count.shape, at, |document, at, index| {
            if index < count.max {
                items.extend(item(document, at, index));
            } else {
                document.reader.skip();
            }
        })?;
        if found == 0 || found > count.max {
            let message =
                format_args!("expected 1 to {} {}, found {found}", count.max, count.items);
            return self.findings.report(count.rule, at, offset, message);
        }
        Some(items)
    }

    pub(crate) fn string(&mut self, rule: Rule, at: &Path<'_>) -> Option<Cow<'a, str>> {
        let value = self.reader.value();
        match value.json {
            Json::String(text) => Some(text),
            _ => self.expected(rule, at, &value, "a string"),
        }
    }

    pub(crate) fn owned_string(&mut self, rule: Rule, at: &Path<'_>) -> Option<String> {
        self.string(rule, at).map(Cow::into_owned)
    }

    pub(crate) fn boolean(&mut self, rule: Rule, at: &Path<'_>) -> Option<bool> {
        let value = self.reader.value();
        match value.json {
            Json::Bool(boolean) => Some(boolean),
            _ => self.expected(rule, at, &value, "the boolean true or false"),
        }
    }

    /// Reads a number written in digits alone that fits `T`, an unsigned type.
    pub(crate) fn unsigned<T: TryFrom<u64>>(&mut self, rule: Rule, at: &Path<'_>) -> Option<T> {
        let value = self.reader.value();
        let number = value.as_u64().and_then(|number| T::try_from(number).ok());
        number.or_else(|| {
            let max = u64::MAX >> (64 - 8 * size_of::<T>());
            let expected = format_args!("a whole number from 0 to {max}");
            self.expected(rule, at, &value, expected)
        })
    }

    /// Reads a string that is the name of one of `choices`.
    pub(crate) fn choice<T: Copy>(
        &mut self,
        rule: Rule,
        at: &Path<'_>,
        choices: &[T],
        name: impl Fn(T) -> &'static str + Copy,
    ) -> Option<T> {
        let value = self.reader.value();
        let text = value.as_str();
        choices
            .iter()
            .copied()
            .find(|choice| text == Some(name(*choice)))
            .or_else(|| {
                let names = one_of(choices.iter().map(|choice| name(*choice)));
                self.expected(rule, at, &value, format_args!("the string {names}"))
            })
    }

    /// Reads a string that is one of `words`.
    pub(crate) fn keyword(
        &mut self,
        rule: Rule,
        at: &Path<'_>,
        words: &[&'static str],
    ) -> Option<&'static str> {
        self.choice(rule, at, words, |word| word)
    }

    /// Reads an optional field for which `null` means absent.
    pub(crate) fn nullable<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.reader.peek() == Some(b'n') {
            self.reader.skip();
            return None;
        }
        read(self)
    }
}

/// Grows a list of any length by a quarter. Doubling holds three times its size for a moment.
pub(crate) fn push_sparingly<T>(items: &mut Vec<T>, item: T) {
    if items.len() == items.capacity() {
        items.reserve_exact(items.len() / 4 + 4);
    }
    items.push(item);
}

/// The bounds of an array that may not be empty.
pub(crate) struct Count {
    /// The items' name, in the plural.
    pub items: &'static str,
    pub max: usize,
    /// Broken by a wrong number of items.
    pub rule: Rule,
    /// Broken by a value that is not an array.
    pub shape: Rule,
}
