//! The pages that `plan-conformance site` and `plan-conformance report --html` write.
//!
//! This crate serves that program, and its items may change in any release.

mod folder;
mod input;
mod model;
mod pages;
mod parallel;
mod submission;
mod wallet;

use std::cmp::Reverse;
use std::io;
use std::path::{Path, PathBuf};

use plan_conformance_cases::{Case, Corpus};
use plan_conformance_reports::{Findings, check_completeness};

use crate::folder::Folder;
use crate::model::Site;
use crate::pages::Page;
#[doc(hidden)]
pub use crate::{
    input::Input,
    submission::{Origin, Submission},
};

/// Why no site was built.
#[doc(hidden)]
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SiteError {
    /// The folder holds something else.
    #[error("{0} is neither empty nor a site of plan-conformance; choose another folder")]
    Foreign(PathBuf),
    /// Two result files would share a page.
    #[error("{0} and {1} would get the same address; give each file once, or rename one")]
    SameName(PathBuf, PathBuf),
    /// A case's bytes could not be built.
    #[error("{0}")]
    Input(String),
    /// The file system refused.
    #[error("cannot write {0}: {1}")]
    Write(PathBuf, #[source] io::Error),
}

/// Addresses outside the site, without a final slash.
#[doc(hidden)]
#[derive(Debug, Default)]
pub struct Links {
    /// Where the site is published, for the text of badges.
    pub site: Option<String>,
    /// The suite's repository, for "Add your wallet".
    pub repository: Option<String>,
}

/// Builds the site in `out`, and counts its files. `input` gives a case's exact bytes.
///
/// # Errors
/// Changes nothing, unless a write fails.
#[doc(hidden)]
pub fn build(
    out: &Path,
    corpus: &Corpus,
    links: &Links,
    submissions: Vec<Submission>,
    input: &(dyn Fn(&Case) -> Result<Input, String> + Sync),
) -> Result<usize, SiteError> {
    let folder = Folder::open(out)?;
    let (mut audits, runs): (Vec<_>, _) =
        (submissions.into_iter()).partition(|it| it.report.producer);
    let wallets = wallet::prepare(runs, corpus)?;
    submission::sort(&mut audits)?;
    for audit in &mut audits {
        check_completeness(&mut audit.report, corpus);
    }

    // The large cases first, so that no thread is left alone with one at the end.
    let mut cases: Vec<_> = corpus.cases().iter().collect();
    cases.sort_by_key(|it| Reverse(it.is_large()));
    let inputs = parallel::map(&cases, |case| input(case).map(|it| (case.id(), it)));
    let inputs = inputs.map_err(SiteError::Input)?.into_iter().collect();

    let site = Site::new(corpus, links, wallets, audits, inputs);
    let files: Vec<_> = Page::all(&site)
        .into_iter()
        .map(|it| (it.path(), it))
        .collect();
    folder.replace(&files, |page| page.render(&site))?;
    Ok(files.len())
}

/// One page of a run that needs no other file.
#[doc(hidden)]
pub fn single_page(findings: &Findings<'_>) -> String {
    pages::single(findings).into_string()
}
