//! Checks the documents of the sibling contracts.

use plan_conformance_outline::Outline;
use plan_conformance_siblings::{Document, Sibling, Weight};
use url::Url;

use crate::findings::Sheet;
use crate::{Findings, Named, Severity, Stage};

pub(crate) fn check(sibling: Sibling, text: Named<'_>, findings: &mut Findings) {
    let mut sheet = Sheet::new(text, Stage::Body, findings);
    for (weight, violation) in (Document::of(sibling).violations)(text.bytes) {
        let severity = match weight {
            Weight::Breach | Weight::Hazard => Severity::Error,
            Weight::Extension | Weight::Doubt => Severity::Warning,
        };
        sheet.add(severity, &violation);
    }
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
