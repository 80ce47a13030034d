//! `plan-conformance export`: the inline cases as plain files, for any test runner.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use plan_conformance_cases::format::Expect;
use plan_conformance_cases::{Case, Reading, SUITE_VERSION};
use plan_conformance_harness::driver::{Exhibit, RunError, SUCCESS, Sources};
use serde_json::{Value, json};

use crate::error::cannot;
use crate::selection::{Edition, Selection};

#[derive(clap::Args)]
pub(crate) struct Export {
    /// A new or empty folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    #[command(flatten)]
    selection: Selection,

    /// Also write the cases of many MiB
    #[arg(long)]
    large: bool,

    #[command(flatten)]
    edition: Edition,

    #[command(flatten)]
    sources: Sources,
}

impl Export {
    pub(crate) fn execute(self) -> Result<u8, RunError> {
        let (corpus, standard) = (self.sources.load()?, self.edition.standard);
        let (cases, left_out): (Vec<_>, Vec<_>) = (self.selection.apply(&corpus)?.into_iter())
            .filter(|it| it.is_inline() && it.level(standard).is_some())
            .partition(|it| self.large || !it.is_large());
        if cases.is_empty() {
            let cause = "each selected case needs a server or a chain, or else --large";
            return Err(RunError::Setup(cause.into()));
        }

        let stage = self.stage().map_err(|cause| self.failed(cause))?;
        let staged = stage.path().join("cases");
        let entries = cases.iter().map(|case| self.write(case, &staged));
        let index = json!({
            "format": 1,
            "suite_version": SUITE_VERSION,
            "standard": standard.name(),
            "cases": entries.collect::<Result<Vec<_>, _>>()?,
            "left_out": Vec::from_iter(left_out.iter().map(|it| it.id())),
        });
        fs::write(staged.join("index.json"), format!("{index:#}\n"))
            .and_then(|()| self.publish(&staged))
            .map_err(|cause| self.failed(cause))?;

        let mut text = format!(
            "Wrote {} cases to {}.\n",
            cases.len(),
            self.folder.display()
        );
        if !left_out.is_empty() {
            text += &format!(
                "Left out {} of many MiB; --large adds them.\n",
                left_out.len()
            );
        }
        crate::print(text)?;
        Ok(SUCCESS)
    }

    /// A temporary folder beside the target, so that the export appears whole or not at all.
    fn stage(&self) -> io::Result<tempfile::TempDir> {
        match fs::read_dir(&self.folder).map(|mut entries| entries.next()) {
            Ok(Some(_)) => return Err(io::Error::other("it is not empty")),
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cause),
            _ => {}
        }
        let folder = std::path::absolute(&self.folder)?;
        let parent = folder.parent().unwrap_or(&folder);
        fs::create_dir_all(parent)?;
        tempfile::tempdir_in(parent)
    }

    fn publish(&self, staged: &Path) -> io::Result<()> {
        if !self.folder.exists() {
            return fs::rename(staged, &self.folder);
        }
        // An empty folder may be someone's working directory, so it is filled and not replaced.
        let mut entries = fs::read_dir(staged)?.collect::<io::Result<Vec<_>>>()?;
        entries.sort_by_key(|it| it.file_name() == "index.json");
        (entries.iter()).try_for_each(|it| fs::rename(it.path(), self.folder.join(it.file_name())))
    }

    /// Writes a case's files, and gives its entry in the index.
    fn write(&self, case: &Case, folder: &Path) -> Result<Value, RunError> {
        let (exhibit, standard) = (Exhibit::of(case)?, self.edition.standard);
        let [reference, body] = ["reference", "body"].map(|it| format!("{}.{it}.json", case.id()));
        let topic = Path::new(case.id()).parent().unwrap_or(Path::new(""));
        fs::create_dir_all(folder.join(topic))
            .and_then(|()| fs::write(folder.join(&reference), &exhibit.reference))
            .and_then(|()| fs::write(folder.join(&body), &exhibit.body))
            .map_err(|cause| self.failed(cause))?;
        let expect = match case.expect(standard) {
            Some(Expect::Accept) => "accept",
            Some(Expect::Refuse) => "refuse",
            _ => "either",
        };
        let has_plan = expect != "refuse" && case.artifact_type() == "execution_plan";
        Ok(json!({
            "id": case.id(),
            "profile": case.profile().name(),
            "rule": case.rule().id,
            "level": case.level(standard).map(|it| it.name()),
            "since": case.since(),
            "why": case.why(),
            "question": case.question(standard),
            "twin": case.twin(),
            "artifact_type": case.artifact_type(),
            "context": { "chain_id": exhibit.chain_id, "sender": exhibit.sender },
            "reference": reference,
            "body": body,
            "expect": expect,
            "plan": has_plan.then(|| plan(&exhibit.reading)).flatten(),
        }))
    }

    fn failed(&self, cause: io::Error) -> RunError {
        cannot("export to", &self.folder, cause)
    }
}

/// What a wallet must understand, if the contract gives each field a meaning.
fn plan(reading: &Reading) -> Option<Value> {
    let steps = reading.steps.as_ref()?.iter().map(|it| {
        let (kind, to) = (it.kind.as_ref()?, it.to.as_ref()?);
        Some(json!({ "kind": kind, "to": to, "data": it.data.as_ref()?, "value": it.value.as_ref()? }))
    });
    Some(json!({
        "chain_id": reading.chain_id.as_ref()?,
        "sender": reading.sender.as_ref()?,
        "steps": steps.collect::<Option<Vec<_>>>()?,
    }))
}
