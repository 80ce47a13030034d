//! The parts of a protocol line that only `serve` and the suite see. They may change in any release.

use std::marker::PhantomData;

use serde::{Deserialize, Serialize};

use crate::{CallResult, PlanView};

/// A request with the fields `F`, whose success has the fields `A`.
#[derive(Serialize)]
pub struct Request<F, A> {
    pub op: &'static str,
    #[serde(flatten)]
    pub fields: F,
    #[serde(skip)]
    pub successes: &'static [Outcome],
    #[serde(skip)]
    answer: PhantomData<A>,
}

impl<F, A> Request<F, A> {
    pub fn new(op: &'static str, fields: F, successes: &'static [Outcome]) -> Self {
        Self {
            op,
            fields,
            successes,
            answer: PhantomData,
        }
    }
}

/// The `outcome` of an answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Accepted,
    Ok,
    Sent,
    Queued,
    Unknown,
    Refused,
    Error,
}

/// The answer to a request that may send a plan.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum SendAnswer {
    Sent {
        transaction_hash: String,
    },
    Queued {
        review: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        plan: Option<PlanView>,
    },
    Unknown {
        transaction_hash: String,
    },
    Accepted(MethodResult),
}

/// What a method of EIP-5792 gave.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct MethodResult {
    #[serde(default)]
    pub result: serde_json::Value,
}

/// An answer with no field of its own.
#[derive(Serialize, Deserialize)]
pub struct Empty {}

/// The answer to `pending_reviews`.
#[derive(Serialize, Deserialize)]
pub struct Reviews {
    #[serde(default, deserialize_with = "crate::null_as_default")]
    pub reviews: Vec<String>,
}

/// The answer to `read`.
#[derive(Serialize, Deserialize)]
pub struct Results {
    pub results: Vec<CallResult>,
}
