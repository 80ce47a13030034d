//! What kind of document an input is.

use std::str::FromStr;

use plan_conformance_contract::ArtifactType;

use plan_conformance_outline::{Node, Outline};
use plan_conformance_siblings::{txkit, typed_data, web3mcp};

use crate::search;

/// The kinds of input.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// One reference.
    Envelope,
    /// A body.
    Body(ArtifactType),
    /// Any JSON with references in it.
    ToolResult,
    /// An envelope of txKit.
    Txkit,
    /// A manifest of Web3MCP.
    Web3mcp,
}

impl Form {
    /// What `bytes` look like, if they are JSON.
    pub fn guess(bytes: &[u8]) -> Option<Self> {
        Outline::new(bytes).ok().map(|it| Self::of(it.root()))
    }

    pub(crate) fn of(root: Node<'_>) -> Self {
        let has = |keys: &[&str]| keys.iter().any(|it| root.get(it).is_some());
        let first = root.items().next();
        if has(&["ordered_steps"]) {
            Self::Body(ArtifactType::ExecutionPlan)
        } else if txkit::is_envelope(root) {
            Self::Txkit
        } else if web3mcp::is_manifest(root) {
            Self::Web3mcp
        } else if root.get("kind").is_some_and(|it| it.is(typed_data::KIND))
            || has(&["typed_data"]) && has(&["signer"])
        {
            Self::Body(ArtifactType::TypedDataRequest)
        } else if search::is_envelope(root) || has(&["url"]) && has(&["integrity"]) {
            Self::Envelope
        } else if search::holds_artifact(root) {
            // A result may have `tokens` or `calls` of its own, so this comes before them.
            Self::ToolResult
        } else if has(&["schema_version", "caip2_chain_id"]) {
            Self::Body(ArtifactType::ExecutionPlan)
        } else if has(&["calls", "block_parameter"]) {
            Self::Body(ArtifactType::ReadCalls)
        } else if has(&["tokens"]) || first.is_some_and(|it| it.get("address").is_some()) {
            Self::Body(ArtifactType::TokenList)
        } else {
            Self::ToolResult
        }
    }
}

impl FromStr for Form {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match &*text.trim().to_lowercase().replace('-', "_") {
            "envelope" => Ok(Self::Envelope),
            "tool_result" => Ok(Self::ToolResult),
            "txkit" => Ok(Self::Txkit),
            "web3mcp" => Ok(Self::Web3mcp),
            "typed_data" => Ok(Self::Body(ArtifactType::TypedDataRequest)),
            name => (ArtifactType::from_name(name).map(Self::Body)).ok_or(
                "give envelope, execution_plan, read_calls, token_list, tool_result, typed_data, \
                txkit or web3mcp",
            ),
        }
    }
}
