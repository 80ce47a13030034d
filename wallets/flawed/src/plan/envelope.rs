//! Flaws in reading the envelope, decoding its `data:` URI and verifying the body.

use plan_conformance_contract::{Digest, Reference, Rule};

use super::flaw::Flaw::{
    self, Defaults, Overlooks, Refuses, RefusesRaw, RefusesText, Repairs, RepairsText, Verifies,
};
use super::flaw::{keep_keys, name_items};
use super::place::{Document, ENVELOPE, URL, envelope};

const FIELDS: [&str; 6] = [
    "kind",
    "artifact_type",
    "url",
    "integrity",
    "bytes",
    "instruction",
];
const HEADER: &str = "data:application/json;base64,";

pub(super) fn too_lax(name: &str) -> Option<Flaw> {
    Some(match name {
        "parses-a-string-envelope" => Repairs(ENVELOPE, |it| {
            if let Some(Ok(inner)) = it.as_str().map(serde_json::from_str) {
                *it = inner;
            }
        }),
        "takes-a-positional-envelope" => Repairs(ENVELOPE, |it| name_items(it, &FIELDS)),
        "defaults-the-envelope-kind" => Defaults(ENVELOPE, "kind", "artifact_reference"),
        "matches-the-envelope-kind-by-prefix" => RepairsText(envelope("/kind"), |it| {
            it.get(.."artifact_reference".len()).map(Into::into)
        }),
        "ignores-the-artifact-type" => Repairs(envelope("/artifact_type"), |it| {
            *it = "execution_plan".into()
        }),
        "takes-uri-for-url" => Repairs(ENVELOPE, |it| {
            if let Some(uri) = it.get("uri").cloned() {
                it["url"] = uri;
            }
        }),
        "tolerates-fields-in-integrity" => Repairs(envelope("/integrity"), |it| {
            keep_keys(it, |key| matches!(key, "algorithm" | "value"));
        }),
        "ignores-the-algorithm" => Repairs(envelope("/integrity/algorithm"), |it| {
            *it = "keccak256".into()
        }),
        "cuts-a-long-digest" => RepairsText(envelope("/integrity/value"), |it| {
            it.get(..66).map(Into::into)
        }),
        "skips-an-empty-digest" => Repairs(ENVELOPE, |it| {
            if it["integrity"]["value"] == "" {
                keep_keys(it, |key| key != "integrity");
            }
        }),
        "skips-the-inline-digest" => Verifies(|reference, body| length_is(reference, body.len())),
        "compares-half-the-digest" => Verifies(|reference, body| {
            let half = |digest: Digest| digest.to_string()[..34].to_owned();
            let matches = |given| half(given) == half(Digest::of(body));
            length_is(reference, body.len()) && reference.digest().is_none_or(matches)
        }),
        "verifies-only-with-both-fields" => Verifies(|reference, body| {
            reference.bytes().is_none() || reference.verify(body).is_ok()
        }),
        "rounds-the-length-down" => Repairs(envelope("/bytes"), |it| {
            if let Some(length) = it.as_f64().filter(|length| *length > 0.0) {
                *it = (length as u64).into();
            }
        }),
        "skips-the-inline-length" => Verifies(digest_is),
        "takes-the-length-as-a-bound" => Verifies(|reference, body| {
            digest_is(reference, body) && reference.bytes().is_none_or(|it| body.len() as u64 <= it)
        }),
        "takes-any-media-type" => RepairsText(URL, |url| {
            let rest = &url[url.find([';', ','])?..];
            url.starts_with("data:")
                .then(|| format!("data:application/json{rest}"))
        }),
        "takes-an-empty-media-type" => RepairsText(URL, |url| {
            Some(format!(
                "data:application/json;{}",
                url.strip_prefix("data:;")?
            ))
        }),
        "skips-unknown-parameters" => RepairsText(URL, |url| {
            let (header, payload) = url.split_once(',')?;
            let kept = header
                .split(';')
                .filter(|it| it.starts_with("data:") || *it == "base64");
            Some(format!("{},{payload}", Vec::from_iter(kept).join(";")))
        }),
        "slices-off-a-fixed-header" => RepairsText(URL, |url| {
            let payload = url.strip_prefix("data:application/json;base64")?.get(1..)?;
            (!payload.contains(',')).then(|| format!("{HEADER}{payload}"))
        }),
        "skips-stray-base64-characters" => RepairsText(URL, |url| {
            let stray = |it: char| !it.is_ascii_alphanumeric() && !"+/=".contains(it);
            Some(format!(
                "{HEADER}{}",
                url.strip_prefix(HEADER)?.replace(stray, "")
            ))
        }),
        "has-no-inline-cap" => Overlooks(Rule::BodySize),
        _ => return None,
    })
}

pub(super) fn too_strict(name: &str) -> Option<Flaw> {
    Some(match name {
        "has-a-strict-envelope" => Refuses(ENVELOPE, |it| {
            let mut keys = it
                .as_object()
                .into_iter()
                .flat_map(|members| members.keys());
            keys.any(|key| !FIELDS.contains(&key.as_str()))
        }),
        "honours-an-expiry" => RefusesText(envelope("/expires_at"), |date| date < "2026"),
        "demands-an-inline-digest" => Refuses(ENVELOPE, |it| it["integrity"].is_null()),
        "hashes-the-trimmed-body" => Verifies(|reference, body| {
            length_is(reference, body.len()) && digest_is(reference, body.trim_ascii())
        }),
        "counts-the-length-in-characters" => Verifies(|reference, body| {
            let characters = String::from_utf8_lossy(body).chars().count();
            length_is(reference, characters) && digest_is(reference, body)
        }),
        "demands-base64" => RefusesText(URL, |url| !url.contains(";base64,")),
        "refuses-a-charset" => RefusesText(URL, |url| url.contains(";charset=")),
        "decodes-url-safe-base64" => RefusesText(URL, |url| {
            url.strip_prefix(HEADER)
                .is_some_and(|it| it.contains(['+', '/']))
        }),
        "splits-the-url-at-every-comma" => RefusesText(URL, |url| url.split(',').count() != 2),
        "caps-the-url-at-the-body-cap" => RefusesRaw(Document::Envelope, |it| it.len() > 16 << 20),
        _ => return None,
    })
}

fn length_is(reference: &Reference, length: usize) -> bool {
    reference.bytes().is_none_or(|it| it == length as u64)
}

fn digest_is(reference: &Reference, body: &[u8]) -> bool {
    reference.digest().is_none_or(|it| it == Digest::of(body))
}
