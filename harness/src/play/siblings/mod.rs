//! Plays a case of a sibling contract: one request, whose verdict and answer are judged.

#[cfg(feature = "chain")]
pub(crate) mod host;
#[cfg(feature = "chain")]
pub(crate) mod signing;
mod typed_data;

use plan_conformance_cases::format::{Ask, Expect, Operation};
use plan_conformance_reports::inert;
use serde::Serialize;
use serde_json::{Value, json};

use crate::env::staged::Trial;
use crate::judge::pattern;
use crate::outcome::{Finding, Halt, Observation};
use crate::wallet::client::{Mishap, Reply};

/// The present of a txKit wallet, unless its case gives another: March 2030.
const NOW: u64 = 1_900_000_000;

/// Plays a case that needs neither a key nor a node.
pub(crate) fn play(trial: &mut Trial<'_>, ask: &Ask) -> Result<Observation, Halt> {
    let body = trial.case.body(None, &trial.bindings)?.bytes;
    let text = String::from_utf8(body).map_err(|_| Halt::Ours("the body is not UTF-8".into()))?;
    let mut demands = Demands::of(trial)?;
    let fields = match ask.op {
        Operation::TypedDataCheck => {
            demands.if_accepted = typed_data::Facts::of(&text, ask).map(|it| it.digests());
            json!({ "request": text })
        }
        Operation::TxkitValidate => json!({ "envelope": text }),
        Operation::TxkitReview | Operation::TxkitSendCalls => {
            json!({ "envelope": text, "now": NOW })
        }
        Operation::TxkitStatus => json!({}),
        Operation::Web3mcpValidate => json!({ "manifest": text }),
        _ => {
            return Err(Halt::NotRun(
                "the harness was built without the feature `chain`".into(),
            ));
        }
    };
    let answer = request(trial, ask, fields);
    demands.judge(ask, &answer, Vec::new())
}

/// Makes the request, with the case's own fields in the place of the usual ones.
pub(crate) fn request(
    trial: &mut Trial<'_>,
    ask: &Ask,
    mut fields: Value,
) -> Result<Reply, Mishap> {
    for (key, value) in &ask.with {
        fields[key] = value.clone();
    }
    let op = name(ask.op);
    let reply = trial.wallet.ask(&op, fields)?;
    match &*reply.outcome {
        "accepted" | "refused" => Ok(reply),
        _ => Err(reply.unexpected(&op)),
    }
}

/// The protocol's word for an operation or a feature.
pub(crate) fn name(term: impl Serialize) -> String {
    json!(term).as_str().unwrap_or_default().into()
}

/// What a case asks of the answer.
pub(crate) struct Demands {
    /// `None` in an open case.
    verdict: Option<Expect>,
    /// The case's own pattern. Where either verdict will do, it is for an acceptance.
    pattern: Option<Value>,
    /// What any wallet that accepts must have understood, even in an open case.
    if_accepted: Option<Value>,
    /// The words for the witnesses.
    others: Vec<String>,
}

impl Demands {
    pub(crate) fn of(trial: &Trial<'_>) -> Result<Self, Halt> {
        Ok(Self {
            verdict: trial.case.expect(trial.standard),
            pattern: trial.case.answer(&trial.bindings)?,
            if_accepted: None,
            others: Vec::new(),
        })
    }

    /// `breaches` are those that the witnesses saw.
    pub(crate) fn judge(
        &self,
        ask: &Ask,
        answer: &Result<Reply, Mishap>,
        mut breaches: Vec<String>,
    ) -> Result<Observation, Halt> {
        let with = (!ask.with.is_empty()).then(|| format!(" with {}", json!(ask.with)));
        let sent = inert(&(name(ask.op) + &with.unwrap_or_default()), 300);
        let read = answer.as_ref().map_err(Mishap::clone);
        let (reply, fields) = match read.and_then(|it| Ok((it, it.fields::<Value>()?))) {
            Ok(read) => read,
            Err(mishap) => return Ok(mishap.observation(sent, self.words())),
        };
        let is_accepted = !reply.is_refusal();
        let is_wrong = match self.verdict {
            Some(Expect::Accept) => !is_accepted,
            Some(Expect::Refuse) => is_accepted,
            Some(Expect::Either) | None => false,
        };
        let departs = |pattern: &Option<Value>, applies: bool| match pattern {
            Some(pattern) if applies && !is_wrong => {
                pattern::mismatch(pattern, &fields).map_err(Halt::Ours)
            }
            _ => Ok(None),
        };
        let departure = departs(
            &self.pattern,
            is_accepted || self.verdict == Some(Expect::Refuse),
        )?;
        let misreading = departs(&self.if_accepted, is_accepted)?;
        // An open case with a pattern asks whether the answer matches it.
        let observed = match (&self.pattern, &departure) {
            (Some(_), None) if is_accepted && self.verdict.is_none() => "yes",
            (Some(_), Some(_)) if self.verdict.is_none() => "no",
            _ => &reply.outcome,
        };
        breaches.extend(departure);
        let finding = match misreading.zip(self.if_accepted.as_ref()) {
            Some((found, pattern)) => Some(Finding::misreading(
                format!("an answer like {pattern}"),
                format!("accepted; {found}"),
            )),
            None => (is_wrong || !breaches.is_empty()).then(|| {
                let verdict = match is_accepted {
                    true => "accepted".into(),
                    false => format!("refused: {}", reply.quote()),
                };
                breaches.insert(0, verdict);
                Finding::divergence(self.words(), breaches.join("; "))
            }),
        };
        Ok(Observation {
            observed: observed.into(),
            sent,
            finding,
            ..Observation::default()
        })
    }

    fn words(&self) -> String {
        let verdict = match self.verdict {
            Some(Expect::Accept) => "accepted",
            Some(Expect::Refuse) => "refused",
            Some(Expect::Either) | None => "refused, or accepted",
        };
        let pattern = self
            .pattern
            .iter()
            .map(|it| format!("with an answer like {it}"));
        let parts = [verdict.into()]
            .into_iter()
            .chain(pattern)
            .chain(self.others.clone());
        Vec::from_iter(parts).join(", ")
    }
}
