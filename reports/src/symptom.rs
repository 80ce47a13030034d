//! What a failure looks like, without the values that differ from case to case.

use crate::CaseResult;
use crate::change::is_breakdown;

/// Failures can share a cause only if this is the same.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Symptom {
    expected: String,
    observed: String,
}

/// Where in a scenario the wallet failed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Moment {
    /// Before the case's own input.
    Start,
    /// At the step with this number, from 1.
    Step(usize),
    /// After the last step, or in a case that has none.
    End,
}

impl Symptom {
    pub(crate) fn of(result: &CaseResult) -> Self {
        let Some(detail) = &result.detail else {
            return Self {
                expected: String::new(),
                observed: result.observed.clone().unwrap_or_default(),
            };
        };
        // What follows ", not" is the case's value, and says nothing about the wallet.
        let clauses = detail.observed.split("; ");
        let clauses = clauses.map(|it| {
            it.split_once(", not ")
                .filter(|it| !it.0.contains('"'))
                .map_or(it, |it| it.0)
        });
        let mut observed = Vec::from_iter(clauses.map(without_values)).join("; ");
        if !is_breakdown(result) {
            let expected = without_values(split_moment(&detail.expected).0);
            return Self { expected, observed };
        }
        // Two crashes differ only in what they log, and one can come in the place of any answer.
        let lines = || detail.log.lines();
        let cause = lines().find(|it| it.contains("panicked at") || it.contains("Error"));
        observed += &without_values(cause.or(lines().last()).unwrap_or_default());
        Self {
            expected: String::new(),
            observed,
        }
    }
}

/// What was expected, and when.
pub(crate) fn split_moment(expected: &str) -> (&str, Moment) {
    let step = || {
        let (what, number) = expected
            .strip_suffix(" of the scenario")?
            .rsplit_once(", at step ")?;
        Some((what, Moment::Step(number.parse().ok()?)))
    };
    let start = || Some((expected.strip_suffix(", at the start")?, Moment::Start));
    step().or_else(start).unwrap_or((expected, Moment::End))
}

/// Each word with a digit, such as a number, an address or a test host, becomes `#`. A place in
/// source code stays.
fn without_values(text: &str) -> String {
    let is_value =
        |word: &str| word.contains(|it: char| it.is_ascii_digit()) && !word.contains(".rs:");
    let words = text
        .split_whitespace()
        .map(|it| if is_value(it) { "#" } else { it });
    Vec::from_iter(words).join(" ")
}
