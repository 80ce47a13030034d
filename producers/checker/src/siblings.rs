//! Checks the documents of the sibling contracts.

use plan_conformance_outline::Outline;
use plan_conformance_siblings::typed_data::Request;
use plan_conformance_siblings::{Document, Sibling, Violation, Weight};
use url::Url;

use crate::findings::Reporter;
use crate::{Artifact, BodySummary, Findings, Named, Severity, Stage};

/// Checks a document that no reference names.
pub(crate) fn check_document(sibling: Sibling, text: Named<'_>, findings: &mut Findings) {
    report(
        &(Document::of(sibling).violations)(text.bytes),
        text,
        findings,
    );
    findings.artifacts.push(Artifact {
        artifact_type: Some(sibling.name()),
        body: Some(BodySummary::of(text.bytes)),
        ..Artifact::new(text.name.into(), None)
    });
}

/// Checks a typed-data request, and notes the digests of a valid one.
pub(crate) fn check_request(body: Named<'_>, artifact: &mut Artifact, findings: &mut Findings) {
    let checked = Request::check(body.bytes);
    report(&checked.violations, body, findings);
    if let Ok(request) = checked.accept() {
        artifact.signing_digest = Some(request.signing_digest.to_string());
        artifact.request_digest = Some(request.request_digest().to_string());
    }
}

fn report(violations: &[(Weight, Violation)], text: Named<'_>, findings: &mut Findings) {
    let mut report = Reporter::new(text, Stage::Body, findings);
    for (weight, violation) in violations {
        let severity = match weight {
            Weight::Error | Weight::ProducerError => Severity::Error,
            Weight::Extension | Weight::Warning => Severity::Warning,
        };
        report.add(severity, violation);
    }
}

/// Checks that a typed-data request is delivered to the origin of its reference's `url`.
pub(crate) fn delivery(body: Named<'_>, url: &str, findings: &mut Findings) -> Option<()> {
    let outline = Outline::new(body.bytes).ok()?;
    let (node, destination) = outline.root().get("delivery")?.string("url")?;
    if Url::parse(&destination).ok()?.origin() != Url::parse(url).ok()?.origin() {
        let message = "serve the request over https from this host, or remove `delivery`";
        Reporter::new(body, Stage::Body, findings).error(
            "typed_data.delivery.origin",
            node,
            message,
        );
    }
    Some(())
}
