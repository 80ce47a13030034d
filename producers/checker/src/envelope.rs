//! Checks one reference, and the body behind it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use plan_conformance_cases::Standard;
use plan_conformance_contract::{ArtifactType, Digest, Reference, Rule, Source};
use plan_conformance_outline::{Span, compact};
use serde_json::json;
use url::{Position, Url};

use crate::fetch::FetchFailure;
use crate::findings::Reporter;
use crate::{Artifact, Checker, Fetch, Findings, Lint, Named, Stage, has_type, lints, siblings};

const INSTRUCTION: &str = "Pass this object to the wallet unchanged. If its fetch gives a 404, \
    call this tool again.";

/// The envelope for `body`, which is served at `url` or else travels in a `data:` URI.
pub fn write_envelope(artifact_type: ArtifactType, body: &[u8], url: Option<&str>) -> String {
    let inline = || format!("data:application/json;base64,{}", STANDARD.encode(body));
    let url = json!(url.map_or_else(inline, Into::into));
    let (digest, bytes) = (Digest::of(body), body.len());
    format!(
        r#"{{
  "kind": "artifact_reference",
  "artifact_type": "{artifact_type}",
  "url": {url},
  "integrity": {{ "algorithm": "keccak256", "value": "{digest}" }},
  "bytes": {bytes},
  "instruction": "{INSTRUCTION}"
}}
"#
    )
}

impl Checker {
    pub(crate) fn check_envelope(
        &self,
        input: Named<'_>,
        envelope: Span<'_>,
        given: Option<Named<'_>>,
        findings: &mut Findings,
    ) {
        let named = envelope.string("artifact_type");
        let known = named.and_then(|it| ArtifactType::from_name(&it.1));
        let known = known.filter(|&it| has_type(findings.standard, it));
        let url = envelope.string("url");
        let local = url.as_ref().and_then(|it| self.fetcher.local(&it.1));
        let place = format!("{}#{}", input.name, envelope.pointer());
        let mut artifact = Artifact::new(place.trim_end_matches('#').into(), known);
        (artifact.is_reference, artifact.is_on_loopback) = (true, local.is_some());

        let mut report = Reporter::new(input, Stage::Envelope, findings);
        let reference = self.parse(envelope, known, local.as_ref(), &mut report);
        lints::envelope(envelope, local.is_some(), &mut report);
        drop(report);

        let Some(of) = known else {
            return findings.artifacts.push(artifact);
        };
        // A fault elsewhere in the envelope must not hide those of its body.
        let inline = url.as_ref().and_then(|it| inline_body(it.0, of));
        let mut report = Reporter::new(input, Stage::Bytes, findings);
        let target = reference.as_ref().zip(url.as_ref().map(|it| it.0));
        let fetch = |report: &mut Reporter<'_>| {
            let (reference, url) = target?;
            self.fetch(reference, envelope, url, local.as_ref(), report)
        };
        let mut fetched = None;
        if let Some((reference, url)) = target
            && let Source::File(_) = reference.source()
        {
            let message = "only some wallets read files; serve the body over https";
            report.portability(url, message);
        } else if inline.is_none() && given.is_none() && self.fetcher.fetch != Fetch::Never {
            fetched = fetch(&mut report);
        }
        if let Some(body) = given.map(|it| it.bytes).or(inline.as_deref()) {
            compare(envelope, body, &mut report);
        }
        if let (Some(given), Some(inline), Some((url, _))) = (given, &inline, &url)
            && given.bytes != inline
        {
            let message = format!("the body in this URI is not that of {}", given.name);
            report.error(Rule::DataPayload.id(), *url, message);
        }
        drop(report);
        if fetched.is_some() && self.fetcher.fetch == Fetch::Twice {
            fetch(&mut Reporter::new(input, Stage::BytesAgain, findings));
        }

