//! Finds the references of a tool result, at any depth and inside its text blocks.

use std::collections::HashSet;

use plan_conformance_cases::Standard;
use plan_conformance_contract::{ArtifactType, Digest};
use plan_conformance_outline::{Outline, Span, compact};
use plan_conformance_siblings::{Document, Sibling};

use crate::findings::Reporter;
use crate::{Artifact, Checker, Findings, Lint, Named, Stage, embedded_json, has_type, siblings};

const MAX_REFERENCES: usize = 1000;
/// A text block holds JSON, which may hold a reference as a string.
const MAX_QUOTE_DEPTH: usize = 2;
/// A string without one of these is not searched.
const TELLTALES: [&str; 5] = [
    "artifact_reference",
    "ordered_steps",
    "plan_reference",
    "txkit.dev",
    "issuedAt",
];
const CONVENTIONAL_KEYS: [&str; 3] = [
    "execution_plan_reference",
    "read_calls_reference",
    "token_list_reference",
];

enum Found<'a> {
    Envelope(Span<'a>),
    /// A body where its reference should be.
    Body(Span<'a>, ArtifactType),
    Txkit(Span<'a>),
    /// An envelope in `_meta`, which is for the client and not for the agent.
    Hidden(Span<'a>),
    /// A string that seems to hold one of these.
    Quoted(Span<'a>, Quoting),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Quoting {
    /// It is the text that the tool returns, and may have prose around its JSON.
    Text,
    /// It is a field of the result.
    Field,
}

struct Search<'a> {
    checker: &'a Checker,
    body: Option<Named<'a>>,
    findings: &'a mut Findings,
    /// A result usually says everything twice: as structured content, and as text.
    seen: HashSet<Digest>,
    /// The URLs of the references that the agent gets.
    urls: HashSet<Digest>,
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
            urls: HashSet::new(),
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
        let mut all = Vec::from_iter(find(root));
        // Structured content first: its faults have a line of their own to show.
        all.sort_by_key(|it| match it {
            Found::Envelope(_) | Found::Body(..) | Found::Txkit(_) => 0,
            Found::Quoted(..) => 1,
            Found::Hidden(_) => 2,
        });
        for found in all {
            if self.findings.artifacts.len() > MAX_REFERENCES {
                return;
            }
            match found {
                Found::Quoted(node, quoting) => self.unquote(input, node, quoting, quote_depth),
                Found::Hidden(node) if !self.urls.contains(&url_digest(node)) => {
                    let message = "this reference is only in `_meta`, which an agent does not \
                        see; put it in `structuredContent` and in a text block";
                    Reporter::new(input, Stage::Search, self.findings).warn(
                        Lint::Result,
                        node,
                        message,
                    );
                    self.check_reference(input, node);
                }
                Found::Envelope(node) if self.is_new(node) => self.check_reference(input, node),
                Found::Body(node, of) if self.is_new(node) => {
                    self.by_standard_of(Some(of), |it| it.check_inline(input, node, of));
                }
                Found::Txkit(node) if self.is_new(node) => {
                    let name = &format!("{}#{}", input.name, node.pointer());
                    let bytes = node.text().as_bytes();
                    siblings::check_document(Sibling::Txkit, Named { name, bytes }, self.findings);
                }
                _ => {}
            }
        }
    }

    /// The two copies in a result may differ in their spaces, and in the order of their keys.
    fn is_new(&mut self, node: Span<'_>) -> bool {
        let mut members = Vec::from_iter(node.members().map(|(key, value)| {
            let mut inner = Vec::from_iter(value.members().map(|it| member(it.0, it.1)));
            inner.sort_unstable();
            match value.is_object() {
                true => [key.text().as_bytes(), &inner.concat()].concat(),
                false => member(key, value),
            }
        }));
        members.sort_unstable();
        self.seen.insert(Digest::of(&members.concat()))
    }

    fn check_reference(&mut self, input: Named<'_>, node: Span<'_>) {
        self.urls.insert(url_digest(node));
        let named = node.string("artifact_type");
        let of = named.and_then(|it| ArtifactType::from_name(&it.1));
        self.by_standard_of(of, |it| {
            (it.checker).check_envelope(input, node, it.body, it.findings);
        });
    }

    /// One result may mix types that no one standard has, such as typed data and reads.
    fn by_standard_of(&mut self, of: Option<ArtifactType>, check: impl FnOnce(&mut Self)) {
        let chosen = self.findings.standard;
        let other = of.filter(|&of| !has_type(chosen, of)).and_then(|of| {
            let mut standards = Standard::ALL.iter().copied();
            standards.find(|&it| has_type(it, of))
        });
        self.findings.standard = other.unwrap_or(chosen);
        check(self);
        self.findings.standard = chosen;
        if let Some(artifact) = self.findings.artifacts.last_mut() {
            artifact.standard = other.map(Standard::name);
        }
    }

    fn unquote(&mut self, input: Named<'_>, node: Span<'_>, quoting: Quoting, quote_depth: usize) {
        let text = node.as_str().filter(|_| quote_depth < MAX_QUOTE_DEPTH);
        let text = text.unwrap_or_default();
        let is_text = quoting == Quoting::Text;
        // Any other string may be an instruction that shows what a reference looks like.
        let pieces = embedded_json(&text).filter(|it| is_text || it.len() == text.trim().len());
        for json in pieces.filter(|json| TELLTALES.iter().any(|it| json.contains(it))) {
            let bytes = json.as_bytes();
            let Ok(outline) = Outline::new(bytes) else {
                continue;
            };
            if is_envelope(outline.root()) && !is_text {
                let message =
                    "this reference is a string, and a wallet accepts it only as an object";
                Reporter::new(input, Stage::Search, self.findings).warn(
                    Lint::Result,
                    node,
                    message,
                );
            }
            if holds_artifact(outline.root()) && self.seen.insert(Digest::of(bytes)) {
                let name = &format!("{}#{}", input.name, node.pointer());
                self.run(Named { name, bytes }, outline.root(), quote_depth + 1);
            }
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

fn member(key: Span<'_>, value: Span<'_>) -> Vec<u8> {
    [key.text().as_bytes(), &compact(value.text().as_bytes())].concat()
}

fn url_digest(envelope: Span<'_>) -> Digest {
    let url = envelope.string("url").map(|it| it.1).unwrap_or_default();
    Digest::of(url.as_bytes())
}

fn is_txkit(node: Span<'_>) -> bool {
    // Within a result, a date and some content alone could be anything, such as a schema's keys.
    (Document::of(Sibling::Txkit).recognizes)(node)
        && ["$schema", "kind"]
            .iter()
            .any(|it| node.string(it).is_some())
}

fn find<'a>(root: Span<'a>) -> impl Iterator<Item = Found<'a>> {
    let [mut previous, mut taken, mut meta, mut wrapped] = [None::<Span<'a>>; 4];
    root.all().filter_map(move |node| {
        // In an object, the entry before a value is its key.
        let key = previous.replace(node);
        if taken.is_some_and(|it| it.contains(node)) {
            return None;
        }
        let is_under = |keys: &[&str]| key.is_some_and(|key| key.is_one_of(keys));
        let is_list = |key| node.get(key).is_some_and(Span::is_array);
        meta = (meta.filter(|it| it.contains(node)))
            .or_else(|| (node.is_object() && is_under(&["_meta"])).then_some(node));
        // The Python SDK gives a returned text as the structured content, or as its `result`.
        let is_structured = is_under(&["structuredContent"]);
        if is_structured {
            wrapped = node.get("result");
        }
        let found = if meta.is_some() {
            is_envelope(node).then_some(Found::Hidden(node))?
        } else if !node.is_object() {
            let text = node.text();
            let is_quoted = text.starts_with('"')
                && text.contains('{')
                && TELLTALES.iter().any(|it| text.contains(it));
            let is_wrapped = wrapped.is_some_and(|it| it.range() == node.range());
            let quoting = match is_structured || is_wrapped || is_under(&["text"]) {
                true => Quoting::Text,
                false => Quoting::Field,
            };
            let is_json = || Some(node.as_str()?.trim_start().starts_with(['{', '[']));
            (is_quoted && (quoting == Quoting::Text || is_json()?))
                .then_some(Found::Quoted(node, quoting))?
        } else if is_list("ordered_steps") {
            Found::Body(node, ArtifactType::ExecutionPlan)
        } else if is_envelope(node) || is_under(&CONVENTIONAL_KEYS) {
            Found::Envelope(node)
        } else if is_under(&["read_calls"]) && is_list("calls") {
            Found::Body(node, ArtifactType::ReadCalls)
        } else if is_txkit(node) {
            Found::Txkit(node)
        } else {
            return None;
        };
        taken = Some(node);
        Some(found)
    })
}
