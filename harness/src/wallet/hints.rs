//! Recognizes the usual mistakes in a new adapter.

use std::time::Instant;

use plan_conformance_reports::inert;
use serde::Deserialize;
use serde::de::IgnoredAny;

pub(super) const FORM_OF_AN_ANSWER: &str =
    "An answer is one line of UTF-8 on stdout. End it with a newline, and flush it.";

pub(crate) const NAMESPACE: &str = "The adapter runs in a network namespace with its own loopback, \
    and cannot reach a service outside. Start that service from the adapter's command, or use \
    `--network routed` without `--isolate`.";

/// Whether an adapter's words tell of a connection that could not be made.
pub(crate) fn tells_of_no_connection(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let signs = [
        "connection refused",
        "connectionrefused",
        "econnrefused",
        "network is unreachable",
        "enetunreach",
    ];
    signs.iter().any(|it| text.contains(it))
}

/// A line of log that would be an answer, but for the text before its `{`.
#[derive(Clone)]
pub(super) struct MisplacedAnswer {
    pub(super) id: u64,
    pub(super) seen_at: Instant,
    before: String,
}

impl MisplacedAnswer {
    pub(super) fn find(line: &[u8]) -> Option<Self> {
        #[derive(Deserialize)]
        struct Head {
            id: u64,
            outcome: Option<IgnoredAny>,
            profiles: Option<IgnoredAny>,
        }

        let (before, rest) = line.split_at(memchr::memchr(b'{', line)?);
        let head: Head = serde_json::from_slice(rest).ok()?;
        // A logged request has an id too.
        head.outcome.or(head.profiles).map(|_| Self {
            id: head.id,
            seen_at: Instant::now(),
            before: inert(&String::from_utf8_lossy(before), 60),
        })
    }

    pub(super) fn describe(&self) -> String {
        format!(
            "the adapter wrote \"{}\" before its answer, and a line that does not start with `{{` is log",
            self.before
        )
    }
}
