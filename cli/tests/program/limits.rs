//! A small file cannot take much memory or time. Each is tried under a cap on both.

use std::fs;

use serde_json::{Map, Value, json};

use crate::case_files::folder_with;
use crate::shell;

/// 1 GiB of heap, and 60 s of processor time.
const CAPPED: &str = "ulimit -d 1048576 -t 60; $SUITE";

const TOO_LARGE: &str = "a case may build at most 60 MiB, in at most 2000000 values";
const TOO_MUCH_WORK: &str = "templates and edits may go through at most 1 GiB in all";

#[track_caller]
fn assert_refused(field: &str, value: impl Into<Value>, cause: &str) {
    let folder = folder_with(&format!(
        r#""expect": "accept", "{field}": {}"#,
        value.into()
    ));
    shell(
        &folder,
        &format!("{CAPPED} show --no-builtin --cases . --body plan/mine/one"),
    )
    .ended(2)
    .says("mine.json")
    .says(cause);
}

/// One edit that adds `/x`, and then `count` others.
fn edits(start: Value, count: usize, edit: impl Fn(usize) -> Value) -> Vec<Value> {
    let first = json!({ "op": "add", "path": "/x", "value": start });
    [first].into_iter().chain((0..count).map(edit)).collect()
}

#[test]
fn size_limit_holds_for_the_sum_of_the_edits() {
    let doubling = |_| json!({ "op": "copy", "from": "/x", "path": "/x/-" });
    assert_refused("patch", edits(json!([0]), 60, doubling), TOO_LARGE);
    let adding = |_| json!({ "op": "add", "path": "/x/-", "raw": "${25000000*a}" });
    assert_refused("patch", edits(json!([]), 100, adding), TOO_LARGE);
    let held_open = "${50000000*a}${length:".repeat(15) + &"}".repeat(15);
    assert_refused("text", json!([{ "set": held_open }]), TOO_LARGE);
}

#[test]
fn copies_cannot_nest_without_end() {
    let deepening = |it: usize| json!({ "op": "copy", "from": "/x", "path": format!("/x{}/-", "/0".repeat((1_usize << it) - 1)) });
    assert_refused(
        "patch",
        edits(json!([]), 12, deepening),
        "nested more than 256 deep",
    );
}

#[test]
fn work_limit_holds_for_the_sum_of_templates_and_edits() {
    let discarded = "${length:${50000000*a}}".repeat(2000);
    assert_refused("text", json!([{ "set": discarded }]), TOO_MUCH_WORK);
    let reversing = |_| json!({ "op": "reverse", "path": "" });
    assert_refused(
        "patch",
        edits(json!("${9000000*a}"), 2000, reversing),
        TOO_MUCH_WORK,
    );
    let mut shifting = vec![json!({ "prefix": " " }); 2000];
    shifting[0] = json!({ "pad_to": 9_000_000 });
    assert_refused("text", shifting, TOO_MUCH_WORK);
}

#[test]
fn variants_cannot_multiply_a_file() {
    let variable = |it: u32| {
        (
            format!("v{it}"),
            format!("${{v{}}}", it + 1).repeat(1000).into(),
        )
    };
    let nested = Map::from_iter((1..9).map(variable));
    assert_refused("each", json!({ "a": nested }), TOO_LARGE);
    let mut many = Map::from_iter((0..200).map(|it| (format!("n{it}"), json!({}))));
    many.insert("z".into(), json!({ "unused": "a".repeat(2 << 20) }));
    assert_refused(
        "each",
        many,
        "a file may make at most 100000 cases, of 64 MiB",
    );
}

#[test]
fn known_failures_have_a_limit_on_globs_and_on_entries() {
    let folder = tempfile::tempdir().unwrap();
    for (entry, count, place) in [
        ("* r\n", 100_000, "known:1001"),
        ("a r\n", 4_000_000, "known:100001"),
    ] {
        fs::write(folder.path().join("known"), entry.repeat(count)).unwrap();
        shell(
            &folder,
            &format!("{CAPPED} run --network none --known-failures known"),
        )
        .ended(2)
        .says(&format!(
            "{place}: a list has at most 100000 entries, of which 1000 may be globs"
        ));
    }
}
