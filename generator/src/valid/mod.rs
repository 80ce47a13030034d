//! Documents that every conforming wallet accepts.
//!
//! They keep clear of what the contract leaves open: no zero or own address as a target, no bad
//! checksum, no step kind that contradicts its calldata, no `null` for an optional field, no repeated key.

pub(crate) mod abi;
pub(crate) mod free;
pub(crate) mod plan;
pub(crate) mod reads;
pub(crate) mod scalars;
pub(crate) mod tokens;

use plan_conformance_json::{Json, raw, string};

use crate::choices::Choices;

/// A valid value for an optional field that a twist needs and the document lacks.
pub(crate) fn optional_field(key: &str, choices: &mut Choices<'_>) -> Json {
    match key {
        "gas" => string("21000"),
        "revert_decode" => abi::revert_decode(choices),
        "inputs" => Json::Array(vec![abi::parameter(0, 0, choices)]),
        "simulation_failure_policy" => plan::failure_policy(choices),
        "required_capabilities" => Json::Array(vec![string("atomic_batch")]),
        "extensions" => Json::Object(Vec::new()),
        "required" | "required_success" | "include_raw" => raw(true),
        "block_parameter" => string("latest"),
        "from" => string(scalars::SENDER),
        "decode" => reads::decode(None, 0, choices),
        "semantic_codecs" => reads::semantic_codecs(choices),
        "results" => reads::results(0, false, choices),
        "expected_result_count" => raw(3),
        "id" | "name" | "internalType" | "note" | "instruction" => string("a"),
        _ => unreachable!("a twist names the field `{key}`, which has no valid value"),
    }
}
