use std::path::{Path, PathBuf};
use std::{fs, io};

use plan_conformance_cases::Case;
use plan_conformance_harness::driver::{Exhibit, RunError, SUCCESS, Sources};
use plan_conformance_reports::counted;
use plan_conformance_site::{Input, Links, Origin, Submission};

use crate::error::{cannot, setup_error};
use crate::report::{builtin, read};

#[derive(clap::Args)]
pub(crate) struct SiteArgs {
    /// The folder to build in: a new one, an empty one or an earlier site
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// Result files, or folders of them. A file's name becomes its wallet's address
    #[arg(value_name = "FILE|FOLDER", required_unless_present = "own")]
    results: Vec<PathBuf>,

    /// Add these results, marked as wallets of the suite's own project
    #[arg(long, value_name = "FILE|FOLDER")]
    own: Vec<PathBuf>,

    /// The address at which the site will be published, for the text of badges
    #[arg(long, value_name = "URL", value_parser = address)]
    url: Option<String>,

    /// The address of the suite's repository, for "Add your wallet"
    #[arg(long, value_name = "URL", value_parser = address)]
    repository: Option<String>,

    #[command(flatten)]
    sources: Sources,
}

impl SiteArgs {
    pub(crate) fn execute(self) -> Result<u8, RunError> {
        // Even a site without pages for the suite's own cases holds each file to them.
        let builtin = builtin()?;
        let mut submissions = Vec::new();
        for (paths, origin) in [(&self.own, Origin::Own), (&self.results, Origin::Other)] {
            for path in paths {
                for file in result_files(path).map_err(|cause| cannot("read", path, cause))? {
                    let report = read(&file, &builtin)?;
                    submissions.push(Submission::new(file, report, origin));
                }
            }
        }
        if submissions.is_empty() {
            return Err(RunError::Setup("no .json file is in these folders".into()));
        }
        let results = submissions.len();
        let corpus = self.sources.load()?;
        let links = Links {
            site: self.url,
            repository: self
                .repository
                .or_else(|| address(env!("CARGO_PKG_REPOSITORY")).ok()),
        };
        let files = plan_conformance_site::build(&self.out, &corpus, &links, submissions, &input)
            .map_err(setup_error)?;
        let index = self.out.join("index.html");
        crate::print(format!(
            "Built a site of {} in {files} files. Open {}\n",
            counted(results, "result"),
            index.display()
        ))?;
        Ok(SUCCESS)
    }
}

/// A web address that can stand in a command, in Markdown and in HTML with no quoting.
fn address(text: &str) -> Result<String, &'static str> {
    let is_plain = |it: u8| it.is_ascii_alphanumeric() || b":/._-~%".contains(&it);
    let is_web = url::Url::parse(text).is_ok_and(|it| ["http", "https"].contains(&it.scheme()));
    match is_web && text.bytes().all(is_plain) {
        true => Ok(text.trim_end_matches('/').into()),
        false => Err(
            "give an address that starts with http:// or https://, with no login, query or special character",
        ),
    }
}

/// `path` itself, or the `.json` files directly in it.
fn result_files(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        let path = entry.path();
        // Editors and archivers leave hidden files that are not results.
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        let is_json = path
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("json"));
        if is_json && !is_hidden && path.is_file() {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

fn input(case: &Case) -> Result<Input, String> {
    let exhibit = Exhibit::of(case).map_err(|cause| cause.to_string())?;
    let mut input = Input::new(exhibit.reference.as_bytes(), &exhibit.body);
    for (name, bytes) in &exhibit.other_bodies {
        input.add_body(name, bytes);
    }
    for (name, json) in &exhibit.sections {
        input.add_section(name, json);
    }
    Ok(input)
}
