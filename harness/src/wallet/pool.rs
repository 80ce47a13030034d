//! The running copies of an adapter.

use std::ffi::OsString;
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{env, thread};

use plan_conformance_adapter::PROTOCOL;
use plan_conformance_cases::Standard;
use plan_conformance_reports::inert;
use serde_json::{Value, json};

use crate::env::environment::Lab;
use crate::env::namespace::INSIDE;
use crate::error::RunError;
use crate::interrupt;
use crate::run::options::Options;
use crate::wallet::client::{StartError, Wallet};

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

pub(crate) struct Pool {
    command: AdapterCommand,
    hello: Value,
    timeout: Duration,
    idle: Mutex<Vec<Wallet>>,
}

impl Pool {
    pub(crate) fn new(mut command: AdapterCommand, options: &Options, lab: &Lab) -> Self {
        if let Some(producer) = &lab.producer {
            command
                .variables
                .extend(CA_VARIABLES.map(|it| (it.into(), producer.ca_file().into())));
        }
        let mut hello = json!({
            "protocol": PROTOCOL,
            "standard": options.standard.name(),
            "timeout_ms": options.timeout.as_millis() as u64,
            "network": lab.network(),
        });
        if options.standard == Standard::Erc8410 {
            hello["files"] = json!(lab.files.allowed().to_string_lossy());
        }
        Self {
            command,
            hello,
            timeout: options.timeout,
            idle: Mutex::default(),
        }
    }

    /// An idle child, or else a new one.
    pub(crate) fn take(&self) -> Result<Wallet, RunError> {
        let idle = self.idle().pop();
        idle.map_or_else(|| self.start(), Ok)
    }

    pub(crate) fn start(&self) -> Result<Wallet, RunError> {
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
        let program = self.command.program.to_string_lossy();
        Wallet::start(&mut command, self.hello.clone(), self.timeout).map_err(|error| match error {
            StartError::Spawn(cause) => {
                RunError::Setup(format!("cannot start the adapter `{program}`: {cause}"))
            }
            StartError::Hello { .. } if interrupt::is_requested() => {
                RunError::Setup("interrupted".into())
            }
            StartError::Hello { cause, log } => {
                let log: String = log
                    .lines()
                    .map(|it| format!("\n  | {}", inert(it, 300)))
                    .collect();
                RunError::Adapter(format!("`{program}` failed its `hello`: {cause}{log}"))
            }
        })
    }

    /// Keeps a child for another case, unless it is broken.
    pub(crate) fn put_back(&self, wallet: Wallet) {
        if wallet.broken().is_none() {
            self.idle().push(wallet);
        }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Wallet>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        thread::scope(|scope| {
            for wallet in self.idle().drain(..) {
                scope.spawn(|| wallet.dismiss());
            }
        });
    }
}
