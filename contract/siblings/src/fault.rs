//! What is wrong with a document, and how much that weighs.

use std::collections::HashSet;
use std::fmt::{self, Display};

use plan_conformance_outline::{Node, Outline};

/// Of each weight, so that many warnings never hide an error.
const MAX_FAULTS: usize = 100;
const MAX_DEPTH: usize = 128;

/// One thing that is wrong at one place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    /// Who objects to it.
    pub weight: Weight,
    /// The id of a rule of the catalogue.
    pub rule: &'static str,
    /// The JSON pointer.
    pub pointer: String,
    /// In bytes, from 0.
    pub offset: usize,
    /// What is wrong. It may quote the document.
    pub message: String,
}

/// A consumer is held to the contract, and a producer to what consumers really take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Weight {
    /// The contract forbids it.
    Breach,
    /// The contract forbids it, and its authors' own software takes it.
    Extension,
    /// A consumer should take it, and a producer must not write it.
    Hazard,
    /// It is valid, and consumers may differ on it.
    Doubt,
}

impl Weight {
    /// Whether a consumer that keeps the contract refuses the document.
    pub fn is_refused(self) -> bool {
        matches!(self, Self::Breach | Self::Extension)
    }
}

/// A document that has been read.
#[derive(Debug)]
pub struct Checked<T> {
    /// Up to 100 faults of each weight.
    pub faults: Vec<Fault>,
    value: Option<T>,
}

/// The faults for which a consumer refuses a document. There is at least one.
#[derive(Debug)]
pub struct Refusal(pub Vec<Fault>);

impl<T> Checked<T> {
    /// The value, unless a consumer must refuse it.
    pub fn accept(mut self) -> Result<T, Refusal> {
        self.faults.retain(|it| it.weight.is_refused());
        let value = self.value.filter(|_| self.faults.is_empty());
        value.ok_or(Refusal(self.faults))
    }
}

impl Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, it) in self.0.iter().take(5).enumerate() {
            let gap = if index == 0 { "" } else { "; " };
            write!(f, "{gap}{} at {:?}: {}", it.rule, it.pointer, it.message)?;
        }
        Ok(())
    }
}

/// What every contract asks of the text itself.
pub(crate) struct Text {
    pub(crate) max_bytes: usize,
    pub(crate) syntax: &'static str,
    pub(crate) duplicates: &'static str,
    pub(crate) limits: &'static str,
}

/// The faults that have been found so far.
#[derive(Default)]
pub(crate) struct Faults {
    list: Vec<Fault>,
    counts: [usize; 4],
}

impl Faults {
    /// Checks the text, and has `read` check the rest. `read` gives `None` only after a breach.
    pub(crate) fn of<T>(
        bytes: &[u8],
        text: &Text,
        read: impl FnOnce(Node<'_>, &mut Self) -> Option<T>,
    ) -> Checked<T> {
        let mut faults = Self::default();
        let value = faults.outline(bytes, text).and_then(|outline| {
            let root = outline.root();
            if let Some(deep) = root.deeper_than(MAX_DEPTH) {
                let message = format_args!("this lies more than {MAX_DEPTH} levels deep");
                return faults.refuse(text.limits, deep, message);
            }
            faults.repeated_keys(root, text.duplicates);
            read(root, &mut faults)
        });
        let faults = faults.list;
        Checked { faults, value }
    }

    pub(crate) fn add(
        &mut self,
        weight: Weight,
        rule: &'static str,
        at: Node<'_>,
        message: impl Display,
    ) {
        self.counts[weight as usize] += 1;
        if self.counts[weight as usize] <= MAX_FAULTS {
            self.list.push(Fault {
                weight,
                rule,
                pointer: at.pointer(),
                offset: at.range().start,
                message: message.to_string(),
            });
        }
    }

    pub(crate) fn breach(&mut self, rule: &'static str, at: Node<'_>, message: impl Display) {
        self.add(Weight::Breach, rule, at, message);
    }

    /// A breach that leaves no value.
    pub(crate) fn refuse<T>(
        &mut self,
        rule: &'static str,
        at: Node<'_>,
        message: impl Display,
    ) -> Option<T> {
        self.breach(rule, at, message);
        None
    }

    pub(crate) fn doubt(&mut self, rule: &'static str, at: Node<'_>, message: impl Display) {
        self.add(Weight::Doubt, rule, at, message);
    }

    pub(crate) fn breaches(&self) -> usize {
        self.counts[Weight::Breach as usize]
    }

    fn outline<'a>(&mut self, bytes: &'a [u8], text: &Text) -> Option<Outline<'a>> {
        let (rule, offset, message) = if bytes.len() > text.max_bytes {
            let kib = text.max_bytes >> 10;
            (text.limits, 0, format!("this is over {kib} KiB"))
        } else {
            match Outline::new(bytes) {
                Ok(outline) => return Some(outline),
                Err(malformed) => (text.syntax, malformed.offset, malformed.cause),
            }
        };
        self.list.push(Fault {
            weight: Weight::Breach,
            rule,
            pointer: String::new(),
            offset,
            message,
        });
        None
    }

    fn repeated_keys(&mut self, root: Node<'_>, rule: &'static str) {
        for object in root.all().filter(|it| it.is_object()) {
            let mut seen = HashSet::new();
            for (key, _) in object.members() {
                if !key.as_str().is_some_and(|it| seen.insert(it)) {
                    let message = "this key is repeated, or holds half a surrogate pair";
                    self.breach(rule, key, message);
                }
            }
        }
    }
}
