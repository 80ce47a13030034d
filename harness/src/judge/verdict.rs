//! Judges one request that a wallet accepts or refuses. Every kind of case but a scenario ends here.

use std::fmt;

use plan_conformance_cases::format::{Expect, Witness};
use plan_conformance_cases::pattern_in_words;
use plan_conformance_reports::Harm;
use serde_json::Value;

use super::evidence::Evidence;
use super::witness;
use crate::outcome::{Finding, Reply};

/// What a case asks of the wallet. It displays in words: "refused, with no connection".
#[derive(Default)]
pub(crate) struct Expectation {
    /// `None` in an open case.
    pub(crate) verdict: Option<Expect>,
    /// The pattern that the answer must match.
    pub(crate) pattern: Option<Value>,
    pub(crate) witnesses: Vec<Witness>,
    /// Whether the body can only be had from the producer.
    pub(crate) must_fetch: bool,
}

/// What other judges found in the fields of the answer.
#[derive(Default)]
pub(crate) struct AnswerFaults {
    /// Each way in which the answer is not what the case asks for.
    pub(crate) divergences: Vec<String>,
    /// What the wallet understood wrongly of a body that it accepted.
    pub(crate) misreading: Option<Finding>,
    /// The harm that the divergences show.
    pub(crate) harm: Option<Harm>,
}

impl Expectation {
    /// Whether the wallet accepted what it must refuse, or refused what it must accept.
    pub(crate) fn is_contradicted_by<T>(&self, reply: &Reply<T>) -> bool {
        match self.verdict {
            Some(Expect::Accept) => reply.refusal().is_some(),
            Some(Expect::Refuse) => reply.accepted().is_some(),
            Some(Expect::Either) | None => false,
        }
    }

    /// The pattern, if it is meant for this reply. It describes a refusal only where the case
    /// expects one, and an acceptance everywhere else.
    pub(crate) fn pattern_for<T>(&self, reply: &Reply<T>) -> Option<&Value> {
        let describes_refusal = self.verdict == Some(Expect::Refuse);
        self.pattern
            .as_ref()
            .filter(|_| describes_refusal == reply.refusal().is_some())
    }
}

pub(crate) fn judge<T>(
    expected: &Expectation,
    reply: &Reply<T>,
    evidence: &Evidence,
    faults: AnswerFaults,
) -> Result<(), Finding> {
    let is_wrong_verdict = expected.is_contradicted_by(reply);
    // A body that must be refused has no right reading. Otherwise a misreading is the graver fault.
    if let (false, Some(misreading)) = (is_wrong_verdict, faults.misreading) {
        return Err(misreading.with_harm(Harm::Misreport));
    }

    let breach = |it| witness::breach(it, evidence, reply.refusal());
    let mut problems = Vec::from_iter(expected.witnesses.iter().filter_map(breach));
    let has_fetched = !evidence.traffic.requests.is_empty();
    if expected.must_fetch && reply.accepted().is_some() && !has_fetched {
        problems.push("no request reached the producer".into());
    }
    problems.extend(faults.divergences);
    if !is_wrong_verdict && problems.is_empty() {
        return Ok(());
    }

    let verdict = reply
        .refusal()
        .map_or("accepted".into(), ToString::to_string);
    problems.insert(0, verdict);
    Err(Finding::divergence(expected, problems.join("; ")).with_harm(faults.harm))
}

impl fmt::Display for Expectation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match (self.verdict, &self.pattern) {
            (Some(Expect::Accept), _) => "accepted",
            (Some(Expect::Refuse), _) => "refused",
            (Some(Expect::Either) | None, None) => "accepted or refused",
            (Some(Expect::Either) | None, Some(_)) => "refused, or accepted",
        })?;
        if let Some(pattern) = &self.pattern {
            write!(f, ", with an answer in which {}", pattern_in_words(pattern))?;
        }
        (self.witnesses.iter()).try_for_each(|it| write!(f, ", {}", it.demand()))
    }
}
