//! What went wrong with one input, and which other inputs went wrong for the same cause.

use plan_conformance_generator::{Mismatch, Recipe, Verdict};
use plan_conformance_harness::driver::{Answer, Breakdown};
use plan_conformance_reports::inert;

/// How many words of a wallet's message tell one cause from another.
const TELLING_WORDS: usize = 8;

pub(super) struct Fault {
    /// The same for all inputs that fail alike.
    pub(super) cause: String,
    pub(super) observed: String,
    pub(super) log: String,
    pub(super) is_memory: bool,
}

impl Fault {
    pub(super) fn of(recipe: &Recipe, answer: Answer) -> Option<Self> {
        let mismatch = match answer {
            Answer::Accepted(resolved) => recipe.judge(Ok::<_, &str>(&resolved)).err()?,
            Answer::Refused(message) => recipe.judge(Err(message)).err()?,
            Answer::Broke(breakdown) => return Some(Self::of_breakdown(breakdown)),
        };
        let cause = match &mismatch {
            Mismatch::Refused(message) => format!("refuses a valid input: {}", gist(message)),
            Mismatch::Misread { field, .. } => format!("misreads {field}"),
            _ => format!("accepts a breach of {}", recipe.rule()),
        };
        Some(Self {
            cause,
            observed: inert(&mismatch.to_string(), 300),
            log: String::new(),
            is_memory: false,
        })
    }

    fn of_breakdown(Breakdown { word, detail, log }: Breakdown) -> Self {
        let cause = match word {
            Breakdown::MEMORY => "takes too much memory".into(),
            "timed out" => "hangs".into(),
            "crashed" => {
                let last_words = log
                    .lines()
                    .find(|it| it.contains("panicked at"))
                    .or(log.lines().last());
                format!("crashes: {}", gist(last_words.unwrap_or("with no log")))
            }
            // What the adapter itself said stands between quotes at the end.
            _ => format!(
                "gives no answer: {}",
                gist(detail.split_once(": \"").map_or(&detail, |it| it.1))
            ),
        };
        Self {
            cause,
            observed: detail,
            log,
            is_memory: word == Breakdown::MEMORY,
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
fn gist(message: &str) -> String {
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
        .take(TELLING_WORDS)
        .collect::<Vec<_>>()
        .join(" ")
}
