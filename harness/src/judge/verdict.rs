//! Judges a `resolve`, as a pure function of what was expected, answered and seen.

use plan_conformance_adapter::Resolved;
use plan_conformance_cases::Reading;
use plan_conformance_cases::format::{Expect, Witness};

use crate::judge::reading;
use crate::judge::witness::{self, Evidence};
use crate::outcome::{Finding, Observation};
use crate::wallet::client::{Mishap, Reply};

pub(crate) struct Expectation<'a> {
    /// `None` in an open case.
    pub(crate) verdict: Option<Expect>,
    pub(crate) witnesses: &'a [Witness],
    /// Whether the body can only be had from the producer.
    pub(crate) must_fetch: bool,
    /// What the body says, if it is a plan.
    pub(crate) plan: Option<&'a Reading>,
}

impl Expectation<'_> {
    fn words(&self) -> String {
        let verdict = match self.verdict {
            Some(Expect::Accept) => "accepted",
            Some(Expect::Refuse) => "refused",
            Some(Expect::Either) | None => "accepted or refused",
        };
        let demands = self.witnesses.iter().map(witness::demand);
        demands.fold(verdict.to_owned(), |words, demand| {
            format!("{words}, {demand}")
        })
    }
}

pub(crate) fn resolve(
    expectation: &Expectation<'_>,
    answer: Result<&Reply, &Mishap>,
    evidence: &Evidence<'_>,
) -> Observation {
    let judged = answer
        .map_err(Mishap::clone)
        .and_then(|it| judge(expectation, it, evidence));
    judged.unwrap_or_else(|mishap| mishap.observation(String::new(), expectation.words()))
}

fn judge(
    expectation: &Expectation<'_>,
    reply: &Reply,
    evidence: &Evidence<'_>,
) -> Result<Observation, Mishap> {
    let accepted: Option<Resolved> = match reply.outcome.as_str() {
        "accepted" => Some(reply.fields()?),
        "refused" => None,
        _ => return Err(reply.unexpected("resolve")),
    };
    let wrong_verdict = match expectation.verdict {
        Some(Expect::Accept) => accepted.is_none(),
        Some(Expect::Refuse) => accepted.is_some(),
        Some(Expect::Either) | None => false,
    };
    let witnesses = expectation.witnesses.iter();
    let mut breaches: Vec<_> = witnesses
        .filter_map(|it| witness::breach(it, evidence))
        .collect();
    if accepted.is_some() && expectation.must_fetch && evidence.seen.requests.is_empty() {
        breaches.push("no request reached the producer".into());
    }
    let divergence = (wrong_verdict || !breaches.is_empty()).then(|| {
        let verdict = match accepted {
            Some(_) => "accepted".to_owned(),
            None => format!("refused: {}", reply.quote()),
        };
        breaches.insert(0, verdict);
        Finding::divergence(expectation.words(), breaches.join("; "))
    });

    let plan = expectation.plan.zip(accepted.as_ref());
    let misreading = plan
        .filter(|_| !wrong_verdict)
        .and_then(|(sent, accepted)| {
            let fields = accepted
                .plan
                .as_ref()
                .and_then(|view| reading::compare(sent, view));
            fields.or_else(|| reading::compare_digest(sent, accepted.digest.as_ref()?))
        });
    Ok(Observation {
        observed: reply.outcome.clone(),
        compared: plan.map(|(_, accepted)| accepted.plan.is_some()),
        finding: misreading.or(divergence),
        ..Observation::default()
    })
}
