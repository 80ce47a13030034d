//! Flaws that let an invalid plan through.

use plan_conformance_contract::Rule;
use serde_json::Value;

use super::flaw::Flaw::{
    self, Defaults, Overlooks, OverlooksAt, Repairs, RepairsBody, RepairsItems, RepairsText,
};
use super::flaw::{SERDE_KEY, keep_keys, name_items, number_to_string};
use super::place::{
    ABI, CAPABILITIES, DATA, EXTENSIONS, INSTRUCTION, KIND, PLAN, STEP, STEPS, TO, TRANSACTION,
    VALUE, plan,
};

const CALL_FIELDS: [&str; 6] = ["chain_id", "from", "to", "data", "value", "gas"];

/// A check that is missing, everywhere or in some places.
pub(super) fn unchecked(name: &str) -> Option<Flaw> {
    Some(match name {
        "allows-repeated-keys" => Overlooks(Rule::JsonDuplicateKey),
        "seeks-repeats-at-the-top-only" => OverlooksAt(Rule::JsonDuplicateKey, is_nested),
        "drops-unknown-fields" => Overlooks(Rule::PlanFieldUnknown),
        "is-strict-at-the-top-only" => OverlooksAt(Rule::PlanFieldUnknown, is_nested),
        "is-lax-in-failure-branches" => OverlooksAt(Rule::PlanFieldUnknown, |at| {
            at.starts_with("/simulation_failure_policy/") && at.matches('/').count() == 3
        }),
        "misses-the-proto-key" => {
            OverlooksAt(Rule::PlanFieldUnknown, |at| at.ends_with("/__proto__"))
        }
        "ignores-conditions" => OverlooksAt(Rule::PlanFieldUnknown, |at| {
            at.ends_with("/submit_condition")
        }),
        "ignores-the-version" => Overlooks(Rule::PlanSchemaVersion),
        "ignores-the-form-of-gas" => {
            OverlooksAt(Rule::PlanQuantityDecimal, |at| at.ends_with("/gas"))
        }
        "has-unbounded-quantities" => Overlooks(Rule::PlanQuantityRange),
        "has-unbounded-gas" => OverlooksAt(Rule::PlanQuantityRange, |at| at.ends_with("/gas")),
        "ignores-caip2" => Overlooks(Rule::PlanCaip2),
        "checks-only-the-target-address" => {
            OverlooksAt(Rule::PlanAddress, |at| !at.ends_with("/to"))
        }
        "checks-the-first-calldata-only" => OverlooksAt(Rule::PlanData, is_past_the_first_step),
        "counts-no-steps" => Overlooks(Rule::PlanStepsCount),
        "ignores-step-numbers" => Overlooks(Rule::PlanStepNumber),
        "checks-the-first-chain-only" => OverlooksAt(Rule::PlanStepChain, is_past_the_first_step),
        "checks-the-first-sender-only" => OverlooksAt(Rule::PlanStepSender, is_past_the_first_step),
        "skips-the-first-sender" => OverlooksAt(Rule::PlanStepSender, |at| step_of(at) == Some(0)),
        "checks-the-first-hundred-senders" => {
            OverlooksAt(Rule::PlanStepSender, |at| step_of(at) >= Some(100))
        }
        "ignores-capabilities" => Overlooks(Rule::PlanCapabilitiesSupported),
        "checks-the-first-capability-only" => OverlooksAt(Rule::PlanCapabilitiesSupported, |at| {
            is_nested(at) && !at.ends_with("/0")
        }),
        "takes-any-extensions" => Overlooks(Rule::PlanExtensionsObject),
        "has-unbounded-extensions" => Overlooks(Rule::PlanExtensionsSize),
        "ignores-the-decode-kind" => Overlooks(Rule::PlanRevertDecodeKind),
        "has-unbounded-abis" => Overlooks(Rule::PlanAbiSize),
        "never-parses-the-abi" => Overlooks(Rule::PlanAbiParse),
        "skips-tuple-components" => {
            OverlooksAt(Rule::PlanAbiParse, |at| at.contains("/components/"))
        }
        "needs-no-error-in-the-abi" => Overlooks(Rule::PlanAbiError),
        "takes-a-partial-policy" => Overlooks(Rule::PlanFailurePolicyBranches),
        "takes-any-action-after-an-rpc-error" => OverlooksAt(Rule::PlanFailurePolicyAction, |at| {
            at.contains("/rpc_error/")
        }),
        "retries-anything" => Overlooks(Rule::PlanFailurePolicyRetry),
        "retries-a-setup-error" => OverlooksAt(Rule::PlanFailurePolicyRetry, |at| {
            at.contains("/simulation_setup_error/")
        }),
        _ => return None,
    })
}

