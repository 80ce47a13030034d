//! Adds the description of its case to a failure, in a run and when a result file is read.

use plan_conformance_cases::{Corpus, pattern_in_words, producer_checks};

use crate::symptom::{Moment, split_moment};
use crate::{CaseResult, Detail, Status};

const TWIN_EXPECTED: &str = "a pass in this case and in its twin, ";
const TWIN_FAILED: &str =
    "the wallet met this case, but that proves nothing, since it failed the twin: ";
/// The same in files of 0.1.0.
const TWIN_FAILED_IN_0_1_0: &str = ", which proves nothing, since the twin gave: ";
/// There a pattern follows as JSON.
const PATTERN_IN_0_1_0: &str = "with an answer like ";

/// What was expected and observed in a case whose twin failed with `observed`.
pub fn twin_failed(twin: &str, observed: &str) -> (String, String) {
    (
        format!("{TWIN_EXPECTED}{twin}"),
        format!("{TWIN_FAILED}{observed}"),
    )
}

/// The twin whose failure made the result inconclusive, if one did.
pub(crate) fn blocking_twin(result: &CaseResult) -> Option<&str> {
    let detail = result
        .detail
        .as_ref()
        .filter(|_| result.status == Status::Inconclusive)?;
    detail
        .expected
        .strip_prefix(TWIN_EXPECTED)
        .or_else(|| detail.twin_in_0_1_0().map(|it| it.0))
}

#[doc(hidden)]
impl CaseResult {
    /// Fills in what `corpus` says of the case. The result of any other case stays as it is.
    pub fn explain(&mut self, corpus: &Corpus) {
        let Some(detail) = &mut self.detail else {
            return;
        };
        detail.reword();
        if let Some(check) = producer_checks().iter().find(|it| it.id == self.id) {
            detail.expected = check
                .example
                .iter()
                .map(|it| format!("for example: {it}"))
                .collect();
        }
        let Some(case) = corpus.get(&self.id) else {
            return;
        };
        (detail.statement, detail.why) = (case.rule().statement.clone(), case.why().into());
        // The input of the other cases did not decide how they ended.
        if self.status == Status::Fail {
            let description = case.describe(corpus);
            detail.sent = description.given.join("\n");
            detail.difference = description.difference.join("\n");
            detail.twin = case.twin().unwrap_or_default().into();
            detail.scenario.clone_from(&description.steps);
        }
    }

    /// The result in this release's words, for a page that already describes the case.
    pub fn reworded(&self) -> Self {
        let mut result = self.clone();
        result.detail.iter_mut().for_each(Detail::reword);
        result
    }

    /// The number of the scenario's step at which the wallet failed, from 1.
    pub fn failed_step(&self) -> Option<usize> {
        match split_moment(&self.detail.as_ref()?.expected).1 {
            Moment::Step(number) => Some(number),
            Moment::Start | Moment::End => None,
        }
    }

    /// The steps that were played, a line each. The one that failed has an arrow.
    pub(crate) fn scenario_lines(&self) -> String {
        let steps = self.detail.as_ref().map_or(&[][..], |it| &it.scenario);
        let failed = self.failed_step();
        let played = steps.iter().zip(1..).take(failed.unwrap_or(usize::MAX));
        let line = |(step, number)| match Some(number) == failed {
            true => format!("{number}. {step}  <-- FAILED HERE"),
            false => format!("{number}. {step}"),
        };
        Vec::from_iter(played.map(line)).join("\n")
    }
}

impl Detail {
    /// The id of the twin that failed, and what was observed in it.
    fn twin_in_0_1_0(&self) -> Option<(&str, &str)> {
        let twin = self
            .expected
            .split_once(", and its twin ")?
            .1
            .split(' ')
            .next()?;
        Some((twin, self.observed.split_once(TWIN_FAILED_IN_0_1_0)?.1))
    }

    /// Puts the phrases of 0.1.0 in the words of this release.
    fn reword(&mut self) {
        if let Some((twin, observed)) = self.twin_in_0_1_0() {
            (self.expected, self.observed) = twin_failed(twin, observed);
        }
        if let Some((verdict, rest)) = self.expected.split_once(PATTERN_IN_0_1_0) {
            let mut values = serde_json::Deserializer::from_str(rest).into_iter();
            if let Some(Ok(pattern)) = values.next() {
                let (pattern, rest) = (pattern_in_words(&pattern), &rest[values.byte_offset()..]);
                self.expected = format!("{verdict}with an answer in which {pattern}{rest}");
            }
        }
    }
}
