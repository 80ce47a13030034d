use std::ffi::OsString;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use plan_conformance_audit::{
    self as audit, Calls, ON_LOOPBACK, SIMULATION_CHECK, Target, is_uncertain,
};
use plan_conformance_harness::driver::{AT_FAULT, KnownMisses, RunError, SUCCESS, to_stderr};
use plan_conformance_reports::destination::remove_result;
use plan_conformance_reports::{CaseResult, Outcome, Report, terminal};
use url::Url;

use super::{InputFile, Rules, Simulate};
use crate::error::cannot;
use crate::report::{refuse_overwriting, save, write};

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
    #[arg(long, value_name = "FILE", required_unless_present = "write_calls")]
    calls: Option<PathBuf>,

    /// Write a first calls file from the producer's list of tools, and call none of them
    #[arg(long, value_name = "FILE", conflicts_with_all = ["calls", "json", "simulate", "known_failures", "write_known_failures"])]
    write_calls: Option<PathBuf>,

    /// Let the failures that this file lists pass the audit
    #[arg(long, value_name = "FILE")]
    known_failures: Option<PathBuf>,

    /// Write the audit's failures to a new file, as a start for --known-failures
    #[arg(long, value_name = "FILE")]
    write_known_failures: Option<PathBuf>,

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
    node: Simulate,

    #[command(flatten)]
    rules: Rules,

    /// The command line of a producer on stdio
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

impl Audit {
    pub(crate) fn execute(self) -> Result<u8, RunError> {
        let timeout = Duration::from_secs(self.timeout.into());
        let mut new_files = self.write_calls.iter().chain(&self.write_known_failures);
        if let Some(path) = new_files.find(|it| it.exists()) {
            return Err(cannot("write", path, "it exists; name a new file"));
        } else if let Some(path) = &self.write_calls {
            return write_calls(path, &self.target(), timeout);
        }
        let path = self.calls.as_ref().expect("clap requires one of the two");
        let InputFile { name, bytes } = InputFile::read(path, Calls::MAX_BYTES)?;
        let calls = Calls::from_json(&bytes)
            .map_err(|cause| RunError::Setup(format!("{name}: {cause}")))?;
        for input in self.calls.iter().chain(&self.known_failures) {
            refuse_overwriting(input, self.json.iter().chain(&self.write_known_failures))?;
        }
        if let Some(path) = &self.json {
            // An older result would pass for this audit's, if it ended without one.
            remove_result(path).map_err(|cause| cannot("write", path, cause))?;
        }
        let known = self.known_failures.as_deref().map(KnownMisses::load);
        let known = known.transpose()?.unwrap_or_default();
        let audit = audit::Audit {
            target: self.target(),
            calls,
            discovery: self.discovery.clone(),
            standard: self.rules.edition.standard,
            allow_loopback: self.rules.allow_loopback,
            timeout,
            simulator: self.node.simulator(timeout)?,
        };
        let mut report = audit.run().map_err(RunError::Setup)?;
        let stale = known.apply(&mut report);
        let printed = crate::print(describe(&report));
        if let Some(path) = &self.json {
            save(&report, path)?;
        }
        let failures = || report.cases.iter().filter(|it| self.counts(it));
        if let Some(path) = &self.write_known_failures {
            KnownMisses::write(path, failures()).map_err(|cause| cannot("write", path, cause))?;
        }
        stale
            .iter()
            .for_each(|it| to_stderr(format!("error: {it}")));
        printed?;
        match !stale.is_empty() || failures().any(|it| it.known.is_none()) {
            true => Ok(AT_FAULT),
            false => require_complete(&report),
        }
    }

    fn target(&self) -> Target {
        match (&self.url, self.command.split_first()) {
            (Some(url), _) => {
                let bearer = std::env::var("PLAN_CONFORMANCE_BEARER").ok();
                Target::Http(url.clone(), bearer.filter(|it| !it.is_empty()))
            }
            (None, command) => {
                let (program, arguments) = command.expect("clap requires one of the two");
                Target::Stdio(program.clone(), arguments.into())
            }
        }
    }

    /// Whether the result fails the audit, unless it is a known failure.
    fn counts(&self, result: &CaseResult) -> bool {
        result.breaks_conformance()
            || self.rules.strict && result.is_failure() && !is_uncertain(result)
    }
}

fn write_calls(path: &Path, target: &Target, timeout: Duration) -> Result<u8, RunError> {
    let (text, left_out) = audit::first_calls(target, timeout).map_err(RunError::Setup)?;
    write(path, &text)?;
    let mut said = format!(
        "Wrote {}. Its arguments are guesses: correct them, and remove each tool that an audit \
        must not call.\n",
        path.display()
    );
    for name in left_out {
        let _ = writeln!(said, "Left out: {name}");
    }
    crate::print(said).map(|()| SUCCESS)
}

fn require_complete(report: &Report) -> Result<u8, RunError> {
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
    for mut case in report.cases.iter().cloned() {
        // In full and also for a pass, where a failure would show only the two ends of its log.
        if let Some(detail) = case.detail.as_mut().filter(|_| case.id == SIMULATION_CHECK) {
            text += &(std::mem::take(&mut detail.log) + "\n");
        }
        if case.is_failure() {
            case.explain(&Default::default());
            text += &(terminal::failure(&case, "") + "\n");
        }
    }
    for case in &report.cases {
        let rating = match Outcome::of(case) {
            Outcome::NotApplicable => "not checkable",
            outcome => case.observed.as_deref().unwrap_or(outcome.words()),
        };
        let known = if case.known.is_some() { " (known)" } else { "" };
        let _ = writeln!(text, "{:<33} {:<9} {rating}{known}", case.id, case.level);
    }
    text + "\n" + &terminal::summary(report)
}

pub(super) fn web_url(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text)
        .ok()
        .filter(|it| ["http", "https"].contains(&it.scheme()));
    url.ok_or("give a URL that starts with http:// or https://")
}
