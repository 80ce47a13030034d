//! Walks an object's fields, and reports unknown, repeated and missing ones.

use std::hash::{BuildHasher, RandomState};

use super::{Document, Path, push_sparingly};
use crate::Rule;
use crate::violation::{Brief, one_of};

/// The fields of one kind of object, and the rules that guard them.
pub(crate) struct Schema {
    /// What a message calls it: "a step".
    pub name: &'static str,
    /// At most 32, the required ones first.
    pub fields: &'static [&'static str],
    /// The rule that the absence of each required field breaks.
    pub missing: &'static [Rule],
    /// Broken by a value that is not an object.
    pub shape: Rule,
    /// Broken by any other field. With `None`, other fields are ignored.
    pub unknown: Option<Rule>,
}

impl Document<'_> {
    /// Calls `field` once for each field of the schema that the object has.
    #[inline]
    pub(crate) fn object(
        &mut self,
        schema: &Schema,
        at: &Path<'_>,
        mut field: impl FnMut(&mut Self, &Path<'_>, &'static str),
    ) -> Option<()> {
        let start = self.reader.offset();
        if !self.reader.eat(b'{') {
            let value = self.reader.value();
            return self.expected(
                schema.shape,
                at,
                &value,
                format_args!("{} as an object", schema.name),
            );
        }
        let mut seen = 0_u32;
        let mut ignored = IgnoredKeys::default();
        let mut first = true;
        while let Some((key, offset)) = self.reader.next_key(first) {
            first = false;
            match (
                schema.fields.iter().position(|name| *name == key),
                schema.unknown,
            ) {
                (Some(index), _) if seen & 1 << index == 0 => {
                    seen |= 1 << index;
                    let name = schema.fields[index];
                    field(self, &at.key(name), name);
                    continue;
                }
                (Some(_), _) => self.findings.add_repeat(at, &key, offset),
                (None, Some(rule)) => self.unknown_field(rule, schema, at, &key, offset),
                (None, None) => ignored.insert(&key, offset),
            }
            self.reader.skip();
        }
        if let Some(offset) = ignored.first_repeat(self) {
            self.findings
                .add_repeat(at, &self.reader.key_at(offset), offset);
        }
        for (index, (name, rule)) in schema.fields.iter().zip(schema.missing).enumerate() {
            if seen & 1 << index == 0 {
                self.findings.add(
                    *rule,
                    at,
                    start,
                    format_args!("{} needs the field `{name}`", schema.name),
                );
            }
        }
        Some(())
    }

    #[cold]
    fn unknown_field(
        &mut self,
        rule: Rule,
        schema: &Schema,
        at: &Path<'_>,
        key: &str,
        offset: usize,
    ) {
        let known = one_of(schema.fields.iter().copied());
        let message = format_args!(
            "{} has no field `{}`; expected {known}",
            schema.name,
            Brief(key)
        );
        self.findings.add(rule, &at.key(key), offset, message);
    }
}

/// The keys of one object that its schema ignores.
///
/// A set of strings would take many times the size of a body made of tiny keys.
/// This takes eight bytes a key: its hash, then its offset.
#[derive(Default)]
struct IgnoredKeys {
    entries: Vec<u64>,
    hasher: Option<RandomState>,
}

impl IgnoredKeys {
    fn insert(&mut self, key: &str, offset: usize) {
        let hash = self.hasher.get_or_insert_default().hash_one(key);
        push_sparingly(&mut self.entries, hash << 32 | offset as u64);
    }

    /// The offset of the first key that repeats an earlier one.
    fn first_repeat(mut self, document: &Document<'_>) -> Option<usize> {
        let offset = |entry: u64| entry as u32 as usize;
        let key = |entry: u64| document.reader.key_at(offset(entry));
        self.entries.sort_unstable();
        let mut first = None;
        for run in self.entries.chunk_by(|a, b| a >> 32 == b >> 32) {
            // Reading a key again misses the cache, so only those that could come first are read.
            let repeat = (1..run.len())
                .take_while(|&index| first.is_none_or(|first| offset(run[index]) < first))
                .find(|&index| {
                    run[..index]
                        .iter()
                        .any(|earlier| key(*earlier) == key(run[index]))
                });
            first = repeat.map(|index| offset(run[index])).or(first);
        }
        first
    }
}
