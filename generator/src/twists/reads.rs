//! Twists of a read bundle.

use super::edit::Edit::{Add, Bad, CorruptHex, Open, Positional, Remove};
use super::edit::{NOT_OBJECT, UNKNOWN_KEYS};
use super::scalars::NOT_ADDRESS;
use super::{Twist, twist};
use crate::Verdict::Refuse;

const SHAPE: &str = "reads.decode.shape";
const UNKNOWN: &str = "reads.field.unknown";

const DECODES: &str = "call/decode call/decode=multicall3/results/*/decode \
    call/decode=function_result_bytes_array/results/*/decode";
const DECODE_KINDS: &str = "call/decode/kind call/decode=multicall3/results/*/decode/kind \
    call/decode=function_result_bytes_array/results/*/decode/kind";
const INSIDE_DECODES: &str = "call/decode=abi_parameters/parameters/* call/decode=multicall3/results/* \
    call/decode=semantic_value/codec call/decode=semantic_value/codec/implementations/* \
    call/decode=function_result/semantic_codecs/*";

pub(super) static TWISTS: &[Twist] = &[
    twist(
        "no-object",
        "reads.shape",
        Bad(". call", &["null", "[@]", "[]", r#""a""#, "0"]),
    ),
    twist("positional", "reads.shape", Positional(". call")),
    twist(
        "calls-in-no-array",
        "reads.shape",
        Bad("calls", &["null", "{}", r#"{"0":@}"#, r#""[]""#]),
    ),
    twist(
        "include-raw-is-no-boolean",
        "reads.shape",
        Bad("call/include_raw", &[r#""true""#, "0", "1"]),
    ),
    twist("no-calls", "reads.calls.count", Bad("calls", &["[]"])),
    twist(
        "missing-field",
        "reads.field.required",
        Remove("chain_id calls call/to call/data"),
    ),
    twist(
        "unknown-field",
        UNKNOWN,
        Add(Refuse, ". call", UNKNOWN_KEYS),
    ),
    twist(
        "transaction-field",
        UNKNOWN,
        Add(
            Refuse,
            ". call",
            &["value", "gas", "extensions", "state_overrides"],
        ),
    ),
    twist(
        "unknown-field-in-a-decode",
        UNKNOWN,
        Add(Refuse, DECODES, UNKNOWN_KEYS),
    ),
    twist(
        "unknown-field-below-a-decode",
        UNKNOWN,
        Add(Refuse, INSIDE_DECODES, UNKNOWN_KEYS),
    ),
    twist(
        "field-of-another-kind",
        UNKNOWN,
        Add(
            Refuse,
            "call/decode=abi_parameters call/decode=semantic_value",
            &["abi", "function_name", "results", "expected_result_count"],
        ),
    ),
    twist(
        "success-flag-in-a-bytes-array",
        UNKNOWN,
        Add(
            Refuse,
            "call/decode=function_result_bytes_array/results/*",
            &["required_success"],
        ),
    ),
    twist(
        "wrong-chain",
        "reads.chain_id",
        Bad(
            "chain_id",
            &[
                r#""0""#,
                r#""-@""#,
                r#""0x@""#,
                r#""""#,
                r#""eip155:@""#,
                r#""@.0""#,
                r#""@\n""#,
                r#""@٣""#,
                "@",
                "null",
            ],
        ),
    ),
    twist(
        "unusual-chain",
        "reads.chain_id",
        Open(
            "chain_id",
            &[r#""0@""#, r#""+@""#, r#""18446744073709551616""#],
        ),
    ),
    twist(
        "wrong-block",
        "reads.block_parameter",
        Bad(
            "block_parameter",
            &[
                r#""newest""#,
                r#""Latest""#,
                r#""latest1""#,
                r#""""#,
                r#""436""#,
                "436",
                r#""0x""#,
                r#""0xg""#,
                r#""0x+1""#,
                r#""-0x1""#,
                r#""0x1_0""#,
                r#"{"blockNumber":"0x1"}"#,
            ],
        ),
    ),
    twist(
        "unusual-block",
        "reads.block_parameter",
        Open(
            "block_parameter",
            &[
                r#""0x01""#,
                r#""0xAB""#,
                r#""0X1""#,
                r#""0x10000000000000000""#,
                "null",
            ],
        ),
    ),
    twist(
        "spoiled-address",
        "reads.address",
        CorruptHex("call/to from"),
    ),
    twist(
        "no-address",
        "reads.address",
        Bad("call/to from", NOT_ADDRESS),
    ),
    twist("spoiled-calldata", "reads.data", CorruptHex("call/data")),
    twist(
        "no-calldata",
        "reads.data",
        Bad("call/data", &[r#""@0""#, r#""0x@""#, "[171]", "null", "0"]),
    ),
    twist(
        "id-is-no-string",
        "reads.id",
        Bad("call/id", &["1", "{}", "true", r#"["@"]"#]),
    ),
    twist(
        "null-option",
        "reads.field.required",
        Open(
            "from call/id call/decode call/include_raw call/decode/required \
         call/decode=multicall3/expected_result_count call/decode=abi_parameters/parameters/*/name",
            &["null"],
        ),
    ),
    twist(
        "wrong-decode-kind",
        "reads.decode.kind",
        Bad(
            DECODE_KINDS,
            &[
                r#""error_result""#,
                r#""x""#,
                r#""@s""#,
                r#""functionResult""#,
                r#""constructor""#,
                r#""""#,
            ],
        ),
    ),
    twist(
        "decode-kind-is-no-string",
        SHAPE,
        Bad(DECODE_KINDS, &["0", "null", r#"{"@":null}"#]),
    ),
    twist("decode-is-no-object", SHAPE, Bad(DECODES, NOT_OBJECT)),
    twist(
        "no-object-below-a-decode",
        SHAPE,
        Bad(INSIDE_DECODES, &["null", r#""a""#, "0"]),
    ),
    twist("positional-decode", SHAPE, Positional(DECODES)),
    twist(
        "decode-lacks-a-field",
        SHAPE,
        Remove(
            "call/decode/kind call/decode=function_result/abi call/decode=function_result/function_name \
         call/decode=abi_parameters/parameters call/decode=abi_parameters/parameters/*/type \
         call/decode=multicall3/abi call/decode=multicall3/results/*/index \
         call/decode=semantic_value/semantic_type call/decode=semantic_value/codec \
         call/decode=semantic_value/codec/* call/decode=semantic_value/codec/implementations/*/* \
         call/decode=abi_parameters/semantic_codecs/*/path",
        ),
    ),
    twist(
        "decode-field-is-no-array",
        SHAPE,
        Bad(
            "call/decode=function_result/abi call/decode=abi_parameters/parameters \
         call/decode=multicall3/results call/decode=function_result/semantic_codecs",
            &[r#""[]""#, "{}"],
        ),
    ),
    twist(
        "decode-field-is-no-string",
        SHAPE,
        Bad(
            "call/decode=function_result/function_name call/decode=abi_parameters/parameters/*/name \
         call/decode=semantic_value/codec/implementations/*/* call/decode=function_result/semantic_codecs/*/path",
            &["1", r#"["@"]"#],
        ),
    ),
    twist(
        "decode-field-is-no-count",
        SHAPE,
        Bad(
            "call/decode=multicall3/results/*/index call/decode=multicall3/expected_result_count \
         call/decode=semantic_value/codec/version",
            &["-1", "@.5", r#""@""#],
        ),
    ),
    twist(
        "decode-field-is-no-boolean",
        SHAPE,
        Bad(
            "call/decode/required call/decode=multicall3/results/*/required_success",
            &[r#""true""#, "1"],
        ),
    ),
    twist(
        "unusual-abi",
        SHAPE,
        Open(
            "call/decode=function_result/abi call/decode=abi_parameters/parameters",
            &[
                "[]",
                r#"["function f()"]"#,
                r#"[{"type":"uint7"}]"#,
                r#"[{"type":"bool[4294967296][4294967296]"}]"#,
            ],
        ),
    ),
];
