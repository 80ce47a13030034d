//! Writes a request as a line, and reads a line as an answer.

use std::borrow::Cow;
use std::fmt::Write;

use plan_conformance_adapter::wire::{Outcome, Request};
use plan_conformance_adapter::{Identity, PROTOCOL};
use plan_conformance_reports::inert;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::outcome::{AdapterError, Breakdown, Refusal, Reply, quote};

/// An answer, of which only the fields that all operations share are read so far.
#[derive(Deserialize)]
pub(crate) struct Answer {
    pub(super) id: u64,
    protocol: Option<u64>,
    outcome: Option<String>,
    message: Option<String>,
    reason: Option<String>,
    /// Of any type, since an older adapter may use the name for another thing.
    code: Option<serde_json::Value>,
    #[serde(skip)]
    line: Vec<u8>,
}

impl Answer {
    pub(crate) fn parse(line: Vec<u8>) -> Result<Self, AdapterError> {
        parse(&line).map(|head: Self| Self { line, ..head })
    }

    /// Reads it as the answer to `hello`.
    pub(crate) fn identity(&self) -> Result<Identity, AdapterError> {
        match (self.protocol, &self.message) {
            (Some(PROTOCOL), _) => self.fields(),
            (None, Some(message)) => Err(garbage(quote(message))),
            _ => Err(garbage(format!("its `protocol` is not {PROTOCOL}"))),
        }
    }

    /// Reads it as the answer to `op`, which succeeds with one of the outcomes `successes`.
    pub(crate) fn reply<A: DeserializeOwned>(
        &self,
        op: &str,
        successes: &[Outcome],
    ) -> Result<Reply<A>, AdapterError> {
        let Some(word) = &self.outcome else {
            return Err(garbage(format!("the answer to `{op}` has no `outcome`")));
        };
        let (message, reason) = (
            self.message.clone().unwrap_or_default(),
            self.reason.clone(),
        );
        match serde_json::from_value(word.as_str().into()) {
            Ok(Outcome::Refused) => Ok(Reply::Refused(Refusal {
                message,
                reason,
                code: self.code.as_ref().and_then(|it| it.as_i64()),
                is_implied: false,
            })),
            Ok(Outcome::Error) => Err(AdapterError {
                kind: Breakdown::Error,
                detail: format!(
                    "the adapter answered `{op}` with an error: {}",
                    quote(&message)
                ),
                message: Some(message),
            }),
            Ok(outcome) if successes.contains(&outcome) => self.fields().map(Reply::Accepted),
            _ => Err(garbage(format!(
                "{} is not an outcome of `{op}`",
                quote(word)
            ))),
        }
    }

    pub(super) fn fields<T: DeserializeOwned>(&self) -> Result<T, AdapterError> {
        parse(&self.line)
    }
}

pub(super) fn garbage(detail: String) -> AdapterError {
    AdapterError::new(Breakdown::Garbage, detail)
}

fn parse<T: DeserializeOwned>(line: &[u8]) -> Result<T, AdapterError> {
    serde_json::from_slice(&without_half_pairs(line)).map_err(|cause| {
        let start = String::from_utf8_lossy(&line[..line.len().min(120)]);
        let (cause, start) = (inert(&cause.to_string(), 200), inert(start.trim_end(), 100));
        garbage(format!("the answer breaks the protocol ({cause}): {start}"))
    })
}

/// JavaScript cuts text between the halves of a surrogate pair, even in its own messages. JSON
/// allows the escape that is left, and serde_json does not.
fn without_half_pairs(line: &[u8]) -> Cow<'_, [u8]> {
    let unit = |at: usize| {
        let digits = line.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let (mut repaired, mut next) = (Cow::Borrowed(line), 0);
    for at in memchr::memchr_iter(b'\\', line) {
        if at < next {
            continue;
        }
        next = at + 2;
        match (unit(at), unit(at + 6)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => next = at + 12,
            (Some(0xd800..0xe000), _) => repaired.to_mut()[at + 2..at + 6].copy_from_slice(b"fffd"),
            _ => {}
        }
    }
    repaired
}

/// ASCII reads the same whatever encoding the adapter's runtime assumes for stdin.
pub(super) fn encode<F: Serialize, A>(id: u64, request: Request<F, A>) -> Vec<u8> {
    #[derive(Serialize)]
    struct Line<R> {
        id: u64,
        #[serde(flatten)]
        request: R,
    }

    let mut line =
        serde_json::to_string(&Line { id, request }).expect("a request always serializes");
    if !line.is_ascii() {
        line = line
            .encode_utf16()
            .fold(String::new(), |mut escaped, unit| {
                match u8::try_from(unit) {
                    Ok(byte @ ..0x80) => escaped.push(byte.into()),
                    _ => drop(write!(escaped, "\\u{unit:04x}")),
                }
                escaped
            });
    }
    line.push('\n');
    line.into_bytes()
}