        let name = &format!("{} (its body)", artifact.source);
        let own = inline
            .as_ref()
            .or(fetched.as_ref())
            .map(|bytes| Named { name, bytes });
        if let Some(body) = given.or(own) {
            self.check_body(body, of, &mut artifact, findings);
            if let (ArtifactType::TypedDataRequest, Some((_, url)), None) = (of, &url, &local) {
                siblings::delivery(body, url, findings);
            }
        }
        findings.artifacts.push(artifact);
    }

    /// Parses the envelope, with a public URL in the place of an allowed `local` one.
    fn parse(
        &self,
        envelope: Span<'_>,
        known: Option<ArtifactType>,
        local: Option<&Url>,
        report: &mut Reporter<'_>,
    ) -> Option<Reference> {
        let start = envelope.range().start;
        let mut text = envelope.text().to_owned();
        let mut replaced = 0..0;
        if let Some((local, url)) = local.zip(envelope.get("url")) {
            let credentials = &local[Position::BeforeUsername..Position::BeforeHost];
            let public_url = format!(
                "https://{credentials}example.com{}",
                &local[Position::BeforePath..]
            );
            replaced = url.range().start - start..url.range().end - start;
            text.replace_range(replaced.clone(), &json!(public_url).to_string());
        }
        let expected = known.unwrap_or(ArtifactType::ExecutionPlan);
        let parsed = match report.standard() {
            Standard::Erc8410 => Reference::parse_with_files(&text, expected),
            _ => Reference::parse(&text, expected),
        };
        let violations = match parsed {
            Ok(reference) => return Some(reference),
            Err(violations) => violations,
        };
        let pointer = envelope.pointer();
        for it in &violations {
            let offset = match it.offset() > replaced.start {
                true => it.offset() + envelope.text().len() - text.len(),
                false => it.offset(),
            };
            match envelope.string("artifact_type") {
                Some((node, name)) if it.rule() == Rule::EnvelopeArtifactType => {
                    let choices = match has_type(report.standard(), ArtifactType::ReadCalls) {
                        true if name == ArtifactType::TypedDataRequest.name() => {
                            "an artifact type of Ekubo's contract, or `--standard erc-8410`"
                        }
                        true => "`execution_plan`, `read_calls` or `token_list`",
                        false => "`execution_plan` or `typed_data_signature_request`",
                    };
                    report.error(
                        it.rule().id(),
                        node,
                        format!("expected {choices}, found `{name:.48}`"),
                    );
                }
                _ => report.violation(it, &format!("{pointer}{}", it.pointer()), start + offset),
            }
        }
        None
    }

    fn fetch(
        &self,
        reference: &Reference,
        envelope: Span<'_>,
        url: Span<'_>,
        local: Option<&Url>,
        report: &mut Reporter<'_>,
    ) -> Option<Vec<u8>> {
        match self.fetcher.body(reference, local) {
            Ok(body) => return Some(body),
            Err(FetchFailure::Other(cause)) => report.error(Lint::Fetchable.id(), url, cause),
            Err(FetchFailure::Violations(violations)) => {
                for it in &violations {
                    let at = match it.rule() {
                        Rule::EnvelopeBytesMatch => envelope.get("bytes"),
                        Rule::EnvelopeIntegrityMatch => declared_digest(envelope),
                        _ => None,
                    };
                    report.error(it.rule().id(), at.unwrap_or(url), it.message());
                }
            }
        }
        None
    }
}

fn inline_body(url: Span<'_>, of: ArtifactType) -> Option<Vec<u8>> {
    let bare = format!(
        r#"{{"kind":"artifact_reference","artifact_type":"{of}","url":{}}}"#,
        url.text()
    );
    match Reference::parse(bare, of).ok()?.source() {
        Source::Inline(body) => Some(body.clone()),
        _ => None,
    }
}

fn declared_digest(envelope: Span<'_>) -> Option<Span<'_>> {
    envelope.get("integrity")?.get("value")
}

/// Checks both the length and the digest, although a wallet stops at the first mismatch.
fn compare(envelope: Span<'_>, body: &[u8], report: &mut Reporter<'_>) {
    let length = body.len();
    let is_whole = |it: &Span<'_>| it.text().bytes().all(|it| it.is_ascii_digit());
    if let Some(bytes) = envelope.get("bytes").filter(is_whole)
        && bytes.text() != length.to_string()
    {
        let message = format!("the body is {length} bytes; write {length}");
        report.error(Rule::EnvelopeBytesMatch.id(), bytes, message);
    }
    let Some(node) = declared_digest(envelope) else {
        return;
    };
    let declared = node
        .as_str()
        .and_then(|it| const_hex::decode_to_array(&*it).ok());
    let actual = Digest::of(body);
    let Some(declared) = declared.map(Digest).filter(|&it| it != actual) else {
        return;
    };
    let message = if Digest::of(body.trim_ascii_end()) == declared {
        "this is the digest of the body without the line end or spaces at its end; remove them"
            .into()
    } else if Digest::of(&compact(body)) == declared {
        "this is the digest of the body without its whitespace; serve the bytes that you hash"
            .into()
    } else {
        format!("the body's keccak256 is {actual}; write that")
    };
    report.error(Rule::EnvelopeIntegrityMatch.id(), node, message);
}
