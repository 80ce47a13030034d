//! What kind of document an input is.

use std::str::FromStr;

use plan_conformance_contract::ArtifactType;

use plan_conformance_outline::{Outline, Span};
use plan_conformance_siblings::{Document, Sibling};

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
    /// The document of a sibling contract that has no references.
    Sibling(Sibling),
}

impl Form {
    /// What `bytes` look like, if they are JSON.
    pub fn guess(bytes: &[u8]) -> Option<Self> {
        Outline::new(bytes).ok().map(|it| Self::of(it.root()))
    }

    pub(crate) fn of(root: Span<'_>) -> Self {
        let has = |keys: &[&str]| keys.iter().any(|it| root.get(it).is_some());
        let first = root.items().next();
        if has(&["ordered_steps"]) {
            Self::Body(ArtifactType::ExecutionPlan)
        } else if let Some(&sibling) = Sibling::ALL
            .iter()
            .find(|&&it| (Document::of(it).recognizes)(root))
        {
            Self::of_sibling(sibling)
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

    /// The names that `from_str` takes, for a message.
    pub fn names() -> String {
        let siblings = Vec::from_iter(Sibling::ALL.iter().map(|it| it.name().replace('-', "_")));
        format!(
            "envelope, execution_plan, read_calls, token_list, tool_result, {}",
            siblings.join(", ")
        )
    }

    fn of_sibling(sibling: Sibling) -> Self {
        // Typed data is also an artifact type of ERC-8410.
        match sibling == Sibling::TypedData {
            true => Self::Body(ArtifactType::TypedDataRequest),
            false => Self::Sibling(sibling),
        }
    }
}

impl FromStr for Form {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.trim().to_lowercase().replace('-', "_");
        let sibling = Sibling::ALL
            .iter()
            .find(|it| it.name().replace('-', "_") == name);
        match (&*name, sibling) {
            ("envelope", _) => Ok(Self::Envelope),
            ("tool_result", _) => Ok(Self::ToolResult),
            (_, Some(&sibling)) => Ok(Self::of_sibling(sibling)),
            (name, None) => (ArtifactType::from_name(name).map(Self::Body))
                .ok_or_else(|| format!("give {}", Self::names())),
        }
    }
}
