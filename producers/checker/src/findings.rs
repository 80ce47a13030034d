//! Collects what is found in one input, within bounds.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;

use plan_conformance_cases::{Standard, rules};
use plan_conformance_contract::{ArtifactType, Digest, Plan, Rule, Violation, Violations};
use plan_conformance_outline::Span;
use plan_conformance_reports::inert;
use serde::Serialize;

use crate::diagnostic::locate;
use crate::{Diagnostic, Lint, Named, Severity, Simulation, Stage};

const MAX_WARNINGS: usize = 200;
const MAX_DIAGNOSTICS: usize = 500;
/// One mistake can repeat in each of 4,096 steps, and a few examples are enough.
const MAX_PER_RULE: usize = 10;

/// All that was found in one input.
#[derive(Debug, Serialize)]
pub struct Findings {
    /// How many errors there are, listed or not.
    pub errors: usize,
    /// How many warnings there are, listed or not.
    pub warnings: usize,
    /// Whether some are not listed.
    pub truncated: bool,
    /// The faults that are listed.
    pub diagnostics: Vec<Diagnostic>,
    /// Each reference, or the body that the input is.
    pub artifacts: Vec<Artifact>,
    /// The stages that met an error, listed or not.
    #[serde(skip)]
    pub failed_stages: Vec<Stage>,
    #[serde(skip)]
    pub(crate) standard: Standard,
}

/// A reference or a body.
#[derive(Debug, Default, Serialize)]
pub struct Artifact {
    /// Where it is.
    pub source: String,
    /// Its type, if that is a known one.
    pub artifact_type: Option<&'static str>,
    /// Whether it is a reference, and not a body that stands alone.
    pub is_reference: bool,
    /// The body, unless it was not available and so was not checked.
    pub body: Option<BodySummary>,
    /// The standard that judged it, if the chosen one does not have its type.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub standard: Option<&'static str>,
    /// The ERC-8410 digest of a valid plan.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan_digest: Option<String>,
    /// The EIP-712 digest of a valid typed-data request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signing_digest: Option<String>,
    /// The digest to which an approval of that request is bound.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_digest: Option<String>,
    /// What a valid plan or read bundle did on the node, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub simulation: Option<Simulation>,
    /// Whom a valid plan is for.
    #[serde(skip)]
    pub binding: Option<Binding>,
    /// Whether its URL passed only because loopback is allowed.
    #[serde(skip)]
    pub is_on_loopback: bool,
}

/// What a reference to a body must declare.
#[derive(Debug, Serialize)]
pub struct BodySummary {
    /// The length.
    pub bytes: usize,
    /// The digest, in hex.
    pub keccak256: String,
}

/// The chain and the account of a plan.
#[derive(Debug)]
pub struct Binding {
    /// In decimal.
    pub chain_id: String,
    /// In lower-case hex.
    pub sender: String,
}

impl Findings {
    pub(crate) fn new(standard: Standard) -> Self {
        Self {
            errors: 0,
            warnings: 0,
            truncated: false,
            diagnostics: Vec::new(),
            artifacts: Vec::new(),
            failed_stages: Vec::new(),
            standard,
        }
    }
}

impl Artifact {
    pub(crate) fn new(source: String, artifact_type: Option<ArtifactType>) -> Self {
        Self {
            source,
            artifact_type: artifact_type.map(ArtifactType::name),
            ..Self::default()
        }
    }
}

impl BodySummary {
    pub(crate) fn of(body: &[u8]) -> Self {
        Self {
            bytes: body.len(),
            keccak256: Digest::of(body).to_string(),
        }
    }
}

impl Binding {
    pub(crate) fn of(plan: &Plan) -> Self {
        Self {
            chain_id: plan.chain_id().to_string(),
            sender: plan.sender().to_string(),
        }
    }
}

/// Collects the faults of one text, and sorts them by offset when it is dropped.
pub(crate) struct Reporter<'a> {
    text: Named<'a>,
    stage: Stage,
    findings: &'a mut Findings,
    first: usize,
    /// The offsets that have an error. A warning there would only repeat it.
    error_offsets: HashSet<usize>,
    per_rule: HashMap<&'static str, usize>,
}

