//! Moves the run into a namespace with no link out.
//!
//! A process with threads cannot enter a user namespace, and one that has entered cannot go
//! back if a later step is denied. So the program starts itself again under `unshare`: once as
//! a probe of the whole set-up, and then for the run.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use plan_conformance_mock_producer::Mode;
use plan_conformance_reports::inert;

use crate::error::{COULD_NOT_RUN, RunError};
use crate::interrupt;
use crate::process::{INSIDE, in_own_group};

/// The inner process asks the outer one to install anvil, and to start it again.
pub(crate) const NEEDS_ANVIL: u8 = 75;

/// Where the cases run.
#[derive(Debug, Clone, Copy)]
pub struct Place {
    /// `None` if there are no test hosts.
    pub(crate) mode: Option<Mode>,
    /// Whether this is a namespace with no link out.
    pub(crate) inside: bool,
}

impl Place {
    pub(crate) fn mode_name(self) -> &'static str {
        match self.mode {
            Some(Mode::Sealed) => "sealed",
            Some(Mode::Routed) => "routed",
            None => "none",
        }
    }
}

/// Sets up the namespace from inside. `role` is the name of the network mode, or `probe` for a
/// process that only tries the set-up and so gets no place.
pub(crate) fn set_up(role: &str) -> Result<Option<Place>, RunError> {
    let mode = match role {
        "probe" | "sealed" => Some(Mode::Sealed),
        "routed" => Some(Mode::Routed),
        _ => None,
    };
    #[cfg(target_os = "linux")]
    plan_conformance_mock_producer::namespace::set_up(mode.unwrap_or(Mode::Routed))
        .map_err(RunError::Setup)?;
    if role == "probe" {
        return Ok(None);
    }
    // Stdin is a pipe from the outer process, which closes even if that one is killed. When this
    // first process of the PID namespace exits, the kernel ends all the others.
    thread::spawn(|| {
        while let Ok(1) = io::stdin().read(&mut [0]) {
            interrupt::request();
        }
        std::process::exit(COULD_NOT_RUN.into());
    });
    Ok(Some(Place { mode, inside: true }))
}

pub(crate) struct Launcher<'a> {
    user_namespace: bool,
    arguments: &'a [OsString],
}

impl<'a> Launcher<'a> {
    pub(crate) fn probe(arguments: &'a [OsString]) -> Result<Self, String> {
        let attempt = |user_namespace| {
            let launcher = Self {
                user_namespace,
                arguments,
            };
            let output = launcher.command("probe").and_then(|mut it| it.output());
            let output = output.map_err(|cause| format!("cannot run `unshare`: {cause}"))?;
            match output.status.success() {
                true => Ok(launcher),
                false => {
                    let stderr = String::from_utf8_lossy(&output.stderr);
                    Err(inert(stderr.trim().trim_start_matches("error: "), 300))
                }
            }
        };
        #[cfg(target_os = "linux")]
        {
            // In a user namespace, root would lose its access to other users' files.
            let as_root = rustix::process::geteuid()
                .is_root()
                .then(|| attempt(false).ok());
            as_root.flatten().map_or_else(|| attempt(true), Ok)
        }
        #[cfg(not(target_os = "linux"))]
        {
            let _ = attempt;
            Err("this system is not Linux".into())
        }
    }

    pub(crate) fn run(&self, place: Place) -> Result<u8, RunError> {
        let failed = |cause| RunError::Setup(format!("cannot run in the namespace: {cause}"));
        let mut command = self.command(place.mode_name()).map_err(failed)?;
        let mut inner = command.stdin(Stdio::piped()).spawn().map_err(failed)?;
        let mut told = false;
        loop {
            if let Some(status) = inner.try_wait().map_err(failed)? {
                return match status.code().and_then(|it| u8::try_from(it).ok()) {
                    Some(code @ (0..=COULD_NOT_RUN | NEEDS_ANVIL)) => Ok(code),
                    _ => Err(RunError::Setup(format!(
                        "the run ended abruptly ({status})"
                    ))),
                };
            }
            if let Some(pipe) = &mut inner.stdin
                && interrupt::is_requested()
                && !told
            {
                told = pipe.write_all(b"!").is_ok();
            }
            thread::sleep(Duration::from_millis(5));
        }
    }

    fn command(&self, role: &str) -> io::Result<Command> {
        let mut command = Command::new("unshare");
        if self.user_namespace {
            command.args(["--user", "--map-root-user"]);
        }
        command.args([
            "--net",
            "--mount",
            "--pid",
            "--fork",
            "--kill-child",
            "--mount-proc",
            "--",
        ]);
        command
            .arg(env::current_exe()?)
            .args(self.arguments)
            .env(INSIDE, role);
        in_own_group(&mut command);
        Ok(command)
    }
}
