//! A plan gets its recipe's verdict, keeps every cap, and reads the same once written again.

use plan_conformance_contract::{Directive, FailurePolicy, Plan, Quantity, RevertDecode};
use plan_conformance_generator::{PlanView, Recipe, Resolved, StepView};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::bounds::{self, MAX_BODY_BYTES};
use crate::text::{array, compact_len, for_serde, object, raw, string};

const MAX_PART_BYTES: usize = 64 << 10;
/// A digest costs a pass over the plan, and a larger plan has no other kinds of field.
const MAX_DIGESTED_BYTES: usize = 32 << 10;

/// One change to a plan as it is written again. The digest covers those up to `Steps`.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
enum Change {
    Chain,
    Sender,
    Kind,
    Target,
    Data,
    Value,
    Steps,
    Gas,
    RevertDecode,
    FailurePolicy,
    Capabilities,
    Extensions,
}

pub(crate) fn check(recipe: &Recipe) {
    use Change::*;

    let body = recipe.body();
    let result = bounds::parse(body, Plan::parse);
    let is_small = body.len() <= MAX_DIGESTED_BYTES;
    recipe.assert_answer(result.as_ref().map(|plan| match is_small {
        true => Resolved::plan(view(plan)).with_digest(plan.digest()),
        false => Resolved::plan(view(plan)),
    }));
    let Ok(plan) = result else { return };
    assert_within_caps(&plan, body);

    // Defaults are written out, which can take a plan at the cap past it.
    let written = write(&plan, None).filter(|it| it.len() <= MAX_BODY_BYTES);
    assert!(written.is_none_or(|it| Plan::parse(it.as_bytes()).unwrap() == plan));
    if is_small {
        let covered = [Chain, Sender, Kind, Target, Data, Value, Steps];
        let others = [Gas, RevertDecode, FailurePolicy, Capabilities, Extensions];
        for change in [covered[body.len() % 7], others[body.len() % 5]] {
            let changed = Plan::parse(write(&plan, Some(change)).unwrap().as_bytes()).unwrap();
            assert_eq!(
                changed.digest() != plan.digest(),
                change <= Steps,
                "{change:?}"
            );
        }
    }
}

fn view(plan: &Plan) -> PlanView {
    let steps = plan.steps().iter().map(|it| {
        StepView::new(
            it.kind(),
            it.to(),
            const_hex::encode_prefixed(it.data()),
            it.value(),
        )
    });
    PlanView::new(plan.chain_id(), plan.sender(), steps)
}

/// Measures with another JSON parser, which must also find the body to be JSON.
fn assert_within_caps(plan: &Plan, body: &[u8]) {
    #[derive(Deserialize)]
    struct Dropped<'a> {
        #[serde(borrow)]
        extensions: Option<&'a RawValue>,
        required_capabilities: Option<Vec<IgnoredAny>>,
    }

    let body = for_serde(body);
    let dropped: Dropped<'_> = serde_json::from_slice(&body).unwrap();
    assert!(body.len() <= MAX_BODY_BYTES);
    assert!(compact_len(dropped.extensions.map_or("", RawValue::get)) <= MAX_PART_BYTES);
    assert!(dropped.required_capabilities.unwrap_or_default().len() <= 32);
    assert!((1..=4096).contains(&plan.steps().len()));
    assert!(plan.steps().iter().map(|it| it.data().len()).sum::<usize>() <= 8 << 20);
    for decode in plan.steps().iter().filter_map(|it| it.revert_decode()) {
        let entries: Vec<IgnoredAny> =
            serde_json::from_slice(&for_serde(decode.abi().as_bytes())).unwrap();
        assert!((1..=128).contains(&entries.len()) && compact_len(decode.abi()) <= MAX_PART_BYTES);
    }
    for (_, branch) in plan.failure_policy().into_iter().flat_map(branches) {
        assert!((1..=2000).contains(&branch.instruction.chars().count()));
    }
    for value in plan.steps().iter().map(|it| it.value()) {
        let bytes = value.to_be_bytes();
        let (high, low) = bytes.split_last_chunk().unwrap();
        let small = (high == [0; 24]).then(|| u64::from_be_bytes(*low));
        assert_eq!(value.to_u64(), small);
        assert!(small.is_none_or(|it| Quantity::from(it) == value));
    }
}

