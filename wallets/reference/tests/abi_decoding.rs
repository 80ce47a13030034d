//! The decoder reads what alloy encodes, and nothing else, within its limits.

use alloy_dyn_abi::{DynSolType, DynSolValue};
use alloy_primitives::{Address, B256, Bytes, I256, U256, keccak256};
use fastrand::Rng;
use plan_conformance_contract::ReadBundle;
use plan_conformance_reference_wallet::abi::{
    DecodeError, Decoder, Signature, Value, decode_revert,
};
use serde_json::json;

const SEEDS: u64 = 300;

fn words(numbers: &[u64]) -> Vec<u8> {
    numbers
        .iter()
        .flat_map(|&number| U256::from(number).to_be_bytes::<32>())
        .collect()
}

fn revert(signature: &str, arguments: &[u8]) -> Vec<u8> {
    [&keccak256(signature)[..4], arguments].concat()
}

fn error_abi(name: &str, inputs: serde_json::Value) -> String {
    json!([{ "type": "error", "name": name, "inputs": inputs }]).to_string()
}

/// How each call of a bundle that returns `data` decodes as `ty`.
fn read(calls: &[(&str, &[u8])]) -> Vec<Option<DecodeError>> {
    let call = |(ty, _): &(&str, _)| {
        let decode = json!({ "kind": "abi_parameters", "parameters": [{ "type": ty }] });
        json!({ "to": Address::ZERO, "data": "0x", "decode": decode })
    };
    let body = json!({ "chain_id": "1", "calls": calls.iter().map(call).collect::<Vec<_>>() });
    let bundle = ReadBundle::parse(body.to_string().as_bytes()).unwrap();
    let mut decoder = Decoder::default();
    let results = bundle.calls.iter().zip(calls).map(|(call, (_, data))| {
        decoder
            .result(call, true, Bytes::copy_from_slice(data))
            .decoded
            .unwrap()
            .error
    });
    results.collect()
}

fn random_type(rng: &mut Rng, depth: usize) -> DynSolType {
    match rng.u8(..if depth == 0 { 7 } else { 12 }) {
        0 => DynSolType::Bool,
        1 => DynSolType::Uint(8 * rng.usize(1..=32)),
        2 => DynSolType::Int(8 * rng.usize(1..=32)),
        3 => DynSolType::Address,
        4 => DynSolType::FixedBytes(rng.usize(1..=32)),
        5 => DynSolType::Bytes,
        6 => DynSolType::String,
        7 | 8 => DynSolType::Array(random_type(rng, depth - 1).into()),
        9 => DynSolType::FixedArray(random_type(rng, depth - 1).into(), rng.usize(1..3)),
        _ => DynSolType::Tuple(
            (0..rng.u8(1..4))
                .map(|_| random_type(rng, depth - 1))
                .collect(),
        ),
    }
}

fn random_value(rng: &mut Rng, ty: &DynSolType) -> Value {
    let word = B256::from(std::array::from_fn(|_| rng.u8(..)));
    let number = U256::from_be_bytes(word.0);
    match ty {
        DynSolType::Bool => Value::Bool(rng.bool()),
        DynSolType::Uint(bits) => Value::Uint(number >> (256 - bits)),
        DynSolType::Int(bits) => Value::Int(I256::from_raw(number).asr(256 - bits)),
        DynSolType::Address => Value::Address(Address::from_word(word)),
        DynSolType::FixedBytes(length) => Value::Bytes(word[..*length].to_vec().into()),
        DynSolType::Bytes => Value::Bytes(word.repeat(2)[..rng.usize(..=64)].to_vec().into()),
        DynSolType::String => Value::String((0..rng.u8(..12)).map(|_| rng.char(..)).collect()),
        DynSolType::Array(item) => {
            Value::List((0..rng.u8(..3)).map(|_| random_value(rng, item)).collect())
        }
        DynSolType::FixedArray(item, length) => {
            Value::List((0..*length).map(|_| random_value(rng, item)).collect())
        }
        tuple => Value::List(
            tuple
                .as_tuple()
                .unwrap()
                .iter()
                .map(|ty| random_value(rng, ty))
                .collect(),
        ),
    }
}

/// The value in alloy's form. Panics if it is out of its type's range.
fn for_alloy(ty: &DynSolType, value: &Value) -> DynSolValue {
    let all = |ty, items: &[Value]| items.iter().map(|item| for_alloy(ty, item)).collect();
    match (ty, value) {
        (_, Value::Bool(flag)) => (*flag).into(),
        (DynSolType::Uint(bits), Value::Uint(number)) if number.bit_len() <= *bits => {
            (*number).into()
        }
        (DynSolType::Int(bits), Value::Int(number)) if number.bits() as usize <= *bits => {
            (*number).into()
        }
        (_, Value::Address(address)) => (*address).into(),
        (DynSolType::FixedBytes(length), Value::Bytes(bytes)) => {
            DynSolValue::FixedBytes(B256::right_padding_from(bytes), *length)
        }
        (_, Value::Bytes(bytes)) => bytes.to_vec().into(),
        (_, Value::String(text)) => text.clone().into(),
        (DynSolType::Array(item), Value::List(items)) => DynSolValue::Array(all(item, items)),
        (DynSolType::FixedArray(item, _), Value::List(items)) => {
            DynSolValue::FixedArray(all(item, items))
        }
        (DynSolType::Tuple(types), Value::List(items)) => DynSolValue::Tuple(
            types
                .iter()
                .zip(items)
                .map(|(ty, item)| for_alloy(ty, item))
                .collect(),
        ),
        _ => panic!("{value:?} is not a {ty}"),
    }
}

