//! `serve` over HTTP, under many clients and odd requests.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};

use crate::audit::serve;

fn address(url: &str) -> &str {
    url.trim_start_matches("http://").trim_end_matches("/mcp")
}

fn send(url: &str, head: &str, body: &str) -> TcpStream {
    let mut socket = TcpStream::connect(address(url)).unwrap();
    socket
        .set_read_timeout(Some(Duration::from_secs(120)))
        .unwrap();
    let length = body.len();
    let request = format!("{head}\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n{body}");
    socket.write_all(request.as_bytes()).unwrap();
    socket
}

fn ask(url: &str, method: &str, mut parameters: Value) -> TcpStream {
    parameters["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": { "name": "test", "version": "1" },
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let name = parameters["name"]
        .as_str()
        .map(|it| format!("\r\nmcp-name: {it}"));
    let head = format!(
        "POST /mcp HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\n\
        accept: application/json, text/event-stream\r\nmcp-protocol-version: 2026-07-28\r\n\
        mcp-method: {method}{}",
        name.unwrap_or_default()
    );
    let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": parameters });
    send(url, &head, &request.to_string())
}

fn answer(mut socket: TcpStream) -> String {
    let mut text = String::new();
    socket.read_to_string(&mut text).unwrap();
    text
}

fn state_id(url: &str) -> Value {
    let text = answer(ask(url, "tools/call", json!({ "name": "list_cases" })));
    let mut body: Value = serde_json::from_str(text.split_once("\r\n\r\n").unwrap().1).unwrap();
    body["result"]["structuredContent"]["state_id"].take()
}

#[test]
fn every_route_refuses_another_host() {
    let (_producer, url) = serve(&["--origin", "https://tunnel.example"]);
    for path in [
        "/",
        "/tools",
        "/skills/try-a-wallet/SKILL.md",
        "/artifact/1",
        "/mcp",
    ] {
        let is_refused = |host| {
            let head = format!("GET {path} HTTP/1.1\r\nhost: {host}");
            answer(send(&url, &head, "")).starts_with("HTTP/1.1 403")
        };
        let hosts = [
            "rebound.example",
            "localhost.example",
            "tunnel.example",
            "[::1]:1",
            address(&url),
        ];
        assert_eq!(
            hosts.map(is_refused),
            [true, true, false, false, false],
            "{path}"
        );
    }
}

#[test]
fn listener_is_acknowledged_and_a_cursor_is_refused() {
    let (_producer, url) = serve(&[]);
    let filter = json!({ "notifications": { "toolsListChanged": true } });
    let lines = BufReader::new(ask(&url, "subscriptions/listen", filter)).lines();
    let first = lines
        .map(Result::unwrap)
        .find(|it| it.contains("jsonrpc"))
        .unwrap();
    assert!(
        first.contains("acknowledged") && first.contains("toolsListChanged"),
        "{first}"
    );
    for list in ["tools/list", "resources/list"] {
        let text = answer(ask(&url, list, json!({ "cursor": "a" })));
        assert!(text.contains("-32602") && text.contains("cursor"), "{text}");
    }
}

#[test]
fn idle_sockets_are_closed_to_make_room() {
    let (_producer, url) = serve(&[]);
    let idle = Vec::from_iter((0..300).map(|_| TcpStream::connect(address(&url)).unwrap()));
    assert!(state_id(&url).is_string());
    // Well before the 30 s after which any idle socket is closed.
    idle[0]
        .set_read_timeout(Some(Duration::from_secs(10)))
        .unwrap();
    assert_eq!((&idle[0]).read(&mut [0]).unwrap(), 0);
}

#[cfg(target_os = "linux")]
#[test]
fn large_answers_take_turns_and_hold_no_small_one() {
    let (producer, url) = serve(&["--chain", "1"]);
    let arguments = json!({
        "id": "plan/size/at-the-cap", "sender": format!("0x{}", "22".repeat(20)),
        "chain_id": "1", "state_id": state_id(&url),
    });
    let call = json!({ "name": "prepare_case", "arguments": arguments });
    let prepare = || ask(&url, "tools/call", call.clone());
    let has_begun = |socket: &TcpStream| socket.peek(&mut [0]).is_ok();

    // Nobody reads the first answer, so the others are not even made.
    let first = prepare();
    assert!(has_begun(&first));
    let mut waiting = Vec::from_iter((0..23).map(|_| prepare()));
    assert!(state_id(&url).is_string());
    waiting
        .iter()
        .for_each(|it| it.set_nonblocking(true).unwrap());
    assert!(!waiting.iter().any(has_begun));

    waiting.truncate(1);
    waiting[0].set_nonblocking(false).unwrap();
    for socket in [first, waiting.remove(0)] {
        assert!(answer(socket).len() > 32 << 20);
    }
    let status =
        std::fs::read_to_string(format!("/proc/{}/status", producer.process.id())).unwrap();
    let peak = status
        .lines()
        .find_map(|it| it.strip_prefix("VmHWM:"))
        .unwrap();
    let kilobytes: usize = peak.trim().trim_end_matches(" kB").parse().unwrap();
    assert!(kilobytes < 500_000, "{kilobytes} kB");
}