impl<'a> Reporter<'a> {
    pub(crate) fn new(text: Named<'a>, stage: Stage, findings: &'a mut Findings) -> Self {
        Self {
            text,
            stage,
            first: findings.diagnostics.len(),
            findings,
            error_offsets: HashSet::new(),
            per_rule: HashMap::new(),
        }
    }

    pub(crate) fn standard(&self) -> Standard {
        self.findings.standard
    }

    pub(crate) fn violations(&mut self, violations: &Violations) {
        self.findings.truncated |= violations.is_truncated();
        for it in violations {
            self.violation(it, it.pointer(), it.offset());
        }
    }

    pub(crate) fn violation(&mut self, violation: &Violation, pointer: &str, offset: usize) {
        // The draft only recommends these two caps, and neither hides another fault.
        let is_advice = self.standard() == Standard::Erc8410
            && matches!(
                violation.rule(),
                Rule::PlanExtensionsSize | Rule::PlanAbiSize
            );
        let severity = match is_advice {
            true => Severity::Warning,
            false => Severity::Error,
        };
        let (rule, message) = (violation.rule().id(), violation.message().into());
        let violation = Violation::new(rule, pointer.into(), offset, message);
        self.add(severity, &violation);
    }

    /// Reports an error of the text as a whole, which has no JSON pointer.
    pub(crate) fn error_at(&mut self, rule: Rule, offset: usize, message: &str) {
        let violation = Violation::new(rule.id(), String::new(), offset, message.into());
        self.add(Severity::Error, &violation);
    }

    pub(crate) fn error(&mut self, rule: &'static str, at: Span<'_>, message: impl Display) {
        self.add_limited(Severity::Error, rule, at, message);
    }

    pub(crate) fn warn(&mut self, lint: Lint, at: Span<'_>, message: impl Display) {
        self.add_limited(Severity::Warning, lint.id(), at, message);
    }

    /// Warns of a point on which wallets may differ.
    pub(crate) fn portability(&mut self, at: Span<'_>, message: impl Display) {
        self.warn(Lint::Portability, at, message);
    }

    fn add_limited(
        &mut self,
        severity: Severity,
        rule: &'static str,
        at: Span<'_>,
        message: impl Display,
    ) {
        let offset = at.range().start;
        if self.error_offsets.contains(&offset) {
            return;
        }
        let count = self.per_rule.entry(rule).or_default();
        *count += 1;
        match *count <= MAX_PER_RULE {
            true => self.add(
                severity,
                &Violation::new(rule, at.pointer(), offset, message.to_string()),
            ),
            false => self.count(severity, false),
        }
    }

    pub(crate) fn add(&mut self, severity: Severity, violation: &Violation<&'static str>) {
        let (rule, offset) = (violation.rule(), violation.offset());
        let room = match severity {
            Severity::Error => MAX_DIAGNOSTICS,
            Severity::Warning => MAX_WARNINGS,
        };
        let is_listed = self.findings.diagnostics.len() < room;
        self.count(severity, is_listed);
        if severity == Severity::Error {
            self.error_offsets.insert(offset);
        }
        if is_listed {
            let (line, column, excerpt) = locate(self.text.bytes, offset);
            self.findings.diagnostics.push(Diagnostic {
                severity,
                rule,
                message: inert(violation.message(), 400),
                statement: statement(rule),
                source: self.text.name.into(),
                pointer: violation.pointer().into(),
                line,
                column,
                offset,
                stage: self.stage,
                excerpt,
            });
        }
    }

    fn count(&mut self, severity: Severity, is_listed: bool) {
        let findings = &mut *self.findings;
        findings.truncated |= !is_listed;
        match severity {
            Severity::Error => findings.errors += 1,
            Severity::Warning => findings.warnings += 1,
        }
        if severity == Severity::Error && !findings.failed_stages.contains(&self.stage) {
            findings.failed_stages.push(self.stage);
        }
    }
}

impl Drop for Reporter<'_> {
    fn drop(&mut self) {
        self.findings.diagnostics[self.first..].sort_by_key(|it| it.offset);
    }
}

fn statement(id: &str) -> &'static str {
    let lint = Lint::ALL.iter().find(|it| it.id() == id);
    let rule = || rules().iter().find(|it| it.id == id);
    (lint.map(|it| it.statement()))
        .or_else(|| rule().map(|it| &*it.statement))
        .expect("every diagnostic cites a rule or a lint")
}