/// A random function of one parameter, a value, and the call with it.
fn random_call(rng: &mut Rng) -> (Signature, DynSolType, Value, Vec<u8>) {
    let ty = random_type(rng, 3);
    let value = random_value(rng, &ty);
    let text = format!("f({ty})").replace(",)", ")");
    let data = revert(&text, &for_alloy(&ty, &value).abi_encode());
    (Signature::parse(&text).unwrap(), ty, value, data)
}

#[test]
fn whatever_alloy_encodes_is_decoded() {
    for seed in 0..SEEDS {
        let (function, _, value, data) = random_call(&mut Rng::with_seed(seed));
        assert_eq!(function.decode(&data), Ok(vec![value]), "seed {seed}");
    }
}

#[test]
fn damaged_bytes_decode_only_if_they_are_canonical_too() {
    let mut refused = 0;
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let (function, ty, _, data) = random_call(rng);
        assert!(
            function.decode(&data[..data.len() - 1]).is_err(),
            "seed {seed}"
        );
        assert!(
            function.decode(&[&data[..], &[0; 32]].concat()).is_err(),
            "seed {seed}"
        );
        for _ in 0..20 {
            let mut damaged = data.clone();
            damaged[rng.usize(4..data.len())] ^= 1 << rng.u8(..8);
            match function.decode(&damaged) {
                Ok(values) => assert_eq!(
                    for_alloy(&ty, &values[0]).abi_encode(),
                    damaged[4..],
                    "seed {seed}"
                ),
                Err(_) => refused += 1,
            }
        }
    }
    assert!(refused > SEEDS);
}

#[test]
fn two_items_may_not_share_their_bytes() {
    let (apart, shared) = (words(&[32, 2, 64, 96, 0, 0]), words(&[32, 2, 64, 64, 0, 0]));
    let errors = read(&[("bytes[]", &apart), ("bytes[]", &shared)]);
    assert_eq!(errors, [None, Some(DecodeError::Encoding)]);
}

#[test]
fn types_of_no_size_are_not_decoded() {
    let data = words(&[32, u32::MAX.into()]);
    assert_eq!(
        read(&[("uint256[0][]", &data), ("tuple[]", &data), ("()[]", &data)]),
        [Some(DecodeError::Abi); 3]
    );
}

#[test]
fn a_huge_fixed_array_fails_when_the_data_runs_out() {
    let ty = format!("uint256[{0}][{0}]", u32::MAX);
    assert_eq!(read(&[(&ty, &words(&[1]))]), [Some(DecodeError::Encoding)]);
}

#[test]
fn types_nest_48_deep() {
    let [fits, over, far] = [48, 49, 100_000].map(|depth| format!("bool{}", "[1]".repeat(depth)));
    let data = &words(&[1])[..];
    let limit = Some(DecodeError::Limit);
    assert_eq!(
        read(&[(&fits, data), (&over, data), (&far, data)]),
        [None, limit, limit]
    );
}

#[test]
fn a_bundles_calls_share_one_limit_and_a_failure_uses_none_of_it() {
    let large = DynSolValue::Bytes(vec![0; 5 << 20]).abi_encode();
    let (short, small) = (&large[..large.len() - 1], words(&[1]));
    let errors = read(&[
        ("bytes", short),
        ("bytes", &large),
        ("bytes", &large),
        ("bool", &small),
    ]);
    assert_eq!(
        errors,
        [
            Some(DecodeError::Encoding),
            None,
            Some(DecodeError::Limit),
            None
        ]
    );
}

#[test]
fn the_selector_spells_aliases_and_tuples_of_one_canonically() {
    let abi = error_abi(
        "E",
        json!([{ "type": "tuple", "components": [{ "type": "uint" }] }]),
    );
    let error = decode_revert(Some(&abi), &revert("E((uint256))", &words(&[7]))).unwrap();
    assert_eq!(error.args, [Value::List(vec![Value::Uint(U256::from(7))])]);
}

#[test]
fn an_entry_that_cannot_be_read_hides_no_other() {
    let abi = r#"[7, {"type":"error","name":"A","inputs":[{"type":"fixed"}]}, {"type":"error","name":"B","inputs":[]}]"#;
    assert_eq!(
        decode_revert(Some(abi), &revert("B()", &[])).unwrap().name,
        "B"
    );
}

#[test]
fn a_repeated_error_is_decoded_and_a_selector_of_two_errors_is_not() {
    let entry = |name, ty| json!({ "type": "error", "name": name, "inputs": [{ "type": ty }] });
    let (burn, other) = (
        entry("burn", "uint256"),
        entry("collate_propagate_storage", "bytes16"),
    );
    let data = revert("burn(uint256)", &words(&[0]));
    let name =
        |abi: serde_json::Value| decode_revert(Some(&abi.to_string()), &data).map(|it| it.name);
    assert_eq!(name(json!([burn, burn])).as_deref(), Some("burn"));
    assert_eq!(
        name(json!([other])).as_deref(),
        Some("collate_propagate_storage")
    );
    assert_eq!(name(json!([burn, other])), None);
}
