//! The bodies that both benchmarks measure.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use plan_conformance_contract::{ArtifactType, Plan, ReadBundle, Reference, TokenList};

const CAP: usize = 16 << 20;
const ADDRESS: &str = "0xa1b2c3d4e5f60718293a4b5c6d7e8f9012345678";

/// Parses a text, and says whether it was accepted.
pub(crate) type Parser = fn(&[u8]) -> bool;

pub(crate) const PLAN: Parser = |body| Plan::parse(body).is_ok();
const READS: Parser = |body| ReadBundle::parse(body).is_ok();
const TOKENS: Parser = |body| TokenList::parse(body).is_ok();
const ENVELOPE: Parser = |text| Reference::parse(text, ArtifactType::ExecutionPlan).is_ok();

/// A plan of `count` steps, each with this calldata and these further fields.
pub(crate) fn plan(count: usize, data: &str, more: &str) -> String {
    let step = |number| {
        format!(
            r#"{{"step":{number},"kind":"approval","transaction":{{"chain_id":"1","from":"{ADDRESS}","to":"{ADDRESS}","data":"0x{data}","value":"0"}}{more}}}"#
        )
    };
    let steps = Vec::from_iter((1..=count).map(step)).join(",");
    format!(
        r#"{{"schema_version":"1","chain_id":"1","caip2_chain_id":"eip155:1","sender":"{ADDRESS}","ordered_steps":[{steps}]}}"#
    )
}

/// The costliest texts that we could devise, at one `divisor`th of the cap, and their parsers.
pub(crate) fn hostile(divisor: usize) -> Vec<(&'static str, Parser, String)> {
    let room = (CAP - 4096) / divisor;
    let fill = |unit: &str| unit.repeat(room / unit.len());
    let keys = || String::from_iter((0..room / 11).map(|it| format!(r#""{it:06x}":0,"#)));
    let with =
        |field: &str, value: String| format!(r#"{{"{field}":{value},{}"#, &plan(1, "", "")[1..]);
    let abi =
        |entry: String| format!(r#","revert_decode":{{"kind":"error_result","abi":[{entry}]}}"#);
    let error = |inputs: String| {
        abi(format!(
            r#"{{"type":"error","name":"E","inputs":[{inputs}{{"type":"bool"}}]}}"#
        ))
    };
    let decode = |decode: String| {
        format!(
            r#"{{"chain_id":"1","calls":[{{"to":"{ADDRESS}","data":"0x","decode":{decode}}}]}}"#
        )
    };
    let children = |child: &str| {
        decode(format!(
            r#"{{"kind":"multicall3","abi":[],"function_name":"f","results":[{}{{"index":0}}]}}"#,
            fill(child)
        ))
    };
    let envelope = |fields: String| {
        format!(r#"{{"kind":"artifact_reference","artifact_type":"execution_plan",{fields}}}"#)
    };
    let parameter = r#"{"type":"int"},"#;
    vec![
        ("calldata", PLAN, plan(1, &fill("ab"), "")),
        (
            "escaped calldata",
            PLAN,
            plan(1, &fill(r"\u0061\u0062"), ""),
        ),
        ("whitespace", PLAN, plan(1, "", &fill(" \n"))),
        (
            "tiny values",
            PLAN,
            with("extensions", format!(r#"{{"a":[{}0]}}"#, fill("0,"))),
        ),
        (
            "deep arrays",
            PLAN,
            with(
                "extensions",
                format!(
                    r#"{{"a":{}{}}}"#,
                    "[".repeat(room / 2),
                    "]".repeat(room / 2)
                ),
            ),
        ),
        (
            "unknown keys",
            PLAN,
            format!(r#"{{{}"":0}}"#, fill(r#""":0,"#)),
        ),
        ("one long key", PLAN, format!(r#"{{"\n{}":0}}"#, fill("~"))),
        (
            "repeated keys",
            PLAN,
            format!(r#"{{{}"":0}}"#, fill(r#""sender":0,"#)),
        ),
        (
            "bad capabilities",
            PLAN,
            with("required_capabilities", format!("[{}0]", fill("0,"))),
        ),
        ("bad ABI parameters", PLAN, plan(1, "", &error(fill("{},")))),
        (
            "ABIs at their cap",
            PLAN,
            plan(250 / divisor, "", &error(parameter.repeat(4300))),
        ),
        (
            "long ABI type",
            PLAN,
            plan(
                1,
                "",
                &error(format!(r#"{{"type":"bool{}"}},"#, fill("[]"))),
            ),
        ),
        (
            "ignored ABI keys",
            PLAN,
            plan(1, "", &abi(format!(r#"{{{}"type":"error"}}"#, keys()))),
        ),
        (
            "one ignored key",
            PLAN,
            plan(
                1,
                "",
                &abi(format!(r#"{{{}"type":"error"}}"#, fill(r#""":0,"#))),
            ),
        ),
        ("decode children", READS, children(r#"{"index":0},"#)),
        (
            "nested decodes",
            READS,
            children(r#"{"index":0,"decode":{"kind":"abi_parameters","parameters":[]}},"#),
        ),
        (
            "demanded children",
            READS,
            children(r#"{"index":0,"required_success":true},"#),
        ),
        (
            "codec packages",
            READS,
            decode(format!(
                r#"{{"kind":"semantic_value","semantic_type":"","codec":{{"id":"","version":1,"implementations":[{}0]}}}}"#,
                fill(
                    r#"{"ecosystem":"","registry":"","package_url":"","export_name":"","integrity":""},"#
                )
            )),
        ),
        ("bad children", READS, children("{},")),
        (
            "ignored row keys",
            TOKENS,
            format!(r#"[{{{}"":0}}]"#, keys()),
        ),
        (
            "each key twice",
            TOKENS,
            format!(
                r#"[{{{0}{0}"":0}}]"#,
                String::from_iter((0..room / 24).map(|it| format!(r#""\n{it:05x}":0,"#)))
            ),
        ),
        (
            "one escaped key",
            TOKENS,
            format!(r#"[{{{}"":0}}]"#, fill(r#""\n":0,"#)),
        ),
        (
            "base64",
            ENVELOPE,
            envelope(format!(
                r#""url":"data:application/json;base64,{}""#,
                STANDARD.encode(vec![0; room / 4 * 3])
            )),
        ),
        (
            "percent escapes",
            ENVELOPE,
            envelope(format!(r#""url":"data:application/json,{}""#, fill("%20"))),
        ),
        (
            "URI parameters",
            ENVELOPE,
            envelope(format!(r#""url":"data:application/json{},""#, fill(";"))),
        ),
    ]
}
