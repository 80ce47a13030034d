//! What `plan-conformance fuzz` needs of the harness: a wallet to ask, many times a second.
//!
//! The inputs and their oracle are in another crate, which users of the harness never compile.

mod lines;
mod probe;

use std::ffi::OsString;
use std::time::Duration;

use clap::{Args, FromArgMatches};

pub use lines::read_output;
pub use probe::Probe;

use crate::env::environment::TestEnvironment;
use crate::env::namespace::Launcher;
use crate::error::{COULD_NOT_RUN, RunError};
use crate::process::INSIDE;
use crate::run::launch::in_place;
use crate::run::options::Options;
use crate::wallet::launcher::{AdapterCommand, AdapterLauncher};

/// An adapter, of which any number of copies can be started.
pub struct Fuzzed {
    launcher: AdapterLauncher,
}

impl Fuzzed {
    /// Calls `run` in a namespace with no link out, if one can be made, and gives the exit status.
    ///
    /// That is in a new process, which is this program started with `arguments`.
    pub fn in_isolation(
        command: AdapterCommand,
        timeout: Duration,
        arguments: &[OsString],
        run: impl FnOnce(&Self) -> Result<u8, RunError>,
    ) -> u8 {
        let flags = ["fuzz", "--network=none", "--standard=ekubo"];
        let matches = Options::augment_args(clap::Command::new("fuzz")).try_get_matches_from(flags);
        let mut options = match matches.and_then(|it| Options::from_arg_matches(&it)) {
            Ok(options) => options,
            Err(error) => {
                eprint!("{error}");
                return COULD_NOT_RUN;
            }
        };
        options.timeout = timeout;
        // Whoever has asked for isolation gets it or an error.
        if !options.isolate && std::env::var_os(INSIDE).is_none() {
            match Launcher::probe(arguments) {
                Ok(_) => options.isolate = true,
                Err(cause) => eprintln!(
                    "note: going on without a namespace, since no input names a host: {cause}"
                ),
            }
        }
        in_place(&options, arguments, |place| {
            let hello = TestEnvironment::start(place)?.hello(options.standard, timeout);
            let memory_limit_bytes = options.memory_limit_bytes();
            run(&Self {
                launcher: AdapterLauncher {
                    command,
                    hello,
                    memory_limit_bytes,
                },
            })
        })
    }

    /// Starts a copy.
    ///
    /// # Errors
    /// Fails if it does not start, or does not answer `hello`.
    pub fn start(&self) -> Result<Probe<'_>, RunError> {
        Probe::start(&self.launcher)
    }

    /// Whether the user has asked the run to stop.
    pub fn is_interrupted(&self) -> bool {
        crate::interrupt::is_requested()
    }
}
