//! Examines a running producer over MCP: its references as a wallet would, and its conventions.
//!
//! This crate serves the `plan-conformance` program, and its items may change in any release.

mod calls;
mod explain;
mod judge;
mod process;
mod scorecard;
mod session;
mod web;

use std::ffi::OsString;
use std::time::Duration;

use plan_conformance_cases::{SUITE_VERSION, Standard};
use plan_conformance_checker::{Checker, Fetch};
use plan_conformance_reports::{Report, Wallet, inert};
use url::Url;

pub use calls::Calls;
pub use scorecard::ON_LOOPBACK;

use process::Process;
use scorecard::Scorecard;
use session::Session;
use web::Web;

/// How to reach a producer.
#[derive(Debug, Clone)]
pub enum Target {
    /// Its endpoint for streamable HTTP, and the token that it asks for, if any.
    Http(Url, Option<String>),
    /// The program and the arguments that start it on stdio.
    Stdio(OsString, Vec<OsString>),
}

/// One audit.
#[derive(Debug)]
pub struct Audit {
    /// The producer.
    pub target: Target,
    /// The only tools that are called.
    pub calls: Calls,
    /// Where its discovery document is, if not at the root of an HTTP target.
    pub discovery: Option<Url>,
    /// The edition of the contract.
    pub standard: Standard,
    /// Whether its bodies may be served from this machine.
    pub allow_loopback: bool,
    /// How long to wait for any answer, and for a whole list.
    pub timeout: Duration,
}

impl Audit {
    /// Examines the producer. Whatever it does wrong, being down included, is in the report.
    ///
    /// # Errors
    /// Fails only if its program cannot be started.
    pub fn run(&self) -> Result<Report, String> {
        let mut card = Scorecard::default();
        let (process, session, name, transport) = match &self.target {
            Target::Http(url, bearer) => {
                let session = Session::over_http(url, bearer.as_deref(), self.timeout);
                (None, session, url.origin().ascii_serialization(), "http")
            }
            Target::Stdio(program, arguments) => {
                let name = program.to_string_lossy().into_owned();
                let mut process = Process::start(program, arguments)
                    .map_err(|cause| format!("cannot start {name}: {cause}"))?;
                let session = Session::over_stdio(&mut process, self.timeout);
                (Some(process), session, name, "stdio")
            }
        };
        let mut identity = Wallet::new(&name, "");
        let stopped = match session {
            Ok(session) => {
                card.met("mcp/handshake");
                if let Some((name, version)) = session.identity() {
                    identity = Wallet::new(inert(&name, 200), inert(&version, 200));
                }
                self.examine(&session, &mut card);
                session.gave_up()
            }
            Err(cause) => {
                card.missed("mcp/handshake", &name, cause);
                Some("the producer did not answer the handshake".into())
            }
        };
        let log = process.map(Process::end).unwrap_or_default();
        let mut report = Report::new(identity, card.results(&log), false);
        report.producer = true;
        report.suite_version = SUITE_VERSION.into();
        report.standard = self.standard.name().into();
        report.network = transport.into();
        report.stopped = stopped;
        Ok(report)
    }

    fn examine(&self, session: &Session, card: &mut Scorecard) {
        let mut listed = |what, list: Result<_, String>| {
            card.rate("mcp/lists", what, list.as_ref().map(drop));
            list.ok()
        };
        let tools = listed("tools/list", session.tools());
        let resources = listed("resources/list", session.resources());
        judge::list_changed(session, card);

        let checker = Checker::new(self.standard, Fetch::Twice, self.allow_loopback);
        let preparers = judge::calls(&self.calls, session, &checker, card);
        if let Some(tools) = tools {
            judge::descriptions(&preparers, &tools, &session.instructions(), card);
        }

        let root = match &self.target {
            Target::Http(url, _) => url.join("/").ok(),
            Target::Stdio(..) => None,
        };
        let web = (self.discovery.clone().or(root)).map(|it| Web::new(it, self.timeout));
        let has_skills = resources.as_deref().is_some_and(judge::has_skills);
        let document = judge::discovery(web.as_ref(), has_skills, card);
        if let Some(resources) = resources {
            judge::workflow(&resources, session, card);
            judge::skills(&resources, session, web.as_ref(), document.as_ref(), card);
        }
    }
}
