//! Finds every fault in what a producer returns, and shows it as a compiler would.
//!
//! This crate serves the `plan-conformance` program, and its items may change in any release.

mod diagnostic;
mod embedded;
mod envelope;
mod fetch;
mod findings;
mod form;
mod lint;
mod lints;
mod search;
mod siblings;
mod simulate;
mod token_calls;

use plan_conformance_cases::Standard;
use plan_conformance_contract::{
    ArtifactType, Plan, ReadBundle, Reference, Rule, TokenList, Violation,
};
use plan_conformance_outline::Outline;
use plan_conformance_siblings::Document;

pub use diagnostic::{Diagnostic, Severity, Stage};
pub use embedded::embedded_json;
pub use envelope::write_envelope;
pub use fetch::{Fetch, causes, choose_crypto, http_client, is_loopback};
pub use findings::{Artifact, Binding, BodySummary, Findings};
pub use form::Form;
pub use lint::Lint;
pub use simulate::{Simulation, Simulator};

use fetch::BodyFetcher;
use findings::Reporter;

/// The most that is read of an envelope or a tool result.
pub const MAX_INPUT_BYTES: usize = 64 << 20;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Checks envelopes, bodies and tool results.
#[derive(Debug)]
pub struct Checker {
    standard: Standard,
    fetcher: BodyFetcher,
    simulator: Option<Simulator>,
}

/// Some bytes, and what messages call them.
#[derive(Debug, Clone, Copy)]
pub struct Named<'a> {
    /// Such as the name of their file.
    pub name: &'a str,
    /// The exact bytes.
    pub bytes: &'a [u8],
}

impl Checker {
    /// A checker for `standard`. With `allow_loopback`, a body may be on this machine.
    pub fn new(standard: Standard, fetch: Fetch, allow_loopback: bool) -> Self {
        Self {
            standard,
            fetcher: BodyFetcher::new(fetch, allow_loopback),
            simulator: None,
        }
    }

    /// With a simulator, each valid plan and read bundle is also run.
    #[must_use]
    pub fn simulating(self, simulator: Option<Simulator>) -> Self {
        Self { simulator, ..self }
    }

    /// Checks `input` as `form`, or as what it looks like. `body` stands for the one that each
    /// reference in it names.
    pub fn check(&self, input: Named<'_>, form: Option<Form>, body: Option<Named<'_>>) -> Findings {
        let mut findings = Findings::new(self.standard);
        let is_too_large = |it: &Named<'_>| it.bytes.len() > MAX_INPUT_BYTES;
        if let Some(large) = [input].into_iter().chain(body).find(is_too_large) {
            let message = "this is over 64 MiB, and the rest was not read";
            Reporter::new(large, Stage::Body, &mut findings).error_at(Rule::BodySize, 0, message);
            return findings;
        }
        // No wallet gets the file of an envelope or a result, so a byte order mark does no harm.
        let without_bom = Named {
            bytes: (input.bytes.strip_prefix(BYTE_ORDER_MARK)).unwrap_or(input.bytes),
            ..input
        };
        if let Some(Form::Body(artifact_type)) = form {
            self.check_bare_body(input, artifact_type, &mut findings);
            return findings;
        }
        let Ok(outline) = Outline::new(without_bom.bytes) else {
            let error = syntax_error(without_bom.bytes);
            Reporter::new(without_bom, Stage::Envelope, &mut findings).error_at(
                Rule::JsonSyntax,
                error.offset(),
                error.message(),
            );
            return findings;
        };
        match form.unwrap_or_else(|| Form::of(outline.root())) {
            Form::Body(artifact_type) => self.check_bare_body(input, artifact_type, &mut findings),
            Form::Sibling(sibling) => {
                let text = if Document::of(sibling).is_hashed {
                    input
                } else {
                    without_bom
                };
                siblings::check_document(sibling, text, &mut findings);
            }
            Form::Envelope => self.check_envelope(without_bom, outline.root(), body, &mut findings),
            Form::ToolResult => self.check_result(without_bom, outline.root(), body, &mut findings),
        }
        findings
    }

    fn check_bare_body(&self, body: Named<'_>, of: ArtifactType, findings: &mut Findings) {
        let mut artifact = Artifact::new(body.name.into(), Some(of));
        // Only the draft has typed data, so a request that stands alone needs no flag.
        if !has_type(self.standard, of) && of != ArtifactType::TypedDataRequest {
            let message = format!("{} has no artifact of the type `{of}`", self.standard);
            let mut report = Reporter::new(body, Stage::Body, findings);
            report.error_at(Rule::EnvelopeArtifactType, 0, &message);
        }
        self.check_body(body, of, &mut artifact, findings);
        findings.artifacts.push(artifact);
    }

    fn check_body(
        &self,
        body: Named<'_>,
        artifact_type: ArtifactType,
        artifact: &mut Artifact,
        findings: &mut Findings,
    ) {
        artifact.body = Some(BodySummary::of(body.bytes));
        let (mut plan, mut bundle) = (None, None);
        let parsed = match artifact_type {
            ArtifactType::TypedDataRequest => {
                return siblings::check_request(body, artifact, findings);
            }
            ArtifactType::ReadCalls => ReadBundle::parse(body.bytes).map(|it| bundle = Some(it)),
            ArtifactType::TokenList => TokenList::parse(body.bytes).map(drop),
            _ => Plan::parse(body.bytes).map(|it| plan = Some(it)),
        };
        artifact.binding = plan.as_ref().map(Binding::of);
        artifact.plan_digest = plan.as_ref().map(|it| it.digest().to_string());
        let mut report = Reporter::new(body, Stage::Body, findings);
        if let Err(violations) = &parsed {
            report.violations(violations);
        }
        if body.bytes.len() <= artifact_type.max_bytes()
            && let Ok(outline) = Outline::new(body.bytes)
        {
            let root = outline.root();
            lints::body(artifact_type, root, &mut report);
            drop(report);
            let report = &mut Reporter::new(body, Stage::Simulation, findings);
            artifact.simulation = match (&self.simulator, plan, bundle) {
                (Some(simulator), Some(plan), _) => Some(simulator.plan(&plan, root, report)),
                (Some(simulator), _, Some(bundle)) => Some(simulator.reads(&bundle, root, report)),
                _ => None,
            };
        }
    }
}

fn has_type(standard: Standard, artifact_type: ArtifactType) -> bool {
    match artifact_type {
        ArtifactType::ExecutionPlan => true,
        ArtifactType::TypedDataRequest => standard == Standard::Erc8410,
        _ => standard == Standard::Ekubo,
    }
}

/// Asks the contract's reader, whose messages say how to fix the text.
fn syntax_error(bytes: &[u8]) -> Violation {
    let violations = Reference::parse(bytes, ArtifactType::ExecutionPlan).err();
    let violation = violations.and_then(|it| it.first().cloned());
    violation.expect("invalid JSON is never a valid reference")
}
