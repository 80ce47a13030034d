//! Looks for what is valid and unwise. A lint passes over any part that has the wrong shape.

mod abi;
mod calls;
mod envelope;
mod hex;
mod json;
mod plan;
mod reads;
mod tokens;

use plan_conformance_contract::ArtifactType;

pub(crate) use self::envelope::envelope;
use plan_conformance_outline::Span;

use crate::findings::Reporter;

pub(crate) fn body(artifact_type: ArtifactType, root: Span<'_>, report: &mut Reporter<'_>) {
    match artifact_type {
        ArtifactType::ReadCalls => reads::bundle(root, report),
        ArtifactType::TokenList => tokens::list(root, report),
        _ => plan::plan(root, report),
    }
    json::any_value(root, report);
}
