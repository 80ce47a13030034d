//! Twists of a step's `revert_decode` and its ABI.

use plan_conformance_json::{Json, raw};

use super::edit::Edit::{Add, Bad, Misspell, Open, Positional, Remove, Run};
use super::{Twist, twist};
use crate::Verdict::{Either, Refuse};
use crate::draft::Draft;
use crate::valid::abi;

const KIND: &str = "plan.revert_decode.kind";
const PARSE: &str = "plan.abi.parse";

pub(super) static TWISTS: &[Twist] = &[
    twist("wrong-decode-kind", KIND, Misspell("revert_decode/kind")),
    twist(
        "read-decode-in-a-plan",
        KIND,
        Bad(
            "revert_decode/kind",
            &[
                r#""function_result""#,
                r#""abi_parameters""#,
                r#""multicall3""#,
                r#""function_result_bytes_array""#,
                r#""semantic_value""#,
            ],
        ),
    ),
    twist(
        "required-is-no-boolean",
        KIND,
        Bad("revert_decode/required", &[r#""true""#, "0", "1", "[]"]),
    ),
    twist(
        "no-abi-entries",
        "plan.abi.entries",
        Bad(
            "revert_decode/abi",
            &["[]", "null", r#""[]""#, r#"{"abi":@}"#],
        ),
    ),
    twist(
        "no-abi-entry",
        PARSE,
        Bad("entry", &["null", "1", r#""error E()""#, "[@]"]),
    ),
    twist("positional-abi", PARSE, Positional("entry")),
    twist(
        "wrong-entry-type",
        PARSE,
        Bad("entry/type", &[r#""x""#, r#""Error""#, r#""errors""#, "1"]),
    ),
    twist("nameless-error", PARSE, Remove("entry/name")),
    twist("typeless-parameter", PARSE, Remove("parameter/type")),
    twist("error-name-is-a-number", PARSE, Bad("entry/name", &["1"])),
    twist(
        "inputs-in-no-array",
        PARSE,
        Bad("entry/inputs", &["{}", r#""bool""#, "1"]),
    ),
    twist(
        "no-parameter",
        PARSE,
        Bad(
            "parameter",
            &[
                "null",
                r#""bool""#,
                r#"{"name":"a","type":"tuple","components":{}}"#,
                r#"{"name":"a","type":"tuple","components":[{"name":"a"}]}"#,
            ],
        ),
    ),
    twist(
        "malformed-type",
        PARSE,
        Bad(
            "parameter/type",
            &[r#""@[""#, r#""@[-1]""#, r#""@[2""#, r#""""#, "256"],
        ),
    ),
    twist(
        "abi-without-an-error",
        "plan.abi.error",
        Run(abi_without_an_error),
    ),
    twist(
        "unusual-type",
        PARSE,
        Open(
            "parameter/type",
            &[
                r#""uint""#,
                r#""uint7""#,
                r#""uint264""#,
                r#""uint08""#,
                r#""bytes0""#,
                r#""bytes33""#,
                r#""banana""#,
                r#""tuple""#,
                r#""bool""#,
                r#""()""#,
                r#""(@,@)""#,
                r#""@[0]""#,
                r#""@[01]""#,
                r#""@ ""#,
                r#""@[]x""#,
                r#""@[4294967296]""#,
                r#""@[18446744073709551616]""#,
                r#""@[65535][65535][65535]""#,
                r#""function""#,
                r#""fixed""#,
                r#""ufixed128x18""#,
                r#""fixed8x81""#,
                r#""address payable""#,
                r#""ü""#,
            ],
        ),
    ),
    twist(
        "unusual-name",
        PARSE,
        Open(
            "entry/name parameter/name",
            &[
                r#""""#,
                r#""1a""#,
                r#""<b>""#,
                r#""f(bool)""#,
                r#""Error""#,
                r#""__proto__""#,
                r#""é""#,
                "null",
            ],
        ),
    ),
    twist(
        "unusual-abi-key",
        PARSE,
        Add(
            Either,
            "entry parameter",
            &[
                "x",
                "indexed",
                "anonymous",
                "outputs",
                "stateMutability",
                "__proto__",
            ],
        ),
    ),
    twist("other-abi-entries", PARSE, Run(other_abi_entries)),
];

const OTHER_ENTRIES: &str = r#"
    {"type":"event","name":"E","inputs":[{"name":"a","type":"bool","indexed":true}],"anonymous":false}
    {"type":"constructor","inputs":[],"stateMutability":"nonpayable"}
    {"type":"fallback","stateMutability":"payable"}
    {"type":"receive","stateMutability":"payable"}"#;

fn abi_without_an_error(draft: &mut Draft<'_>) -> Option<()> {
    let entries = match draft.choices.one_in(2) {
        true => Json::Array(vec![raw(draft.choices.word(OTHER_ENTRIES))]),
        false => abi::function(Json::Array(Vec::new())),
    };
    draft.replace(Refuse, "revert_decode/abi", entries)
}

fn other_abi_entries(draft: &mut Draft<'_>) -> Option<()> {
    let location = draft.location("revert_decode/abi");
    draft.may_refuse()?;
    for _ in 0..=draft.choices.below(3) {
        let entry = raw(draft.choices.word(OTHER_ENTRIES));
        draft.at(&location).items_mut().insert(0, entry);
    }
    Some(())
}
