//! The unusual forms of each encoding are valid, whatever the body.

use std::io::Read;

use bytes::Bytes;
use plan_conformance_cases::Corpus;
use plan_conformance_cases::format::{Delivery, Serve};
use plan_conformance_mock_producer::wire;

/// The name and the response of each case about such a form.
fn forms() -> Vec<(String, Serve)> {
    let corpus = Corpus::builtin().unwrap();
    let forms = Vec::from_iter(corpus.cases().iter().filter_map(|case| {
        let name = case.id().strip_prefix("fetch/stream/")?;
        let network = case.network(&case.bindings(case.id())).unwrap()?;
        Some((name.into(), network.serve))
    }));
    assert!(!forms.is_empty());
    forms
}

fn decode(name: &str, wire: &[u8]) -> Vec<u8> {
    let mut decoder: Box<dyn Read> = match name.split('-').next().unwrap() {
        "gzip" => Box::new(flate2::read::GzDecoder::new(wire)),
        "deflate" => Box::new(flate2::read::ZlibDecoder::new(wire)),
        "br" => Box::new(brotli::Decompressor::new(wire, 4096)),
        _ => Box::new(zstd::Decoder::new(wire).unwrap()),
    };
    let mut body = Vec::new();
    decoder.read_to_end(&mut body).expect(name);
    body
}

#[test]
fn each_form_decodes_to_the_body() {
    for (name, serve) in forms() {
        for length in [0, 1, 200, 201, 400, 70_000] {
            let body = Bytes::from_iter((0..=255).cycle().take(length));
            let wire = wire(&serve, body.clone()).unwrap();
            assert!(decode(&name, &wire) == body, "{name}, {length} bytes");
        }
    }
}

#[test]
fn bomb_in_such_a_form_is_an_error() {
    let (_, mut serve) = forms().remove(0);
    serve.delivery = Delivery::Bomb;
    wire(&serve, Bytes::new()).unwrap_err();
}
