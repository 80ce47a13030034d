//! Fetches a package from the npm registry, with a program that the user has.
//!
//! Such a program knows the user's proxy and authorities. The caller checks the digest.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, io, thread};

use plan_conformance_reports::inert;

use crate::interrupt;
use crate::process::ProcessGroup;

const REGISTRY: &str = "https://registry.npmjs.org";
const TIMEOUT: Duration = Duration::from_secs(600);

const PYTHON: &str = "import sys, urllib.request
try: urllib.request.urlretrieve(*sys.argv[1:])
except Exception as cause: sys.exit(str(cause))";

/// The tarball of `package`, which is `@scope/name`.
pub(super) fn download(package: &str, version: &str) -> io::Result<Vec<u8>> {
    let registry = env::var("npm_config_registry").or_else(|_| env::var("NPM_CONFIG_REGISTRY"));
    let registry = registry
        .as_deref()
        .unwrap_or(REGISTRY)
        .trim_end_matches('/');
    let name = package.rsplit('/').next().unwrap_or(package);
    let url = &format!("{registry}/{package}/-/{name}-{version}.tgz");
    // The name that `npm pack` gives it.
    let file = &format!(
        "{}-{version}.tgz",
        package.trim_start_matches('@').replace('/', "-")
    );
    let exact = &format!("{package}@{version}");
    // npm is first, since it also knows the user's registry. `pack` runs nothing of the package.
    let clients: [(&str, &[&str]); 4] = [
        (
            "npm",
            &["pack", "--ignore-scripts", "--loglevel=error", exact],
        ),
        (
            "curl",
            &[
                "--fail",
                "--silent",
                "--show-error",
                "--location",
                "--output",
                file,
                "--url",
                url,
            ],
        ),
        ("python3", &["-c", PYTHON, url, file]),
        ("python", &["-c", PYTHON, url, file]),
    ];
    let mut present = (clients.iter()).filter_map(|it| Some((it, which::which(it.0).ok()?)));
    let ((client, arguments), program) = (present.next())
        .ok_or_else(|| io::Error::other("none of npm, curl and python3 is on PATH"))?;

    let folder = tempfile::tempdir()?;
    run(Command::new(program).args(*arguments), folder.path())
        .map_err(|cause| io::Error::other(format!("{client} failed: {cause}")))?;
    fs::read(folder.path().join(file))
}

fn run(command: &mut Command, folder: &Path) -> io::Result<()> {
    let log = folder.join("log");
    command
        .current_dir(folder)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(File::create(&log)?);
    let (mut client, start) = (ProcessGroup::spawn(command)?, Instant::now());
    let cause = loop {
        match client.process.try_wait()? {
            Some(status) if status.success() => return Ok(()),
            Some(status) => {
                let said = inert(String::from_utf8_lossy(&fs::read(log)?).trim(), 600);
                break format!("{said} ({status})");
            }
            None if interrupt::is_requested() => break "interrupted".into(),
            None if start.elapsed() > TIMEOUT => break format!("it took over {TIMEOUT:?}"),
            None => thread::sleep(Duration::from_millis(20)),
        }
    };
    Err(io::Error::other(cause))
}
