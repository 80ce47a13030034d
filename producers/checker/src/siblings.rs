//! Checks the documents of the sibling contracts.

use plan_conformance_outline::Outline;
use plan_conformance_siblings::{Document, Sibling, Weight};
use url::Url;

use crate::findings::Reporter;
use crate::{Findings, Named, Severity, Stage};

pub(crate) fn check(sibling: Sibling, text: Named<'_>, findings: &mut Findings) {
    let mut report = Reporter::new(text, Stage::Body, findings);
    for (weight, violation) in (Document::of(sibling).violations)(text.bytes) {
        let severity = match weight {
            Weight::Error | Weight::ProducerError => Severity::Error,
            Weight::Extension | Weight::Warning => Severity::Warning,
        };
        report.add(severity, &violation);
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
