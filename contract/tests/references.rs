//! An envelope yields its source, and verifies a body against its claims.

mod samples;

use plan_conformance_contract::{ArtifactType, Digest, Reference, Rule, Source, Violations};
use samples::places;

const CAP: usize = ArtifactType::ReadCalls.max_bytes();

fn envelope(url: &str, more: &str) -> String {
    format!(r#"{{"kind":"artifact_reference","artifact_type":"read_calls","url":"{url}"{more}}}"#)
}

fn parse(url: &str, more: &str) -> Result<Reference, Violations> {
    Reference::parse(envelope(url, more), ArtifactType::ReadCalls)
}

fn claims(body: &[u8], bytes: impl std::fmt::Display) -> String {
    format!(
        r#","bytes":{bytes},"integrity":{{"algorithm":"keccak256","value":"{}"}}"#,
        Digest::of(body)
    )
}

#[test]
fn an_https_reference_gives_its_normal_url_and_claims() {
    let more = claims(b"{}", 2) + r#","instruction":"Pass it on.","later":[1e999]"#;
    let reference = parse("HTTPS://Plans.Example.com:443/a?b", &more).unwrap();
    let Source::Https(url) = reference.source() else {
        panic!("expected a URL")
    };
    assert_eq!(url.to_string(), "https://plans.example.com/a?b");
    assert_eq!(
        (reference.bytes(), reference.digest()),
        (Some(2), Some(Digest::of(b"{}")))
    );
    assert_eq!(reference.instruction(), Some("Pass it on."));
}

#[test]
fn length_is_verified_before_the_digest() {
    let reference = parse("https://example.com/", &claims(b"{}", 2)).unwrap();
    assert_eq!(reference.verify(b"{}"), Ok(()));
    assert_eq!(
        places(&reference.verify(b"{ }").unwrap_err()),
        ["envelope.bytes.match /bytes"]
    );
    assert_eq!(
        places(&reference.verify(b"[]").unwrap_err()),
        ["envelope.integrity.match /integrity/value"]
    );
}

#[test]
fn an_https_reference_needs_both_claims_and_a_length_within_the_cap() {
    let https = |more: &str| parse("https://example.com/", more);
    assert_eq!(
        places(&https("").unwrap_err()),
        ["fetch.integrity.required"; 2]
    );
    assert_eq!(
        places(&https(&claims(b"", "null")).unwrap_err()),
        ["envelope.bytes.form /bytes"]
    );
    assert!(https(&claims(b"", CAP)).is_ok());
    for bytes in [(CAP + 1).to_string(), "9".repeat(30)] {
        assert_eq!(
            places(&https(&claims(b"", bytes)).unwrap_err()),
            ["fetch.cap.declared /bytes"]
        );
    }
}

#[test]
fn a_refused_url_is_placed_in_the_envelope() {
    let url = "https://example.com:8443/#";
    let violations = parse(url, "").unwrap_err();
    assert_eq!(places(&violations), ["url.port /url", "url.fragment /url"]);
    assert_eq!(
        Some(violations[1].offset() + 1),
        envelope(url, "").find(url)
    );
}

#[test]
fn an_envelope_that_is_not_json_or_is_huge_is_refused() {
    assert_eq!(
        parse("https://example.com/", ",").unwrap_err().rules(),
        [Rule::EnvelopeShape]
    );
    let huge = Reference::parse(vec![0; (64 << 20) + 1], ArtifactType::TokenList);
    assert_eq!(huge.unwrap_err().rules(), [Rule::BodySize]);
}

#[test]
fn data_uris_decode_to_their_bytes() {
    for (url, body) in [
        ("data:application/json;base64,e30=", "{}"),
        (r"DATA:Application\/JSON;Charset=utf-8;BASE64,e30%3d", "{}"),
        ("data:application/json,%7b+,?%2541%7D", "{+,?%41}"),
        ("data:application/json;base64,", ""),
    ] {
        assert_eq!(
            *parse(url, "").unwrap().source(),
            Source::Inline(body.into()),
            "{url}"
        );
    }
}

#[test]
fn each_flaw_of_a_data_uri_has_one_rule() {
    for (url, rule) in [
        ("data:;base64,e30=", Rule::DataMediaType),
        ("data:application/jsonp,{}", Rule::DataMediaType),
        ("data:application/json;,{}", Rule::DataParameters),
        (
            "data:application/json;base64;base64,e30=",
            Rule::DataParameters,
        ),
        ("data:application/json;charset=,{}", Rule::DataParameters),
        ("data:application/json;base64", Rule::DataPayload),
        ("data:application/json;base64,e30", Rule::DataPayload),
        ("data:application/json;base64,e31=", Rule::DataPayload),
        ("data:application/json,{}%2", Rule::DataPayload),
        ("data:application/json,{}#", Rule::DataPayload),
    ] {
        assert_eq!(parse(url, "").unwrap_err().rules(), [rule], "{url}");
    }
}

#[test]
fn a_data_uri_is_capped_by_its_decoded_length() {
    let base64 = format!("data:application/json;base64,{}", "A".repeat(CAP / 3 * 4));
    let plain = format!("data:application/json,{}", "0".repeat(CAP - 1));
    for (start, at_cap, over) in [(base64, "AA=%3D", "!!!="), (plain, "%30", "00")] {
        let reference = parse(&format!("{start}{at_cap}"), "").unwrap();
        assert!(matches!(reference.source(), Source::Inline(body) if body.len() == CAP));
        assert_eq!(
            places(&parse(&format!("{start}{over}"), "").unwrap_err()),
            ["body.size /url"]
        );
    }
}
