//! A step's `revert_decode`.

use super::abi;
use crate::Rule;
use crate::json::{Document, Path, Schema};

const REVERT_DECODE: Schema = Schema {
    name: "`revert_decode`",
    fields: &["kind", "abi", "required"],
    missing: &[Rule::PlanFieldRequired; 2],
    shape: Rule::PlanShape,
    unknown: Some(Rule::PlanFieldUnknown),
};

/// How to decode a step's custom errors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RevertDecode {
    abi: String,
    required: bool,
}

impl RevertDecode {
    /// The ABI's JSON text, as written. It declares at least one error.
    pub fn abi(&self) -> &str {
        &self.abi
    }

    /// The `required` flag, which is false when absent.
    pub fn is_required(&self) -> bool {
        self.required
    }
}

pub(super) fn read(document: &mut Document<'_>, at: &Path<'_>) -> Option<RevertDecode> {
    let mark = document.reader.mark();
    let (mut kind, mut abi, mut required) = (None, None, None);
    document.object(&REVERT_DECODE, at, |document, at, field| match field {
        "kind" => kind = Some(document.reader.value()),
        "abi" => abi = abi::read(document, at),
        _ => required = document.boolean(Rule::PlanRevertDecodeKind, at),
    })?;
    if let Some(kind) = kind.filter(|kind| kind.as_str() != Some("error_result")) {
        // A read's decode has other fields, and they are not the mistake.
        document.findings.retract(document.reader.since(mark).range);
        let expected = "the string `error_result`, the only decode that a plan may have";
        return document.expected(Rule::PlanRevertDecodeKind, &at.key("kind"), &kind, expected);
    }
    Some(RevertDecode {
        abi: abi?.to_owned(),
        required: required.unwrap_or(false),
    })
}