/// A parser that makes something valid of what is not.
pub(super) fn lenient(name: &str) -> Option<Flaw> {
    Some(match name {
        "stops-after-the-first-value" => RepairsBody(|body| {
            let mut values = serde_json::Deserializer::from_slice(body).into_iter::<Value>();
            values.next()?.ok()?;
            Some(body[..values.byte_offset()].to_vec())
        }),
        "replaces-bad-utf8" => {
            RepairsBody(|body| Some(String::from_utf8_lossy(body).into_owned().into()))
        }
        "reads-nan" => {
            RepairsBody(|body| Some(str::from_utf8(body).ok()?.replace(":NaN", ":null").into()))
        }
        "takes-a-positional-transaction" => Repairs(TRANSACTION, |it| name_items(it, &CALL_FIELDS)),
        "skips-null-steps" => RepairsItems(STEPS, |steps| steps.retain(|step| !step.is_null())),
        "defaults-the-value" => Defaults(TRANSACTION, "value", "0"),
        "defaults-the-step-kind" => Defaults(STEP, "kind", "other"),
        "folds-the-case-of-keys" => Repairs(TRANSACTION, |it| {
            if let Value::Object(members) = it {
                let folded = members
                    .iter()
                    .map(|(key, it)| (key.to_lowercase(), it.clone()));
                *members = folded.collect();
            }
        }),
        "takes-input-for-data" => Repairs(TRANSACTION, |it| {
            if let Some(input) = it.get("input").cloned() {
                it["data"] = input;
                keep_keys(it, |key| key != "input");
            }
        }),
        "coerces-the-version" => Repairs(plan("/schema_version"), number_to_string),
        "coerces-values" => Repairs(VALUE, number_to_string),
        "parses-through-a-serde-tree" => RepairsBody(|body| {
            let text = str::from_utf8(body)
                .ok()
                .filter(|it| it.contains(SERDE_KEY))?;
            Some(text.parse::<Value>().ok()?.to_string().into())
        }),
        "reads-hex-values" => RepairsText(VALUE, |it| {
            Some(
                u128::from_str_radix(it.strip_prefix("0x")?, 16)
                    .ok()?
                    .to_string(),
            )
        }),
        "parses-values-as-rust-does" => {
            RepairsText(VALUE, |it| Some(it.parse::<u128>().ok()?.to_string()))
        }
        "allows-a-final-newline" => RepairsText(VALUE, |it| it.strip_suffix('\n').map(Into::into)),
        "reads-empty-as-zero" => RepairsText(VALUE, |it| it.is_empty().then(|| "0".into())),
        "matches-caip2-by-prefix" => Repairs(PLAN, |it| {
            let expected = format!("eip155:{}", it["chain_id"].as_str().unwrap_or_default());
            if it["caip2_chain_id"]
                .as_str()
                .is_some_and(|it| it.starts_with(&expected))
            {
                it["caip2_chain_id"] = expected.into();
            }
        }),
        "pads-short-addresses" => {
            RepairsText(TO, |it| Some(format!("0x{:0>40}", it.strip_prefix("0x")?)))
        }
        "takes-bare-calldata" => RepairsText(DATA, |it| {
            (!it.starts_with("0x")).then(|| format!("0x{it}"))
        }),
        "pads-odd-calldata" => {
            RepairsText(DATA, |it| (it.len() % 2 == 1).then(|| format!("{it}0")))
        }
        "truncates-the-steps" => RepairsItems(STEPS, |steps| steps.truncate(4096)),
        "sorts-the-steps" => RepairsItems(STEPS, |steps| {
            steps.sort_by_key(|step| step["step"].as_u64())
        }),
        "holds-step-numbers-in-32-bits" => Repairs(plan("/ordered_steps/*/step"), |it| {
            if let Some(number) = it.as_u64() {
                *it = (number as u32).into();
            }
        }),
        "folds-the-case-of-kinds" => RepairsText(KIND, |it| Some(it.to_lowercase())),
        "takes-a-kind-as-an-object" => Repairs(KIND, |it| {
            if let Some(key) = it.as_object().and_then(|members| members.keys().next()) {
                *it = key.clone().into();
            }
        }),
        "compares-chains-as-floats" => Repairs(PLAN, |it| {
            agree(it, "chain_id", "chain_id", |a, b| {
                a.parse::<f64>() == b.parse()
            });
        }),
        "compares-senders-by-prefix" => Repairs(PLAN, |it| {
            agree(it, "sender", "from", |a, b| a.get(..18) == b.get(..18));
        }),
        "counts-distinct-capabilities" => RepairsItems(CAPABILITIES, Vec::dedup),
        "counts-extensions-in-characters" => Repairs(EXTENSIONS, |it| {
            if it.to_string().chars().count() <= 65536 {
                keep_keys(it, |_| false);
            }
        }),
        "allows-one-more-byte-of-extensions" => Repairs(EXTENSIONS, |it| {
            if it.to_string().len() == 65537 {
                keep_keys(it, |_| false);
            }
        }),
        "counts-distinct-abi-entries" => RepairsItems(ABI, Vec::dedup),
        "truncates-the-abi" => RepairsItems(ABI, |entries| entries.truncate(128)),
        "truncates-instructions" => {
            RepairsText(INSTRUCTION, |it| Some(it.chars().take(2000).collect()))
        }
        "trims-instructions" => RepairsText(INSTRUCTION, |it| Some(it.trim().into())),
        _ => return None,
    })
}

fn is_nested(pointer: &str) -> bool {
    pointer.matches('/').count() > 1
}

fn is_past_the_first_step(pointer: &str) -> bool {
    step_of(pointer) > Some(0)
}

/// The index of the step that a JSON pointer leads into.
fn step_of(pointer: &str) -> Option<usize> {
    let rest = pointer.strip_prefix("/ordered_steps/")?;
    rest.split('/').next()?.parse().ok()
}

/// Gives each transaction the plan's own value, where the two pass for `same`.
fn agree(root: &mut Value, plan_key: &str, call_key: &str, same: fn(&str, &str) -> bool) {
    let Some(expected) = root[plan_key].as_str().map(str::to_owned) else {
        return;
    };
    for call in TRANSACTION.values(root) {
        if call[call_key]
            .as_str()
            .is_some_and(|it| same(it, &expected))
        {
            call[call_key] = expected.as_str().into();
        }
    }
}
