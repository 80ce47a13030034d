use std::fmt::{self, Display};

use serde::Serialize;

use crate::wire::Outcome;

/// Why an operation gave no result: the wallet said no, or the adapter broke.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Failure {
    outcome: Outcome,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<i64>,
}

impl Failure {
    /// The wallet refused. Pass on its own message: some cases look at it.
    pub fn refused(message: impl Display) -> Self {
        Self {
            outcome: Outcome::Refused,
            message: message.to_string(),
            reason: None,
            code: None,
        }
    }

    /// The wallet refused, and told the agent that the reference has expired.
    pub fn expired(message: impl Display) -> Self {
        Self::refused(message).with_reason("expired")
    }

    /// Names the cause, where the protocol has a word for it, such as
    /// [`RESERVED_KIND`](crate::txkit::RESERVED_KIND).
    #[must_use]
    pub fn with_reason(mut self, reason: &'static str) -> Self {
        self.reason = Some(reason);
        self
    }

    /// Adds the code of the wallet's JSON-RPC error, for the profile `calls`.
    #[must_use]
    pub fn with_code(mut self, code: i64) -> Self {
        self.code = Some(code);
        self
    }

    /// The adapter broke. This fails the case, and never counts as a refusal.
    pub fn error(message: impl Display) -> Self {
        Self {
            outcome: Outcome::Error,
            ..Self::refused(message)
        }
    }

    pub(crate) fn unknown_operation(operation: &str) -> Self {
        Self::error(format!("the adapter does not implement `{operation}`"))
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.outcome.serialize(&mut *f)?;
        write!(f, ": {}", self.message)
    }
}

impl std::error::Error for Failure {}
