//! An error that an agent can branch on.

use std::fmt::Display;

use serde::Serialize;
use serde_json::{Value, json};

#[derive(Serialize)]
pub(crate) struct Refusal {
    code: &'static str,
    message: String,
    data: Value,
}

impl Refusal {
    pub(crate) fn new(code: &'static str, message: impl Display, data: Value) -> Self {
        Self {
            code,
            message: message.to_string(),
            data,
        }
    }

    pub(crate) fn invalid(cause: impl Display) -> Self {
        Self::new("invalid_input", cause, json!({}))
    }
}
