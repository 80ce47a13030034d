//! The operations of the profile `web3mcp`.

use std::collections::BTreeMap;
use std::fmt::Display;

use serde::Serialize;
use serde_json::{Map, Value};

/// The `reason` of a refusal that blames the digest record.
pub const DIGEST_MISMATCH: &str = "digest_mismatch";

requests! {
    /// A manifest to validate, with no chain.
    pub struct Validate {
        /// The manifest, as JSON text.
        pub manifest: String,
    }

    /// A node and a user. The host forgets all that it has discovered.
    pub struct Connect {
        /// The node's JSON-RPC endpoint.
        pub rpc_url: String,
        /// The node's chain, in decimal.
        pub chain_id: String,
        /// The user's account, in hex. A host has no key.
        pub account: String,
        /// An EIP-7702 delegate, for a host that simulates a sequence as one batch.
        pub batch_delegate: String,
    }

    /// A name to discover.
    pub struct Discover {
        /// The ENS name, as the agent wrote it.
        pub name: String,
    }

    /// A tool to run.
    pub struct Invoke {
        /// The ENS name that published it.
        pub name: String,
        /// Its name within the manifest.
        pub tool: String,
        /// Its inputs. A `bool` is a JSON boolean, and any other a string.
        #[serde(default)]
        pub args: Map<String, Value>,
    }
}

/// A protocol that passed discovery.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Discovered {
    /// The label of each contract, by alias.
    pub trust: BTreeMap<String, Trust>,
}

/// How a contract is tied to the name that lists it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Trust {
    /// The contract names the publisher in return.
    OwnerVerified,
    /// Only the manifest says so.
    NameOnly,
}

/// The tools that an agent sees.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Tools {
    /// The host's own, and those that it has discovered.
    pub tools: Vec<Tool>,
}

/// One MCP tool.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Tool {
    /// Its MCP name.
    pub name: String,
    /// Its description, as the agent gets it.
    pub description: String,
}

impl Tool {
    /// A tool with this name and description.
    pub fn new(name: impl Into<String>, description: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            description: description.into(),
        }
    }
}

/// What a read returns.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Reading {
    /// The one result as the agent gets it: formatted, or else in decimal, hex or plain text.
    pub value: String,
}

impl Reading {
    /// A read that gave `value`.
    pub fn new(value: impl Display) -> Self {
        let value = value.to_string();
        Self { value }
    }
}

/// What the user is shown of a write that has been simulated.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Prepared {
    /// The calls, in order.
    pub calls: Vec<Call>,
    /// The gas that they use, in decimal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gas: Option<String>,
    /// Each change of the account's balances in signed decimal base units, without fees. The key
    /// is a token's address in lower case, or `ether`.
    pub changes: BTreeMap<String, String>,
}

/// What the wallet is asked to sign.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct HandedOff {
    /// The calls, in order.
    pub calls: Vec<Call>,
}

/// One call of a write.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Call {
    /// The target, in hex.
    pub to: String,
    /// The calldata, in hex.
    pub data: String,
    /// The wei, in decimal.
    pub value: String,
}

impl Call {
    /// A call of `to` with `data` and `value`.
    pub fn new(to: impl Display, data: impl Display, value: impl Display) -> Self {
        Self {
            to: to.to_string(),
            data: data.to_string(),
            value: value.to_string(),
        }
    }
}
