//! What went wrong with one input, and which other inputs went wrong for the same cause.

use plan_conformance_generator::{Mismatch, Recipe, Resolved, Verdict};
use plan_conformance_harness::driver::{AdapterError, Breakdown, Reply};
use plan_conformance_reports::inert;

/// How many words of a wallet's message tell one cause from another.
const CAUSE_WORDS: usize = 8;

pub(super) struct Failure {
    /// The same for all inputs that fail alike.
    pub(super) cause: String,
    pub(super) observed: String,
    pub(super) log: String,
    pub(super) is_memory: bool,
}

impl Failure {
    pub(super) fn of(
        recipe: &Recipe,
        answer: Result<Reply<Resolved>, AdapterError>,
        log: &str,
    ) -> Option<Self> {
        let mismatch = match answer {
            Ok(Reply::Accepted(resolved)) => recipe.judge(Ok::<_, &str>(&resolved)).err()?,
            Ok(Reply::Refused(refusal)) => recipe.judge(Err(refusal.message)).err()?,
            Err(error) => return Some(Self::of_error(error, log)),
        };
        let cause = match &mismatch {
            Mismatch::Refused(message) => {
                format!("refuses a valid input: {}", pattern(message))
            }
            Mismatch::Misread { field, .. } => format!("misreads {field}"),
            _ => format!("accepts an input that breaks {}", recipe.rule()),
        };
        Some(Self {
            cause,
            observed: inert(&mismatch.to_string(), 300),
            log: String::new(),
            is_memory: false,
        })
    }

    fn of_error(error: AdapterError, log: &str) -> Self {
        let cause = match error.kind {
            Breakdown::Memory => "takes too much memory".into(),
            Breakdown::TimedOut => "hangs".into(),
            Breakdown::Crashed => {
                let last_line = log
                    .lines()
                    .find(|it| it.contains("panicked at"))
                    .or(log.lines().last());
                format!("crashes: {}", pattern(last_line.unwrap_or("with no log")))
            }
            Breakdown::Garbage | Breakdown::Error => format!(
                "gives no answer: {}",
                pattern(error.message.as_ref().unwrap_or(&error.detail))
            ),
        };
        Self {
            cause,
            observed: error.detail,
            log: log.into(),
            is_memory: error.kind == Breakdown::Memory,
        }
    }
}

pub(super) fn expected(recipe: &Recipe) -> &'static str {
    match recipe.verdict() {
        Verdict::Accept => "accepted, and read as written",
        Verdict::Refuse => "refused",
        _ => "accepted or refused",
    }
}

/// A message without what varies with the input: quotations, numbers and the places they are in.
fn pattern(message: &str) -> String {
    let unquoted = message.split(['"', '`']).step_by(2);
    let words = unquoted
        .flat_map(str::split_whitespace)
        .map(|it| it.trim_matches([':', ',', ';', '.', '(', ')']));
    let is_word = |it: &&str| {
        (1..40).contains(&it.len())
            && it
                .bytes()
                .all(|byte| byte.is_ascii_alphabetic() || b"_.-".contains(&byte))
    };
    words
        .filter(is_word)
        .take(CAUSE_WORDS)
        .collect::<Vec<_>>()
        .join(" ")
}
