//! Flaws that refuse a valid plan.

use serde_json::Value;

use super::flaw::Flaw::{self, Refuses, RefusesRaw, RefusesText};
use super::flaw::count;
use super::place::{
    ABI, CAPABILITIES, DATA, Document, EXTENSIONS, INSTRUCTION, KIND, PLAN, Place, STEP, STEPS, TO,
    TRANSACTION, VALUE, plan,
};

const DECODE: Place = plan("/ordered_steps/*/revert_decode");
const KIB_64: usize = 64 << 10;

pub(super) fn flaw(name: &str) -> Option<Flaw> {
    Some(match name {
        "sniffs-the-first-byte" => RefusesRaw(Document::Plan, |body| !body.starts_with(b"{")),
        "reads-only-ascii" => RefusesRaw(Document::Plan, |body| !body.is_ascii()),
        "demands-a-failure-policy" => Refuses(PLAN, |it| it["simulation_failure_policy"].is_null()),
        "does-not-know-gas" => Refuses(TRANSACTION, |it| it.get("gas").is_some()),
        "holds-values-in-64-bits" => RefusesText(VALUE, |it| it.parse::<u64>().is_err()),
        "bounds-values-as-floats" => RefusesText(VALUE, |it| {
            it.parse().is_ok_and(|value: f64| value >= 2_f64.powi(256))
        }),
        "holds-chains-in-32-bits" => {
            RefusesText(plan("/chain_id"), |it| it.parse::<u32>().is_err())
        }
        "prints-caip2-in-hex" => Refuses(PLAN, |it| {
            let chain = it["chain_id"]
                .as_str()
                .and_then(|it| it.parse::<u64>().ok());
            chain.is_some_and(|chain| it["caip2_chain_id"] != format!("eip155:{chain:x}"))
        }),
        "demands-lower-case-addresses" => RefusesText(TO, |it| it != it.to_lowercase()),
        "refuses-the-zero-address" => RefusesText(TO, |it| it[2..].bytes().all(|it| it == b'0')),
        "compares-senders-as-strings" => Refuses(PLAN, |it| {
            steps(it).any(|step| step["transaction"]["from"] != it["sender"])
        }),
        "demands-a-selector" => RefusesText(DATA, |it| (3..10).contains(&it.len())),
        "caps-calldata-as-a-node-does" => RefusesText(DATA, |it| it.len() / 2 > 128 << 10),
        "allows-one-step-too-few" => Refuses(STEPS, |it| count(it) >= 4096),
        "holds-step-numbers-in-8-bits" => Refuses(STEP, |it| it["step"].as_u64() > Some(255)),
        "lacks-a-kind" => RefusesText(KIND, |it| it == "signature_dependent_execution"),
        "lacks-atomic-batch" => Refuses(CAPABILITIES, |it| count(it) > 0),
        "types-extensions-as-strings" => Refuses(plan("/extensions/*"), |it| !it.is_string()),
        "allows-one-byte-too-few-of-extensions" => Refuses(EXTENSIONS, |it| size(it) >= KIB_64),
        "measures-extensions-pretty-printed" => {
            Refuses(EXTENSIONS, |it| format!("{it:#}").len() > KIB_64)
        }
        "demands-the-required-flag" => Refuses(DECODE, |it| it["required"].is_null()),
        "allows-one-abi-entry-too-few" => Refuses(ABI, |it| count(it) >= 128),
        "sums-abi-entries-over-steps" => {
            Refuses(PLAN, |it| abis(it).map(count).sum::<usize>() > 128)
        }
        "sums-abi-sizes-over-steps" => {
            Refuses(PLAN, |it| abis(it).map(size).sum::<usize>() > KIB_64)
        }
        "measures-the-whole-decode" => Refuses(DECODE, |it| size(it) > KIB_64),
        "does-not-know-internal-type" => Refuses(
            plan("/ordered_steps/*/revert_decode/abi/*/inputs/*/internalType"),
            Value::is_string,
        ),
        "demands-a-retry-after-an-rpc-error" => {
            RefusesText(plan("/simulation_failure_policy/rpc_error/action"), |it| {
                it != "retry_same_plan"
            })
        }
        "searches-the-branch-for-a-retry" => Refuses(
            plan("/simulation_failure_policy/execution_reverted"),
            |it| it.to_string().contains("retry_same_plan"),
        ),
        "counts-instructions-in-bytes" => RefusesText(INSTRUCTION, |it| it.len() > 2000),
        "allows-one-character-too-few" => RefusesText(INSTRUCTION, |it| it.chars().count() >= 2000),
        _ => return None,
    })
}

fn steps(plan: &Value) -> impl Iterator<Item = &Value> {
    plan["ordered_steps"].as_array().into_iter().flatten()
}

fn abis(plan: &Value) -> impl Iterator<Item = &Value> {
    steps(plan).filter_map(|step| step["revert_decode"].get("abi"))
}

fn size(value: &Value) -> usize {
    value.to_string().len()
}
