//! The reference wallet's decoders, on types and data that are both hostile.

use arbitrary::{Result, Unstructured};
use plan_conformance_contract::ReadBundle;
use plan_conformance_reference_wallet::abi::{Decoder, Signature, Value, decode_revert};

use crate::bounds::within_memory;

const MAX_MEMORY_BYTES: usize = 32 << 20;

/// Return and revert data.
pub fn abi(bytes: &[u8]) {
    let _ = check(&mut Unstructured::new(bytes));
}

fn check(input: &mut Unstructured<'_>) -> Result<()> {
    let kind = input.int_in_range(0..=3)?;
    let (name, parameter) = parameter(input, 0)?;
    let mut data = Vec::new();
    while !input.is_empty() {
        data.extend(word(input)?);
    }

    let direct = format!(r#"{{"kind":"abi_parameters","parameters":[{parameter}]}}"#);
    let wrapped = |kind: &str, output: &str| {
        let abi = format!(r#"[{{"type":"function","name":"f","inputs":[],"outputs":[{output}]}}]"#);
        let results = format!(r#","results":[{{"index":0,"decode":{direct}}}]"#);
        let results = if kind == "function_result" {
            ""
        } else {
            &results
        };
        format!(r#"{{"kind":"{kind}","abi":{abi},"function_name":"f"{results}}}"#)
    };
    let pairs = r#"{"type":"tuple[]","components":[{"name":"success","type":"bool"},{"name":"returnData","type":"bytes"}]}"#;
    let decode = match kind {
        0 => direct.clone(),
        1 => wrapped("function_result", &parameter),
        2 => wrapped("function_result_bytes_array", r#"{"type":"bytes[]"}"#),
        _ => wrapped("multicall3", pairs),
    };
    let bundle = format!(
        r#"{{"chain_id":"1","calls":[{{"to":"0x{:040}","data":"0x","decode":{decode}}}]}}"#,
        0
    );
    let Ok(bundle) = ReadBundle::parse(bundle.as_bytes()) else {
        return Ok(());
    };
    let result = within_memory(MAX_MEMORY_BYTES, || {
        Decoder::default().result(&bundle.calls[0], true, data.clone().into())
    });
    assert_eq!(
        result.return_data.as_ref().map(|it| &it[..]),
        Some(&data[..]),
        "raw bytes are kept"
    );
    let values = result.decoded.expect("a decode was asked for").values;
    // In a canonical encoding each scalar has a word of its own.
    assert!(
        values.iter().flatten().map(scalars).sum::<usize>() <= data.len() / 32,
        "{name}"
    );

    if let Ok(signature) = Signature::parse(&format!("E({name})")) {
        let abi = format!(r#"[{{"type":"error","name":"E","inputs":[{parameter}]}}]"#);
        let revert = [&signature.selector()[..], &data].concat();
        let error = within_memory(MAX_MEMORY_BYTES, || decode_revert(Some(&abi), &revert));
        assert!(
            kind > 1 || error.map(|it| it.args) == values,
            "reverts and returns differ: {name}"
        );
    }
    Ok(())
}

/// A type's canonical name, and its JSON.
fn parameter(input: &mut Unstructured<'_>, depth: usize) -> Result<(String, String)> {
    const BASES: [&str; 11] = [
        "uint256",
        "bool",
        "address",
        "bytes",
        "string",
        "int8",
        "uint24",
        "bytes3",
        "function",
        "fixed128x18",
        "tuple",
    ];
    const DIMENSIONS: [&str; 6] = [
        "[]",
        "[1]",
        "[2]",
        "[0]",
        "[65536]",
        "[18446744073709551615]",
    ];

    let base = *input.choose(&BASES[..BASES.len() - usize::from(depth > 60)])?;
    let mut suffix = String::new();
    while input.ratio(1, 3)? && !input.is_empty() {
        suffix += *input.choose(&DIMENSIONS)?;
    }
    if base != "tuple" {
        return Ok((
            format!("{base}{suffix}"),
            format!(r#"{{"name":"","type":"{base}{suffix}"}}"#),
        ));
    }
    let components = (0..input.int_in_range(0..=3)?).map(|_| parameter(input, depth + 1));
    let (names, components): (Vec<_>, Vec<_>) = components.collect::<Result<_>>()?;
    let (names, components) = (names.join(","), components.join(","));
    let json = format!(r#"{{"name":"","type":"tuple{suffix}","components":[{components}]}}"#);
    Ok((format!("({names}){suffix}"), json))
}

/// Mostly what offsets and lengths look like, since random words never point inside the data.
fn word(input: &mut Unstructured<'_>) -> Result<[u8; 32]> {
    let mut word = [0; 32];
    match input.arbitrary::<u8>()? {
        small @ ..64 => word[31] = small,
        offset @ ..192 => word[30..].copy_from_slice(&(u16::from(offset - 64) * 32).to_be_bytes()),
        ones @ ..224 => word[usize::from(ones - 192)..].fill(0xff),
        text => input.fill_buffer(&mut word[..=usize::from(text - 224)])?,
    }
    Ok(word)
}

fn scalars(value: &Value) -> usize {
    match value {
        Value::List(items) => items.iter().map(scalars).sum(),
        _ => 1,
    }
}
