use plan_conformance_cases::format::Expect;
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
            describe(case, self.edition.standard, &exhibit).into()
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

fn describe(case: &Case, standard: Standard, exhibit: &Exhibit) -> String {
    let level = case.level(standard).map_or("not covered", |it| it.name());
    let mut text = format!("{}  ({level})\n", case.id());
    let mut row = |label: &str, value: Option<&str>| {
        text += &terminal::row(label, value.map(|it| inert(it, MAX_SHOWN_BYTES)));
    };
    let rule = case.rule();
    let contract = rule
        .profile
        .sibling()
        .map_or(standard.name(), |it| it.title);
    let source = rule
        .standards
        .get(&standard)
        .map(|it| format!("{contract}, \"{}\"", it.section));
    let expected = case.expect(standard).map(|it| match it {
        Expect::Accept => "accepted",
        Expect::Refuse => "refused",
        Expect::Either => "accepted or refused; what else it does decides",
    });
    row("rule", Some(&format!("{}: {}", rule.id, rule.statement)));
    row("source", source.as_deref());
    row("expected", expected);
    row("question", case.question(standard));
    row(
        "needs",
        case.needs_digest()
            .then_some("an adapter that gives the plan's `digest`"),
    );
    row(
        "batch",
        case.needs_one_transaction()
            .then_some("one transaction, under every standard"),
    );
    row("why", Some(case.why()));
    row("twin", case.twin());
    row("since", Some(case.since()));
    for difference in case.differences() {
        row("edits", Some(&difference));
    }
    for (name, section) in &exhibit.sections {
        row(name, Some(section));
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
