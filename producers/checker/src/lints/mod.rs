//! Looks for what is valid and unwise. A lint passes over any part that has the wrong shape.

mod abi;
mod envelope;
mod hex;
mod json;
mod plan;
mod reads;
mod tokens;

use plan_conformance_contract::ArtifactType;

pub(crate) use self::envelope::envelope;
use plan_conformance_outline::Span;

use crate::findings::Sheet;

pub(crate) fn body(artifact_type: ArtifactType, root: Span<'_>, sheet: &mut Sheet<'_>) {
    match artifact_type {
        ArtifactType::ReadCalls => reads::bundle(root, sheet),
        ArtifactType::TokenList => tokens::list(root, sheet),
        _ => plan::plan(root, sheet),
    }
    json::anywhere(root, sheet);
}
