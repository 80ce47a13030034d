//! The operations of the profile `typed-data`.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use crate::Decision;

requests! {
    /// A request's body, to validate and hash. Where it came from plays no part.
    pub struct Check {
        /// The body, as JSON text.
        pub request: String,
    }

    /// A reference to resolve, show to the owner, sign and release.
    pub struct Sign {
        /// The envelope, as JSON text.
        pub reference: String,
        /// The key of the selected account, in hex.
        pub private_key: String,
        /// What the owner answers.
        pub decision: Decision,
        /// With the feature `clock`: the Unix time at which the request comes.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub now: Option<u64>,
        /// With the feature `clock`: the Unix time from the owner's answer on.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub decided_at: Option<u64>,
    }
}

/// The two digests of a valid request, in hex.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Digests {
    /// The EIP-712 digest.
    pub signing_digest: String,
    /// The digest that an approval is bound to.
    pub request_digest: String,
}

impl Digests {
    /// A request with these digests.
    pub fn new(signing_digest: impl Display, request_digest: impl Display) -> Self {
        Self {
            signing_digest: signing_digest.to_string(),
            request_digest: request_digest.to_string(),
        }
    }
}

/// All that the caller gets back.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Released {
    /// The `typed_data_result` of the draft.
    Result(serde_json::Value),
    /// The signature went to the producer, or may have.
    Delivery(Delivery),
}

/// What the wallet knows of a delivery.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Delivery {
    /// The producer's receipt says so.
    Accepted,
    /// The producer's receipt says so.
    Rejected,
    /// There is no valid receipt, or it says so.
    Unknown,
}
