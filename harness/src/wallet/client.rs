//! The suite's side of the adapter protocol.

use std::borrow::Cow;
use std::fmt::Write;
use std::process::Command;
use std::time::Duration;

use plan_conformance_adapter::{Identity, PROTOCOL};
use plan_conformance_reports::inert;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::outcome::{Finding, Observation};
use crate::wallet::child::{Child, Silence};

const MAX_MESSAGE_CHARACTERS: usize = 300;

/// A running adapter that has answered `hello`.
pub(crate) struct Wallet {
    child: Child,
    identity: Identity,
    timeout: Duration,
    next_id: u64,
    /// Why the child can take no more requests, if it cannot.
    broken: Option<Mishap>,
    /// Whether its control fetch arrived, once it has made one.
    pub(crate) control: Option<Result<(), Finding>>,
}

/// Why an adapter did not come up.
#[derive(Debug)]
pub(crate) enum StartError {
    Spawn(std::io::Error),
    Hello { cause: String, log: String },
}

/// An answer that is not `error`.
pub(crate) struct Reply {
    /// `accepted`, `refused`, `ok`, `sent` or `queued`, if the adapter keeps to the protocol.
    pub(crate) outcome: String,
    /// A refusal's message, whole and raw. Show it through [`Reply::quote`].
    pub(crate) message: String,
    pub(crate) reason: Option<String>,
    line: Vec<u8>,
}

/// What came in place of a usable answer. It satisfies no case.
#[derive(Debug, Clone)]
pub(crate) struct Mishap {
    /// `crashed`, `timed out`, `garbage` or `error`.
    pub(crate) word: &'static str,
    pub(crate) detail: String,
}

#[derive(Serialize)]
struct Request<'a> {
    id: u64,
    op: &'a str,
    #[serde(flatten)]
    fields: Value,
}

#[derive(Deserialize)]
pub(crate) struct Head {
    id: u64,
    protocol: Option<u64>,
    outcome: Option<String>,
    message: Option<String>,
    reason: Option<String>,
}

impl Wallet {
    /// Starts an adapter, and greets it with the fields of `hello`.
    pub(crate) fn start(
        command: &mut Command,
        hello: Value,
        timeout: Duration,
    ) -> Result<Self, StartError> {
        let mut wallet = Self {
            child: Child::spawn(command).map_err(StartError::Spawn)?,
            identity: Identity::new("", "", [""; 0]),
            timeout,
            next_id: 1,
            broken: None,
            control: None,
        };
        let identity = wallet.exchange("hello", hello).and_then(|(head, line)| {
            match (head.protocol, head.message) {
                (Some(PROTOCOL), _) => parse(&line),
                (None, Some(message)) => Err(Mishap::garbage(quote(&message))),
                _ => Err(Mishap::garbage(format!("its `protocol` is not {PROTOCOL}"))),
            }
        });
        match identity {
            Ok(identity) => Ok(Self { identity, ..wallet }),
            Err(mishap) => Err(StartError::Hello {
                cause: mishap.detail,
                log: wallet.child.take_log(),
            }),
        }
    }

    pub(crate) fn identity(&self) -> &Identity {
        &self.identity
    }

    /// Makes one request, with the fields of the object `fields`.
    pub(crate) fn ask(&mut self, op: &str, fields: Value) -> Result<Reply, Mishap> {
        let (head, line) = self.exchange(op, fields)?;
        Reply::of(op, head, line)
    }

    pub(crate) fn broken(&self) -> Option<&Mishap> {
        self.broken.as_ref()
    }

    pub(crate) fn child(&self) -> &Child {
        &self.child
    }

    pub(crate) fn dismiss(self) {
        self.child.dismiss();
    }

    fn exchange(&mut self, op: &str, fields: Value) -> Result<(Head, Vec<u8>), Mishap> {
        if let Some(mishap) = &self.broken {
            return Err(mishap.clone());
        }
        let id = self.next_id;
        self.next_id += 1;
        let request = Request { id, op, fields };
        let answer = (self.child.exchange(ascii_line(request), self.timeout))
            .map_err(|silence| Mishap::of(&silence, op, self.timeout))
            .and_then(|line| match parse::<Head>(&line)? {
                head if head.id == id => Ok((head, line)),
                head => Err(Mishap::garbage(format!(
                    "it answered id {}, not {id}",
                    head.id
                ))),
            });
        // After any of these, the next line could be a late answer to this request.
        self.broken = answer.as_ref().err().cloned();
        answer
    }
}

