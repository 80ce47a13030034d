//! Checks the documents of the sibling contracts.

use plan_conformance_outline::Outline;
use plan_conformance_siblings::typed_data::Request;
use plan_conformance_siblings::{Fault, Weight, txkit, web3mcp};
use url::Url;

use crate::findings::Sheet;
use crate::{Artifact, Findings, Measure, Named, Severity, Stage};

pub(crate) fn txkit(input: Named<'_>, findings: &mut Findings) {
    list(input, txkit::Envelope::check(input.bytes).faults, findings);
    findings.artifacts.push(artifact("txkit", input));
}

pub(crate) fn web3mcp(input: Named<'_>, findings: &mut Findings) {
    list(
        input,
        web3mcp::Manifest::check(input.bytes).faults,
        findings,
    );
    findings.artifacts.push(artifact("web3mcp", input));
}

pub(crate) fn typed_data(body: Named<'_>, findings: &mut Findings) {
    list(body, Request::check(body.bytes).faults, findings);
}

/// Holds a typed-data request's destination to the `url` of its reference.
pub(crate) fn delivery(body: Named<'_>, url: &str, findings: &mut Findings) -> Option<()> {
    let outline = Outline::new(body.bytes).ok()?;
    let (node, destination) = outline.root().get("delivery")?.string("url")?;
    if Url::parse(&destination).ok()?.origin() != Url::parse(url).ok()?.origin() {
        let message = "serve the request over https from this host, or remove `delivery`";
        Sheet::new(body, Stage::Body, findings).error("typed_data.delivery.origin", node, message);
    }
    Some(())
}

fn list(text: Named<'_>, faults: Vec<Fault>, findings: &mut Findings) {
    let mut sheet = Sheet::new(text, Stage::Body, findings);
    for fault in faults {
        let severity = match fault.weight {
            Weight::Breach | Weight::Hazard => Severity::Error,
            Weight::Extension | Weight::Doubt => Severity::Warning,
        };
        let place = (fault.offset, || fault.pointer);
        sheet.add(severity, fault.rule, place, fault.message);
    }
}

fn artifact(name: &'static str, input: Named<'_>) -> Artifact {
    Artifact {
        artifact_type: Some(name),
        body: Some(Measure::of(input.bytes)),
        ..Artifact::new(input.name.into(), None)
    }
}
