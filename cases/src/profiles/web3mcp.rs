//! The cases of Web3MCP.

use plan_conformance_adapter::Sibling;
use serde::Deserialize;

use crate::Kind;
use crate::citation::{Anchors, Text};
use crate::feature::Feature;
use crate::format::{Ask, CaseSpec, section};
use crate::sibling::{Contract, operation};

pub(super) const CONTRACT: Contract = Contract {
    text: Text {
        title: "Web3MCP",
        address: "https://github.com/Team-Managed/EVM-Web3MCP/blob/458ec81ad22b6b635a29c6525d402c22b9d702e5/apps/website/app/docs/page.tsx",
        anchors: Anchors::Words,
    },
    artifact_type: None,
    features: &[HOST],
    classify,
    #[cfg(test)]
    operations: <Operation as schemars::JsonSchema>::json_schema,
};

const HOST: Feature = Feature::required("host");

/// An operation of the profile.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "HostOperation"))]
#[serde(rename_all = "snake_case")]
pub enum Operation {
    #[default]
    Web3mcpValidate,
    Web3mcpDiscover,
    Web3mcpTools,
    Web3mcpRead,
    Web3mcpPrepare,
    Web3mcpHandOff,
}

fn classify(spec: &CaseSpec) -> Result<(Kind, Option<Feature>), String> {
    use Operation::*;
    section::<Vec<Event>>("before", spec.before.as_deref())?;
    Ok(match operation(spec)? {
        Web3mcpValidate => (Kind::Ask(Sibling::Web3mcp), None),
        Web3mcpDiscover | Web3mcpTools | Web3mcpRead | Web3mcpPrepare | Web3mcpHandOff => {
            (Kind::Host(Sibling::Web3mcp), Some(HOST))
        }
    })
}

/// Something that happens before a Web3MCP host gets the request that is judged.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Event {
    /// The host gets a request, which it must accept.
    Ask(Ask<Operation>),
    /// The host gets a request, which it may refuse.
    Try(Ask<Operation>),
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
