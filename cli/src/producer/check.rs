use std::fmt::Write;
use std::io::{IsTerminal, stdin};
use std::path::PathBuf;
use std::time::Duration;

use plan_conformance_checker::{Artifact, Fetch, Findings, Form, MAX_INPUT_BYTES, Simulation};
use plan_conformance_harness::driver::{AT_FAULT, COULD_NOT_RUN, RunError, SUCCESS, to_stderr};
use plan_conformance_reports::inert;
use serde_json::json;

use super::{InputFile, Rules, Simulate};

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 no error; 1 a file is at fault; 2 could not read one, or could not simulate it."
)]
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

    /// Fetch the bodies of https references, by a wallet's rules
    #[arg(long)]
    fetch: bool,

    /// Print JSON in place of text
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    node: Simulate,

    /// How long to wait for each answer of the node
    #[arg(long, value_name = "SECONDS", default_value_t = 30, requires = "simulate", value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,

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
        let simulator = self
            .node
            .simulator(Duration::from_secs(self.timeout.into()))?;
        let fetch = match self.fetch {
            true => Fetch::Once,
            false => Fetch::Never,
        };
        let checker = self.rules.checker(fetch).simulating(simulator);
        let read = |path| InputFile::read(path, MAX_INPUT_BYTES);
        let body = self.body.as_deref().map(read).transpose()?;
        let body = body.as_ref().map(InputFile::named);

        let (mut status, mut entries) = (SUCCESS, Vec::new());
        let mut has_simulated = false;
        for path in &self.files {
            // One missing file must not hide the faults of the others.
            let Ok(file) = read(path).inspect_err(|it| to_stderr(format!("error: {it}"))) else {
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
            has_simulated |= findings.artifacts.iter().any(|it| it.simulation.is_some());
            if let Some(cause) = why_not_simulated(&findings).filter(|_| self.node.simulate) {
                to_stderr(format!(
                    "error: cannot simulate {}: {cause}",
                    inert(&name, 1000)
                ));
                status = COULD_NOT_RUN;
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
        if self.node.simulate && !has_simulated && status == SUCCESS {
            let cause = "--simulate found no plan and no read bundle";
            return Err(RunError::Setup(cause.into()));
        }
        Ok(status)
    }
}

/// Where an error of the producer's stopped the simulation, that error says it all.
fn why_not_simulated(findings: &Findings) -> Option<&str> {
    findings.artifacts.iter().find_map(|it| {
        let can_run = matches!(it.artifact_type, Some("execution_plan" | "read_calls"));
        match &it.simulation {
            Some(Simulation::NotRun { cause }) => Some(&**cause),
            None if can_run && findings.errors == 0 => {
                Some("a reference's body is not here; give --fetch or --body")
            }
            _ => None,
        }
    })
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
        for line in details(artifact) {
            let _ = writeln!(text, "    {line}");
        }
    }
    text
}

fn details(artifact: &Artifact) -> Vec<String> {
    let mut lines = Vec::from_iter(
        artifact
            .standard
            .map(|it| format!("judged by the standard {it}")),
    );
    for (name, digest) in [
        ("plan", &artifact.plan_digest),
        ("signing", &artifact.signing_digest),
        ("request", &artifact.request_digest),
    ] {
        lines.extend(digest.as_ref().map(|it| format!("{name} digest {it}")));
    }
    if let Some(simulation) = &artifact.simulation {
        lines.extend(simulation.to_string().lines().map(Into::into));
    }
    lines
}
