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

use plan_conformance_mock_producer::{Mode, Producer};
use plan_conformance_reports::inert;

use crate::console::to_stderr;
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

/// In a namespace, adds the producer's authority to the system's trust stores.
pub(crate) fn trust(place: Place, producer: &Producer) {
    #[cfg(target_os = "linux")]
    if place.inside
        && let Err(cause) = plan_conformance_mock_producer::namespace::trust(producer)
    {
        // Most wallets read the variables, so the run can go on.
        to_stderr(format!(
            "note: cannot add the suite's authority to a trust store: {cause}"
        ));
    }
    #[cfg(not(target_os = "linux"))]
    let _ = (place, producer);
}

/// Who started the run, and who that is inside the namespace.
#[derive(Clone, Copy)]
#[cfg_attr(
    not(target_os = "linux"),
    expect(dead_code, reason = "only Linux has namespaces")
)]
enum User {
    Root,
    /// Root that may make namespaces only in a user namespace, as in a container.
    ConfinedRoot,
    Ordinary,
    /// For an `unshare` before util-linux 2.35, which can map a user only to root.
    OrdinaryAsRoot,
}

impl User {
    fn flags(self) -> &'static [&'static str] {
        match self {
            Self::Root => &[],
            Self::Ordinary => &["--user", "--map-current-user", "--keep-caps"],
            Self::ConfinedRoot | Self::OrdinaryAsRoot => &["--user", "--map-root-user"],
        }
    }
}

pub(crate) struct Launcher<'a> {
    user: User,
    arguments: &'a [OsString],
}

impl<'a> Launcher<'a> {
    pub(crate) fn probe(arguments: &'a [OsString]) -> Result<Self, String> {
        let attempt = |user| {
            let launcher = Self { user, arguments };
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
        match rustix::process::geteuid().is_root() {
            // In a user namespace, root would lose its access to other users' files.
            true => attempt(User::Root).or_else(|_| attempt(User::ConfinedRoot)),
            false => attempt(User::Ordinary).or_else(|_| attempt(User::OrdinaryAsRoot)),
        }
        #[cfg(not(target_os = "linux"))]
        {
            let _ = attempt;
            Err("this system is not Linux".into())
        }
    }

    /// Whether the adapter runs as root inside, although an ordinary user started the run.
    pub(crate) fn changes_user(&self) -> bool {
        matches!(self.user, User::OrdinaryAsRoot)
    }

    pub(crate) fn run(&self, place: Place, variables: &[(&str, &str)]) -> Result<u8, RunError> {
        let failed = |cause| RunError::Setup(format!("cannot run in the namespace: {cause}"));
        let mut command = self.command(place.mode_name()).map_err(failed)?;
        command.envs(variables.iter().copied());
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
        command.args(self.user.flags()).args([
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