impl Reply {
    pub(crate) fn of(op: &str, head: Head, line: Vec<u8>) -> Result<Self, Mishap> {
        let message = head.message.unwrap_or_default();
        match head.outcome {
            None => Err(Mishap::garbage(format!(
                "the answer to `{op}` has no `outcome`"
            ))),
            Some(outcome) if outcome == "error" => Err(Mishap {
                word: "error",
                detail: format!(
                    "the adapter answered `{op}` with an error: {}",
                    quote(&message)
                ),
            }),
            Some(outcome) => Ok(Self {
                outcome,
                message,
                reason: head.reason,
                line,
            }),
        }
    }

    pub(crate) fn is_refusal(&self) -> bool {
        self.outcome == "refused"
    }

    /// The other fields of the answer.
    pub(crate) fn fields<T: DeserializeOwned>(&self) -> Result<T, Mishap> {
        parse(&self.line)
    }

    /// The start of the message, safe to show.
    pub(crate) fn quote(&self) -> String {
        quote(&self.message)
    }

    /// For an outcome that `op` does not have.
    pub(crate) fn unexpected(&self, op: &str) -> Mishap {
        Mishap::garbage(format!("{} is no outcome of `{op}`", quote(&self.outcome)))
    }
}

impl Mishap {
    pub(crate) fn garbage(detail: impl Into<String>) -> Self {
        Self {
            word: "garbage",
            detail: detail.into(),
        }
    }

    pub(crate) fn is_hang(&self) -> bool {
        self.word == "timed out"
    }

    /// The run of a case that this ended.
    pub(crate) fn observation(self, sent: String, expected: impl Into<String>) -> Observation {
        Observation {
            observed: self.word.into(),
            sent,
            finding: Some(Finding::breakdown(expected, self.detail)),
            ..Observation::default()
        }
    }

    fn of(silence: &Silence, op: &str, timeout: Duration) -> Self {
        let (word, detail) = match silence {
            Silence::Exited(status) => ("crashed", format!("the adapter ended ({status})")),
            Silence::ClosedStdout => ("crashed", "the adapter closed its stdout".into()),
            Silence::TimedOut => (
                "timed out",
                format!("the adapter was silent for {timeout:?}"),
            ),
            Silence::LineTooLong => ("garbage", "the adapter wrote a line of over 64 MiB".into()),
            Silence::LogTooLong => ("garbage", "the adapter wrote over 256 MiB of log".into()),
            Silence::Interrupted => ("error", "the run was interrupted".into()),
        };
        Self {
            word,
            detail: format!("no answer to `{op}`: {detail}"),
        }
    }
}

/// Text from the wallet, cut short and safe to show.
pub(crate) fn quote(text: &str) -> String {
    format!("\"{}\"", inert(text, MAX_MESSAGE_CHARACTERS))
}

pub(crate) fn parse<T: DeserializeOwned>(line: &[u8]) -> Result<T, Mishap> {
    serde_json::from_slice(&without_half_pairs(line)).map_err(|cause| {
        let start = String::from_utf8_lossy(&line[..line.len().min(120)]);
        let (cause, start) = (inert(&cause.to_string(), 200), inert(start.trim_end(), 100));
        Mishap::garbage(format!("the answer breaks the protocol ({cause}): {start}"))
    })
}

/// JavaScript cuts text between the halves of a surrogate pair, even in its own messages. JSON
/// allows the escape that is left, and serde_json does not.
fn without_half_pairs(line: &[u8]) -> Cow<'_, [u8]> {
    let unit = |at: usize| {
        let digits = line.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let (mut mended, mut next) = (Cow::Borrowed(line), 0);
    for at in memchr::memchr_iter(b'\\', line) {
        if at < next {
            continue;
        }
        next = at + 2;
        match (unit(at), unit(at + 6)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => next = at + 12,
            (Some(0xd800..0xe000), _) => mended.to_mut()[at + 2..at + 6].copy_from_slice(b"fffd"),
            _ => {}
        }
    }
    mended
}

/// ASCII reads the same whatever encoding the adapter's runtime assumes for stdin.
fn ascii_line(request: Request<'_>) -> Vec<u8> {
    let mut line = serde_json::to_string(&request).expect("a JSON value always serializes");
    drop(request);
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
