//! Short texts that become deep or huge when they are parsed a second time.
//!
//! A guard on the JSON's depth, or on the body's size, sees none of it.

use plan_conformance_json::{Json, object, quoted, raw, string};

use crate::choices::Choices;
use crate::valid::abi::typed;

/// Leaves room for the rest of an ABI or of the extensions, which have 64 KiB.
const PART_BYTES: usize = 60_000;

/// Keys to which some JSON library, or a reviver that is often used with it, gives a meaning.
const SPECIAL_KEYS: &[&str] = &[
    "$serde_json::private::RawValue",
    "$serde_json::private::Number",
    "$serde_json::private::RawValue",
    "__proto__",
    "constructor",
    "toJSON",
    "rawJSON",
    "$ref",
    "$type",
    "@type",
    "py/object",
    "json_class",
];

/// How many levels there are, and how many dimensions each has. A limit on either alone misses
/// their product.
fn levels_and_dimensions(choices: &mut Choices<'_>, level_bytes: usize) -> (usize, String) {
    let dimension = choices.pick(&["[]", "[1]", "[][1]", "[2]", "[0]", "[4294967295]"]);
    let count = choices.pick(&[1, 0, 7, 15, 31, 63, 127, 255, 4000]);
    let most = (PART_BYTES / (level_bytes + count * dimension.len())).max(1);
    let levels = choices
        .pick(&[most, most, 7, 15, 30, 60, 127, 1000])
        .min(most);
    (levels, dimension.repeat(count))
}

/// An ABI type in any mix of brackets and parentheses. It is not always well formed.
pub(crate) fn abi_type(choices: &mut Choices<'_>) -> String {
    let (open, close) = choices.pick(&[
        ("(", ")"),
        ("", ""),
        ("(", ")"),
        ("tuple(", ")"),
        ("(bool,", ")"),
        ("(", ",bytes)"),
        ("(", ""),
        ("[", "]"),
    ]);
    let (levels, dimensions) = levels_and_dimensions(choices, open.len() + close.len() + 1);
    let (leaf, close) = (
        choices.word("bool bytes uint256 ()"),
        format!("{close}{dimensions}"),
    );
    [open.repeat(levels), leaf.into(), close.repeat(levels)].concat()
}

/// A parameter of such a type, or one whose components each have many dimensions.
pub(crate) fn parameter(choices: &mut Choices<'_>) -> Json {
    if !choices.one_in(3) {
        return typed("a", &abi_type(choices));
    }
    let (levels, dimensions) = levels_and_dimensions(choices, 44);
    let open = format!(r#"{{"name":"a","type":"tuple{dimensions}","components":["#);
    raw([
        open.repeat(levels),
        typed("a", "bool").compact(),
        "]}".repeat(levels),
    ]
    .concat())
}

/// JSON in a string, in JSON in a string, and so on. Each level alone is within the usual limits.
pub(crate) fn nested_text(choices: &mut Choices<'_>) -> Json {
    let key = (!choices.one_in(4)).then(|| quoted(choices.pick(SPECIAL_KEYS)));
    let depth = choices.pick(&[120, 60, 0, 1, 28_000]);
    let most = choices.pick(&[PART_BYTES, PART_BYTES, 1900, 16 * PART_BYTES]);
    // These escapes grow by five bytes with each level, where `\"` would double.
    let wrap = |text: &str| {
        let escaped = text.replace('\\', r"\u005c").replace('"', r"\u0022");
        (key.as_ref()).map_or(format!("\"{escaped}\""), |key| {
            format!("{{{key}:\"{escaped}\"}}")
        })
    };
    let deeper = |text: &String| {
        Some(wrap(
            &["[".repeat(depth), text.clone(), "]".repeat(depth)].concat(),
        ))
    };
    let levels = std::iter::successors(deeper(&"0".into()), deeper).enumerate();
    let fitting = levels.take_while(|(level, text)| *level == 0 || text.len() <= most);
    raw(fitting.last().map(|it| it.1).unwrap_or_default())
}

/// A few bytes that stand for a number of many gigabytes.
pub(crate) fn huge_number(choices: &mut Choices<'_>) -> Json {
    let number =
        choices.word("1e999999999 1e-999999999 -1E+2147483648 1e99999999999999999999 0e999999999");
    match choices.below(4) {
        0 | 1 => raw(number),
        2 => string(number),
        _ => object([(choices.pick(SPECIAL_KEYS), string(number))]),
    }
}
