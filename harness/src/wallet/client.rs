//! The suite's side of the adapter protocol.

use std::time::Duration;

use plan_conformance_adapter::wire::Request;
use plan_conformance_adapter::{Hello, Identity};
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use super::child::Child;
use super::line::{self, Answer};
use super::output::{Listener, Output};
use crate::outcome::{AdapterError, Finding, Reply};
use crate::trace;

/// A reply that a case matches against a JSON pattern, with all its fields as they came.
pub(crate) type JsonReply = (Reply<IgnoredAny>, Value);

/// A cache that outlives a block of a fast chain is a fault, and not a design.
const MAX_CACHE_MS: u64 = 1000;

/// How long the suite waits between two sends of a case, so that the wallet's cache is empty.
pub(crate) fn cache_time(wallet: &Identity) -> Duration {
    Duration::from_millis(wallet.cache_ms.unwrap_or(0).min(MAX_CACHE_MS))
}

/// A running adapter.
pub(crate) struct Wallet {
    pub(crate) child: Child,
    /// Its answer to `hello`.
    pub(crate) identity: Identity,
    /// Whether its control fetch arrived, once it has made one.
    pub(crate) control_fetch: Option<Result<(), Finding>>,
    pub(crate) timeout: Duration,
    /// Set once the wallet has been given a key.
    listener: Option<Listener>,
    next_id: u64,
    broken: Option<AdapterError>,
}

impl Wallet {
    /// Call [`Wallet::greet`] next.
    pub(super) fn new(child: Child, timeout: Duration) -> Self {
        let identity = Identity::new("", "", [""; 0]);
        Self {
            child,
            identity,
            control_fetch: None,
            timeout,
            listener: None,
            next_id: 1,
            broken: None,
        }
    }

    pub(super) fn greet(&mut self, hello: &Hello) -> Result<(), AdapterError> {
        self.identity = self
            .exchange(Request::<_, ()>::new("hello", hello, &[]))?
            .identity()?;
        Ok(())
    }

    pub(crate) fn ask<A: DeserializeOwned>(
        &mut self,
        request: Request<impl Serialize, A>,
    ) -> Result<Reply<A>, AdapterError> {
        let Request { op, successes, .. } = request;
        self.exchange(request)?.reply(op, successes)
    }

    pub(crate) fn ask_for_json<A>(
        &mut self,
        request: Request<Value, A>,
    ) -> Result<JsonReply, AdapterError> {
        let Request { op, successes, .. } = request;
        let answer = self.exchange(request)?;
        Ok((answer.reply(op, successes)?, answer.fields()?))
    }

    /// From now on, `listener` reads the wallet's log and its answers.
    #[cfg_attr(
        not(feature = "chain"),
        allow(dead_code, reason = "only a chain gives it a key")
    )]
    pub(crate) fn report_to(&mut self, listener: Listener) {
        self.child.report_log_to(&listener);
        self.listener = Some(listener);
    }

    /// Why the child can take no more requests, if it cannot.
    pub(crate) fn broken(&self) -> Option<&AdapterError> {
        self.broken.as_ref()
    }

    fn exchange<A>(&mut self, request: Request<impl Serialize, A>) -> Result<Answer, AdapterError> {
        if let Some(error) = &self.broken {
            return Err(error.clone());
        }
        let (id, op) = (self.next_id, request.op);
        self.next_id += 1;
        let request = line::encode(id, request);
        trace::note("suite -> wallet", || &request);
        let line = self.child.exchange(id, request, self.timeout);
        self.child.flush_log();
        trace::note("wallet -> suite", || match &line {
            Ok(line) => &line[..],
            Err(error) => error.detail.as_bytes(),
        });
        // Glue may echo the key of a `connect`, and a `resolve` answers with many MiB of its input.
        if let (Some(listener), Ok(line)) = (&self.listener, &line)
            && !["connect", "resolve"].contains(&op)
        {
            listener(Output::Answer, line);
        }
        let answer = line
            .map_err(|it| AdapterError::new(it.kind, format!("no answer to `{op}`: {}", it.detail)))
            .and_then(|bytes| match Answer::parse(bytes)? {
                answer if answer.id == id => Ok(answer),
                answer => Err(line::garbage(format!(
                    "it answered id {}, not {id}",
                    answer.id
                ))),
            });
        // After any of these errors, the next line could be a late answer to this request.
        self.broken = answer.as_ref().err().cloned();
        answer
    }
}