fn write(plan: &Plan, change: Option<Change>) -> Option<String> {
    let is = |it| change == Some(it);
    // Another value of the same form, if the field is the one to change.
    let field = |field, value: String, [one, other]: [&str; 2]| match (is(field), value == one) {
        (false, _) => value,
        (true, false) => one.to_owned(),
        (true, true) => other.to_owned(),
    };
    let addresses = [1, 2].map(|it| format!("0x{it:040}"));
    let addresses = [&*addresses[0], &addresses[1]];
    let chain = field(Change::Chain, plan.chain_id().to_string(), ["1", "2"]);
    let sender = field(Change::Sender, plan.sender().to_string(), addresses);

    let again = plan.steps().last().filter(|_| is(Change::Steps));
    let steps: Vec<_> = plan.steps().iter().chain(again).zip(1..).collect();
    let steps = array(&steps, |&(step, number): &(_, usize)| {
        let last = |name, value: String, others| match number == plan.steps().len() {
            true => string(field(name, value, others)),
            false => string(value),
        };
        let kind = last(Change::Kind, step.kind().to_string(), ["other", "approval"]);
        let to = last(Change::Target, step.to().to_string(), addresses);
        let data = const_hex::encode_prefixed(step.data());
        let value = last(Change::Value, step.value().to_string(), ["0", "1"]);
        let gas = is(Change::Gas).then(|| Quantity::from(7)).or(step.gas());
        let transaction = object([
            ("chain_id", string(&chain)),
            ("from", string(&sender)),
            ("to", to),
            ("data", last(Change::Data, data, ["0x", "0x00"])),
            ("value", value),
            ("gas", gas.and_then(string)),
        ]);
        let decode = step.revert_decode().filter(|_| !is(Change::RevertDecode));
        object([
            ("step", raw(number)),
            ("kind", kind),
            ("transaction", transaction),
            ("revert_decode", decode.and_then(write_revert_decode)),
        ])
    });

    let policy = plan.failure_policy().filter(|_| !is(Change::FailurePolicy));
    let capabilities = match is(Change::Capabilities) && plan.capabilities().is_empty() {
        true => raw(r#"["atomic_batch"]"#),
        false => array(plan.capabilities(), |it| string(it.name())),
    };
    object([
        ("schema_version", string(1)),
        ("chain_id", string(&chain)),
        ("caip2_chain_id", string(format_args!("eip155:{chain}"))),
        ("sender", string(&sender)),
        ("ordered_steps", steps),
        ("simulation_failure_policy", policy.and_then(write_policy)),
        ("required_capabilities", capabilities),
        (
            "extensions",
            raw(r#"{"value":"9"}"#).filter(|_| is(Change::Extensions)),
        ),
    ])
}

fn write_revert_decode(decode: &RevertDecode) -> Option<String> {
    object([
        ("kind", string("error_result")),
        ("abi", raw(decode.abi())),
        ("required", raw(decode.is_required())),
    ])
}

fn write_policy(policy: &FailurePolicy) -> Option<String> {
    let write = |it: &Directive| {
        object([
            ("action", string(it.action.name())),
            ("instruction", string(&it.instruction)),
        ])
    };
    object(branches(policy).map(|(key, it)| (key, write(it))))
}

fn branches(policy: &FailurePolicy) -> [(&str, &Directive); 3] {
    [
        ("rpc_error", &policy.rpc_error),
        ("execution_reverted", &policy.execution_reverted),
        ("simulation_setup_error", &policy.simulation_setup_error),
    ]
}
