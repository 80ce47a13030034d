//! Solidity JSON ABIs, as solc writes them.

use plan_conformance_json::{Json, object, raw, string};

use crate::choices::Choices;

const MAX_TUPLE_DEPTH: usize = 2;

pub(crate) fn revert_decode(choices: &mut Choices<'_>) -> Json {
    let errors = (1..=1 + choices.below(3)).map(|number| {
        let name = format!("{}{number}", choices.word("E Slippage _Vault$Error"));
        error(name, parameters(choices.below(3), 0, choices))
    });
    let abi = Json::Array(errors.collect());
    let mut decode = object([("kind", string("error_result")), ("abi", abi)]);
    if choices.one_in(3) {
        decode.set("required", raw(choices.one_in(2)));
    }
    decode
}

pub(crate) fn error(name: String, inputs: Json) -> Json {
    object([
        ("type", string("error")),
        ("name", string(name)),
        ("inputs", inputs),
    ])
}

/// An ABI that declares only the function `f`.
pub(crate) fn function(outputs: Json) -> Json {
    Json::Array(vec![object([
        ("type", string("function")),
        ("name", string("f")),
        ("stateMutability", string("view")),
        ("inputs", Json::Array(Vec::new())),
        ("outputs", outputs),
    ])])
}

pub(crate) fn parameters(count: usize, depth: usize, choices: &mut Choices<'_>) -> Json {
    Json::Array(
        (0..count)
            .map(|index| parameter(index, depth, choices))
            .collect(),
    )
}

pub(crate) fn parameter(index: usize, depth: usize, choices: &mut Choices<'_>) -> Json {
    let base = match choices.word("bool uint256 address bytes string uintN intN bytesN tuple") {
        "uintN" => format!("uint{}", 8 + 8 * choices.below(32)),
        "intN" => format!("int{}", 8 + 8 * choices.below(32)),
        "bytesN" => format!("bytes{}", 1 + choices.below(32)),
        "tuple" if depth == MAX_TUPLE_DEPTH => "bool".into(),
        plain => plain.into(),
    };
    let dimensions = choices.pick(&["", "", "", "", "[]", "[2]", "[3][]", "[][10]"]);
    // A struct's members always have names.
    let name = match depth == 0 && choices.one_in(4) {
        true => String::new(),
        false => format!("p{index}"),
    };
    let mut parameter = typed(&name, &format!("{base}{dimensions}"));
    if base == "tuple" {
        parameter.set(
            "components",
            parameters(1 + choices.below(2), depth + 1, choices),
        );
    }
    if choices.one_in(6) {
        let source = if base == "tuple" { "struct S" } else { &base };
        parameter.set("internalType", string(format!("{source}{dimensions}")));
    }
    parameter
}

pub(crate) fn typed(name: &str, abi_type: &str) -> Json {
    object([("name", string(name)), ("type", string(abi_type))])
}
