//! The operations of the profile `txkit`.

use serde::Serialize;
use serde_json::Value;

/// The `reason` of a refusal that calls a kind reserved, and not unknown.
pub const RESERVED_KIND: &str = "reserved_kind";

requests! {
    /// An envelope to validate.
    pub struct Validate {
        /// The envelope, as JSON text.
        pub envelope: String,
    }

    /// An envelope that comes to a wallet.
    pub struct Offer {
        /// The envelope, as JSON text.
        pub envelope: String,
        /// The Unix time that the wallet must take for the present.
        pub now: u64,
    }

    /// What has become of a batch.
    pub struct Batch {
        /// For each call, `pending`, `abandoned` (it will never be submitted), `succeeded` or `reverted`.
        pub calls: Vec<String>,
    }
}

/// A valid envelope.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Valid {
    /// With the feature `echo`: the envelope as the validator hands it on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub envelope: Option<Value>,
}

/// What a wallet makes of a valid envelope, with no allow list and no trusted producer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Assessment {
    /// What it does.
    pub action: Action,
    /// Those of its reasons that have a name here.
    pub concerns: Vec<Concern>,
}

impl Assessment {
    /// A wallet does `action`, and tells its owner of `concerns`.
    pub fn new(action: Action, concerns: impl IntoIterator<Item = Concern>) -> Self {
        let concerns = concerns.into_iter().collect();
        Self { action, concerns }
    }
}

/// What a wallet does with an envelope, from the mildest on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Action {
    /// It asks for the usual confirmation.
    Allow,
    /// It warns, and the owner can still sign.
    Warn,
    /// The owner cannot sign.
    Block,
}

/// A reason to warn or to block.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Concern {
    /// No signature shows who made the envelope.
    UnsignedProducer,
    /// Nothing confirms the origin.
    OriginUnverified,
    /// The origin is not what it claims.
    OriginMismatch,
    /// A call is a delegatecall.
    Delegatecall,
    /// An approval has no bound.
    UnlimitedApproval,
    /// The calls do not do what the metadata says.
    MovementMismatch,
    /// The present is outside the envelope's validity.
    OutsideValidity,
    /// Two fields name different chains.
    ChainMismatch,
    /// The action is `other`.
    UnclearAction,
}

/// The request that an envelope maps to.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SendCalls {
    /// The one parameter of `wallet_sendCalls`.
    pub request: Value,
}

impl SendCalls {
    /// A mapping to this parameter.
    pub fn new(request: Value) -> Self {
        Self { request }
    }
}

/// The status that a consumer reports for a batch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Status {
    /// The code.
    pub status: u16,
}

impl Status {
    /// The status with this code.
    pub fn new(status: u16) -> Self {
        Self { status }
    }
}
