use std::io::{self, BufRead, Read as _, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Adapter, CallResult, Failure, MAX_LINE_BYTES, PROTOCOL};

/// Answers the suite on stdin and stdout, until stdin closes.
///
/// # Errors
/// Fails if a line is no request, or if stdin or stdout breaks.
pub fn serve(adapter: impl Adapter) -> io::Result<()> {
    serve_on(adapter, io::stdin().lock(), io::stdout())
}

/// Like [`serve`], on streams of your choice.
///
/// # Errors
/// Fails if a line is no request, or if a stream breaks.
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
            let message = format!("input line {number} is no request: {cause}");
            io::Error::new(io::ErrorKind::InvalidData, message)
        };
        if line.len() > MAX_LINE_BYTES && !line.ends_with(b"\n") {
            return Err(invalid(&"it is longer than 64 MiB"));
        }
        if line.trim_ascii().is_empty() {
            continue;
        }
        let Head { id, op } = serde_json::from_slice(&line).map_err(|cause| invalid(&cause))?;
        let mut reply = answer(&mut adapter, id, &op, &line)?;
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

/// The field that marks a success, where the body does not bring its own.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Marker {
    Protocol(u64),
    Outcome(&'static str),
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum List {
    Reviews(Vec<String>),
    Results(Vec<CallResult>),
}

fn answer(adapter: &mut impl Adapter, id: u64, op: &str, line: &[u8]) -> io::Result<Vec<u8>> {
    let hello = Some(Marker::Protocol(PROTOCOL));
    let accepted = Some(Marker::Outcome("accepted"));
    let ok = Some(Marker::Outcome("ok"));
    match op {
        "hello" => reply(id, hello, call(line, |it| adapter.hello(it))),
        "resolve" => reply(id, accepted, call(line, |it| adapter.resolve(it))),
        "connect" => reply(id, ok, call(line, |it| adapter.connect(it))),
        "set_policy" => reply(id, ok, call(line, |it| adapter.set_policy(it))),
        "simulate" => reply(id, ok, call(line, |it| adapter.simulate(it))),
        "send" => reply(id, None, call(line, |it| adapter.send(it))),
        "review" => reply(id, None, call(line, |it| adapter.review(it))),
        "pending_reviews" => reply(id, ok, adapter.pending_reviews().map(List::Reviews)),
        "read" => reply(id, ok, call(line, |it| adapter.read(it)).map(List::Results)),
        "typed_data_check" => reply(id, accepted, call(line, |it| adapter.typed_data_check(it))),
        "typed_data_sign" => reply(id, accepted, call(line, |it| adapter.typed_data_sign(it))),
        "txkit_validate" => reply(id, accepted, call(line, |it| adapter.txkit_validate(it))),
        "txkit_review" => reply(id, accepted, call(line, |it| adapter.txkit_review(it))),
        "txkit_send_calls" => reply(id, accepted, call(line, |it| adapter.txkit_send_calls(it))),
        "txkit_status" => reply(id, accepted, call(line, |it| adapter.txkit_status(it))),
        "web3mcp_validate" => reply(id, accepted, call(line, |it| adapter.web3mcp_validate(it))),
        "web3mcp_connect" => reply(id, accepted, call(line, |it| adapter.web3mcp_connect(it))),
        "web3mcp_discover" => reply(id, accepted, call(line, |it| adapter.web3mcp_discover(it))),
        "web3mcp_tools" => reply(id, accepted, adapter.web3mcp_tools()),
        "web3mcp_read" => reply(id, accepted, call(line, |it| adapter.web3mcp_read(it))),
        "web3mcp_prepare" => reply(id, accepted, call(line, |it| adapter.web3mcp_prepare(it))),
        "web3mcp_hand_off" => reply(id, accepted, adapter.web3mcp_hand_off()),
        _ => reply::<()>(id, None, Err(Failure::unknown_operation(op))),
    }
}

fn call<R: DeserializeOwned, T>(
    line: &[u8],
    operation: impl FnOnce(&R) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let request = serde_json::from_slice(line)
        .map_err(|cause| Failure::error(format!("malformed request: {cause}")))?;
    operation(&request)
}

fn reply<T: Serialize>(
    id: u64,
    marker: Option<Marker>,
    result: Result<T, Failure>,
) -> io::Result<Vec<u8>> {
    Ok(match result {
        Ok(body) => serde_json::to_vec(&Reply { id, marker, body }),
        Err(body) => serde_json::to_vec(&Reply {
            id,
            marker: None,
            body,
        }),
    }?)
}
