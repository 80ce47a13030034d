//! Plays the request on which a case of a sibling contract is judged.
//!
//! The answer stays JSON, since the case states what it must hold as a JSON pattern.

use std::collections::BTreeMap;

use plan_conformance_adapter::wire::Request;
use plan_conformance_reports::inert;
use serde::Serialize;
use serde_json::{Value, json};

use super::trial::Trial;
use crate::judge::evidence::Evidence;
use crate::judge::pattern;
use crate::judge::verdict::{self, AnswerFaults};
use crate::outcome::{Observed, Stop};
use crate::wallet::client::JsonReply;

/// A request of any operation, with the case's own fields in it.
pub(super) struct Question {
    pub(super) request: Request<Value, ()>,
}

impl Question {
    /// The fields of `with` replace those of `usual`.
    pub(super) fn new<A>(
        usual: Request<impl Serialize, A>,
        with: &BTreeMap<String, Value>,
    ) -> Self {
        let mut fields = json!(usual.fields);
        for (key, value) in with {
            fields[key] = value.clone();
        }
        let request = Request::new(usual.op, fields, usual.successes);
        Self { request }
    }
}

/// The case's body, for an operation that takes it as text.
pub(super) fn body_text(trial: &Trial<'_>) -> Result<String, Stop> {
    String::from_utf8(trial.staged.body(None)?)
        .map_err(|_| Stop::SuiteError("the body is not UTF-8".into()))
}

pub(super) fn play(trial: &mut Trial<'_>, question: Question) -> Result<(), Stop> {
    play_and_check(trial, question, |_, _| Ok(AnswerFaults::default()))
}

/// Like [`play`], with a further check that the contract makes of every answer.
pub(super) fn play_and_check(
    trial: &mut Trial<'_>,
    question: Question,
    check: impl FnOnce(&JsonReply, &Evidence) -> Result<AnswerFaults, Stop>,
) -> Result<(), Stop> {
    let expected = trial.expectation()?;
    let (answer, evidence) =
        trial.watch(&expected, |wallet| wallet.ask_for_json(question.request))?;
    let mut faults = check(&answer, &evidence)?;
    let (reply, fields) = &answer;
    trial.observation.observed = Some(reply.observed());
    if let Some(pattern) = expected.pattern_for(reply) {
        trial.observation.answer = judged_words(pattern, fields);
        let mismatch = pattern::mismatch(pattern, fields)?;
        // An open case with a pattern asks whether the answer matches it.
        if expected.verdict.is_none() {
            trial.observation.observed =
                Some(mismatch.as_ref().map_or(Observed::Yes, |_| Observed::No));
        }
        faults.divergences.extend(mismatch);
    }
    Ok(verdict::judge(&expected, reply, &evidence, faults)?)
}

/// The words of an answer that `pattern` is about, such as `action: warn`.
fn judged_words(pattern: &Value, fields: &Value) -> Option<String> {
    let word = |key: &String| {
        let word = fields[key].as_str().filter(|it| it.len() <= 40)?;
        Some(format!("{key}: {}", inert(word, 40)))
    };
    let words = Vec::from_iter(pattern.as_object()?.keys().filter_map(word));
    (!words.is_empty()).then(|| words.join(", "))
}
