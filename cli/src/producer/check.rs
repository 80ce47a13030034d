use std::fmt::Write;
use std::io::{IsTerminal, stdin};
use std::path::PathBuf;

use plan_conformance_checker::{Fetch, Findings, Form, MAX_INPUT_BYTES};
use plan_conformance_harness::driver::{AT_FAULT, COULD_NOT_RUN, RunError, SUCCESS};
use plan_conformance_reports::inert;
use serde_json::json;

use super::{InputFile, Rules};

#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 no error; 1 a file is at fault; 2 could not read one.")]
pub(crate) struct Check {
    /// Envelopes, bodies or whole tool results; `-` is stdin [default: stdin]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    #[arg(help = format!("What the files are: {} [default: what each looks like]", Form::names()))]
    #[arg(long = "as", value_name = "FORM")]
    form: Option<Form>,

    /// Verify the one reference against this body, and print its true digest and length
    #[arg(long, value_name = "FILE", conflicts_with = "fetch")]
    body: Option<PathBuf>,

    /// Fetch the bodies of https references, by a wallet's rules. Nothing else uses the network
    #[arg(long)]
    fetch: bool,

    /// Print JSON in place of text
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    rules: Rules,
}

impl Check {
    pub(crate) fn execute(mut self) -> Result<u8, RunError> {
        if self.files.is_empty() && stdin().is_terminal() {
            return Err(RunError::Setup(
                "name a file to check, or pipe one in".into(),
            ));
        } else if self.files.is_empty() {
            self.files.push("-".into());
        }
        let checker = self.rules.checker(match self.fetch {
            true => Fetch::Once,
            false => Fetch::Never,
        });
        let read = |path| InputFile::read(path, MAX_INPUT_BYTES);
        let body = self.body.as_deref().map(read).transpose()?;
        let body = body.as_ref().map(InputFile::named);

        let (mut status, mut entries) = (SUCCESS, Vec::new());
        for path in &self.files {
            // One missing file must not hide the faults of the others.
            let Ok(file) = read(path).inspect_err(|it| eprintln!("error: {it}")) else {
                status = COULD_NOT_RUN;
                continue;
            };
            let findings = checker.check(file.named(), self.form, body);
            let name = file.name;
            let references = findings
                .artifacts
                .iter()
                .filter(|it| it.is_reference)
                .count();
            if body.is_some() && references != 1 && (references > 1 || findings.errors == 0) {
                let cause = format!("--body needs one reference, and {name} has {references}");
                return Err(RunError::Setup(cause));
            } else if self.rules.fails(&findings) {
                status = status.max(AT_FAULT);
            }
            if self.json {
                let mut entry = json!(findings);
                entry["file"] = name.into();
                entries.push(entry);
            } else {
                crate::print(faults(&findings) + &summary(&name, &findings))?;
            }
        }
        if self.json {
            crate::print(format!("{:#}\n", json!({ "format": 1, "files": entries })))?;
        }
        Ok(status)
    }
}

pub(super) fn faults(findings: &Findings) -> String {
    let listed = findings.diagnostics.iter().map(|it| format!("{it}\n"));
    listed
        .chain(
            findings
                .truncated
                .then(|| "More faults are not listed.\n".into()),
        )
        .collect()
}

fn summary(name: &str, findings: &Findings) -> String {
    let counted =
        |count, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let (errors, warnings) = (
        counted(findings.errors, "error"),
        counted(findings.warnings, "warning"),
    );
    let mut text = format!("{}: {errors}, {warnings}\n", inert(name, 1000));
    for artifact in &findings.artifacts {
        let place = inert(artifact.source.strip_prefix(name).unwrap_or_default(), 200);
        let what = format!("{} {place}", artifact.artifact_type.unwrap_or("reference"));
        let state = match &artifact.body {
            Some(body) => format!("{} bytes, keccak256 {}", body.bytes, body.keccak256),
            None if findings.errors > 0 => "its body was not checked".into(),
            None => "its body was not checked; give --fetch or --body".into(),
        };
        let _ = writeln!(text, "  {}: {state}", what.trim_end());
    }
    text
}
