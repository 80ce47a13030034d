//! Plays the cases of Web3MCP.

#[cfg(feature = "chain")]
mod host;
mod questions;

use crate::outcome::Stop;
use crate::play::ask;
use crate::play::trial::Trial;

pub(super) fn play(trial: &mut Trial<'_>) -> Result<(), Stop> {
    let ask = trial.staged.case.judged_request(&trial.staged.bindings)?;
    let question = questions::of(trial, &ask)?;
    // A build without the feature `chain` refuses to start a run that needs a node.
    #[cfg(feature = "chain")]
    if trial.staged.case.kind().needs_chain() {
        return host::play(trial, question);
    }
    ask::play(trial, question)
}
