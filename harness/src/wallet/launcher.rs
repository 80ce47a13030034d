//! Starts one copy of an adapter, and greets it.

use std::env;
use std::ffi::OsString;
use std::process::Command;
use std::time::Duration;

use plan_conformance_adapter::Hello;
use plan_conformance_reports::inert;

use super::child::Child;
use super::client::Wallet;
use super::hints;
use crate::error::RunError;
use crate::interrupt;
use crate::outcome::Breakdown;
use crate::process::INSIDE;

/// Where OpenSSL, Go, rustls, Node, Deno, Python's requests and curl look for an authority.
const CA_VARIABLES: [&str; 5] = [
    "SSL_CERT_FILE",
    "NODE_EXTRA_CA_CERTS",
    "DENO_CERT",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
];

/// How to start an adapter.
#[derive(Debug, Clone)]
pub struct AdapterCommand {
    /// The program.
    pub program: OsString,
    /// Its arguments.
    pub arguments: Vec<OsString>,
    /// Variables to add to its environment.
    pub variables: Vec<(OsString, OsString)>,
}

#[derive(Clone)]
pub(crate) struct AdapterLauncher {
    pub(crate) command: AdapterCommand,
    pub(crate) hello: Hello,
    pub(crate) memory_limit_bytes: u64,
}

impl AdapterLauncher {
    /// `variables` are for this copy alone.
    pub(crate) fn start(&self, variables: &[(&str, String)]) -> Result<Wallet, RunError> {
        let mut command = Command::new(&self.command.program);
        command
            .args(&self.command.arguments)
            .envs(self.command.variables.clone());
        // A proxy would carry the wallet's requests past the test hosts, and NO_PROXY past the gateway.
        let is_proxy = |name: &OsString| {
            let name = name.to_string_lossy().to_ascii_lowercase();
            ["http_proxy", "https_proxy", "all_proxy", "no_proxy"].contains(&name.as_str())
        };
        for name in env::vars_os()
            .map(|it| it.0)
            .filter(is_proxy)
            .chain([INSIDE.into()])
        {
            command.env_remove(name);
        }
        command.envs(variables.iter().cloned());
        if let Some(ca_file) = &self.hello.network.ca_file {
            command.envs(CA_VARIABLES.map(|it| (it, ca_file)));
        }
        let program = self.command.program.to_string_lossy();
        let child = Child::spawn(&mut command, self.memory_limit_bytes).map_err(|cause| {
            RunError::Setup(format!("cannot start the adapter `{program}`: {cause}"))
        })?;
        let mut wallet = Wallet::new(child, Duration::from_millis(self.hello.timeout_ms));
        match wallet.greet(&self.hello) {
            Ok(()) => Ok(wallet),
            Err(_) if interrupt::is_requested() => Err(RunError::Setup("interrupted".into())),
            Err(error) => {
                let (cause, log) = (error.detail, wallet.child.take_log());
                let has_hung = error.kind == Breakdown::TimedOut;
                let may_be_cut_off = env::var_os(INSIDE).is_some()
                    && (has_hung || hints::tells_of_no_connection(&format!("{cause}{log}")));
                let notes = [
                    has_hung.then_some(hints::FORM_OF_AN_ANSWER),
                    may_be_cut_off.then_some(hints::NAMESPACE),
                ];
                let notes =
                    String::from_iter(notes.iter().flatten().map(|it| format!("\nnote: {it}")));
                let log =
                    String::from_iter(log.lines().map(|it| format!("\n  | {}", inert(it, 300))));
                Err(RunError::Adapter(format!(
                    "`{program}` failed its `hello`: {cause}{log}{notes}"
                )))
            }
        }
    }
}
