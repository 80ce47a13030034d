//! A user's own cases load however they were saved, or the message names the file and the place.

use std::fs;

use plan_conformance_reports::Status;
use tempfile::TempDir;

use crate::{HELLO, Ran, program, run, run_script};

fn file_with(fields: &str) -> String {
    format!(
        r#"{{
  "format": 1, "topic": "plan/mine", "since": "0.1.0", "base": "minimal",
  "cases": [
    {{ "name": "one", "rule": "plan.shape", "why": "Because.", {fields} }}
  ]
}}"#
    )
}

fn folder_holding(name: &str, contents: impl AsRef<[u8]>) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), contents).unwrap();
    folder
}

/// A folder with the one case `plan/mine/one`, which has these further fields.
pub(crate) fn folder_with(fields: &str) -> TempDir {
    folder_holding("mine.json", file_with(fields))
}

fn list(folder: &TempDir) -> Ran {
    program(&[
        "list",
        "--no-builtin",
        "--cases",
        folder.path().to_str().unwrap(),
    ])
}

#[test]
fn example_of_the_guide_passes() {
    let guide = include_str!("../../../docs/cases.md");
    let example = crate::manual::snippets(guide, "json")[0];
    let folder = folder_holding("mine.json", example);
    let ran = run(&[
        "--network",
        "none",
        "--cases",
        folder.path().to_str().unwrap(),
        "plan/mine",
    ]);
    assert_eq!(ran.ended(0).report().cases.len(), 2);
}

