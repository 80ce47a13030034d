//! wiremock answers each request from the case's mocks, and its record shows the request exactly.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpStream};

use bytes::Bytes;
use plan_conformance_cases::format::{Encoding, Network, Serve};
use plan_conformance_mock_producer::{Mode, Producer, Responses, Stage, Unasked};

/// The gateway never dials out, so no packet goes to this address.
const HOST: Ipv4Addr = Ipv4Addr::new(192, 0, 2, 1);

fn with_producer(test: impl FnOnce(&Producer)) {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    test(&Producer::start(Mode::Routed, false, runtime.handle()).unwrap());
}

fn stage(producer: &Producer) -> Stage<'_> {
    producer
        .stage("case", &Network::default(), &format!("https://{HOST}/plan"))
        .unwrap()
}

fn serve(stage: &Stage<'_>, serve: &Serve) {
    let (dns, body, wire) = (
        &Default::default(),
        &Bytes::from("plain"),
        &Bytes::from("main"),
    );
    stage
        .serve(&Responses {
            dns,
            serve,
            body,
            wire,
            unasked: Unasked::Gzip,
        })
        .unwrap();
}

/// Sends `request` through the gateway, and gives the response's status and body.
fn send(producer: &Producer, request: &str) -> (String, String) {
    let mut stream = TcpStream::connect(producer.gateway()).unwrap();
    let greeting = [&[5, 1, 0, 5, 1, 0, 1][..], &HOST.octets(), &[0, 80]].concat();
    stream.write_all(&greeting).unwrap();
    stream.read_exact(&mut [0; 12]).unwrap();
    stream.write_all(request.as_bytes()).unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    let (head, body) = response.split_once("\r\n\r\n").unwrap_or_default();
    assert!(!head.contains("x-mock"), "{head}");
    (head.get(9..12).unwrap_or_default().into(), body.into())
}

#[test]
fn path_method_and_offer_choose_the_mock() {
    with_producer(|producer| {
        let stage = stage(producer);
        let mut main = Serve {
            status: Some(203),
            encoding: vec![Encoding::Br],
            ..Serve::default()
        };
        (main.post.status, main.post.text) = (Some(202), Some("receipt".into()));
        serve(&stage, &main);
        for (line, offer, status, body, not_offered) in [
            ("GET /plan", "br", "203", "main", None),
            ("HEAD /plan", "br", "203", "", None),
            ("GET /moved/plan", "br", "200", "plain", None),
            ("POST /moved", "gzip", "200", "plain", None),
            ("POST /plan", "gzip", "202", "receipt", None),
            ("GET /plan", "gzip, br;q=0", "200", "plain", Some("br")),
        ] {
            let request = format!("{line} HTTP/1.1\r\nAccept-Encoding: {offer}\r\n\r\n");
            assert_eq!(
                send(producer, &request),
                (status.into(), body.into()),
                "{line}"
            );
            let traffic = stage.take_traffic();
            assert_eq!(
                (traffic.requests.len(), traffic.not_offered),
                (1, not_offered),
                "{line}"
            );
        }
    });
}

#[test]
fn record_shows_what_a_server_library_would_tidy_or_refuse() {
    with_producer(|producer| {
        let stage = stage(producer);
        serve(&stage, &Serve::default());
        let long = format!("/{}", "a".repeat(100_000));
        for (method, target) in [
            ("GET", "/a/../b%2e/<\"{|}>?q=`#f"),
            ("GET", "https://other.example.com/é"),
            ("GET", &long),
            ("CONNECT", "other.example.com:443"),
            ("OPTIONS", "*"),
            ("POST", "/sign"),
        ] {
            let head = "Host: 0xC0.0.2.1\r\nX-Front-Line: GET /\r\nCookie: a\r\nCookie: é\r\nContent-Length: 2";
            let request = format!("{method} {target} HTTP/1.1\r\n{head}\r\n\r\nhi");
            assert_eq!(send(producer, &request).0, "200", "{method} {target:.40}");
            let mut traffic = stage.take_traffic();
            let mut recorded = traffic.requests.pop().unwrap();
            assert_eq!((&*recorded.method, &*recorded.target), (method, target));
            assert_eq!(
                recorded.body,
                if method == "POST" { &b"hi"[..] } else { b"" }
            );
            recorded.headers.sort();
            let headers = Vec::from_iter(
                recorded
                    .headers
                    .iter()
                    .map(|it| format!("{}: {}", it.0, it.1)),
            );
            assert_eq!(
                headers,
                [
                    "content-length: 2",
                    "cookie: a",
                    "cookie: é",
                    "host: 0xC0.0.2.1",
                    "x-front-line: GET /"
                ]
            );
        }
    });
}

#[test]
fn record_outlasts_a_change_of_responses_and_never_reaches_the_next_case() {
    with_producer(|producer| {
        let first = stage(producer);
        for _ in 0..2 {
            serve(&first, &Serve::default());
            send(producer, "GET / HTTP/1.1\r\n\r\n");
        }
        assert_eq!(first.take_traffic().requests.len(), 2);
        send(producer, "GET /late HTTP/1.1\r\n\r\n");
        drop(first);
        assert_eq!(stage(producer).take_traffic().requests.len(), 0);
    });
}

#[test]
fn request_that_no_mock_matches_is_our_error_and_not_a_404() {
    with_producer(|producer| {
        let stage = stage(producer);
        assert_eq!(send(producer, "GET / HTTP/1.1\r\n\r\n").0, "");
        assert!(
            stage
                .take_traffic()
                .error
                .unwrap()
                .contains("no mock matches")
        );
    });
}
