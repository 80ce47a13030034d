//! A read bundle yields typed calls and decodes.

mod samples;

use plan_conformance_contract::{
    Block, Decode, DecodeKind, MAX_NESTING, ReadBundle, Rule, Violations,
};
use samples::{SENDER, TARGET, places};

const CODEC: &str = r#"{"id":"c","version":2,"implementations":[
    {"ecosystem":"e","registry":"r","package_url":"p","export_name":"x","integrity":"i"}]}"#;

fn bundle(more: &str, more_in_call: &str) -> Result<ReadBundle, Violations> {
    let call = format!(r#"{{"to":"{TARGET}","data":"0x01"{more_in_call}}}"#);
    ReadBundle::parse(format!(r#"{{"chain_id":"10","calls":[{call}]{more}}}"#).as_bytes())
}

fn decode(text: &str) -> Result<Decode, Violations> {
    Ok(bundle("", &format!(r#","decode":{text}"#))?
        .calls
        .remove(0)
        .decode
        .unwrap())
}

fn nested(kind: &str, results: &str) -> String {
    format!(r#"{{"results":[{results}],"abi":[],"function_name":"f","kind":"{kind}"}}"#)
}

#[test]
fn optional_fields_have_their_defaults() {
    let bare = bundle("", "").unwrap();
    assert_eq!(
        (bare.chain_id, bare.block, bare.from),
        (10.into(), Block::Latest, None)
    );
    let call = &bare.calls[0];
    assert_eq!(
        (&call.id, &call.data[..], &call.decode, call.include_raw),
        (&None, &[1][..], &None, true)
    );
    assert_eq!(
        bundle(r#","from":null"#, r#","id":null,"decode":null"#).unwrap(),
        bare
    );

    let full = bundle(
        &format!(r#","from":"{SENDER}""#),
        r#","id":"a","include_raw":false"#,
    )
    .unwrap();
    assert_eq!(full.from.unwrap().to_string(), SENDER);
    assert_eq!(
        (full.calls[0].id.as_deref(), full.calls[0].include_raw),
        (Some("a"), false)
    );
}

#[test]
fn blocks_are_tags_or_canonical_hex() {
    let block =
        |text| bundle(&format!(r#","block_parameter":"{text}""#), "").map(|bundle| bundle.block);
    assert_eq!(block("0x1F"), Ok(Block::Number(31)));
    for text in [
        "latest",
        "pending",
        "safe",
        "finalized",
        "earliest",
        "0x0",
        "0xffffffffffffffff",
    ] {
        assert_eq!(block(text).unwrap().to_string(), text);
    }
    for text in [
        "Latest",
        "16",
        "0x",
        "0x01",
        "0x+1",
        "0X1",
        "0x10000000000000000",
    ] {
        assert_eq!(
            block(text).unwrap_err().rules(),
            [Rule::ReadsBlockParameter],
            "{text}"
        );
    }
}

#[test]
fn a_function_result_keeps_its_abi_unchecked() {
    let codecs = format!(r#"[{{"path":"$","semantic_type":"t","codec":{CODEC}}}]"#);
    let text = format!(
        r#"{{"kind":"function_result","abi":[ 1 ],"function_name":"f","required":true,"semantic_codecs":{codecs}}}"#
    );
    let Decode {
        kind:
            DecodeKind::FunctionResult {
                abi,
                function_name,
                semantic_codecs,
                ..
            },
        required: true,
        ..
    } = decode(&text).unwrap()
    else {
        panic!("expected a required function_result")
    };
    assert_eq!((&*abi, &*function_name), ("[ 1 ]", "f"));
    let rewrite = &semantic_codecs[0];
    assert_eq!(
        (&*rewrite.path, &*rewrite.semantic_type, rewrite.required),
        ("$", "t", true)
    );
    assert_eq!((&*rewrite.codec.id, rewrite.codec.version), ("c", 2));
    let code = &rewrite.codec.implementations[0];
    assert_eq!(
        [
            &code.ecosystem,
            &code.registry,
            &code.package_url,
            &code.export_name,
            &code.integrity
        ],
        ["e", "r", "p", "x", "i"]
    );
}

#[test]
fn decodes_nest_with_their_kind_last() {
    let value = format!(
        r#"{{"index":0,"decode":{{"semantic_type":"t","codec":{CODEC},"kind":"semantic_value"}}}}"#
    );
    let list = r#"{"index":1,"decode":{"parameters":[{"type":"bool"}],"kind":"abi_parameters"}}"#;
    let inner = nested("function_result_bytes_array", &format!("{value},{list}"));
    let child = format!(r#"{{"index":3,"required_success":true,"decode":{inner}}}"#);
    let text = nested("multicall3", &child).replacen('{', r#"{"expected_result_count":4,"#, 1);

    let DecodeKind::Multicall3(outer) = decode(&text).unwrap().kind else {
        panic!("expected multicall3")
    };
    let child = &outer.results[0];
    assert_eq!(
        (
            outer.expected_result_count,
            child.index,
            child.required_success
        ),
        (Some(4), 3, true)
    );
    let DecodeKind::FunctionResultBytesArray(inner) = &child.decode.as_ref().unwrap().kind else {
        panic!("expected a bytes array")
    };
    let kind = |position: usize| &inner.results[position].decode.as_ref().unwrap().kind;
    assert!(
        matches!(kind(0), DecodeKind::SemanticValue { semantic_type, .. } if semantic_type == "t")
    );
    assert!(
        matches!(kind(1), DecodeKind::AbiParameters { parameters, .. } if parameters == r#"[{"type":"bool"}]"#)
    );
}

#[test]
fn each_defect_of_a_decode_has_one_rule_and_its_place() {
    let error_result = r#"{"index":0,"decode":{"x":1,"kind":"error_result"}}"#;
    for (text, rule, place) in [
        (
            nested("multicall3", error_result),
            "decode.kind",
            "/results/0/decode/kind",
        ),
        (
            nested("multicall3", r#"{"index":-1}"#),
            "decode.shape",
            "/results/0/index",
        ),
        (
            nested(
                "function_result_bytes_array",
                r#"{"index":0},{"index":1,"required_success":1}"#,
            ),
            "field.unknown",
            "/results/1/required_success",
        ),
        (nested("function_result", "1"), "field.unknown", "/results"),
        (r#"{"kind":"abi_parameters"}"#.into(), "decode.shape", ""),
        (r#"{"parameters":[]}"#.into(), "decode.shape", ""),
        (
            r#"{"kind":"abi_parameters","parameters":[{"type":"","x":1}]}"#.into(),
            "field.unknown",
            "/parameters/0/x",
        ),
    ] {
        assert_eq!(
            places(&decode(&text).unwrap_err()),
            [format!("reads.{rule} /calls/0/decode{place}")],
            "{text}"
        );
    }
}

#[test]
fn decodes_and_parameters_nest_up_to_the_limit() {
    let of_depth = |decodes: usize, parameters: usize| {
        let list =
            r#"{"type":"tuple","components":["#.repeat(parameters) + &"]}".repeat(parameters);
        let open =
            r#"{"kind":"multicall3","abi":[],"function_name":"f","results":[{"index":0,"decode":"#
                .repeat(decodes - 1);
        let close = "}]}".repeat(decodes - 1);
        decode(&format!(
            r#"{open}{{"kind":"abi_parameters","parameters":[{list}]}}{close}"#
        ))
    };
    assert!(of_depth(MAX_NESTING, MAX_NESTING).is_ok());
    for too_deep in [MAX_NESTING + 1, 20_000] {
        assert_eq!(
            of_depth(too_deep, 1).unwrap_err()[0].message(),
            "decodes nest more than 64 deep"
        );
        assert_eq!(
            of_depth(1, too_deep).unwrap_err()[0].message(),
            "parameters nest more than 64 deep"
        );
    }
}

#[test]
fn a_flood_of_hidden_defects_is_still_refused_within_the_bound() {
    let wrong = |results: &str| format!(r#"{{"index":0,"decode":{}}}"#, nested("wrong", results));
    let flood = (0..3).fold("1".to_owned(), |inner, _| wrong(&vec![inner; 25].join(",")));
    let violations = decode(&nested("multicall3", &flood)).unwrap_err();
    assert!(violations.is_truncated());
    assert!((1..=Violations::MAX).contains(&violations.len()));
}
