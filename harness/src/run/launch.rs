//! Chooses the network mode, and starts the run in a namespace if the mode needs one.

use std::env;
use std::ffi::OsString;
use std::io::Write;

use plan_conformance_mock_producer::Mode;

use super::options::{NetworkChoice, Options};
use crate::console::to_stderr;
use crate::env::namespace::{self, Launcher, NEEDS_ANVIL, Place};
use crate::error::RunError;
use crate::process::INSIDE;
use crate::{anvil, interrupt};

const REMEDY: &str = "Sealed mode needs Linux with user namespaces. On Ubuntu 24.04, run `sudo \
    sysctl kernel.apparmor_restrict_unprivileged_userns=0`; docs/network.md covers containers.";

/// Calls `run` in the place that `options` ask for, and gives the exit status.
///
/// That may be in a new process, which is this program started with `arguments`. It must then
/// come to this same call.
pub fn in_place(
    options: &Options,
    arguments: &[OsString],
    run: impl FnOnce(Place) -> Result<u8, RunError>,
) -> u8 {
    let inside = env::var(INSIDE).ok();
    let result = match &inside {
        Some(role) => namespace::set_up(role).and_then(|place| place.map_or(Ok(0), run)),
        None => start_outside(options, arguments, run),
    };
    match result {
        Ok(status) => status,
        Err(RunError::NeedsAnvil) if inside.is_some() => NEEDS_ANVIL,
        Err(error) => {
            to_stderr(format!("error: {error}"));
            error.status()
        }
    }
}

fn start_outside(
    options: &Options,
    arguments: &[OsString],
    run: impl FnOnce(Place) -> Result<u8, RunError>,
) -> Result<u8, RunError> {
    let _listener = interrupt::Listener::start();
    check_temporary_folder()?;
    let mode = match options.network {
        NetworkChoice::Auto | NetworkChoice::Sealed => Some(Mode::Sealed),
        NetworkChoice::Routed => Some(Mode::Routed),
        NetworkChoice::None => None,
    };
    if mode != Some(Mode::Sealed) && !options.isolate {
        return run(Place {
            mode,
            inside: false,
        });
    }
    let launcher = match Launcher::probe(arguments) {
        Ok(launcher) => launcher,
        Err(cause) if options.network == NetworkChoice::Auto && !options.isolate => {
            to_stderr(format!(
                "note: going on in routed mode, since there is no namespace: {cause}"
            ));
            return run(Place {
                mode: Some(Mode::Routed),
                inside: false,
            });
        }
        Err(cause) => {
            return Err(RunError::Setup(format!(
                "cannot make a namespace: {cause}\n{REMEDY}"
            )));
        }
    };
    if launcher.changes_user() {
        to_stderr(
            "note: the adapter runs as root inside the namespace, since `unshare` could not keep \
             your user. That needs util-linux 2.35 or later.",
        );
    }
    let place = Place { mode, inside: true };
    match launcher.run(place, &[])? {
        NEEDS_ANVIL => {
            match anvil::install(options.no_install) {
                Err(error) if options.is_anvil_optional => to_stderr(format!("note: {error}")),
                installed => drop(installed?),
            }
            match launcher.run(place, &[("PLAN_CONFORMANCE_NO_INSTALL", "1")])? {
                NEEDS_ANVIL => Err(RunError::NeedsAnvil),
                status => Ok(status),
            }
        }
        status => Ok(status),
    }
}

/// Without room there the namespace cannot be set up, and the system would get the blame.
pub(crate) fn check_temporary_folder() -> Result<(), RunError> {
    let written = tempfile::tempfile().and_then(|mut it| it.write_all(&vec![0; 64 << 10]));
    written.map_err(|cause| {
        RunError::Setup(format!(
            "cannot write to the temporary folder {}: {cause}\nMake room there, or set TMPDIR to another folder.",
            env::temp_dir().display()
        ))
    })
}
