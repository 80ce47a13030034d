//! Examines a running producer over MCP: its references as a wallet would, and its conventions.
//!
//! This crate serves the `plan-conformance` program, and its items may change in any release.

mod calls;
mod connect;
mod explain;
mod first_calls;
mod judge;
mod process;
mod schema;
mod scorecard;
mod session;
mod web;

use std::ffi::OsString;
use std::time::Duration;

use plan_conformance_cases::{SUITE_VERSION, Standard};
use plan_conformance_checker::{Checker, Fetch, Simulator};
use plan_conformance_reports::{Report, Wallet, inert};
use url::Url;

pub use calls::Calls;
pub use first_calls::first_calls;
pub use scorecard::{ON_LOOPBACK, SIMULATION_CHECK, is_uncertain};

use connect::Connection;
use process::Process;
use scorecard::Scorecard;
use session::Session;
use web::Web;

/// The variable that may hold the node's URL. A producer on stdio does not inherit it.
pub const RPC_VARIABLE: &str = "PLAN_CONFORMANCE_RPC";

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
    /// The node that runs its plans and reads, if there is one.
    pub simulator: Option<Simulator>,
}

impl Audit {
    /// Examines the producer. Whatever it does wrong, being down included, is in the report.
    ///
    /// # Errors
    /// Fails if its program cannot be started, or if the audit cannot speak to that endpoint.
    pub fn run(mut self) -> Result<Report, String> {
        let mut card = Scorecard::default();
        let Connection { process, session } = Connection::open(&self.target, self.timeout)?;
        let (name, transport) = match &self.target {
            Target::Http(url, _) => (url.origin().ascii_serialization(), "http"),
            Target::Stdio(program, _) => (program.to_string_lossy().into_owned(), "stdio"),
        };
        let mut identity = Wallet::new(&name, "");
        let stopped = match session {
            Ok(session) => {
                card.met("mcp/handshake");
                if let Some((name, version)) = session.identity() {
                    identity = Wallet::new(inert(&name, 200), inert(&version, 200));
                }
                let simulator = self.simulator.take();
                self.examine(&session, simulator, &mut card);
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

    fn examine(&self, session: &Session, simulator: Option<Simulator>, card: &mut Scorecard) {
        let mut listed = |what, list: Result<_, String>| {
            card.rate("mcp/lists", what, list.as_ref().map(drop));
            list.ok()
        };
        let tools = listed("tools/list", session.tools());
        let resources = listed("resources/list", session.resources());
        judge::list_changed(session, card);

        let why = match simulator {
            Some(_) => "no call returned a valid plan or read bundle",
            None => "give --simulate to run the plans",
        };
        card.not_checkable("references/simulation", why);
        let checker =
            Checker::new(self.standard, Fetch::Twice, self.allow_loopback).simulating(simulator);
        let mut schemas = judge::Schemas::rate(tools.as_deref().unwrap_or_default(), session, card);
        let preparers = judge::calls(&self.calls, session, &checker, &mut schemas, card);
        if let Some(tools) = &tools {
            judge::descriptions(&preparers, tools, &session.instructions(), card);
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
