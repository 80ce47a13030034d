//! Twists that put a [hostile](crate::hostile) text in each place where it fits.

use plan_conformance_json::{Json, string};

use super::edit::Edit::Run;
use super::{Twist, twist};
use crate::Verdict::Either;
use crate::choices::Choices;
use crate::draft::Draft;
use crate::hostile::{abi_type, huge_number, nested_text, parameter};
use crate::valid::free;

const ABI: &str = "plan.abi.parse";
const DECODE: &str = "reads.decode.shape";
const JSON: &str = "json.syntax";

pub(super) static PLAN: &[Twist] = &[
    twist(
        "mixed-type-in-an-error",
        ABI,
        Run(|it| put(it, "parameter", parameter)),
    ),
    twist(
        "type-in-a-name",
        ABI,
        Run(|it| put(it, "entry/name parameter/internalType", signature)),
    ),
    twist(
        "text-in-extensions",
        "plan.extensions.object",
        Run(|it| add(it, "extensions")),
    ),
    twist("text-in-an-abi", ABI, Run(|it| add(it, "entry parameter"))),
    twist("text-in-the-envelope", JSON, Run(text_in_the_envelope)),
];

pub(super) static READS: &[Twist] = &[
    twist(
        "mixed-type-in-parameters",
        DECODE,
        Run(|it| put(it, "call/decode=abi_parameters/parameters/*", parameter)),
    ),
    twist(
        "mixed-type-in-a-function",
        DECODE,
        Run(|it| {
            let places = "call/decode=function_result/abi/*/outputs/* call/decode=function_result/abi/*/inputs/*
                call/decode=multicall3/abi/*/outputs/* call/decode=function_result_bytes_array/abi/*/outputs/*";
            put(it, places, parameter)
        }),
    ),
    twist(
        "mixed-type-in-a-child",
        DECODE,
        Run(|it| {
            put(
                it,
                "call/decode=multicall3/results/*/decode=abi_parameters/parameters/*",
                parameter,
            )
        }),
    ),
    twist(
        "type-in-a-name",
        DECODE,
        Run(|it| {
            let places = "call/decode=function_result/function_name call/decode=abi_parameters/semantic_codecs/*/path";
            put(it, places, signature)
        }),
    ),
    twist(
        "text-in-an-abi",
        DECODE,
        Run(|it| add(it, "call/decode=function_result/abi/*")),
    ),
];

pub(super) static TOKENS: &[Twist] = &[twist(
    "text-in-a-row",
    "tokens.shape",
    Run(|it| add(it, "row .")),
)];

/// These need no knowledge of the document.
pub(super) static ANYWHERE: &[Twist] = &[
    twist(
        "text-anywhere",
        JSON,
        Run(|it| replace_any(it, nested_text)),
    ),
    twist(
        "huge-number-anywhere",
        JSON,
        Run(|it| replace_any(it, huge_number)),
    ),
    twist(
        "nest-anywhere",
        JSON,
        Run(|it| replace_any(it, |it| free::nest(it.scale(64, 30_000), it))),
    ),
    twist("type-anywhere", JSON, Run(type_anywhere)),
];

type Make = fn(&mut Choices<'_>) -> Json;

fn signature(choices: &mut Choices<'_>) -> Json {
    let (open, close) = choices.pick(&[("f(", ")"), ("", ""), ("function f() returns (", ")")]);
    string([open, &abi_type(choices), close].concat())
}

fn put(draft: &mut Draft<'_>, locations: &str, make: Make) -> Option<()> {
    let value = make(&mut draft.choices);
    draft.write_compactly();
    draft.replace(Either, locations, value)
}

fn free_value(choices: &mut Choices<'_>) -> Json {
    choices.pick::<Make>(&[nested_text, nested_text, huge_number])(choices)
}

/// Adds a member to an object that may have any.
fn add(draft: &mut Draft<'_>, locations: &str) -> Option<()> {
    let (value, location) = (free_value(&mut draft.choices), draft.location(locations));
    draft.write_compactly();
    draft.may_refuse()?;
    draft.at(&location).set("a", value);
    Some(())
}

fn text_in_the_envelope(draft: &mut Draft<'_>) -> Option<()> {
    let value = free_value(&mut draft.choices);
    let key = draft
        .choices
        .word("summary bytes integrity instruction kind a");
    draft.may_refuse()?;
    draft.envelope().set(key, value);
    Some(())
}

fn replace_any(draft: &mut Draft<'_>, make: Make) -> Option<()> {
    let value = make(&mut draft.choices);
    replace_leaf(draft, value, |_| true)
}

/// Most often where the key says that a type or a function follows.
fn type_anywhere(draft: &mut Draft<'_>) -> Option<()> {
    let value = signature(&mut draft.choices);
    let is_anywhere = draft.choices.one_in(4);
    let names_a_type = |key: &str| {
        ["type", "function", "signature", "abi"]
            .iter()
            .any(|it| key.contains(it))
    };
    replace_leaf(draft, value, |key| {
        is_anywhere || names_a_type(&key.to_lowercase())
    })
}

/// Replaces a scalar whose nearest key `fits`, or any if there is none.
fn replace_leaf(draft: &mut Draft<'_>, value: Json, fits: impl Fn(&str) -> bool) -> Option<()> {
    fn gather<'t>(node: &'t mut Json, key: &'t str, leaves: &mut Vec<(&'t str, &'t mut Json)>) {
        match node {
            Json::Array(items) => items.iter_mut().for_each(|it| gather(it, key, leaves)),
            Json::Object(members) => members
                .iter_mut()
                .for_each(|(key, it)| gather(it, key, leaves)),
            leaf => leaves.push((key, leaf)),
        }
    }
    draft.write_compactly();
    draft.may_refuse()?;
    let mut leaves = Vec::new();
    gather(&mut draft.layers.tree, "", &mut leaves);
    if leaves.iter().any(|it| fits(it.0)) {
        leaves.retain(|it| fits(it.0));
    }
    let position = draft.choices.below(leaves.len());
    *leaves.get_mut(position)?.1 = value;
    Some(())
}
