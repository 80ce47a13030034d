//! The site, built from a few cases and read back from its folder.

mod folder;
mod pages;
mod producers;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use plan_conformance_cases::{Case, Corpus, SUITE_VERSION, Standard};
use plan_conformance_reports::{CaseResult, Report, Status, Wallet};
use plan_conformance_site::{Input, Links, Origin, SiteError, Submission};

const REFUSED: &str = "plan/sample/refused";

static CORPUS: LazyLock<Corpus> = LazyLock::new(|| {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/site/cases");
    Corpus::default().with_folder(folder.as_ref()).unwrap()
});

/// The report of a wallet that passes every case.
fn passing(name: &str) -> Report {
    let result = |case: &Case| {
        let mut result = CaseResult::default();
        (result.id, result.rule) = (case.id().into(), case.rule().id.clone());
        result.profile = case.profile().name().into();
        result.level = case.level(Standard::Ekubo).unwrap().name().into();
        (result.status, result.observed) = (Status::Pass, Some("accepted".into()));
        result
    };
    let cases = CORPUS.cases().iter().map(result).collect();
    let mut report = Report::new(Wallet::new(name, "1"), cases, false);
    report.suite_version = SUITE_VERSION.into();
    (report.standard, report.network) = ("ekubo".into(), "sealed".into());
    report
}

fn other(file: &str, report: Report) -> Submission {
    Submission::new(file.into(), report, Origin::Other)
}

fn input(case: &Case) -> Result<Input, String> {
    let body = match case.id() {
        REFUSED => b"{\"a\":\"<b>\xc3\xa9\0\xff\"}".to_vec(),
        "plan/sample/open" => [&b"start"[..], &[b' '; 1 << 20], b"end"].concat(),
        _ => "{\"a\":\"<b>è\"}".into(),
    };
    Ok(Input::new(b"{}", &body))
}

fn build_in(folder: &Path, submissions: Vec<Submission>) -> Result<usize, SiteError> {
    plan_conformance_site::build(folder, &CORPUS, &Links::default(), submissions, &input)
}

/// Each file below `folder`, by its relative path.
fn files(folder: &Path) -> BTreeMap<String, String> {
    let entries = walkdir::WalkDir::new(folder)
        .into_iter()
        .map(Result::unwrap);
    let read = |entry: walkdir::DirEntry| {
        let path = entry.path().strip_prefix(folder).unwrap().to_str().unwrap();
        (
            path.replace('\\', "/"),
            fs::read_to_string(entry.path()).unwrap(),
        )
    };
    entries
        .filter(|it| it.file_type().is_file())
        .map(read)
        .collect()
}

fn site(submissions: Vec<Submission>) -> BTreeMap<String, String> {
    let folder = tempfile::tempdir().unwrap();
    build_in(folder.path(), submissions).unwrap();
    files(folder.path())
}
