//! Plays the cases of typed-data requests.

mod facts;
#[cfg(feature = "chain")]
mod release;
#[cfg(feature = "chain")]
mod sign;

use plan_conformance_adapter::request;
use plan_conformance_adapter::typed_data::Check;
use plan_conformance_cases::format::Ask;
use plan_conformance_cases::profiles::typed_data::{EIP712_ONLY, Operation};
use serde_json::json;

use crate::judge::pattern;
use crate::judge::verdict::AnswerFaults;
use crate::outcome::{Finding, Stop};
use crate::play::ask::{self, Question};
use crate::play::trial::Trial;
use facts::Facts;

pub(super) fn play(trial: &mut Trial<'_>) -> Result<(), Stop> {
    let ask = trial.staged.case.judged_request(&trial.staged.bindings)?;
    match ask.op {
        Operation::TypedDataCheck => check(trial, &ask),
        #[cfg(feature = "chain")]
        Operation::TypedDataSign => sign::play(trial, &ask),
        #[cfg(not(feature = "chain"))]
        Operation::TypedDataSign => Err(crate::play::trial::needs_feature_chain()),
    }
}

/// A wallet that accepts the request must give its true digests, even in an open case.
fn check(trial: &mut Trial<'_>, ask: &Ask<Operation>) -> Result<(), Stop> {
    let body = ask::body_text(trial)?;
    let mut digests = Facts::of(&body, ask.signing_digest.clone()).map(|it| it.digests());
    if trial.wallet.identity.has_feature(EIP712_ONLY.name) {
        digests = digests.map(|it| json!({ "signing_digest": it["signing_digest"] }));
        // A case's own pattern is about the request's digest.
        trial.ignores_pattern = true;
    }
    let question = Question::new(request::typed_data_check(Check::new(body)), &ask.with);
    ask::play_and_check(trial, question, |(reply, fields), _| {
        let mut faults = AnswerFaults::default();
        if let Some(digests) = digests.filter(|_| reply.accepted().is_some()) {
            faults.misreading = pattern::mismatch(&digests, fields)?.map(|found| {
                Finding::misreading(
                    format!("an answer like {digests}"),
                    format!("accepted; {found}"),
                )
            });
        }
        Ok(faults)
    })
}
