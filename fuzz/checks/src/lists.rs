//! A read bundle or a token list gets its recipe's verdict, keeps its caps, and reads the same
//! once written again.

use plan_conformance_contract::{
    Codec, Decode, DecodeKind, NestedResults, ReadBundle, SemanticCodec, TokenList,
};
use plan_conformance_generator::Recipe;
use serde::de::IgnoredAny;

use crate::bounds::{self, MAX_BODY_BYTES};
use crate::text::{array, for_serde, object, raw, string};

pub(crate) fn check_bundle(recipe: &Recipe) {
    let result = bounds::parse(recipe.body(), ReadBundle::parse);
    recipe.assert_verdict(result.as_ref());
    let Ok(bundle) = result else { return };
    assert_is_body(recipe.body());
    assert!((1..=4096).contains(&bundle.calls.len()));
    let written = write_bundle(&bundle).filter(|it| it.len() <= MAX_BODY_BYTES);
    assert!(written.is_none_or(|it| ReadBundle::parse(it.as_bytes()).unwrap() == bundle));
}

pub(crate) fn check_tokens(recipe: &Recipe) {
    let result = bounds::parse(recipe.body(), TokenList::parse);
    recipe.assert_verdict(result.as_ref());
    let Ok(mut list) = result else { return };
    assert_is_body(recipe.body());
    assert!(!list.tokens.is_empty() && list.tokens.len() + list.skipped_non_evm <= 10_000);
    list.skipped_non_evm = 0;
    let written = write_list(&list).filter(|it| it.len() <= MAX_BODY_BYTES);
    assert!(written.is_none_or(|it| TokenList::parse(it.as_bytes()).unwrap() == list));
}

fn assert_is_body(body: &[u8]) {
    assert!(body.len() <= MAX_BODY_BYTES);
    serde_json::from_slice::<IgnoredAny>(&for_serde(body)).unwrap();
}

fn write_bundle(bundle: &ReadBundle) -> Option<String> {
    let calls = array(&bundle.calls, |call| {
        object([
            ("id", call.id.as_ref().and_then(string)),
            ("to", string(call.to)),
            ("data", string(const_hex::encode_prefixed(&call.data))),
            ("decode", call.decode.as_ref().and_then(write_decode)),
            ("include_raw", raw(call.include_raw)),
        ])
    });
    object([
        ("chain_id", string(bundle.chain_id)),
        ("block_parameter", string(bundle.block)),
        ("from", bundle.from.and_then(string)),
        ("calls", calls),
    ])
}

fn write_decode(decode: &Decode) -> Option<String> {
    let (kind, fields) = match &decode.kind {
        DecodeKind::FunctionResult {
            abi,
            function_name,
            semantic_codecs,
            ..
        } => (
            "function_result",
            vec![
                ("abi", raw(abi)),
                ("function_name", string(function_name)),
                ("semantic_codecs", write_codecs(semantic_codecs)),
            ],
        ),
        DecodeKind::AbiParameters {
            parameters,
            semantic_codecs,
            ..
        } => (
            "abi_parameters",
            vec![
                ("parameters", raw(parameters)),
                ("semantic_codecs", write_codecs(semantic_codecs)),
            ],
        ),
        DecodeKind::Multicall3(results) => ("multicall3", nested(results)),
        DecodeKind::FunctionResultBytesArray(results) => {
            ("function_result_bytes_array", nested(results))
        }
        DecodeKind::SemanticValue {
            semantic_type,
            codec,
            ..
        } => (
            "semantic_value",
            vec![
                ("semantic_type", string(semantic_type)),
                ("codec", write_codec(codec)),
            ],
        ),
        other => panic!("this check must learn to write {other:?}"),
    };
    let common = [("kind", string(kind)), ("required", raw(decode.required))];
    object(common.into_iter().chain(fields))
}

fn nested(nested: &NestedResults) -> Vec<(&'static str, Option<String>)> {
    let results = array(&nested.results, |child| {
        object([
            ("index", raw(child.index)),
            (
                "required_success",
                raw(true).filter(|_| child.required_success),
            ),
            ("decode", child.decode.as_deref().and_then(write_decode)),
        ])
    });
    vec![
        ("abi", raw(&nested.abi)),
        ("function_name", string(&nested.function_name)),
        (
            "expected_result_count",
            nested.expected_result_count.and_then(raw),
        ),
        ("results", results),
    ]
}

fn write_codecs(codecs: &[SemanticCodec]) -> Option<String> {
    array(codecs, |it| {
        object([
            ("path", string(&it.path)),
            ("semantic_type", string(&it.semantic_type)),
            ("codec", write_codec(&it.codec)),
            ("required", raw(it.required)),
        ])
    })
}

fn write_codec(codec: &Codec) -> Option<String> {
    let implementations = array(&codec.implementations, |it| {
        object([
            ("ecosystem", string(&it.ecosystem)),
            ("registry", string(&it.registry)),
            ("package_url", string(&it.package_url)),
            ("export_name", string(&it.export_name)),
            ("integrity", string(&it.integrity)),
        ])
    });
    object([
        ("id", string(&codec.id)),
        ("version", raw(codec.version)),
        ("implementations", implementations),
    ])
}

fn write_list(list: &TokenList) -> Option<String> {
    let version =
        |parts: [u64; 3]| object(["major", "minor", "patch"].into_iter().zip(parts.map(raw)));
    let tokens = array(&list.tokens, |it| {
        object([
            ("chainId", raw(it.chain_id)),
            ("address", string(it.address)),
            ("symbol", string(&it.symbol)),
            ("decimals", raw(it.decimals)),
            ("name", it.name.as_ref().and_then(string)),
        ])
    });
    object([
        ("name", list.name.as_ref().and_then(string)),
        ("version", list.version.and_then(version)),
        ("timestamp", list.timestamp.as_ref().and_then(string)),
        ("tokens", tokens),
    ])
}
