//! Lets a fuzz target reach the harness's own reader of protocol lines.

use std::sync::mpsc;

use parking_lot::Mutex;
use plan_conformance_adapter::Resolved;
use plan_conformance_adapter::wire::Outcome;

use crate::wallet::child::read_answers;
use crate::wallet::line::Answer;

/// Reads `output` as an adapter's stdout, and gives what a user would be shown of each answer.
pub fn read_output(output: &[u8]) -> Vec<String> {
    // An answer takes at least a byte, so the reader never waits for room.
    let (sender, lines) = mpsc::sync_channel(output.len());
    read_answers(output, &sender, &Mutex::default());
    let shown = lines.try_iter().flatten().flat_map(|line| {
        let answer = match Answer::parse(line) {
            Ok(answer) => answer,
            Err(error) => return [Some(error.detail), None],
        };
        let as_resolve = match answer.reply::<Resolved>("resolve", &[Outcome::Accepted]) {
            Ok(reply) => reply.refusal().map(ToString::to_string),
            Err(error) => Some(error.detail),
        };
        [answer.identity().err().map(|it| it.detail), as_resolve]
    });
    shown.flatten().collect()
}
