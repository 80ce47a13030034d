//! Execution plans.

use plan_conformance_json::{Json, object, raw, string};

use super::scalars::{self, in_any_case};
use super::{abi, free};
use crate::choices::Choices;

pub(crate) fn plan(choices: &mut Choices<'_>) -> Json {
    let (chain, sender) = (scalars::chain(choices), scalars::sender(choices));
    let steps = steps(&chain, &sender, choices);
    let mut plan = object([
        ("schema_version", string("1")),
        ("chain_id", string(&chain)),
        ("caip2_chain_id", string(format!("eip155:{chain}"))),
        ("sender", string(in_any_case(&sender, choices))),
        ("ordered_steps", Json::Array(steps)),
    ]);
    if choices.one_in(5) {
        let capabilities = Json::Array(vec![string("atomic_batch")]);
        plan.set("required_capabilities", capabilities);
    }
    if choices.one_in(4) {
        plan.set("extensions", free::object(0, choices));
    }
    if choices.one_in(4) {
        plan.set("simulation_failure_policy", failure_policy(choices));
    }
    plan
}

/// An execution, with the steps that may come around it.
fn steps(chain: &str, sender: &str, choices: &mut Choices<'_>) -> Vec<Json> {
    let mut kinds = vec!["execution"];
    for _ in 0..choices.pick(&[0, 0, 0, 1, 1, 2]) {
        kinds.push(choices.word("execution other signature_dependent_execution"));
    }
    if choices.one_in(4) {
        kinds.insert(0, "approval");
        kinds.extend(choices.one_in(2).then_some("allowance_cleanup"));
    }
    let approve = |amount: u8| format!("0x095ea7b3{:0>64}{amount:064x}", &scalars::TARGET[2..]);
    let token = scalars::target(choices);
    let numbered = (1..).zip(kinds).map(|(number, kind)| {
        let (to, data, value) = match kind {
            "approval" => (token.clone(), approve(250), "0".into()),
            "allowance_cleanup" => (token.clone(), approve(0), "0".into()),
            _ => (
                scalars::target(choices),
                scalars::calldata(choices),
                scalars::amount(choices),
            ),
        };
        let (from, to) = (in_any_case(sender, choices), in_any_case(&to, choices));
        let mut step = step(number, kind, [chain, &from, &to, &data, &value]);
        if choices.one_in(4) {
            step.field("transaction")
                .set("gas", string(scalars::amount(choices)));
        }
        if kind == "execution" && choices.one_in(4) {
            step.set("revert_decode", abi::revert_decode(choices));
        }
        step
    });
    numbered.collect()
}

/// `call` holds the chain, sender, target, calldata and value.
fn step(number: usize, kind: &str, call: [&str; 5]) -> Json {
    let keys = ["chain_id", "from", "to", "data", "value"];
    let transaction = object([0, 1, 2, 3, 4].map(|index| (keys[index], string(call[index]))));
    object([
        ("step", raw(number)),
        ("kind", string(kind)),
        ("transaction", transaction),
    ])
}

/// Adds plain steps until the plan has `count`.
pub(crate) fn lengthen(plan: &mut Json, count: usize) {
    let [chain, sender] = ["chain_id", "sender"].map(|key| plan.text_at(key).to_owned());
    let call = [&*chain, &sender, scalars::TARGET, "0x", "0"];
    let steps = plan.field("ordered_steps").items_mut();
    steps.pop_if(|last| last.text_at("kind") == "allowance_cleanup");
    steps.extend((steps.len() + 1..=count).map(|number| step(number, "execution", call)));
}

/// Calls `change` on each step's transaction.
pub(crate) fn each_transaction(plan: &mut Json, mut change: impl FnMut(&mut Json)) {
    for step in plan.field("ordered_steps").items_mut() {
        change(step.field("transaction"));
    }
}

pub(crate) fn failure_policy(choices: &mut Choices<'_>) -> Json {
    let mut branch = |actions| {
        let action = string(choices.word(actions));
        object([
            ("action", action),
            ("instruction", string(scalars::prose(choices))),
        ])
    };
    let no_retry = "user_review reprepare_plan";
    let any_action = "user_review reprepare_plan retry_same_plan";
    object([
        ("rpc_error", branch(any_action)),
        ("execution_reverted", branch(no_retry)),
        ("simulation_setup_error", branch(no_retry)),
    ])
}
