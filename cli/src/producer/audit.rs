use std::ffi::OsString;
use std::fmt::Write;
use std::path::PathBuf;
use std::time::Duration;

use plan_conformance_audit::{self as audit, Calls, ON_LOOPBACK, Target};
use plan_conformance_harness::driver::{AT_FAULT, RunError, SUCCESS};
use plan_conformance_reports::{CaseResult, Outcome, Report, terminal};
use url::Url;

use super::{InputFile, Rules};
use crate::report::{refuse_overwriting, save};

#[derive(clap::Args)]
#[command(
    after_help = "A token in PLAN_CONFORMANCE_BEARER is sent to the MCP endpoint, and nowhere else.\n\
    Exit status: 0 all is well; 1 the producer is at fault; 2 could not run, or left a required check out."
)]
pub(crate) struct Audit {
    /// The producer's MCP endpoint, for streamable HTTP
    #[arg(value_parser = web_url, required_unless_present = "command", conflicts_with = "command")]
    url: Option<Url>,

    /// The tool calls to make. No other is made
    #[arg(long, value_name = "FILE")]
    calls: PathBuf,

    /// Write the results to this file
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,

    /// Where the discovery document is [default: the root of the endpoint's host]
    #[arg(long, value_name = "URL", value_parser = web_url)]
    discovery: Option<Url>,

    /// How long to wait for any answer, and for a whole list
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,

    #[command(flatten)]
    rules: Rules,

    /// The command line of a producer on stdio
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

impl Audit {
    pub(crate) fn execute(self) -> Result<u8, RunError> {
        let InputFile { name, bytes } = InputFile::read(&self.calls, Calls::MAX_BYTES)?;
        let calls = Calls::from_json(&bytes)
            .map_err(|cause| RunError::Setup(format!("{name}: {cause}")))?;
        refuse_overwriting(&self.calls, &self.json)?;
        let target = match (self.url, self.command.split_first()) {
            (Some(url), _) => {
                let bearer = std::env::var("PLAN_CONFORMANCE_BEARER").ok();
                Target::Http(url, bearer.filter(|it| !it.is_empty()))
            }
            (None, command) => {
                let (program, arguments) = command.expect("clap requires one of the two");
                Target::Stdio(program.clone(), arguments.into())
            }
        };
        let audit = audit::Audit {
            target,
            calls,
            discovery: self.discovery,
            standard: self.rules.edition.standard,
            allow_loopback: self.rules.allow_loopback,
            timeout: Duration::from_secs(self.timeout.into()),
        };
        let report = audit.run().map_err(RunError::Setup)?;
        let printed = crate::print(describe(&report));
        if let Some(path) = &self.json {
            save(&report, path)?;
        }
        printed.and_then(|()| status(&report, self.rules.strict))
    }
}

fn status(report: &Report, strict: bool) -> Result<u8, RunError> {
    let fails = |it: &CaseResult| it.breaks_conformance() || strict && it.is_failure();
    if report.cases.iter().any(fails) {
        return Ok(AT_FAULT);
    }
    let not_run = report
        .cases
        .iter()
        .filter(|it| Outcome::of(it) == Outcome::NotRun);
    let skips = not_run.filter_map(|it| it.skip.as_ref());
    let mut reasons = skips.map(|it| &it.reason).chain(&report.stopped);
    match reasons.find(|it| *it != ON_LOOPBACK) {
        Some(reason) => Err(RunError::Setup(format!(
            "the audit is incomplete: {reason}"
        ))),
        None => Ok(SUCCESS),
    }
}

fn describe(report: &Report) -> String {
    let mut text = String::new();
    for case in report.cases.iter().filter(|it| it.is_failure()) {
        text += &(terminal::failure(case, "") + "\n");
    }
    for case in &report.cases {
        let rating = match Outcome::of(case) {
            Outcome::NotApplicable => "not checkable",
            outcome => case.observed.as_deref().unwrap_or(outcome.words()),
        };
        let _ = writeln!(text, "{:<33} {:<9} {rating}", case.id, case.level);
    }
    text + "\n" + &terminal::summary(report)
}

pub(super) fn web_url(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text)
        .ok()
        .filter(|it| ["http", "https"].contains(&it.scheme()));
    url.ok_or("give a URL that starts with http:// or https://")
}
