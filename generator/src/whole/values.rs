//! Values of any ABI type. alloy encodes them, so no code of ours says what their bytes are.

use alloy_dyn_abi::{DynSolType, DynSolValue};
use alloy_primitives::{Address, B256, I256, U256};
use fastrand::Rng;
use plan_conformance_json::{Json, raw, string};

/// What decoders trim, escape or take for something else.
const TEXTS: &[&str] = &[
    "a",
    " ",
    "0x12",
    "\"",
    "\\",
    "\n",
    "é",
    "漢",
    "😀",
    "\0",
    "\u{feff}",
    "true",
    "-1",
    "abcdefghijklmnopqrstuvwxyz012345",
];

/// A list of parameters as a signature spells it: `(bool,(bytes,address)[])`.
pub(super) fn signature(parameters: &Json) -> String {
    let spell = |it: &Json| match (
        it.text_at("type").strip_prefix("tuple"),
        it.get("components"),
    ) {
        (Some(dimensions), Some(components)) => signature(components) + dimensions,
        _ => it.text_at("type").into(),
    };
    format!(
        "({})",
        Vec::from_iter(parameters.items().iter().map(spell)).join(",")
    )
}

/// A tuple of values for these parameters.
pub(super) fn of_parameters(parameters: &Json, rng: &mut Rng) -> DynSolValue {
    value(
        &DynSolType::parse(&signature(parameters)).expect("the types are valid"),
        rng,
    )
}

/// The value as the protocol writes it.
pub(super) fn written(value: &DynSolValue) -> Json {
    match value {
        DynSolValue::Bool(it) => raw(it),
        DynSolValue::Int(it, _) => string(it.to_string()),
        DynSolValue::Uint(it, _) => string(it.to_string()),
        DynSolValue::FixedBytes(it, size) => string(const_hex::encode_prefixed(&it[..*size])),
        DynSolValue::Address(it) => string(const_hex::encode_prefixed(it)),
        DynSolValue::Bytes(it) => string(const_hex::encode_prefixed(it)),
        DynSolValue::String(it) => string(it),
        list => {
            let items = list.as_array().or(list.as_fixed_seq()).unwrap_or_default();
            Json::Array(items.iter().map(written).collect())
        }
    }
}

fn value(of: &DynSolType, rng: &mut Rng) -> DynSolValue {
    match of {
        DynSolType::Uint(bits) => DynSolValue::Uint(number(*bits, rng), *bits),
        DynSolType::Int(bits) => {
            let extended = I256::from_raw(number(*bits, rng) << (256 - bits)).asr(256 - bits);
            DynSolValue::Int(extended, *bits)
        }
        DynSolType::FixedBytes(size) => {
            DynSolValue::FixedBytes(B256::from(number(8 * size, rng) << (256 - 8 * size)), *size)
        }
        DynSolType::Address => Address::from_word(number(160, rng).into()).into(),
        DynSolType::Bytes => {
            let length = [0, 1, 31, 32, 33, 70][rng.usize(..6)];
            DynSolValue::Bytes((0..length).map(|_| rng.u8(..) * rng.u8(..2)).collect())
        }
        DynSolType::String => {
            let pieces = (0..rng.usize(..4)).map(|_| TEXTS[rng.usize(..TEXTS.len())]);
            DynSolValue::String(pieces.collect())
        }
        DynSolType::Array(item) => {
            DynSolValue::Array((0..rng.usize(..3)).map(|_| value(item, rng)).collect())
        }
        DynSolType::FixedArray(item, length) => {
            DynSolValue::FixedArray((0..*length).map(|_| value(item, rng)).collect())
        }
        DynSolType::Tuple(items) => {
            DynSolValue::Tuple(items.iter().map(|it| value(it, rng)).collect())
        }
        _ => DynSolValue::Bool(rng.bool()),
    }
}

/// A number of this many bits, often at the edge of a sign, a float or a machine word.
fn number(bits: usize, rng: &mut Rng) -> U256 {
    let one = U256::from(1);
    let edge = one << [bits - 1, 31, 32, 53, 63, 64, 128][rng.usize(..7)];
    let number = match rng.u8(..7) {
        0 => U256::from(rng.u8(..3)),
        1 => U256::MAX,
        2 => edge,
        3 => edge - one,
        4 => edge + one,
        _ => U256::from_limbs([(); 4].map(|()| rng.u64(..))),
    };
    number & (U256::MAX >> (256 - bits))
}
