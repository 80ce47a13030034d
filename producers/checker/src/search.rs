//! Finds the references of a tool result, at any depth and inside its text blocks.

use std::collections::HashSet;

use plan_conformance_contract::{ArtifactType, Digest};
use plan_conformance_outline::{Outline, Span, compact};

use crate::findings::Reporter;
use crate::{Artifact, Checker, Findings, Lint, Named, Stage};

const MAX_REFERENCES: usize = 1000;
/// A text block holds JSON, which may hold a reference as a string.
const MAX_QUOTE_DEPTH: usize = 2;
const CONVENTIONAL_KEYS: [&str; 3] = [
    "execution_plan_reference",
    "read_calls_reference",
    "token_list_reference",
];

enum Found<'a> {
    Envelope(Span<'a>),
    /// A body where its reference should be.
    Body(Span<'a>, ArtifactType),
    /// A string that seems to hold one of these, and its key.
    Quoted(Span<'a>, Option<Span<'a>>),
}

struct Search<'a> {
    checker: &'a Checker,
    body: Option<Named<'a>>,
    findings: &'a mut Findings,
    /// A result usually says everything twice: as structured content, and as text.
    seen: HashSet<Digest>,
}

impl Checker {
    pub(crate) fn check_result(
        &self,
        input: Named<'_>,
        root: Span<'_>,
        body: Option<Named<'_>>,
        findings: &mut Findings,
    ) {
        let mut search = Search {
            checker: self,
            body,
            findings,
            seen: HashSet::new(),
        };
        search.run(input, root, 0);
        let message = match findings.artifacts.len() {
            0 => "this holds no reference, and is not a plan, read bundle or token list".into(),
            1..=MAX_REFERENCES => return,
            _ => format!("this holds over {MAX_REFERENCES} references; the rest are not checked"),
        };
        Reporter::new(input, Stage::Search, findings).error(Lint::Result.id(), root, message);
    }
}

impl Search<'_> {
    fn run(&mut self, input: Named<'_>, root: Span<'_>, quote_depth: usize) {
        // Structured content first: its faults have a line of their own to show.
        let (quoted, plain): (Vec<_>, Vec<_>) =
            find(root).partition(|it| matches!(it, Found::Quoted(..)));
        for found in plain.into_iter().chain(quoted) {
            let (Found::Envelope(node) | Found::Body(node, _) | Found::Quoted(node, _)) = found;
            if self.findings.artifacts.len() > MAX_REFERENCES {
                return;
            } else if let Found::Quoted(_, key) = found {
                self.unquote(input, node, key, quote_depth);
            } else if self
                .seen
                .insert(Digest::of(&compact(node.text().as_bytes())))
            {
                match found {
                    Found::Body(_, of) => self.check_inline(input, node, of),
                    _ => (self.checker).check_envelope(input, node, self.body, self.findings),
                }
            }
        }
    }

    fn unquote(
        &mut self,
        input: Named<'_>,
        node: Span<'_>,
        key: Option<Span<'_>>,
        quote_depth: usize,
    ) {
        let text = node.as_str().filter(|_| quote_depth < MAX_QUOTE_DEPTH);
        let text = text.unwrap_or_default();
        let Ok(outline) = Outline::new(text.as_bytes()) else {
            return;
        };
        if is_envelope(outline.root()) && !key.is_some_and(|it| it.is("text")) {
            let message = "this reference is a string, and a wallet takes it only as an object";
            Reporter::new(input, Stage::Search, self.findings).warn(Lint::Result, node, message);
        }
        if holds_artifact(outline.root()) && self.seen.insert(Digest::of(node.text().as_bytes())) {
            let name = &format!("{}#{}", input.name, node.pointer());
            let bytes = text.as_bytes();
            self.run(Named { name, bytes }, outline.root(), quote_depth + 1);
        }
    }

    fn check_inline(&mut self, input: Named<'_>, node: Span<'_>, of: ArtifactType) {
        let message = format!("this `{of}` is a body; store it, and return a reference to it");
        Reporter::new(input, Stage::Search, self.findings).warn(Lint::Result, node, message);
        let name = &format!("{}#{}", input.name, node.pointer());
        let bytes = node.text().as_bytes();
        let mut artifact = Artifact::new(name.clone(), Some(of));
        (self.checker).check_body(Named { name, bytes }, of, &mut artifact, self.findings);
        self.findings.artifacts.push(artifact);
    }
}

pub(crate) fn is_envelope(node: Span<'_>) -> bool {
    node.has_string("kind", "artifact_reference")
        || node.string("artifact_type").is_some() && node.get("url").is_some()
}

pub(crate) fn holds_artifact(root: Span<'_>) -> bool {
    find(root).next().is_some()
}

fn find<'a>(root: Span<'a>) -> impl Iterator<Item = Found<'a>> {
    let (mut previous, mut taken) = (None::<Span<'a>>, None::<Span<'a>>);
    root.all().filter_map(move |node| {
        // In an object, the entry before a value is its key.
        let key = previous.replace(node);
        if taken.is_some_and(|it| it.contains(node)) {
            return None;
        }
        let is_under = |keys: &[&str]| key.is_some_and(|key| key.is_one_of(keys));
        let is_list = |key| node.get(key).is_some_and(Span::is_array);
        let found = if !node.is_object() {
            let is_quoted = node.text().starts_with('"')
                && ["artifact_reference", "ordered_steps", "plan_reference"]
                    .iter()
                    .any(|it| node.text().contains(it))
                && node.as_str()?.trim_start().starts_with(['{', '[']);
            is_quoted.then_some(Found::Quoted(node, key))?
        } else if is_list("ordered_steps") {
            Found::Body(node, ArtifactType::ExecutionPlan)
        } else if is_envelope(node) || is_under(&CONVENTIONAL_KEYS) {
            Found::Envelope(node)
        } else if is_under(&["read_calls"]) && is_list("calls") {
            Found::Body(node, ArtifactType::ReadCalls)
        } else {
            return None;
        };
        taken = Some(node);
        Some(found)
    })
}
