//! The user's list of calls.

use plan_conformance_audit::{Calls, Target, first_calls};
use plan_conformance_reports::{Outcome, Verdict};
use serde_json::{Value, json};

use crate::{CALLS, Setting, USUAL, assert_clean, on, result};

#[test]
fn file_reads_however_it_was_saved() {
    let saved = format!(
        "\u{feff}\r\n{}",
        CALLS
            .replace('\n', "\r\n")
            .replace("\"options\"", "\" Options\"")
    );
    let [plain, saved] =
        [CALLS, &saved].map(|it| format!("{:?}", Calls::from_json(it.as_bytes()).unwrap()));
    assert_eq!(plain, saved);
}

#[test]
fn faults_are_named_with_their_place() {
    for (calls, says) in [
        (
            r#"[{"tool":"a","argument":{}}]"#,
            "unknown field `argument`",
        ),
        (
            r#"[{"tool":"a","expect":"plan"}]"#,
            "and not plan at line 1 column",
        ),
        (
            r#"[{"tool":"a"},{"tool":"b","take":{"id":"c/id"}}]"#,
            "call 2: `take` has `c/id`",
        ),
        (
            r#"[{"tool":"a","sender":"me"}]"#,
            "call 1: `sender` must be",
        ),
        (
            r#"[{"tool":"a","chain_id":"mainnet"}]"#,
            "call 1: `chain_id` must be",
        ),
        ("[]", "1 to 1000 calls"),
    ] {
        let error =
            Calls::from_json(format!(r#"{{"format":1,"calls":{calls}}}"#).as_bytes()).unwrap_err();
        assert!(error.contains(says), "{error}");
    }
    assert!(
        Calls::from_json(br#"{"format":2,"steps":[]}"#)
            .unwrap_err()
            .contains("format 2")
    );
}

#[test]
fn file_that_expects_no_reference_is_run_and_gives_no_verdict() {
    let calls = r#"{"format":1,"calls":[{"tool":"list_cases","expect":"result"}]}"#;
    let report = Setting { calls, ..USUAL }.audit(|_| {});
    assert_clean(&report);
    assert_eq!(Outcome::of(result(&report, "mcp/calls")), Outcome::Pass);
    let skip = result(&report, "references/returned").skip.as_ref();
    assert!(
        skip.unwrap()
            .reason
            .contains("add one that prepares a plan")
    );
    assert_eq!(report.profiles[0].verdict, Verdict::Incomplete);
}

#[test]
fn first_file_fits_the_schemas_and_calls_no_tool() {
    let (_server, url) = USUAL.serve(|it| {
        assert!(!it.topic.starts_with("tools/call"));
        on("tools/list", |list| {
            list["tools"][3]["annotations"] = json!({ "destructiveHint": true });
            list["tools"][2]["inputSchema"] = json!({
                "type": "object",
                "required": ["side", "order", "chainId"],
                "properties": {
                    "side": { "enum": ["buy", "sell"] },
                    "order": { "$ref": "#/$defs/order" },
                    "chainId": { "anyOf": [{ "type": "integer" }, { "type": "null" }] },
                },
                "$defs": { "order": {
                    "type": "object",
                    "required": ["size", "next"],
                    "properties": { "size": { "examples": [7] }, "next": { "$ref": "#/$defs/order" } },
                } },
            });
        })(it);
    });
    let (text, left_out) = first_calls(&Target::Http(url, None), USUAL.timeout).unwrap();
    assert_eq!(left_out, ["prepare_case"]);
    Calls::from_json(text.as_bytes()).unwrap();
    let mut file: Value = serde_json::from_str(&text).unwrap();
    let odd = file["calls"].as_array_mut().unwrap().pop().unwrap();
    let arguments = &odd["arguments"];
    assert_eq!(
        json!([
            arguments["side"],
            arguments["order"]["size"],
            arguments["chainId"],
            odd["expect"]
        ]),
        json!(["buy", 7, 31337, "result"])
    );
    let calls = &file.to_string();
    let report = Setting { calls, ..USUAL }.audit(|_| {});
    assert_clean(&report);
    assert_eq!(
        Outcome::of(result(&report, "references/binding")),
        Outcome::Pass
    );
}
