//! Free content, such as a plan's `extensions`.

use plan_conformance_json::{Json, raw, string};

use super::scalars::prose;
use crate::choices::Choices;

const KEYS: &[&str] = &[
    "a",
    "A",
    "",
    "a b",
    "漢",
    "a/b~c",
    "$ref",
    "toString",
    "toJSON",
    "0",
    "length",
    "sender",
    "ordered_steps",
    "value",
    "expires_at",
    "\"",
    "\\",
];
const SCALARS: &str = "0 1 -1 -0 0.5 1E+2 2e-3 -1.25e1 1.0 9007199254740991 true false null";
const STRINGS: &[&str] = &["", "\u{8}\u{c}\r\t", "\u{7f}", "\u{2028}", "😀", "0x0"];
const MAX_DEPTH: usize = 4;

pub(crate) fn object(depth: usize, choices: &mut Choices<'_>) -> Json {
    let mut object = Json::Object(Vec::new());
    for _ in 0..choices.below(4) {
        object.set(choices.pick(KEYS), value(depth + 1, choices));
    }
    object
}

pub(crate) fn value(depth: usize, choices: &mut Choices<'_>) -> Json {
    match choices.below(if depth < MAX_DEPTH { 5 } else { 3 }) {
        0 => raw(choices.word(SCALARS)),
        1 => string(prose(choices)),
        2 => string(choices.pick(STRINGS)),
        3 => Json::Array(
            (0..choices.below(4))
                .map(|_| value(depth + 1, choices))
                .collect(),
        ),
        _ => object(depth, choices),
    }
}

/// Arrays, objects or both, nested `depth` times.
pub(crate) fn nest(depth: usize, choices: &mut Choices<'_>) -> Json {
    let (open, close, levels) =
        choices.pick(&[("[", "]", 1), ("{\"a\":", "}", 1), ("[{\"\":", "}]", 2)]);
    let count = depth.div_ceil(levels);
    Json::Raw([open.repeat(count), "0".into(), close.repeat(count)].concat())
}

/// An array of about `size` bytes, of values that take far more memory in a tree than as text.
pub(crate) fn wide_array(size: usize, choices: &mut Choices<'_>) -> Json {
    let item = choices.pick(&[
        "0,",
        "[],",
        "{},",
        "\"\",",
        "[0],",
        "{\"\":0},",
        "1e9,",
        "\"\\n\",",
    ]);
    Json::Raw(format!("[{}0]", item.repeat(size / item.len())))
}
