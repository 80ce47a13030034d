use std::io::{self, BufRead, Read as _, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::wire::Outcome;
use crate::{Adapter, Failure, MAX_LINE_BYTES, PROTOCOL};

/// Answers the suite on stdin and stdout, until stdin closes.
///
/// # Errors
/// Fails if a line is not a request, or if stdin or stdout breaks.
pub fn serve(adapter: impl Adapter) -> io::Result<()> {
    serve_on(adapter, io::stdin().lock(), io::stdout())
}

/// Like [`serve`], on streams of your choice.
///
/// # Errors
/// Fails if a line is not a request, or if a stream breaks.
pub fn serve_on(
    mut adapter: impl Adapter,
    mut input: impl BufRead,
    mut output: impl Write,
) -> io::Result<()> {
    for number in 1_u64.. {
        let mut line = Vec::new();
        let limit = MAX_LINE_BYTES as u64 + 1;
        if input.by_ref().take(limit).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        let invalid = |cause: &dyn std::fmt::Display| {
            let message = format!("input line {number} is not a request: {cause}");
            io::Error::new(io::ErrorKind::InvalidData, message)
        };
        if line.len() > MAX_LINE_BYTES && !line.ends_with(b"\n") {
            return Err(invalid(&"it is longer than 64 MiB"));
        }
        if line.trim_ascii().is_empty() {
            continue;
        }
        let Head { id, op } = serde_json::from_slice(&line).map_err(|cause| invalid(&cause))?;
        let (op, bytes) = (&*op, &*line);
        let mut reply = crate::dispatch(&mut adapter, &Line { id, op, bytes })?;
        reply.push(b'\n');
        // One write, so that the wallet's own logging cannot land inside the line.
        output.write_all(&reply)?;
        output.flush()?;
    }
    Ok(())
}

// Read apart from the rest: serde's tagged enums lose their numbers
// when a user's build turns on serde_json's `arbitrary_precision`.
#[derive(Deserialize)]
struct Head {
    id: u64,
    op: String,
}

#[derive(Serialize)]
struct Reply<T> {
    id: u64,
    #[serde(flatten)]
    marker: Option<Marker>,
    #[serde(flatten)]
    body: T,
}

/// The field that marks a success. `hello` has no outcome, and a send has it in its body.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Marker {
    Protocol(u64),
    Outcome(Outcome),
}

/// One request, as it was read.
pub(crate) struct Line<'a> {
    id: u64,
    pub(crate) op: &'a str,
    bytes: &'a [u8],
}

impl Line<'_> {
    pub(crate) fn fields<F: DeserializeOwned>(&self) -> Result<F, Failure> {
        serde_json::from_slice(self.bytes)
            .map_err(|cause| Failure::error(format!("malformed request: {cause}")))
    }

    pub(crate) fn reply<A: Serialize>(
        &self,
        successes: &[Outcome],
        result: Result<A, Failure>,
    ) -> serde_json::Result<Vec<u8>> {
        let id = self.id;
        let marker = match (&result, successes) {
            (Err(_), _) | (Ok(_), [Outcome::Sent, ..]) => None,
            (Ok(_), &[usual, ..]) => Some(Marker::Outcome(usual)),
            (Ok(_), []) => Some(Marker::Protocol(PROTOCOL)),
        };
        match result {
            Ok(body) => serde_json::to_vec(&Reply { id, marker, body }),
            Err(body) => serde_json::to_vec(&Reply { id, marker, body }),
        }
    }
}
