//! The usual approach: a `serde_json::Value`, then types, then validation, and a second
//! serialization to measure the size.

use alloy_json_abi::JsonAbi;
use alloy_primitives::{Address, Bytes, U256};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Plan {
    schema_version: String,
    chain_id: String,
    caip2_chain_id: String,
    sender: Address,
    ordered_steps: Vec<Step>,
    #[serde(default)]
    required_capabilities: Vec<String>,
    #[serde(default)]
    extensions: Map<String, Value>,
    simulation_failure_policy: Option<Policy>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Step {
    step: usize,
    kind: Kind,
    transaction: Transaction,
    #[serde(skip_serializing_if = "Option::is_none")]
    revert_decode: Option<RevertDecode>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Approval,
    Execution,
    AllowanceCleanup,
    SignatureDependentExecution,
    Other,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Transaction {
    chain_id: String,
    from: Address,
    to: Address,
    data: Bytes,
    value: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    gas: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct RevertDecode {
    kind: String,
    abi: Vec<Value>,
    #[serde(default)]
    required: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Policy {
    rpc_error: Branch,
    execution_reverted: Branch,
    simulation_setup_error: Branch,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Branch {
    action: Action,
    instruction: String,
}

#[derive(Serialize, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Action {
    RetrySamePlan,
    RepreparePlan,
    UserReview,
}

pub(crate) fn accepts(body: &[u8]) -> bool {
    let Ok(plan) = serde_json::from_slice(body).and_then(serde_json::from_value::<Plan>) else {
        return false;
    };
    let mut steps = plan.ordered_steps.iter().zip(1..);
    plan.schema_version == "1"
        && is_quantity(&plan.chain_id)
        && plan.caip2_chain_id == format!("eip155:{}", plan.chain_id)
        && (1..=4096).contains(&plan.ordered_steps.len())
        && plan.required_capabilities.len() <= 32
        && plan
            .required_capabilities
            .iter()
            .all(|it| it == "atomic_batch")
        && size(&plan.extensions) <= 64 << 10
        && plan
            .simulation_failure_policy
            .as_ref()
            .is_none_or(is_policy)
        && steps.all(|(step, number)| step.step == number && is_step(step, &plan))
        && size(&plan) <= 16 << 20
}

fn is_step(step: &Step, plan: &Plan) -> bool {
    let call = &step.transaction;
    let is_decode = |decode: &RevertDecode| {
        let text = serde_json::to_string(&decode.abi).unwrap_or_default();
        decode.kind == "error_result"
            && (1..=128).contains(&decode.abi.len())
            && text.len() <= 64 << 10
            && serde_json::from_str::<JsonAbi>(&text).is_ok_and(|abi| !abi.errors.is_empty())
    };
    (&call.chain_id, call.from) == (&plan.chain_id, plan.sender)
        && is_quantity(&call.value)
        && call.gas.as_deref().is_none_or(is_quantity)
        && step.revert_decode.as_ref().is_none_or(is_decode)
}

fn is_policy(policy: &Policy) -> bool {
    let branches = [
        &policy.rpc_error,
        &policy.execution_reverted,
        &policy.simulation_setup_error,
    ];
    branches
        .iter()
        .all(|it| (1..=2000).contains(&it.instruction.chars().count()))
        && branches[1..]
            .iter()
            .all(|it| it.action != Action::RetrySamePlan)
}

fn is_quantity(text: &str) -> bool {
    let is_canonical = text == "0" || text.starts_with(|it| ('1'..='9').contains(&it));
    is_canonical && text.bytes().all(|it| it.is_ascii_digit()) && text.parse::<U256>().is_ok()
}

fn size(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(usize::MAX, |it| it.len())
}
