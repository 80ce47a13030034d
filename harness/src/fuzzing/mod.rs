//! What `plan-conformance fuzz` needs of the harness: a wallet to ask, many times a second.
//!
//! The inputs and their oracle are in another crate, which users of the harness never compile.

mod known;
mod lines;
mod probe;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, FromArgMatches};
use plan_conformance_reports::CaseResult;

pub use known::KnownFindings;
pub use lines::read_output;
pub use probe::{Fault, Probe};

use crate::console::to_stderr;
use crate::env::environment::TestEnvironment;
use crate::env::namespace::Launcher;
use crate::error::{COULD_NOT_RUN, RunError};
use crate::process::INSIDE;
use crate::run::launch::{check_temporary_folder, in_place};
use crate::run::options::Options;
use crate::run::result;
use crate::wallet::launcher::{AdapterCommand, AdapterLauncher};

/// An adapter, of which any number of copies can be started.
pub struct Fuzzed {
    launcher: AdapterLauncher,
    environment: TestEnvironment,
    options: Options,
}

/// The settings of a fuzzing run.
pub struct FuzzOptions {
    /// How long to wait for any answer.
    pub timeout: Duration,
    /// Whether the run is pointless without anvil.
    pub needs_anvil: bool,
    /// The list that the run will write, which must not exist yet.
    pub write_known_failures: Option<PathBuf>,
}

impl Fuzzed {
    /// How long a case's key is watched after its end. To forget it then keeps memory flat.
    pub const WATCH: Duration = Duration::from_secs(12);

    /// Calls `run` in a namespace with no link out, if one can be made, and gives the exit status.
    ///
    /// That is in a new process, which is this program started with `arguments`.
    pub fn in_isolation(
        command: AdapterCommand,
        settings: FuzzOptions,
        arguments: &[OsString],
        run: impl FnOnce(&mut Self) -> Result<u8, RunError>,
    ) -> u8 {
        let flags = ["fuzz", "--network=none", "--standard=ekubo"];
        let matches = Options::augment_args(clap::Command::new("fuzz")).try_get_matches_from(flags);
        let mut options = match matches.and_then(|it| Options::from_arg_matches(&it)) {
            Ok(options) => options,
            Err(error) => {
                to_stderr(error.to_string().trim_end());
                return COULD_NOT_RUN;
            }
        };
        (options.timeout, options.is_anvil_optional) = (settings.timeout, !settings.needs_anvil);
        (options.pin, options.json) = (None, None);
        options.write_known_failures = settings.write_known_failures;
        // Whoever has asked for isolation gets it or an error.
        if !options.isolate
            && std::env::var_os(INSIDE).is_none()
            && check_temporary_folder().is_ok()
        {
            match Launcher::probe(arguments) {
                Ok(_) => options.isolate = true,
                Err(cause) => to_stderr(format!(
                    "note: going on without a namespace, since no input asks for a fetch: {cause}"
                )),
            }
        }
        in_place(&options, arguments, |place| {
            options.prepare_outputs(&command)?;
            let environment = TestEnvironment::start(place)?;
            let launcher = AdapterLauncher {
                command,
                hello: environment.hello(options.standard, options.timeout),
                memory_limit_bytes: options.memory_limit_bytes(),
            };
            run(&mut Self {
                launcher,
                environment,
                options: options.clone(),
            })
        })
    }

    /// Finds or installs anvil, and says whether there is one.
    ///
    /// # Errors
    /// Fails if the run needs anvil and has none, or if the one that it found is unfit.
    pub fn prepare_chains(&mut self) -> Result<bool, RunError> {
        let Options {
            anvil,
            no_install,
            is_anvil_optional,
            ..
        } = &self.options;
        let may_be_missing = *is_anvil_optional && crate::anvil::find(anvil.as_deref())?.is_none();
        match self
            .environment
            .prepare_chains(anvil.as_deref(), *no_install)
        {
            Err(RunError::NeedsAnvil) if !no_install => Err(RunError::NeedsAnvil),
            Err(_) if may_be_missing => Ok(false),
            prepared => prepared.map(|()| true),
        }
    }

    /// Starts a copy.
    ///
    /// # Errors
    /// Fails if it does not start, or does not answer `hello`.
    pub fn start(&self) -> Result<Probe<'_>, RunError> {
        Probe::start(&self.launcher, &self.environment, &self.options)
    }

    /// The failure of each case whose key has signed without permission since the case ended.
    pub fn late_failures(&self) -> Vec<CaseResult> {
        let chains = self.environment.chains.iter();
        let late = chains.flat_map(|it| it.late_findings(Self::WATCH));
        let failure = |(id, finding)| {
            let mut result = result::untraced(finding);
            result.id = id;
            result
        };
        late.map(failure).collect()
    }

    /// Whether the user has asked the run to stop.
    pub fn is_interrupted(&self) -> bool {
        crate::interrupt::is_requested()
    }
}
