//! What a parser returns when it refuses its input.

use std::fmt::{self, Write};

use crate::Rule;

/// One way in which an input breaks a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation<R = Rule> {
    pub(crate) rule: R,
    pub(crate) pointer: String,
    pub(crate) offset: usize,
    pub(crate) message: String,
}

impl<R: Copy> Violation<R> {
    /// For the suite's other validators, which name a rule by its id.
    #[doc(hidden)]
    pub fn new(rule: R, pointer: String, offset: usize, message: String) -> Self {
        Self {
            rule,
            pointer,
            offset,
            message,
        }
    }

    /// The rule that is broken.
    pub fn rule(&self) -> R {
        self.rule
    }

    /// The JSON pointer (RFC 6901) of the value at fault, or of the object that
    /// lacks a field. It is empty for the whole input and for a syntax error.
    ///
    /// It may end in a key of the input, cut at 4 KiB and with its control
    /// characters; `Display` shows it safely.
    pub fn pointer(&self) -> &str {
        &self.pointer
    }

    /// The byte offset of the value or key at fault, or of the syntax error.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// What is wrong: one short line of printable ASCII.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl Violation {
    /// A violation of the input as a whole.
    pub(crate) fn whole(rule: Rule, message: impl Into<String>) -> Self {
        Self::new(rule, String::new(), 0, message.into())
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.rule)?;
        if !self.pointer.is_empty() {
            f.write_str(" at ")?;
            for segment in self.pointer.split('/').skip(1) {
                write!(f, "/{}", Brief(segment))?;
            }
            write!(f, " (byte {})", self.offset)?;
        } else if self.offset > 0 {
            write!(f, " at byte {}", self.offset)?;
        }
        write!(f, ": {}", self.message)
    }
}

impl std::error::Error for Violation {}

/// The violations of one input, in the order of their offsets. Never empty.
///
/// `Display` prints one a line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violations {
    pub(crate) list: Vec<Violation>,
    pub(crate) truncated: bool,
}

impl Violations {
    /// The most violations that a parser returns.
    pub const MAX: usize = 100;

    /// A list of one [`Violation::whole`].
    pub(crate) fn whole(rule: Rule, message: impl Into<String>) -> Self {
        Violation::whole(rule, message).into()
    }

    /// The rules that are broken, each once, in the order of [`Rule::ALL`].
    pub fn rules(&self) -> Vec<Rule> {
        let mut rules: Vec<_> = self.iter().map(Violation::rule).collect();
        rules.sort_unstable();
        rules.dedup();
        rules
    }

    /// Whether the input has too many violations for all to be listed.
    pub fn is_truncated(&self) -> bool {
        self.truncated
    }
}

impl From<Violation> for Violations {
    fn from(violation: Violation) -> Self {
        Self {
            list: vec![violation],
            truncated: false,
        }
    }
}

impl std::ops::Deref for Violations {
    type Target = [Violation];

    fn deref(&self) -> &[Violation] {
        &self.list
    }
}

impl<'a> IntoIterator for &'a Violations {
    type Item = &'a Violation;
    type IntoIter = std::slice::Iter<'a, Violation>;

    fn into_iter(self) -> Self::IntoIter {
        self.list.iter()
    }
}

impl fmt::Display for Violations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, violation) in self.iter().enumerate() {
            if index > 0 {
                f.write_char('\n')?;
            }
            write!(f, "{violation}")?;
        }
        if self.truncated {
            f.write_str("\nand more violations, which are not listed")?;
        }
        Ok(())
    }
}

impl std::error::Error for Violations {}

/// Untrusted text, cut short and escaped to printable ASCII.
pub(crate) struct Brief<'a>(pub &'a str);

impl fmt::Display for Brief<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Enough for an address that is a few characters too long.
        const SHOWN: usize = 48;
        let mut characters = self.0.chars();
        for character in characters.by_ref().take(SHOWN) {
            match character {
                '"' | '\'' => f.write_char(character)?,
                '`' => write!(f, "{}", character.escape_unicode())?,
                _ => write!(f, "{}", character.escape_default())?,
            }
        }
        if characters.next().is_some() {
            f.write_str("...")?;
        }
        Ok(())
    }
}

/// The names that a message offers as choices: "`a`, `b` or `c`".
pub(crate) fn one_of<'a>(
    names: impl ExactSizeIterator<Item = &'a str> + Clone,
) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        for (index, name) in names.clone().enumerate() {
            let separator = match index {
                0 => "",
                _ if index + 1 == names.len() => " or ",
                _ => ", ",
            };
            write!(f, "{separator}`{name}`")?;
        }
        Ok(())
    })
}
