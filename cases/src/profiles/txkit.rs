//! The cases of txKit.

use plan_conformance_adapter::Sibling;
use serde::Deserialize;

use crate::Kind;
use crate::citation::{Anchors, Text};
use crate::feature::Feature;
use crate::format::CaseSpec;
use crate::sibling::{Contract, operation};

pub(super) const CONTRACT: Contract = Contract {
    text: Text {
        title: "txKit: Prepared Transaction",
        address: "https://github.com/txkit/mono/blob/7468989d7a7e86ce90bec738da072d150333d6ed/packages/tx-protocol/spec/v0.1/prepared-transaction.md",
        anchors: Anchors::Headings,
    },
    artifact_type: None,
    features: &[Feature::optional("echo"), REVIEW, SEND_CALLS, STATUS],
    classify,
    #[cfg(test)]
    operations: <Operation as schemars::JsonSchema>::json_schema,
};

const REVIEW: Feature = Feature::required("review");
const SEND_CALLS: Feature = Feature::optional("send_calls");
const STATUS: Feature = Feature::optional("status");

/// An operation of the profile.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Operation {
    #[default]
    TxkitValidate,
    TxkitReview,
    TxkitSendCalls,
    TxkitStatus,
}

fn classify(spec: &CaseSpec) -> Result<(Kind, Option<Feature>), String> {
    let feature = match operation(spec)? {
        Operation::TxkitValidate => None,
        Operation::TxkitReview => Some(REVIEW),
        Operation::TxkitSendCalls => Some(SEND_CALLS),
        Operation::TxkitStatus => Some(STATUS),
    };
    Ok((Kind::Ask(Sibling::Txkit), feature))
}
