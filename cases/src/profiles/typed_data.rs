//! The cases of typed-data requests.

use plan_conformance_adapter::Sibling;
use serde::Deserialize;

use crate::Kind;
use crate::citation::{Anchors, Text};
use crate::feature::{Feature, FeatureRole};
use crate::format::CaseSpec;
use crate::sibling::{Contract, operation};

pub(super) const CONTRACT: Contract = Contract {
    text: Text {
        title: "Draft ERC-8410: typed-data signature requests",
        address: "https://github.com/ethereum/ERCs/blob/54750ec0e1c755bf3523365ff3ce48877e094d85/assets/erc-8410/typed-data-signature-requests.md",
        anchors: Anchors::Headings,
    },
    artifact_type: Some("typed_data_signature_request"),
    features: &[Feature::optional("clock"), Feature::optional("delivery")],
    classify,
    #[cfg(test)]
    operations: <Operation as schemars::JsonSchema>::json_schema,
};

const NO_SIGNING: Feature = Feature {
    name: "no_signing",
    role: FeatureRole::OptOut,
};

/// The code is an EIP-712 library, which gives only the signing digest.
pub const EIP712_ONLY: Feature = Feature {
    name: "eip712_only",
    role: FeatureRole::OptOut,
};

/// An operation of the profile.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Operation {
    #[default]
    TypedDataCheck,
    TypedDataSign,
}

fn classify(spec: &CaseSpec) -> Result<(Kind, Option<Feature>), String> {
    Ok(match operation(spec)? {
        Operation::TypedDataCheck => (Kind::Ask(Sibling::TypedData), None),
        Operation::TypedDataSign => (Kind::Sign(Sibling::TypedData), Some(NO_SIGNING)),
    })
}
