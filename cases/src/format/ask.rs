use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

/// One request to the implementation of a sibling contract.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Ask<Operation> {
    /// The operation. It gets the case's body, if it takes one.
    pub op: Operation,
    /// Fields of the request, beside or in place of the usual ones.
    #[serde(default)]
    pub with: BTreeMap<String, Value>,
    /// The EIP-712 digest of the body, from which the suite works out the other expected values.
    pub signing_digest: Option<String>,
}
