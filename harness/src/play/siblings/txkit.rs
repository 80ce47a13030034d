//! Plays the cases of txKit.

use plan_conformance_adapter::request;
use plan_conformance_adapter::txkit::{Batch, Offer, Validate};
use plan_conformance_cases::format::Ask;
use plan_conformance_cases::profiles::txkit::Operation;

use crate::outcome::Stop;
use crate::play::ask::{self, Question};
use crate::play::trial::Trial;

/// The wallet's present, unless the case gives another: March 2030.
const NOW: u64 = 1_900_000_000;

pub(super) fn play(trial: &mut Trial<'_>) -> Result<(), Stop> {
    let Ask { op, with, .. } = &trial.staged.case.judged_request(&trial.staged.bindings)?;
    let envelope = ask::body_text(trial)?;
    let question = match op {
        Operation::TxkitValidate => {
            Question::new(request::txkit_validate(Validate::new(envelope)), with)
        }
        Operation::TxkitReview => {
            Question::new(request::txkit_review(Offer::new(envelope, NOW)), with)
        }
        Operation::TxkitSendCalls => {
            Question::new(request::txkit_send_calls(Offer::new(envelope, NOW)), with)
        }
        Operation::TxkitStatus => Question::new(request::txkit_status(Batch::new([])), with),
    };
    ask::play(trial, question)
}