#[test]
fn file_saved_on_windows_reads_the_same() {
    let saved = format!(
        "\u{feff}{}\r\n\r\n",
        file_with(r#""expect": "accept""#).replace('\n', "\r\n")
    );
    assert_eq!(
        list(&folder_holding("MINE.JSON", saved)).ended(0).stdout,
        "plan/mine/one\n"
    );
}

#[test]
fn bad_case_is_named_with_its_file_line_and_field() {
    for (fields, cause) in [
        (r#""expect": "reject""#, "expect: unknown variant `reject`"),
        (r#""expect": "accept", "twni": "x""#, "unknown field `twni`"),
        (
            r#""expect": "accept", "patch": [{ "op": "put", "path": "" }]"#,
            "patch[0].op",
        ),
        (
            r#""expect": "accept", "base": "huge""#,
            "there is no base `huge`",
        ),
        (
            r#""expect": "accept", "network": { "witness": ["quiet"] }"#,
            "network: witness[0]",
        ),
        (
            r#""scenario": [{ "policy": [{ "effect": "deny", "value": { "mx": "1" } }] }]"#,
            "scenario: unknown field `0.0.value.mx`",
        ),
        (
            r#""expect": "accept", "needs": ["clocks"]"#,
            "unknown feature \"clocks\"; the choices are unknown_fate, ",
        ),
        (
            r#""expect": "accept", "before": []"#,
            "`before` is allowed only in a case for a host",
        ),
        (
            r#""expect": "accept", "ask": { "op": "txkit_review" }"#,
            "allowed only in a case of a sibling contract",
        ),
        (
            r#""level": "advisory""#,
            "it needs `expect`, `question` or `scenario`",
        ),
    ] {
        list(&folder_with(fields))
            .ended(2)
            .says("mine.json: case 1, from line 4: ")
            .says(cause);
    }
    list(&folder_with(r#""expect": "refuse""#))
        .ended(2)
        .says("`plan/mine/one`: twin: ");
    list(&folder_with(r#""expect": "refuse", "twin": "one""#))
        .ended(2)
        .says("must be accepted");
}

#[test]
fn bad_file_is_named_with_its_cause() {
    let good = file_with(r#""expect": "accept""#);
    let utf16: Vec<u8> = format!("\u{feff}{good}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for (contents, cause) in [
        (
            good.replace("\"Because.\",", "\"Because.\"").into_bytes(),
            "at line 4 column",
        ),
        (
            good.replace("\"format\": 1", "\"format\": 2").into_bytes(),
            "upgrade the suite",
        ),
        (
            good.replace("plan.shape", "plan.shap").into_bytes(),
            "no \"plan.shap\"",
        ),
        (
            good.replace("plan/mine", "plans/mine").into_bytes(),
            "unknown profile",
        ),
        (utf16, "not UTF-8"),
        ("[".repeat(100_000).into_bytes(), "line 1"),
    ] {
        list(&folder_holding("mine.json", contents))
            .ended(2)
            .says("mine.json: ")
            .says(cause);
    }
    list(&folder_holding("notes.txt", ""))
        .ended(2)
        .says("no .json file");
}

#[test]
fn edit_that_cannot_be_applied_is_our_error_and_not_the_wallet_s() {
    for (edit, cause) in [
        (
            r#"{ "op": "remove", "path": "/nope" }"#,
            "nothing is at \"/nope\"",
        ),
        (
            r#"{ "op": "add", "path": "/x", "value": "${99999999999*a}" }"#,
            "at most 60 MiB",
        ),
        (
            r#"{ "op": "repeat", "path": "/ordered_steps", "count": 999999999 }"#,
            "at most 60 MiB",
        ),
        (
            r#"{ "op": "add", "path": "/x", "value": "${hots}" }"#,
            "`${hots}` is not a known variable",
        ),
    ] {
        let folder = folder_with(&format!(r#""expect": "accept", "patch": [{edit}]"#));
        let cases = folder.path().to_str().unwrap();
        let ran = run(&["--network", "none", "--no-builtin", "--cases", cases]);
        ran.ended(2)
            .says("ERROR plan/mine/one")
            .says("mine.json")
            .says(cause);
    }
}

#[test]
fn digest_is_needed_where_the_case_says_so_or_said_so_by_its_rule_in_the_first_release() {
    let no_digest = format!(r#"{HELLO} next; echo '{{"id":2,"outcome":"accepted"}}'"#);
    for (rule, field, status) in [
        ("plan.shape", "", Status::Pass),
        ("plan.shape", r#", "needs_digest": true"#, Status::Skip),
        ("plan.digest", "", Status::Skip),
        ("plan.digest", r#", "needs_digest": false"#, Status::Pass),
    ] {
        let file = file_with(&format!(r#""expect": "accept"{field}"#)).replace("plan.shape", rule);
        let folder = folder_holding("mine.json", file);
        let cases = folder.path().to_str().unwrap();
        let ran = run_script(
            &["--standard", "erc-8410", "--no-builtin", "--cases", cases],
            &no_digest,
        );
        assert_eq!(ran.report().cases[0].status, status, "{rule}{field}");
    }
}

#[test]
fn one_transaction_is_needed_on_the_same_terms_and_is_shown() {
    for (rule, field, is_needed) in [
        ("execute.delegation", "", false),
        ("execute.delegation", r#", "one_transaction": true"#, true),
        ("execute.batch.atomic", "", true),
        (
            "execute.batch.atomic",
            r#", "one_transaction": false"#,
            false,
        ),
    ] {
        let file = file_with(&format!(r#""scenario": [{{ "simulate": {{}} }}]{field}"#));
        let folder = folder_holding("mine.json", file.replace("plan.shape", rule));
        let shown = program(&[
            "show",
            "--cases",
            folder.path().to_str().unwrap(),
            "plan/mine/one",
        ]);
        assert_eq!(
            shown.ended(0).stdout.contains("must go in one transaction"),
            is_needed,
            "{rule}{field}"
        );
    }
}

#[test]
fn case_that_follows_an_unknown_one_is_refused() {
    let folder = folder_with(r#""expect": "accept", "after": ["plan/mine/none"]"#);
    list(&folder)
        .ended(2)
        .says("after: there is no case `plan/mine/none`");
}
