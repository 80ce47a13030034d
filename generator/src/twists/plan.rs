//! Twists of a plan's fields, steps, capabilities, extensions and failure policy.

use plan_conformance_json::{raw, string};

use super::edit::Edit::{Add, Bad, Good, Misspell, Open, Positional, Remove, Run};
use super::edit::{NOT_OBJECT, UNKNOWN_KEYS};
use super::{Twist, twist};
use crate::Verdict::Refuse;
use crate::draft::Draft;
use crate::valid::free;
use crate::valid::plan::lengthen;

const SHAPE: &str = "plan.shape";
const NUMBER: &str = "plan.step.number";
const EXTENSIONS: &str = "plan.extensions.object";

const OBJECTS: &str = ". step transaction revert_decode policy branch";

pub(super) static TWISTS: &[Twist] = &[
    twist("no-object", SHAPE, Bad(OBJECTS, NOT_OBJECT)),
    twist(
        "null-object",
        SHAPE,
        Bad(". step transaction branch ordered_steps", &["null"]),
    ),
    twist("object-in-an-array", SHAPE, Bad(OBJECTS, &["[@]"])),
    twist("positional", SHAPE, Positional(OBJECTS)),
    twist(
        "steps-in-no-array",
        SHAPE,
        Bad(
            "ordered_steps",
            &["{}", r#"{"0":@}"#, r#""[]""#, "[@]", "1"],
        ),
    ),
    twist(
        "missing-field",
        "plan.field.required",
        Remove(
            "schema_version chain_id caip2_chain_id sender ordered_steps step/step step/kind \
         step/transaction transaction/chain_id transaction/from transaction/to transaction/data \
         transaction/value revert_decode/kind revert_decode/abi branch/action branch/instruction",
        ),
    ),
    twist(
        "unknown-field",
        "plan.field.unknown",
        Add(Refuse, OBJECTS, UNKNOWN_KEYS),
    ),
    twist(
        "misplaced-field",
        "plan.field.unknown",
        Add(
            Refuse,
            "step revert_decode policy branch",
            &["gas", "extensions", "value", "sender", "function_name"],
        ),
    ),
    twist(
        "null-option",
        "plan.field.required",
        Open(
            "transaction/gas revert_decode revert_decode/required extensions policy required_capabilities",
            &["null"],
        ),
    ),
    twist(
        "wrong-version",
        "plan.schema_version",
        Misspell("schema_version"),
    ),
    twist(
        "other-version",
        "plan.schema_version",
        Bad(
            "schema_version",
            &[r#""2""#, r#""0""#, r#""01""#, r#""1.0""#, r#""10""#],
        ),
    ),
    twist(
        "no-steps",
        "plan.steps.count",
        Bad("ordered_steps", &["[]"]),
    ),
    twist("many-steps", "plan.steps.count", Run(many_steps)),
    twist("misnumbered-step", NUMBER, Run(misnumbered_step)),
    twist("steps-out-of-order", NUMBER, Run(steps_out_of_order)),
    twist(
        "no-step-number",
        NUMBER,
        Bad(
            "step/step",
            &["0", "-@", "@.5", "@e1", "true", "null", "[@]"],
        ),
    ),
    twist(
        "unusual-step-number",
        NUMBER,
        Open(
            "step/step",
            &["@.0", "@e0", r#""@""#, "@.00000000000000000001"],
        ),
    ),
    twist("wrong-kind", "plan.step.kind", Misspell("step/kind")),
    twist(
        "any-kind",
        "plan.step.kind",
        Open(
            "step/kind",
            &[r#""approval""#, r#""allowance_cleanup""#, r#""other""#],
        ),
    ),
    twist(
        "unknown-capability",
        "plan.capabilities.supported",
        Misspell("required_capabilities/*"),
    ),
    twist(
        "wrong-capabilities",
        "plan.capabilities.supported",
        Bad(
            "required_capabilities",
            &[
                r#"["atomic_batch","x"]"#,
                r#"["x","atomic_batch"]"#,
                r#""atomic_batch""#,
                r#"{"atomic_batch":true}"#,
                r#""""#,
                "false",
            ],
        ),
    ),
    twist(
        "extensions-in-no-object",
        EXTENSIONS,
        Bad("extensions", NOT_OBJECT),
    ),
    twist(
        "odd-extensions",
        EXTENSIONS,
        Good(
            "extensions/note",
            &[r#"["\ud83d\ude00"]"#, r#"{"a":0,"A":0}"#],
        ),
    ),
    twist("nested-extensions", EXTENSIONS, Run(nested_extensions)),
    twist(
        "unusual-extensions",
        EXTENSIONS,
        Open(
            "extensions/note",
            &[
                "1e309",
                "18446744073709551616",
                r#"{"__proto__":{"sender":"0x"}}"#,
                r#""\u0000""#,
                "-1e-999999999999",
                "1e99999999999999999999",
                r#""\ud800""#,
                r#""\udc00\ud800""#,
                r#""\uffff""#,
                r#"{"$serde_json::private::RawValue":"a"}"#,
                r#"{"$serde_json::private::Number":"a"}"#,
            ],
        ),
    ),
    twist(
        "missing-branch",
        "plan.failure_policy.branches",
        Remove("branch"),
    ),
    twist(
        "wrong-action",
        "plan.failure_policy.action",
        Misspell("branch/action"),
    ),
    twist(
        "forbidden-retry",
        "plan.failure_policy.retry",
        Bad(
            "policy/execution_reverted/action policy/simulation_setup_error/action",
            &[r#""retry_same_plan""#],
        ),
    ),
    twist(
        "no-instruction",
        "plan.failure_policy.instruction",
        Bad("branch/instruction", &[r#""""#, "1", "null", r#"["@"]"#]),
    ),
    twist(
        "unusual-instruction",
        "plan.failure_policy.instruction",
        Open(
            "branch/instruction",
            &[r#"" ""#, r#""\u0000""#, r#""\u202e@""#, r#""\u001b[2J""#],
        ),
    ),
];

fn many_steps(draft: &mut Draft<'_>) -> Option<()> {
    let count = 9 + draft.choices.below(4);
    lengthen(draft.tree(), count);
    Some(())
}

fn misnumbered_step(draft: &mut Draft<'_>) -> Option<()> {
    // Off by one, or equal to the right number once it is truncated to a narrower integer.
    let shift = draft
        .choices
        .pick(&[1, -1, 1 << 8, 1 << 16, 1 << 32, 1_i128 << 64]);
    let location = draft.location("step/step");
    draft.must_refuse()?;
    let number = draft.at(&location);
    *number = raw(number.compact().parse::<i128>().ok()? + shift);
    Some(())
}

fn steps_out_of_order(draft: &mut Draft<'_>) -> Option<()> {
    lengthen(draft.tree(), 2);
    let way = draft.choices.below(3);
    draft.must_refuse()?;
    let steps = draft.any("ordered_steps").items_mut();
    match way {
        0 => steps.reverse(),
        1 => steps.push(steps[0].clone()),
        _ => (0..)
            .zip(steps)
            .for_each(|(number, step)| step.set("step", raw(number))),
    }
    Some(())
}

fn nested_extensions(draft: &mut Draft<'_>) -> Option<()> {
    /// How deep the suite's own cases require a wallet to go.
    const REQUIRED_DEPTH: usize = 30;
    let depth = draft.choices.scale(4, 256);
    let nest = free::nest(depth, &mut draft.choices);
    if depth > REQUIRED_DEPTH {
        draft.may_refuse()?;
    }
    *draft.any("extensions/note") = nest;
    Some(())
}

/// A defect in the last of very many steps, where a parser that samples or stops will not look.
pub(super) fn late_defect(draft: &mut Draft<'_>) -> Option<()> {
    let count = draft.choices.pick(&[257, 1025, 4096]);
    draft.write_compactly();
    lengthen(draft.tree(), count);
    draft.must_refuse()?;
    let last = draft.any("ordered_steps").items_mut().last_mut()?;
    last.field("transaction")
        .set("from", string(crate::valid::scalars::TARGET));
    Some(())
}
