use plan_conformance_cases::{Case, Corpus, Standard};
use plan_conformance_harness::driver::{Exhibit, RunError, SUCCESS, Sources};
use plan_conformance_reports::{inert, terminal};

use crate::selection::Edition;

/// Longer texts are shown by their two ends.
const MAX_SHOWN_BYTES: usize = 8192;

#[derive(clap::Args)]
pub(crate) struct Show {
    /// The case's id
    id: String,

    /// Write only the body's exact bytes
    #[arg(long, conflicts_with = "reference")]
    body: bool,

    /// Write only the reference's exact bytes
    #[arg(long)]
    reference: bool,

    #[command(flatten)]
    edition: Edition,

    #[command(flatten)]
    sources: Sources,
}

impl Show {
    pub(crate) fn execute(self) -> Result<u8, RunError> {
        let corpus = self.sources.load()?;
        let case = corpus
            .get(&self.id)
            .ok_or_else(|| unknown(&corpus, &self.id))?;
        let exhibit = Exhibit::of(case)?;
        crate::print(if self.body {
            exhibit.body
        } else if self.reference {
            exhibit.reference.into()
        } else {
            describe(case, &corpus, self.edition.standard, &exhibit).into()
        })?;
        Ok(SUCCESS)
    }
}

fn unknown(corpus: &Corpus, id: &str) -> RunError {
    let near = corpus
        .cases()
        .iter()
        .map(Case::id)
        .filter(|it| it.contains(id));
    let near: String = near.take(10).flat_map(|it| ["\n  ", it]).collect();
    let hint = if near.is_empty() {
        "`plan-conformance list` prints the ids"
    } else {
        "try:"
    };
    RunError::Setup(format!("no case has the id {id:?}; {hint}{near}"))
}

fn describe(case: &Case, corpus: &Corpus, standard: Standard, exhibit: &Exhibit) -> String {
    let level = case.level(standard).map_or("not covered", |it| it.name());
    let (rule, description) = (case.rule(), case.describe(corpus));
    let source = rule.citation(standard).map(|it| {
        [
            format!("{}, \"{}\"", it.text.title, it.section),
            it.address(),
        ]
    });
    let duty = case
        .duty(standard)
        .unwrap_or_else(|| format!("The standard {standard} does not cover this case."));
    let steps = description
        .steps
        .iter()
        .zip(1..)
        .map(|(step, number)| format!("{number}. {step}"));
    let rows = [
        ("rule", vec![format!("{}: {}", rule.id, rule.statement)]),
        ("source", source.into_iter().flatten().collect()),
        (
            "question",
            Vec::from_iter(case.question(standard).map(Into::into)),
        ),
        ("sent", description.given.clone()),
        ("twin", Vec::from_iter(case.twin().map(Into::into))),
        ("differs", description.difference.clone()),
        ("scenario", steps.collect()),
        ("expected", vec![duty]),
        ("why", vec![case.why().into()]),
        ("since", vec![case.since().into()]),
        ("run", vec![case.command(standard)]),
    ];
    let mut text = format!("{}  ({level})\n", case.id());
    for (label, lines) in rows {
        text += &terminal::row(label, lines.iter().map(|it| inert(it, MAX_SHOWN_BYTES)));
    }
    for (name, section) in &exhibit.sections {
        text += &block(
            &format!("{name} as JSON"),
            section.as_bytes(),
            "the case's file",
        );
    }
    if case.kind().has_reference() {
        text += &block("reference", exhibit.reference.as_bytes(), "--reference");
    }
    text += &block("body", &exhibit.body, "--body");
    for (name, bytes) in &exhibit.other_bodies {
        text += &block(&format!("body {:?}", name), bytes, "the case's file");
    }
    text
}

fn block(title: &str, bytes: &[u8], whole: &str) -> String {
    if bytes.len() <= MAX_SHOWN_BYTES {
        return format!("\n{title}, {} bytes:\n{}\n", bytes.len(), escaped(bytes));
    }
    let (start, end) = (&bytes[..1024], &bytes[bytes.len() - 512..]);
    let title = format!("{title}, {} bytes ({whole} has them all)", bytes.len());
    format!("\n{title}:\n{}\n…\n{}\n", escaped(start), escaped(end))
}

/// The bytes as they are, except those that a terminal would hide or act on.
fn escaped(bytes: &[u8]) -> String {
    let chunks = bytes.utf8_chunks();
    chunks
        .map(|it| inert(it.valid(), usize::MAX) + &it.invalid().escape_ascii().to_string())
        .collect()
}
