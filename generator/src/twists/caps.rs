//! Twists that set a size at or near its cap, and those that make free content deep or wide.

use plan_conformance_json::{Json, object, raw, string};

use super::edit::Edit::Run;
use super::{Twist, plan, scalars, twist};
use crate::Verdict::{Either, Refuse};
use crate::draft::Draft;
use crate::valid::{self, abi, free};

const BODY_BYTES: usize = 16 << 20;
const PART_BYTES: usize = 64 << 10;
/// Leaves room for the rest of a body.
const MAX_FILLER_BYTES: usize = BODY_BYTES - (64 << 10);

pub(super) static PLAN: &[Twist] = &[
    twist("steps-near-the-cap", "plan.steps.count", Run(steps)),
    twist(
        "capabilities-near-the-cap",
        "plan.capabilities.count",
        Run(capabilities),
    ),
    twist(
        "extensions-near-the-cap",
        "plan.extensions.size",
        Run(extensions),
    ),
    twist(
        "abi-entries-near-the-cap",
        "plan.abi.entries",
        Run(abi_entries),
    ),
    twist("abi-size-near-the-cap", "plan.abi.size", Run(abi_size)),
    twist(
        "instruction-near-the-cap",
        "plan.failure_policy.instruction",
        Run(instruction),
    ),
    twist(
        "quantity-near-the-cap",
        "plan.quantity.range",
        Run(scalars::quantity_near_the_cap),
    ),
    twist("plan-near-the-cap", "body.size", Run(plan_size)),
    twist(
        "defect-in-a-late-step",
        "plan.step.sender",
        Run(plan::late_defect),
    ),
    twist("long-calldata", "plan.data", Run(long_calldata)),
    twist("huge-quantity", "plan.quantity.range", Run(huge_quantity)),
    twist(
        "deep-extensions",
        "plan.extensions.object",
        Run(deep_extensions),
    ),
    twist(
        "huge-extensions",
        "plan.extensions.size",
        Run(huge_extensions),
    ),
    twist(
        "deep-abi-type",
        "plan.abi.parse",
        Run(|it| deep_parameter(it, "parameter")),
    ),
];

pub(super) static READS: &[Twist] = &[
    twist("calls-near-the-cap", "reads.calls.count", Run(calls)),
    twist("bundle-near-the-cap", "body.size", Run(pad_with_whitespace)),
    twist("deep-decode", "reads.decode.shape", Run(deep_decode)),
    twist(
        "deep-read-type",
        "reads.decode.shape",
        Run(|it| deep_parameter(it, "call/decode=abi_parameters/parameters/*")),
    ),
    twist("huge-read-abi", "reads.decode.shape", Run(huge_read_abi)),
];

pub(super) static TOKENS: &[Twist] = &[
    twist("rows-near-the-cap", "tokens.count", Run(rows)),
    twist("huge-row", "tokens.shape", Run(huge_row)),
];

fn steps(draft: &mut Draft<'_>) -> Option<()> {
    let count = draft.near(4096);
    draft.write_compactly();
    valid::plan::lengthen(draft.tree(), count);
    Some(())
}

/// There is one capability, so a long list repeats it, which only the cap clearly forbids.
fn capabilities(draft: &mut Draft<'_>) -> Option<()> {
    let count = draft.choices.pick(&[33, 32, 34, 31]);
    let verdict = if count > 32 { Refuse } else { Either };
    let list = Json::Array(vec![string("atomic_batch"); count]);
    draft.replace(verdict, "required_capabilities", list)
}

/// Only ASCII strings, whose size is the same however a wallet serializes them.
fn extensions(draft: &mut Draft<'_>) -> Option<()> {
    let size = draft.near(PART_BYTES);
    let mut content = object([("a", string(""))]);
    match draft.choices.below(3) {
        0 => {}
        1 => content.set("b", Json::Array(vec![string("a"); 10_000])),
        _ => content.set("b", string("\"".repeat(30_000))),
    }
    content.set("a", string("a".repeat(size - content.compact().len())));
    draft.write_compactly();
    draft.tree().set("extensions", content);
    Some(())
}

fn abi_entries(draft: &mut Draft<'_>) -> Option<()> {
    let count = draft.near(128);
    let errors =
        (1..=count).map(|number| abi::error(format!("E{number}"), Json::Array(Vec::new())));
    *draft.any("revert_decode/abi") = Json::Array(errors.collect());
    Some(())
}

fn abi_size(draft: &mut Draft<'_>) -> Option<()> {
    let size = draft.near(PART_BYTES);
    let with_name = |name: &str| {
        let inputs = Json::Array(vec![abi::typed(name, "bool")]);
        Json::Array(vec![abi::error("E".into(), inputs)])
    };
    draft.write_compactly();
    *draft.any("revert_decode/abi") = with_name(&"a".repeat(size - with_name("").compact().len()));
    Some(())
}

/// Each of these is one code point and one UTF-16 unit, and up to three bytes.
fn instruction(draft: &mut Draft<'_>) -> Option<()> {
    let length = draft.near(2000);
    let character = draft.choices.pick(&["a", "é", "漢", "\""]);
    *draft.any("branch/instruction") = string(character.repeat(length));
    Some(())
}

