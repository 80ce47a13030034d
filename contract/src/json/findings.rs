//! Collects violations, within a bound.

use std::fmt;
use std::ops::Range;

use super::Path;
use crate::violation::Brief;
use crate::{Rule, Violation, Violations};

/// Retracting makes room for more reports, so the list's bound alone would let
/// a crafted body have millions of messages written.
const MAX_EDITS: usize = 10_000;

#[derive(Default)]
pub(crate) struct Findings {
    /// At most one more than the bound, which shows that it was passed.
    violations: Vec<Violation>,
    /// Repeated keys, bounded alike. They are never retracted.
    repeats: Vec<Violation>,
    /// How often `violations` has been changed.
    edits: usize,
    reported: usize,
}

impl Findings {
    /// How many reports were made so far, whether or not they were kept.
    pub(crate) fn reported(&self) -> usize {
        self.reported
    }

    /// Records a violation, and returns `None` for the validator to pass on.
    #[cold]
    pub(crate) fn report<T>(
        &mut self,
        rule: Rule,
        at: &Path<'_>,
        offset: usize,
        message: fmt::Arguments<'_>,
    ) -> Option<T> {
        self.add(rule, at, offset, message);
        None
    }

    /// Records a violation.
    #[cold]
    pub(crate) fn add(
        &mut self,
        rule: Rule,
        at: &Path<'_>,
        offset: usize,
        message: fmt::Arguments<'_>,
    ) {
        self.reported += 1;
        if self.violations.len() <= Violations::MAX && self.edits < MAX_EDITS {
            self.edits += 1;
            let violation = Violation::new(rule, at.to_string(), offset, message.to_string());
            self.violations.push(violation);
        }
    }

    #[cold]
    pub(super) fn add_repeat(&mut self, object: &Path<'_>, key: &str, offset: usize) {
        self.reported += 1;
        if self.repeats.len() <= Violations::MAX {
            self.repeats.push(Violation {
                rule: Rule::JsonDuplicateKey,
                pointer: object.key(key).to_string(),
                offset,
                message: format!("the key `{}` is repeated; write it once", Brief(key)),
            });
        }
    }

    /// Removes what was found in a range of the text, because it follows
    /// from a defect that the caller reports next.
    #[cold]
    pub(crate) fn retract(&mut self, range: Range<usize>) {
        // One edit is left over for that report.
        if self.edits + 1 < MAX_EDITS {
            self.edits += 1;
            self.violations
                .retain(|violation| !range.contains(&violation.offset));
        }
    }

    pub(super) fn finish<T>(self, value: Option<T>) -> Result<T, Violations> {
        if let (0, Some(value)) = (self.reported, value) {
            return Ok(value);
        }
        let mut list = self.violations;
        let dropped = list.len() > Violations::MAX || self.edits == MAX_EDITS;
        for repeat in &self.repeats {
            let object = repeat
                .pointer
                .rsplit_once('/')
                .map_or("", |(object, _)| object);
            list.retain(|violation| !is_within(&violation.pointer, object));
        }
        list.extend(self.repeats);
        debug_assert!(!list.is_empty(), "a validator refused without a report");
        list.sort_by_key(Violation::offset);
        let truncated = dropped || list.len() > Violations::MAX;
        list.truncate(Violations::MAX);
        Err(Violations { list, truncated })
    }
}

fn is_within(pointer: &str, container: &str) -> bool {
    pointer
        .strip_prefix(container)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
