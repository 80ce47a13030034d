//! A producer that is down, slow, endless or malformed gets a finding, and the audit ends.

use std::convert::Infallible;
use std::net::TcpListener;
use std::time::Duration;

use axum::body::Body;
use axum::response::{IntoResponse, Response};
use futures_util::stream;
use plan_conformance_audit::Target;
use plan_conformance_reports::{Report, terminal};
use serde_json::json;

use crate::{Exchange, Setting, USUAL, assert_clean, assert_missed, result};

const HASTY: Setting<'_> = Setting {
    timeout: Duration::from_secs(5),
    ..USUAL
};

fn endless(content_type: &'static str) -> Response {
    let flood = stream::repeat(Ok::<_, Infallible>(vec![b' '; 1 << 16]));
    ([("content-type", content_type)], Body::from_stream(flood)).into_response()
}

fn stalled() -> Response {
    let silence = stream::pending::<Result<Vec<u8>, Infallible>>();
    (
        [("content-type", "application/json")],
        Body::from_stream(silence),
    )
        .into_response()
}

fn answering(topic: &'static str, response: fn() -> Response) -> impl Fn(&mut Exchange) {
    move |it| it.response = it.topic.starts_with(topic).then(response)
}

fn shell(script: &str) -> Report {
    let target = Target::Stdio("sh".into(), vec!["-c".into(), script.into()]);
    Setting {
        timeout: Duration::from_secs(2),
        ..USUAL
    }
    .run(target)
}

#[test]
fn producer_that_is_down() {
    let address = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let report = USUAL.run(Target::Http(
        format!("http://{address}/mcp").parse().unwrap(),
        None,
    ));
    assert_missed(&report, "mcp/handshake", "onnect");
    assert!(report.stopped.is_some());
}

#[test]
fn process_that_dies_leaves_its_last_words() {
    let report = shell("echo 'no such module' >&2; exit 3");
    assert_missed(&report, "mcp/handshake", "");
    assert_eq!(
        result(&report, "mcp/handshake")
            .detail
            .as_ref()
            .unwrap()
            .log,
        "no such module"
    );
}

#[test]
fn process_that_is_silent_or_never_stops_talking() {
    for script in [
        "sleep 600",
        "yes",
        "yes >&2",
        "cat /dev/zero",
        r#"yes '{"jsonrpc":"2.0","method":"a"}'"#,
    ] {
        assert_missed(&shell(script), "mcp/handshake", "");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn descendants_of_the_process_end_with_the_audit() {
    let report = shell("sleep 600 & echo $! >&2; wait");
    let pid = &result(&report, "mcp/handshake")
        .detail
        .as_ref()
        .unwrap()
        .log;
    let state = std::fs::read_to_string(format!("/proc/{}/cmdline", pid.parse::<u32>().unwrap()));
    assert_eq!(state.unwrap_or_default(), "");
}

#[test]
fn stalled_calls_end_the_audit_after_three() {
    let report = HASTY.audit(answering("tools/call", stalled));
    let observed = &result(&report, "mcp/calls")
        .detail
        .as_ref()
        .unwrap()
        .observed;
    assert_eq!(
        observed.matches("no complete answer within 5 s").count(),
        3,
        "{observed}"
    );
    assert_eq!(report.stopped.as_deref(), Some("3 requests timed out"));
}

#[test]
fn endless_answers_are_cut_off() {
    assert_missed(
        &USUAL.audit(answering("tools/call list_cases", || {
            endless("application/json")
        })),
        "mcp/calls",
        "call 4",
    );
    assert_missed(
        &USUAL.audit(answering("/artifact/", || endless("application/json"))),
        "references/bytes",
        "longer than",
    );
    assert_missed(
        &USUAL.audit(answering("/skills/", || endless("text/markdown"))),
        "skills/twice",
        "over 4 MiB",
    );
    assert_missed(
        &HASTY.audit(answering("tools/list", || endless("text/event-stream"))),
        "mcp/lists",
        "tools/list",
    );
}

#[test]
fn malformed_answers_are_findings() {
    let garbage = || ([("content-type", "application/json")], "{\"jsonrpc\":").into_response();
    assert_missed(
        &HASTY.audit(answering("tools/call list_cases", garbage)),
        "mcp/calls",
        "call 4",
    );
    let report = USUAL.audit(|it| _ = (it.topic == "/").then(|| it.answer = json!("<html>")));
    assert_missed(&report, "discovery/document", "not JSON");
}

#[test]
fn paged_lists_are_read_whole() {
    // Backwards, so that what the checks need is on the last page.
    let report = USUAL.audit(|it| {
        if let Some(key) = it.topic.strip_suffix("/list") {
            let page: usize = it.parameters["cursor"]
                .as_str()
                .map_or(0, |it| it.parse().unwrap());
            let items = it.answer[key].as_array().unwrap().clone();
            it.answer[key] = json!([items[items.len() - 1 - page]]);
            it.answer["nextCursor"] =
                json!((page + 1 < items.len()).then(|| (page + 1).to_string()));
        }
    });
    assert_clean(&report);
    assert_eq!(
        result(&report, "descriptions/relay").observed.as_deref(),
        Some("met, by keywords")
    );
}

#[test]
fn list_without_an_end_is_a_finding() {
    let looping = USUAL
        .audit(|it| _ = (it.topic == "tools/list").then(|| it.answer["nextCursor"] = json!("a")));
    assert_missed(&looping, "mcp/lists", "a cursor repeats");
    let growing = USUAL.audit(|it| {
        if it.topic == "tools/list" {
            it.answer["nextCursor"] = json!(format!(
                "{}a",
                it.parameters["cursor"].as_str().unwrap_or("")
            ));
            it.answer["tools"][0]["description"] = json!("a".repeat(4 << 20));
        }
    });
    assert_missed(&growing, "mcp/lists", "over 16 MiB");
}

#[test]
fn producers_words_stay_short_and_inert() {
    let words = || format!("\u{1b}[2J\u{202e}\n{}", "a".repeat(1 << 20));
    let report = USUAL.audit(move |it| {
        it.edit_options(|it| it[0]["execution_plan_reference"]["kind"] = json!(words()));
        it.edit_options(|it| it[1] = json!({ words(): it[1]["execution_plan_reference"], "artifact_type": words(), "url": words() }));
        if it.topic == "/" {
            it.answer["external_market_data"]["server_role"] = json!(words());
        }
    });
    let failures = report.cases.iter().map(|it| terminal::failure(it, ""));
    let text = failures.collect::<String>() + &terminal::summary(&report);
    assert!(text.contains(r"\u{1b}[2J") && text.len() < 20_000, "{text}");
    assert!(!text.contains(['\u{1b}', '\u{202e}']));
}
