//! Lets a fuzz target reach the harness's own reader of protocol lines.

use std::sync::{Mutex, mpsc};

use plan_conformance_adapter::Identity;

use super::probe::{Answer, interpret};
use crate::wallet::child::read_answers;
use crate::wallet::client::{Reply, parse};

/// Reads `output` as an adapter's stdout, and gives what a user would be shown of each answer.
pub fn read_output(output: &[u8]) -> Vec<String> {
    // An answer takes at least a byte, so the reader never waits for room.
    let (sender, lines) = mpsc::sync_channel(output.len());
    read_answers(output, &sender, &Mutex::default());
    let shown = lines.try_iter().flatten().flat_map(|line| {
        let as_hello = parse::<Identity>(&line).err().map(|mishap| mishap.detail);
        let reply = parse(&line).and_then(|head| Reply::of("resolve", head, line));
        let quote = reply.as_ref().ok().map(Reply::quote);
        let as_resolve = match reply.and_then(interpret) {
            Ok(Answer::Refused(_)) => quote,
            Ok(_) => None,
            Err(mishap) => Some(mishap.detail),
        };
        [as_hello, as_resolve]
    });
    shown.flatten().collect()
}
