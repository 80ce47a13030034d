use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use plan_conformance_cases::{Corpus, Profile};
use plan_conformance_harness::driver::{RunError, SUCCESS};
use plan_conformance_reports::destination::would_replace;
use plan_conformance_reports::{
    Findings, Report, again, badge, check_completeness, file_name, junit, listing, markdown,
    write_atomically,
};

use crate::error::{cannot, setup_error};

#[derive(clap::Args)]
#[command(after_help = "With no flag, it prints the findings and the summary.\n\
    Exit status: 0 whatever the verdict; 2 could not read or write.")]
pub(crate) struct Render {
    /// The result file that `run --json` wrote
    file: PathBuf,

    /// Write JUnit XML to this file
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    /// Write a summary for a pull request to this file
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,

    /// Write a page that needs no other file to this file
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// Write PROFILE.svg for each profile into this folder
    #[arg(long, value_name = "DIR")]
    badges: Option<PathBuf>,

    /// Print every failed case and every open answer, and not one example of each finding
    #[arg(long)]
    all: bool,

    /// Group and explain the run's own cases with the case files in this folder
    #[arg(long, value_name = "DIR")]
    cases: Vec<PathBuf>,
}

type Renderer = fn(&Findings<'_>) -> String;

impl Render {
    pub(crate) fn execute(self) -> Result<u8, RunError> {
        let corpus = builtin()?;
        let report = read(&self.file, &corpus)?;
        let corpus = self
            .cases
            .iter()
            .try_fold(corpus, |corpus, it| corpus.with_folder(it));
        let corpus = corpus.map_err(setup_error)?;
        let findings = Findings::of(&report, &corpus);
        let formats: [(_, Renderer); 3] = [
            (&self.junit, junit::render),
            (&self.markdown, markdown::render),
            (&self.html, plan_conformance_site::single_page),
        ];
        let asked = formats
            .into_iter()
            .filter_map(|(path, render)| Some((path.as_ref()?, render)));
        let asked: Vec<_> = asked.collect();
        refuse_overwriting(&self.file, asked.iter().map(|it| it.0))?;
        for (path, render) in &asked {
            write(path, &render(&findings))?;
        }
        match &self.badges {
            Some(folder) => write_badges(&report, folder)?,
            None if asked.is_empty() => crate::print(listing::render(
                &findings,
                &|it| again(&report, it),
                self.all,
            ))?,
            None => {}
        }
        Ok(SUCCESS)
    }
}

/// The cases that a result file is checked against.
pub(crate) fn builtin() -> Result<Corpus, RunError> {
    Corpus::builtin().map_err(setup_error)
}

/// A result file as every output shows it: checked against `corpus`.
pub(crate) fn read(path: &Path, corpus: &Corpus) -> Result<Report, RunError> {
    let mut report = Report::read(path).map_err(setup_error)?;
    check_completeness(&mut report, corpus);
    Ok(report)
}

pub(crate) fn save(report: &Report, path: &Path) -> Result<(), RunError> {
    report
        .save(path)
        .map_err(|cause| cannot("write", path, cause))
}

/// Catches a mistake that would replace the result file, or one output with another.
pub(crate) fn refuse_overwriting<'a>(
    input: &Path,
    outputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<(), RunError> {
    let mut taken = vec![input];
    for path in outputs {
        if taken.iter().any(|it| would_replace(path, it)) {
            return Err(cannot("write", path, "the command names this file twice"));
        }
        taken.push(path);
    }
    Ok(())
}

/// Writes a file atomically, and makes its folder first.
pub(crate) fn write(path: &Path, text: &str) -> Result<(), RunError> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    folder
        .and_then(|()| write_atomically(path, text.as_bytes()))
        .map_err(|cause| cannot("write", path, cause))
}

fn write_badges(report: &Report, folder: &Path) -> Result<(), RunError> {
    // A profile that this run left out must not keep the green badge of an earlier one.
    let ours = Profile::ALL.iter().filter(|_| !report.producer);
    let ours = ours.map(|it| it.name());
    let profiles: BTreeSet<_> = ours
        .chain(report.cases.iter().map(|it| &*it.profile))
        .collect();
    profiles.into_iter().try_for_each(|profile| {
        let path = folder.join(format!("{}.svg", file_name(profile)));
        write(&path, &badge::render(report, profile))
    })
}
