//! Read bundles.

use plan_conformance_json::{Json, object, raw, string};

use super::{abi, scalars};
use crate::choices::Choices;

const KINDS: &str =
    "abi_parameters function_result semantic_value multicall3 function_result_bytes_array";
const MAX_DECODE_DEPTH: usize = 2;

pub(crate) fn bundle(choices: &mut Choices<'_>) -> Json {
    let mut bundle = object([("chain_id", string(scalars::chain(choices)))]);
    let calls = (0..choices.pick(&[1, 1, 2, 3])).map(|_| call(choices));
    bundle.set("calls", Json::Array(calls.collect()));
    if choices.one_in(2) {
        let blocks = "latest pending safe finalized earliest 0x0 0x1b4 0x100000000";
        bundle.set("block_parameter", string(choices.word(blocks)));
    }
    if choices.one_in(3) {
        bundle.set("from", string(scalars::sender(choices)));
    }
    bundle
}

fn call(choices: &mut Choices<'_>) -> Json {
    let target = scalars::target(choices);
    let to = match choices.one_in(3) {
        true => scalars::checksummed(&target),
        false => target,
    };
    let mut call = object([
        ("to", string(to)),
        ("data", string(scalars::calldata(choices))),
    ]);
    if choices.one_in(3) {
        call.set("id", string(scalars::prose(choices)));
    }
    if choices.one_in(3) {
        call.set("decode", decode(None, 0, choices));
    }
    if choices.one_in(3) {
        call.set("include_raw", raw(choices.one_in(2)));
    }
    call
}

/// A decode of this kind, or of any.
pub(crate) fn decode(kind: Option<&str>, depth: usize, choices: &mut Choices<'_>) -> Json {
    let kind = kind.unwrap_or_else(|| match depth {
        MAX_DECODE_DEPTH.. => "abi_parameters",
        _ => choices.word(KINDS),
    });
    let mut decode = object([("kind", string(kind))]);
    match kind {
        "abi_parameters" => decode.set(
            "parameters",
            abi::parameters(1 + choices.below(2), 0, choices),
        ),
        "function_result" => set_function(
            &mut decode,
            abi::parameters(1 + choices.below(2), 0, choices),
        ),
        "semantic_value" => {
            decode.set("semantic_type", string("example.price"));
            decode.set("codec", codec());
        }
        _ => {
            let is_multicall = kind == "multicall3";
            let mut output = abi::typed("", if is_multicall { "tuple[]" } else { "bytes[]" });
            if is_multicall {
                let pair = vec![
                    abi::typed("success", "bool"),
                    abi::typed("returnData", "bytes"),
                ];
                output.set("components", Json::Array(pair));
            }
            set_function(&mut decode, Json::Array(vec![output]));
            if choices.one_in(2) {
                decode.set("expected_result_count", raw(3));
            }
            if choices.one_in(2) {
                decode.set("results", results(depth, is_multicall, choices));
            }
        }
    }
    if matches!(kind, "abi_parameters" | "function_result") && choices.one_in(6) {
        decode.set("semantic_codecs", semantic_codecs(choices));
    }
    if choices.one_in(3) {
        decode.set("required", raw(choices.one_in(2)));
    }
    decode
}

fn set_function(decode: &mut Json, outputs: Json) {
    decode.set("abi", abi::function(outputs));
    decode.set("function_name", string("f"));
}

pub(crate) fn results(depth: usize, is_multicall: bool, choices: &mut Choices<'_>) -> Json {
    let children = (0..=choices.below(2)).map(|index| {
        let mut child = object([("index", raw(index))]);
        if is_multicall && choices.one_in(2) {
            child.set("required_success", raw(choices.one_in(2)));
        }
        if choices.one_in(2) {
            child.set("decode", decode(None, depth + 1, choices));
        }
        child
    });
    Json::Array(children.collect())
}

pub(crate) fn semantic_codecs(choices: &mut Choices<'_>) -> Json {
    let mut entry = object([
        ("path", string("$")),
        ("semantic_type", string("example.price")),
        ("codec", codec()),
    ]);
    if choices.one_in(2) {
        entry.set("required", raw(choices.one_in(2)));
    }
    Json::Array(vec![entry])
}

fn codec() -> Json {
    let implementation = object([
        ("ecosystem", string("npm")),
        // No name under `.invalid` resolves (RFC 6761), should a wallet try to fetch the codec.
        ("registry", string("https://registry.invalid")),
        ("package_url", string("pkg:npm/tick-math@1.0.0")),
        ("export_name", string("tickToPrice")),
        ("integrity", string(format!("sha512-{}==", "A".repeat(86)))),
    ]);
    object([
        ("id", string("example.tick_to_price")),
        ("version", raw(1)),
        ("implementations", Json::Array(vec![implementation])),
    ])
}
