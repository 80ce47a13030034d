use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Profile;

/// One request to the implementation of a sibling contract.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Ask {
    /// The operation. It gets the case's body, if it takes one.
    pub op: Operation,
    /// Fields of the request, beside or in place of the usual ones.
    #[serde(default)]
    pub with: BTreeMap<String, Value>,
    /// A typed-data request's EIP-712 digest, from which its other values are worked out.
    pub signing_digest: Option<String>,
}

/// An operation of the protocol.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the protocol's reference describes them")]
pub enum Operation {
    TypedDataCheck,
    TypedDataSign,
    TxkitValidate,
    TxkitReview,
    TxkitSendCalls,
    TxkitStatus,
    Web3mcpValidate,
    Web3mcpDiscover,
    Web3mcpTools,
    Web3mcpRead,
    Web3mcpPrepare,
    Web3mcpHandOff,
}

impl Operation {
    /// What a case of `profile` asks, unless it says otherwise.
    pub(crate) fn usual(profile: Profile) -> Option<Self> {
        match profile {
            Profile::TypedData => Some(Self::TypedDataCheck),
            Profile::Txkit => Some(Self::TxkitValidate),
            Profile::Web3mcp => Some(Self::Web3mcpValidate),
            _ => None,
        }
    }

    /// The profile that it belongs to.
    pub fn profile(self) -> Profile {
        use Operation::*;
        match self {
            TypedDataCheck | TypedDataSign => Profile::TypedData,
            TxkitValidate | TxkitReview | TxkitSendCalls | TxkitStatus => Profile::Txkit,
            _ => Profile::Web3mcp,
        }
    }

    /// Whether it only validates the body.
    pub fn is_validation(self) -> bool {
        Self::usual(self.profile()) == Some(self)
    }

    /// The feature that an adapter declares if it has the operation.
    pub fn feature(self) -> Option<Feature> {
        use Operation::*;
        match self {
            TypedDataCheck | TypedDataSign | TxkitValidate | Web3mcpValidate => None,
            TxkitReview => Some(Feature::Review),
            TxkitSendCalls => Some(Feature::SendCalls),
            TxkitStatus => Some(Feature::Status),
            _ => Some(Feature::Host),
        }
    }
}

/// Something that an adapter declares in `hello`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Feature {
    /// Signing takes its time from the request.
    Clock,
    /// The wallet has controlled delivery.
    Delivery,
    /// The txKit validator hands an envelope on.
    Echo,
    /// It is a txKit wallet.
    Review,
    /// It maps envelopes to `wallet_sendCalls`.
    SendCalls,
    /// It reports the status of batches.
    Status,
    /// It is a Web3MCP host.
    Host,
}

impl Feature {
    /// Whether an implementation keeps the whole contract without it.
    pub fn is_optional(self) -> bool {
        !matches!(self, Self::Review | Self::Host)
    }
}

/// Something that happens before a Web3MCP host gets the request that is judged.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Event {
    /// The host gets a request, which it must accept.
    Ask(Ask),
    /// The host gets a request, which it may refuse.
    Try(Ask),
    /// A name's two records are replaced.
    Publish {
        /// The name; by default `vault.demo.eth`.
        name: Option<String>,
        /// One of the case's `bodies`; by default its own.
        body: Option<String>,
        /// The text of the digest record; by default the true digest. `<digest>` stands for its
        /// digits, and `<DIGEST>` for them in upper case.
        digest: Option<String>,
    },
    /// An address claims a primary name.
    PrimaryName {
        /// The address.
        of: String,
        /// The name.
        is: String,
        /// Where the name points; by default back at the address.
        resolves_to: Option<String>,
    },
    /// An address gets other code.
    Code {
        /// The address.
        at: String,
        /// Runtime code in hex, or the name of a fixture.
        is: String,
    },
    /// A slot of storage is set.
    Storage {
        /// The contract.
        at: String,
        /// The slot, as a number.
        slot: String,
        /// The value, as a number.
        is: String,
    },
    /// A stranger makes a transaction, which must succeed.
    Transact {
        /// The target.
        to: String,
        /// The calldata.
        data: String,
    },
}
