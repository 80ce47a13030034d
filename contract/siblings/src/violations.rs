//! What is wrong with a document, and how serious it is.

use std::collections::HashSet;
use std::fmt::{self, Display};

use plan_conformance_outline::{Outline, Span};

/// Of each weight, so that many warnings never hide an error.
const MAX_VIOLATIONS: usize = 100;
const MAX_DEPTH: usize = 128;

/// A violation of the catalogue's rule with this id. Its message may quote the document.
pub type Violation = plan_conformance_contract::Violation<&'static str>;

/// Severity. A consumer must follow the contract, and a producer must write what consumers accept.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Weight {
    /// The contract forbids it.
    Error,
    /// The contract forbids it, and its authors' own software takes it.
    Extension,
    /// A consumer should take it, and a producer must not write it.
    ProducerError,
    /// It is valid, and consumers may differ on it.
    Warning,
}

impl Weight {
    /// Whether a consumer that keeps the contract refuses the document.
    pub fn is_refused(self) -> bool {
        matches!(self, Self::Error | Self::Extension)
    }
}

/// A document that has been read.
#[derive(Debug)]
pub struct Checked<T> {
    /// Up to 100 violations of each weight.
    pub violations: Vec<(Weight, Violation)>,
    value: Option<T>,
}

/// The violations for which a consumer refuses a document. There is at least one.
#[derive(Debug)]
pub struct Refusal(pub Vec<Violation>);

impl<T> Checked<T> {
    /// The value, unless a consumer must refuse it.
    pub fn accept(self) -> Result<T, Refusal> {
        let refused = self.violations.into_iter().filter(|it| it.0.is_refused());
        let refused = Vec::from_iter(refused.map(|it| it.1));
        self.value
            .filter(|_| refused.is_empty())
            .ok_or(Refusal(refused))
    }
}

impl Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, it) in self.0.iter().take(5).enumerate() {
            let gap = if index == 0 { "" } else { "; " };
            write!(
                f,
                "{gap}{} at {:?}: {}",
                it.rule(),
                it.pointer(),
                it.message()
            )?;
        }
        Ok(())
    }
}

/// What every contract asks of the text itself.
pub(crate) struct TextRules {
    pub(crate) max_bytes: usize,
    pub(crate) syntax: &'static str,
    pub(crate) duplicates: &'static str,
    pub(crate) limits: &'static str,
}

/// The violations that have been found so far.
#[derive(Default)]
pub(crate) struct Violations {
    list: Vec<(Weight, Violation)>,
    counts: [usize; 4],
}

impl Violations {
    /// Checks the text, and has `read` check the rest. `read` gives `None` only after an error.
    pub(crate) fn of<T>(
        bytes: &[u8],
        text: &TextRules,
        read: impl FnOnce(Span<'_>, &mut Self) -> Option<T>,
    ) -> Checked<T> {
        let mut violations = Self::default();
        let value = violations.outline(bytes, text).and_then(|outline| {
            let root = outline.root();
            if let Some(deep) = root.deeper_than(MAX_DEPTH) {
                let message = format_args!("this is nested more than {MAX_DEPTH} levels deep");
                return violations.refuse(text.limits, deep, message);
            }
            violations.repeated_keys(root, text.duplicates);
            read(root, &mut violations)
        });
        let violations = violations.list;
        Checked { violations, value }
    }

    pub(crate) fn add(
        &mut self,
        weight: Weight,
        rule: &'static str,
        at: Span<'_>,
        message: impl Display,
    ) {
        self.counts[weight as usize] += 1;
        if self.counts[weight as usize] <= MAX_VIOLATIONS {
            let violation =
                Violation::new(rule, at.pointer(), at.range().start, message.to_string());
            self.list.push((weight, violation));
        }
    }

    pub(crate) fn error(&mut self, rule: &'static str, at: Span<'_>, message: impl Display) {
        self.add(Weight::Error, rule, at, message);
    }

    /// Reports an error, and returns `None` for the caller to pass on.
    pub(crate) fn refuse<T>(
        &mut self,
        rule: &'static str,
        at: Span<'_>,
        message: impl Display,
    ) -> Option<T> {
        self.error(rule, at, message);
        None
    }

    pub(crate) fn warn(&mut self, rule: &'static str, at: Span<'_>, message: impl Display) {
        self.add(Weight::Warning, rule, at, message);
    }

    pub(crate) fn errors(&self) -> usize {
        self.counts[Weight::Error as usize]
    }

    fn outline<'a>(&mut self, bytes: &'a [u8], text: &TextRules) -> Option<Outline<'a>> {
        let (rule, offset, message) = if bytes.len() > text.max_bytes {
            let kib = text.max_bytes >> 10;
            (text.limits, 0, format!("this is over {kib} KiB"))
        } else {
            match Outline::new(bytes) {
                Ok(outline) => return Some(outline),
                Err(malformed) => (text.syntax, malformed.offset, malformed.cause),
            }
        };
        let violation = Violation::new(rule, String::new(), offset, message);
        self.list.push((Weight::Error, violation));
        None
    }

    fn repeated_keys(&mut self, root: Span<'_>, rule: &'static str) {
        for object in root.all().filter(|it| it.is_object()) {
            let mut seen = HashSet::new();
            for (key, _) in object.members() {
                if !key.as_str().is_some_and(|it| seen.insert(it)) {
                    let message = "this key is repeated, or holds half a surrogate pair";
                    self.error(rule, key, message);
                }
            }
        }
    }
}
