//! The judges of simulations and reads.

use alloy_primitives::bytes;
use plan_conformance_adapter::{CallResult, Simulation};
use plan_conformance_cases::format::{ExpectedResult, ExpectedSimulation};
use serde_json::{Value, from_value, json};

use super::{reads, simulation};

#[track_caller]
pub(super) fn assert_says<T: std::fmt::Debug>(judged: Result<T, String>, words: &str) {
    let fault = judged.unwrap_err();
    assert!(fault.contains(words), "{fault}");
}

#[test]
fn a_failure_report_is_held_against_the_node_and_the_case() {
    let report = json!({
        "class": "execution_reverted",
        "action": "reprepare_plan",
        "instruction": "The plan says: ask again",
        "revert_data": "0x11AB22",
        "inner_revert_data": "0xAB",
        "error": { "name": "Late", "args": ["0xAB", ["ab"]] },
    });
    let judge = |change: (&str, Value)| {
        let mut report = report.clone();
        report[change.0] = change.1;
        let given: Simulation = from_value(json!({ "failure": report })).unwrap();
        let expected: ExpectedSimulation = from_value(json!({ "failure": {
            "class": "execution_reverted", "action": "reprepare_plan", "instruction": "ask again",
            "revert_data": "0xab", "error": "Late", "args": ["0xab", ["ab"]],
        }}))
        .unwrap();
        simulation::judge(Ok(&given), &expected, &[bytes!("0x11ab22")]).map_err(|it| it.observed)
    };
    assert_eq!(judge(("unknown", json!(1))), Ok(()));
    for (change, words) in [
        (("class", json!("rpc_error")), "the class was rpc_error"),
        (("action", Value::Null), "the action was missing"),
        (("instruction", json!("ask")), "the instruction was ask"),
        (
            ("inner_revert_data", Value::Null),
            "the innermost revert data was 0x11AB22",
        ),
        (("revert_data", json!("0xab")), "which the node never gave"),
        (("error", Value::Null), "the decoded error was missing"),
        (
            ("error", json!({ "name": "Late", "args": ["0xab", ["AB"]] })),
            "arguments were",
        ),
    ] {
        assert_says(judge(change), words);
    }
}

#[test]
fn read_results_are_compared_in_order_and_in_depth() {
    let judge = |given: Value, count| {
        let given: Vec<CallResult> = from_value(given).unwrap();
        let expected = r#"[{"id":"0xa"},{"children":[{"success":true,"values":["1"]}]}]"#;
        let expected: Vec<ExpectedResult> = serde_json::from_str(expected).unwrap();
        reads::judge(Ok(&given), Some(&expected), count, false).map_err(|it| it.observed)
    };
    let named = |id| json!({ "id": id, "success": false });
    let parent =
        |value| json!({ "success": true, "children": [{ "success": true, "values": [value] }] });
    assert_eq!(judge(json!([named("0xa"), parent("1")]), None), Ok(()));
    assert_says(
        judge(json!([named("0xa")]), None),
        "the result count was 1, not 2",
    );
    assert_says(
        judge(json!([named("0xA"), parent("1")]), None),
        "result 1: id was 0xA",
    );
    assert_says(
        judge(json!([named("0xa"), named("b")]), None),
        "the child count was 0",
    );
    let last_differs = json!([named("0xa"), parent("1"), parent("2")]);
    assert_says(
        judge(last_differs, Some(3)),
        r#"result 3: child 1: values were ["2"]"#,
    );
}
