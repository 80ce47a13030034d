//! The user's list of calls.

use plan_conformance_audit::Calls;

use crate::CALLS;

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
        (
            r#"[{"tool":"a","expect":"result"}]"#,
            "no call expects a reference",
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
