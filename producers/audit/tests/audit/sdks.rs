//! What the usual SDKs do in their own ways.

use std::net::TcpListener;
use std::sync::mpsc;

use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Redirect};
use plan_conformance_audit::Target;
use plan_conformance_reports::Outcome;
use serde_json::{Value, json};

use crate::{Exchange, Setting, USUAL, assert_clean, assert_missed, on, remove, result};

/// Rewrites each result of a tool from its structured content.
fn results(rewrite: impl Fn(&Value) -> Value) -> impl Fn(&mut Exchange) {
    move |it| {
        if it.topic.starts_with("tools/call") {
            let mut rewritten = rewrite(&it.answer["structuredContent"]);
            for key in ["isError", "resultType"] {
                rewritten[key] = it.answer[key].take();
            }
            it.answer = rewritten;
        }
    }
}

fn text(text: &str) -> Value {
    json!([{ "type": "text", "text": text }])
}

#[test]
fn server_that_lists_only_older_revisions_gets_an_initialize_of_one() {
    let (sender, asked) = mpsc::channel();
    let report = USUAL.audit(move |it| {
        on("server/discover", |it| {
            it["supportedVersions"] = json!(["2025-11-25", "2025-06-18"])
        })(it);
        if it.topic == "initialize" {
            sender
                .send(it.parameters["protocolVersion"].clone())
                .unwrap();
        }
    });
    assert_clean(&report);
    assert_eq!(Vec::from_iter(asked), ["2025-11-25"]);
}

#[test]
fn server_without_discover_gets_an_initialize_and_needs_objects_as_results() {
    let report = USUAL.audit(|it| {
        it.response =
            (it.topic == "server/discover").then(|| StatusCode::BAD_REQUEST.into_response());
        assert!(it.topic != "initialize" || it.parameters["protocolVersion"] == "2025-11-25");
        on("tools/list", |it| {
            it["tools"][2]["outputSchema"] = json!({})
        })(it);
    });
    assert_missed(&report, "mcp/schemas", "its `outputSchema` needs");
}

#[test]
fn json_in_a_text_is_read_as_an_agent_reads_it() {
    let forms: [fn(&Value) -> Value; 4] = [
        |it| json!({ "content": text(&it.to_string()), "structuredContent": { "result": it.to_string() } }),
        |it| json!({ "content": text(&it.to_string()), "structuredContent": it.to_string() }),
        |it| json!({ "content": text(&format!("Here it is [1], {{as asked}}:\n{it}")) }),
        |it| json!({ "content": text(&format!("Done.\n```json\n{it:#}\n```\nPass it on.")) }),
    ];
    let mut calls: Value = serde_json::from_str(USUAL.calls).unwrap();
    let taking = json!({ "tool": "list_cases", "take": { "filter": "list_cases/state_id" }, "expect": "result" });
    calls["calls"].as_array_mut().unwrap().push(taking);
    let calls = &calls.to_string();
    for form in forms {
        let report = Setting { calls, ..USUAL }.audit(results(form));
        assert_clean(&report);
        assert_eq!(
            Outcome::of(result(&report, "references/binding")),
            Outcome::Pass
        );
    }
}

#[test]
fn reference_only_in_meta_is_caught_and_a_copy_there_is_not() {
    let report = USUAL.audit(|it| {
        if it.topic == "tools/call rank_accounts" {
            it.answer["_meta"]["copy"] = it.answer["structuredContent"].clone();
        }
    });
    assert_clean(&report);

    let mut calls: Value = serde_json::from_str(USUAL.calls).unwrap();
    calls["calls"].as_array_mut().unwrap().truncate(1);
    remove(&mut calls["calls"][0], "expect");
    let calls = &calls.to_string();
    let hidden = results(|it| json!({ "content": text("Done."), "_meta": { "plans": it } }));
    let report = Setting { calls, ..USUAL }.audit(hidden);
    assert_missed(&report, "references/returned", "only in `_meta`");
}

#[test]
fn redirect_is_followed_within_the_origin_and_named_otherwise() {
    let elsewhere = TcpListener::bind("127.0.0.1:0").unwrap();
    elsewhere.set_nonblocking(true).unwrap();
    let location = format!("http://{}/mcp", elsewhere.local_addr().unwrap());
    let named = &format!("to {location} with status 307");
    let (_server, url) = USUAL.serve(move |it| {
        it.response = match &*it.path {
            "/mcp/" => Some(Redirect::temporary("/mcp")),
            "/moved" => Some(Redirect::temporary(&location)),
            "/loop" => Some(Redirect::temporary("/loop")),
            _ => None,
        }
        .map(IntoResponse::into_response);
    });
    let audit = |path| USUAL.try_run(Target::Http(url.join(path).unwrap(), None));
    assert_clean(&audit("/mcp/").unwrap());
    for (path, says) in [("/moved", &**named), ("/loop", "/loop")] {
        let error = audit(path).unwrap_err();
        assert!(error.contains(says), "{error}");
    }
    assert!(elsewhere.accept().is_err());
}

#[test]
fn web_page_and_old_transport_get_a_hint() {
    let (_server, url) = USUAL.serve(|it| {
        let page = (
            StatusCode::NOT_FOUND,
            Html("<!DOCTYPE html>\n<pre>Cannot POST</pre>"),
        );
        it.response = Some(match &*it.topic {
            "/sse" => "event: endpoint\ndata: /messages\n\n".into_response(),
            _ => page.into_response(),
        });
    });
    let audit = |path| USUAL.try_run(Target::Http(url.join(path).unwrap(), None));
    assert!(audit("/sse").unwrap_err().contains("HTTP+SSE"));
    assert_missed(
        &audit("/other").unwrap(),
        "mcp/handshake",
        "a web page; is this the MCP endpoint?",
    );
}
