//! Audits of the reference producer, with one thing after another broken on the way out.

mod calls_file;
mod conventions;
mod hostile;
mod references;
mod schemas;
mod sdks;

use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::middleware::{Next, from_fn};
use axum::response::Response;
use plan_conformance_audit::{Audit, Calls, Target};
use plan_conformance_cases::{Corpus, Standard};
use plan_conformance_reference_producer::{Delivery, Producer, TEST_CHAINS};
use plan_conformance_reports::{CaseResult, Report};
use serde_json::{Value, json};
use tokio::runtime::Runtime;
use url::Url;

const CALLS: &str = include_str!("../../../reference/calls.json");

/// A request to the producer, and the answer that it is about to give.
struct Exchange {
    /// The path, or else the MCP method followed by the tool or the resource, if there is one.
    topic: String,
    path: String,
    parameters: Value,
    /// The JSON-RPC result, or else the body: parsed if it is JSON, and as a string if not.
    answer: Value,
    /// Goes out in place of the answer.
    response: Option<Response>,
}

struct Setting<'a> {
    calls: &'a str,
    delivery: Delivery,
    allow_loopback: bool,
    timeout: Duration,
}

const USUAL: Setting<'_> = Setting {
    calls: CALLS,
    delivery: Delivery::Hosted,
    allow_loopback: true,
    timeout: Duration::from_secs(60),
};

impl Setting<'_> {
    fn audit(&self, tamper: impl Fn(&mut Exchange) + Send + Sync + 'static) -> Report {
        let (_server, url) = self.serve(tamper);
        self.run(Target::Http(url, None))
    }

    fn serve(&self, tamper: impl Fn(&mut Exchange) + Send + Sync + 'static) -> (Runtime, Url) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let url: Url = format!("http://{}/mcp", listener.local_addr().unwrap())
            .parse()
            .unwrap();
        let producer = Producer::new(
            Corpus::builtin().unwrap(),
            TEST_CHAINS.map(Into::into).into(),
            Some(url.clone()),
            self.delivery,
        );
        let tamper = Arc::new(tamper);
        let runtime = Runtime::new().unwrap();
        runtime.spawn(async move {
            let layer = from_fn(move |request, next| pass(request, next, tamper.clone()));
            let listener = tokio::net::TcpListener::from_std(listener).unwrap();
            axum::serve(listener, producer.router().layer(layer))
                .await
                .unwrap();
        });
        (runtime, url)
    }

    fn run(&self, target: Target) -> Report {
        self.try_run(target).unwrap()
    }

    fn try_run(&self, target: Target) -> Result<Report, String> {
        let audit = Audit {
            target,
            calls: Calls::from_json(self.calls.as_bytes()).unwrap(),
            discovery: None,
            standard: Standard::Ekubo,
            allow_loopback: self.allow_loopback,
            timeout: self.timeout,
            simulator: None,
        };
        audit.run()
    }
}

async fn pass(request: Request, next: Next, tamper: Arc<impl Fn(&mut Exchange)>) -> Response {
    let (head, body) = request.into_parts();
    let (path, body) = (
        head.uri.path().to_owned(),
        to_bytes(body, usize::MAX).await.unwrap(),
    );
    let asked: Value = serde_json::from_slice(&body).unwrap_or_default();
    // The producer has no pages, so a test that gives cursors answers them itself.
    let mut forwarded = asked.clone();
    let parameters = forwarded.get_mut("params").and_then(Value::as_object_mut);
    let body = match parameters.and_then(|it| it.remove("cursor")) {
        Some(_) => forwarded.to_string().into(),
        None => body,
    };
    let (mut head, body) = next
        .run(Request::from_parts(head, body.into()))
        .await
        .into_parts();
    let body = to_bytes(body, usize::MAX).await.unwrap();
    let mut whole =
        serde_json::from_slice(&body).unwrap_or_else(|_| json!(String::from_utf8_lossy(&body)));

    let parameters = asked["params"].clone();
    let words = [&asked["method"], &parameters["name"], &parameters["uri"]];
    let method = Vec::from_iter(words.into_iter().filter_map(Value::as_str)).join(" ");
    let is_result = whole.get("result").is_some();
    let answer = if is_result {
        &mut whole["result"]
    } else {
        &mut whole
    };
    let mut exchange = Exchange {
        topic: if method.is_empty() {
            path.clone()
        } else {
            method
        },
        path,
        parameters,
        answer: answer.clone(),
        response: None,
    };
    tamper(&mut exchange);
    if let Some(response) = exchange.response {
        return response;
    } else if exchange.answer == *answer {
        return Response::from_parts(head, body.into());
    }
    *answer = exchange.answer;
    head.headers.remove("content-length");
    Response::from_parts(
        head,
        Body::from(whole.as_str().map_or_else(|| whole.to_string(), Into::into)),
    )
}

impl Exchange {
    /// Edits a tool's result, in both of its copies.
    fn edit_result(&mut self, tool: &str, edit: impl FnOnce(&mut Value)) {
        if self.topic == format!("tools/call {tool}") {
            edit(&mut self.answer["structuredContent"]);
            self.answer["content"][0]["text"] = self.answer["structuredContent"].to_string().into();
        }
    }

    /// Edits the options that `quote_note` gives when it does not refuse.
    fn edit_options(&mut self, edit: impl FnOnce(&mut Value)) {
        self.edit_result("quote_note", |it| _ = it.get_mut("options").map(edit));
    }
}

fn on(topic: &'static str, edit: impl Fn(&mut Value)) -> impl Fn(&mut Exchange) {
    move |it| _ = (it.topic == topic).then(|| edit(&mut it.answer))
}

fn remove(object: &mut Value, key: &str) {
    object.as_object_mut().unwrap().remove(key).unwrap();
}

fn result<'a>(report: &'a Report, check: &str) -> &'a CaseResult {
    report
        .cases
        .iter()
        .find(|it| it.id == format!("producer/{check}"))
        .unwrap()
}

/// Asserts that `check` alone is missed, with `says` in its detail.
#[track_caller]
fn assert_missed(report: &Report, check: &str, says: &str) {
    let missed = Vec::from_iter(report.cases.iter().filter(|it| it.is_failure()));
    assert_eq!(missed, [result(report, check)]);
    let observed = &missed[0].detail.as_ref().unwrap().observed;
    assert!(observed.contains(says), "{observed}");
}

#[track_caller]
fn assert_clean(report: &Report) {
    let missed = Vec::from_iter(report.cases.iter().filter(|it| it.is_failure()));
    assert!(missed.is_empty(), "{missed:#?}");
}
