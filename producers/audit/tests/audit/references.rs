//! Each reference is followed as a wallet would, twice.

use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect};
use plan_conformance_checker::write_envelope;
use plan_conformance_contract::ArtifactType;
use plan_conformance_reports::{Outcome, Verdict};
use serde_json::{Value, json};

use crate::{Exchange, Setting, USUAL, assert_clean, assert_missed, result};

fn is_body(exchange: &Exchange) -> bool {
    exchange.topic.starts_with("/artifact/")
}

fn first_reference(edit: impl Fn(&mut Value)) -> impl Fn(&mut Exchange) {
    move |it| it.edit_options(|it| edit(&mut it[0]["execution_plan_reference"]))
}

/// The usual calls, with a further field in the first.
fn calls_with(key: &str, value: Value) -> String {
    let mut calls: Value = serde_json::from_str(USUAL.calls).unwrap();
    calls["calls"][0][key] = value;
    calls.to_string()
}

#[test]
fn loopback_needs_its_flag_and_then_gives_no_verdict() {
    let refused = Setting {
        allow_loopback: false,
        ..USUAL
    }
    .audit(|it| assert!(!is_body(it)));
    assert_missed(&refused, "references/envelope", "url.scheme");

    let allowed = USUAL.audit(|_| {});
    assert_clean(&allowed);
    assert_eq!(
        Outcome::of(result(&allowed, "references/again")),
        Outcome::Pass
    );
    assert_eq!(allowed.profiles[0].verdict, Verdict::Incomplete);
}

#[test]
fn loopback_flag_excuses_nothing_else() {
    let report = USUAL.audit(first_reference(|it| {
        it["url"] = json!(format!("{}#a", it["url"].as_str().unwrap()))
    }));
    assert_missed(&report, "references/envelope", "url.fragment");
}

#[test]
fn other_bytes_than_were_hashed_are_caught() {
    let report = USUAL.audit(|it| {
        if is_body(it) {
            it.answer["chain_id"] = json!("31338");
        }
    });
    assert_missed(&report, "references/bytes", "envelope.integrity.match");
}

#[test]
fn redirect_is_not_followed() {
    let report =
        USUAL.audit(|it| it.response = is_body(it).then(|| Redirect::to("/tools").into_response()));
    assert_missed(&report, "references/bytes", "follows no redirect");
}

#[test]
fn gzip_is_undone_before_the_digest() {
    assert_clean(&USUAL.audit(|it| {
        if is_body(it) {
            let mut encoder =
                flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
            encoder.write_all(it.answer.to_string().as_bytes()).unwrap();
            it.response =
                Some(([("content-encoding", "gzip")], encoder.finish().unwrap()).into_response());
        }
    }));
}

#[test]
fn body_that_can_be_fetched_only_once_is_caught() {
    let fetches = AtomicUsize::new(0);
    let report = USUAL.audit(move |it| {
        let is_second = is_body(it) && fetches.fetch_add(1, Ordering::Relaxed) % 2 == 1;
        it.response = is_second.then(|| StatusCode::NOT_FOUND.into_response());
    });
    assert_missed(&report, "references/again", "404");
}

#[test]
fn invalid_plan_is_caught() {
    let envelope = write_envelope(
        ArtifactType::ExecutionPlan,
        br#"{"schema_version":1}"#,
        None,
    );
    let report = USUAL.audit(first_reference(move |it| {
        *it = serde_json::from_str(&envelope).unwrap()
    }));
    assert_missed(&report, "references/body", "plan.field.required");
}

#[test]
fn reference_as_a_string_is_caught() {
    let report = USUAL.audit(|it| {
        it.edit_options(|it| it[0]["copy"] = it[0]["execution_plan_reference"].to_string().into())
    });
    assert_missed(&report, "references/returned", "is a string");
}

#[test]
fn plan_for_another_sender_or_chain_is_caught() {
    for (key, value, says) in [
        (
            "sender",
            json!(format!("0x{}", "11".repeat(20))),
            "asked for 0x1111",
        ),
        ("chain_id", json!([10, "0x1"]), "asked for chain 10 or 1"),
    ] {
        let report = Setting {
            calls: &calls_with(key, value),
            ..USUAL
        }
        .audit(|_| {});
        assert_missed(&report, "references/binding", says);
    }
}

#[test]
fn argument_can_come_from_an_earlier_result() {
    let mut calls: Value = serde_json::from_str(USUAL.calls).unwrap();
    calls["calls"][4]["take"] = json!({ "state_id": "list_cases/state_id" });
    calls["calls"][4]["expect"] = json!("reference");
    let report = Setting {
        calls: &calls.to_string(),
        ..USUAL
    }
    .audit(|_| {});
    assert_missed(&report, "references/warnings", "call 5 (prepare_case)");
}

#[test]
fn call_that_fails_unasked_is_caught() {
    let calls = calls_with("arguments", json!({ "text": 1 }));
    assert_missed(
        &Setting {
            calls: &calls,
            ..USUAL
        }
        .audit(|_| {}),
        "mcp/calls",
        "invalid_input",
    );
}