fn plan_size(draft: &mut Draft<'_>) -> Option<()> {
    // A wallet that fills in a decode's defaults and then measures would pass the cap.
    for step in draft.any("ordered_steps").items_mut() {
        step.remove("revert_decode");
    }
    if draft.choices.one_in(4) {
        set_calldata(draft, MAX_FILLER_BYTES / 2);
    }
    pad_with_whitespace(draft)
}

fn pad_with_whitespace(draft: &mut Draft<'_>) -> Option<()> {
    let size = draft.near(BODY_BYTES);
    draft.body().resize(size, b' ');
    Some(())
}

fn long_calldata(draft: &mut Draft<'_>) -> Option<()> {
    let length = draft.choices.scale(64, 512 << 10);
    set_calldata(draft, length);
    Some(())
}

fn set_calldata(draft: &mut Draft<'_>, length: usize) {
    let data = string(format!("0x{}", "ab".repeat(length)));
    draft.write_compactly();
    *draft.any("ordered_steps/execution/transaction/data") = data;
}

/// Big-integer parsers take quadratic time, so a wallet must look at the length first.
fn huge_quantity(draft: &mut Draft<'_>) -> Option<()> {
    let length = draft.choices.scale(128, 1 << 20);
    draft.write_compactly();
    draft.must_refuse()?;
    *draft.any("transaction/value transaction/gas") = string("9".repeat(length));
    Some(())
}

fn deep_extensions(draft: &mut Draft<'_>) -> Option<()> {
    let depth = draft.choices.scale(64, 32_000);
    let nest = free::nest(depth, &mut draft.choices);
    draft.may_refuse()?;
    draft.tree().set("extensions", object([("a", nest)]));
    Some(())
}

/// Deep or wide content of at least `least` bytes, which still fits in a body.
fn filler(draft: &mut Draft<'_>, least: usize) -> Json {
    let size = draft.choices.scale(least, MAX_FILLER_BYTES);
    match draft.choices.one_in(2) {
        true => free::nest((size / 6).max(least / 2), &mut draft.choices),
        false => free::wide_array(size, &mut draft.choices),
    }
}

fn huge_extensions(draft: &mut Draft<'_>) -> Option<()> {
    let filler = filler(draft, 2 * PART_BYTES);
    draft.must_refuse()?;
    draft.tree().set("extensions", object([("a", filler)]));
    Some(())
}

/// A type that is deep in its dimensions, its parentheses or its components, or very wide.
fn deep_parameter(draft: &mut Draft<'_>, locations: &str) -> Option<()> {
    let (way, count) = (draft.choices.below(5), draft.choices.scale(16, 32_000));
    let typed = |abi_type: String| abi::typed("a", &abi_type);
    let leaf = r#"{"name":"a","type":"bool"}"#;
    let tuple = r#"{"name":"a","type":"tuple","components":["#;
    let wrap =
        |open: &str, inner: &str, close: &str| open.repeat(count) + inner + &close.repeat(count);
    let parameter = match way {
        0 => typed(wrap("", "bool", "[]")),
        1 => typed(wrap("", "bool", "[9]")),
        2 => typed(wrap("(", "bool", ")")),
        3 => raw(wrap(tuple, leaf, "]}")),
        _ => raw(format!("{tuple}{}]}}", vec![leaf; count + 1].join(","))),
    };
    draft.write_compactly();
    draft.replace(Either, locations, parameter)
}

fn calls(draft: &mut Draft<'_>) -> Option<()> {
    let count = draft.near(4096);
    draft.write_compactly();
    let call = object([
        ("to", string(valid::scalars::TARGET)),
        ("data", string("0x")),
    ]);
    draft.any("calls").items_mut().resize(count, call);
    Some(())
}

fn deep_decode(draft: &mut Draft<'_>) -> Option<()> {
    let depth = draft.choices.scale(4, 32_000);
    let open =
        r#"{"kind":"multicall3","abi":[],"function_name":"f","results":[{"index":0,"decode":"#;
    let location = draft.location("call/decode");
    draft.may_refuse()?;
    let decode = draft.at(&location);
    *decode = raw([open.repeat(depth), decode.compact(), "}]}".repeat(depth)].concat());
    Some(())
}

fn huge_read_abi(draft: &mut Draft<'_>) -> Option<()> {
    let filler = filler(draft, 1024);
    let location = draft.location("call/decode=function_result/abi/*");
    draft.may_refuse()?;
    draft.at(&location).set("a", filler);
    Some(())
}

fn rows(draft: &mut Draft<'_>) -> Option<()> {
    let count = draft.near(10_000);
    draft.write_compactly();
    let rows = draft.any("tokens").items_mut();
    rows.extend((rows.len() + 1..=count).map(valid::tokens::row));
    Some(())
}

fn huge_row(draft: &mut Draft<'_>) -> Option<()> {
    let filler = filler(draft, 1024);
    draft.may_refuse()?;
    draft.any("row").set("a", filler);
    Some(())
}
