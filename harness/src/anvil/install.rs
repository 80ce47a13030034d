//! Finds anvil, or installs the pinned build from its makers' npm package.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::read::GzDecoder;
use sha2::{Digest, Sha512};

use super::download::download;
use super::launch;
use crate::console::to_stderr;
use crate::error::RunError;

/// The version of anvil that the suite installs.
pub(super) const PINNED_ANVIL: &str = "1.7.1";

/// What the pinned build needs of a Linux system.
const NEEDS_GLIBC: &str = "The build that the suite installs needs glibc 2.35. On an older system, or \
    on Alpine, put an anvil that runs there on PATH, or name it with --anvil.";

/// For each system and processor: the name that npm has for them, and the package's SHA-512.
const BUILDS: [(&str, &str, &str, &str); 5] = [
    (
        "linux",
        "x86_64",
        "linux-amd64",
        "+XmShybEaxfCrr0OUUZwYEy2OnYZt5pHH9TzBtLv3+VrK0O/ANuNSVEahqNhKHlgX7GRJ59383ofNhxkRWIYTg==",
    ),
    (
        "linux",
        "aarch64",
        "linux-arm64",
        "ykHJmFOGdBR8+9smOKBm9ZZDCCCkLQctiHOAddLvmYx9mPeBDMfq6jP51hKYsO5MG8ClPLSlWe+JpiXPjoXgBQ==",
    ),
    (
        "macos",
        "x86_64",
        "darwin-amd64",
        "OgwzwY+FsGrsPyDv4mmbhOwARO8s37YHrm2qaNzgSH4VlKnXgJCrnoT7bpgOhLyBPtxXjBT8L2E3b79deesXRg==",
    ),
    (
        "macos",
        "aarch64",
        "darwin-arm64",
        "JNeu3+A3f/npXLn8SR8EahVcqE7BpO9VQZMcPvSIy27/RNc1GsoEBvSLR99aSvt8sGKWAgNg/EzrtjAPq6mxcA==",
    ),
    (
        "windows",
        "x86_64",
        "win32-amd64",
        "IeuBcmQ+AQKUxXA77czSVIfpST+KLBdXaL71JlK/h6e0DoP2CYnmVZn8WE/fuQfjAU2zaWw7PDXmq1kedbIUGA==",
    ),
];

/// The anvil that `setting` names, or else one on `PATH` that works, or else the one in the cache.
pub(crate) fn find(setting: Option<&Path>) -> Result<Option<PathBuf>, RunError> {
    if let Some(setting) = setting {
        let missing = |_| {
            let setting = setting.display();
            RunError::Setup(format!(
                "the anvil setting names {setting}, which is not a program"
            ))
        };
        return which::which(setting).map(Some).map_err(missing);
    }
    let mut on_path = which::which_all("anvil").into_iter().flatten();
    let cached = || cached_anvil().filter(|it| it.is_file());
    Ok(on_path
        .find(|it| !is_wrapper(it) && starts(it))
        .or_else(cached))
}

/// An older Foundry lacks some of our flags. The user did not choose it, so it is passed over.
fn starts(program: &Path) -> bool {
    let note = |cause: &String| {
        let program = program.display();
        to_stderr(format!("note: not using {program} as anvil: {cause}"));
    };
    launch::start(program, launch::CHAIN_ID)
        .inspect_err(note)
        .is_ok()
}

/// The error for a program that does not even give its version.
pub(super) fn unusable(program: &Path, cause: &str) -> RunError {
    let mut message = format!("cannot use {} as anvil: {cause}", program.display());
    if OS == "linux" && cached_anvil().as_deref() == Some(program) {
        message = format!("{message}\n{NEEDS_GLIBC}");
    }
    RunError::Setup(message)
}

/// Puts the pinned anvil into the user's cache. Several processes may do so at once.
pub(crate) fn install(is_forbidden: bool) -> Result<PathBuf, RunError> {
    const REMEDY: &str = "Put Foundry's anvil on PATH, or name it with --anvil or \
        PLAN_CONFORMANCE_ANVIL, or leave out the profiles that need a chain.";
    if is_forbidden {
        let cause = "the wallet claims a profile that needs anvil, and installing it is forbidden";
        return Err(RunError::Setup(format!("{cause}.\n{REMEDY}")));
    }
    to_stderr(format!(
        "note: installing anvil {PINNED_ANVIL} from Foundry's npm package into your cache \
         (--no-install or PLAN_CONFORMANCE_NO_INSTALL=1 forbids this)"
    ));
    install_build().map_err(|cause| RunError::Setup(format!("{cause}\n{REMEDY}")))
}

fn install_build() -> Result<PathBuf, String> {
    let build = BUILDS.iter().find(|it| (it.0, it.1) == (OS, ARCH));
    let (_, _, platform, sha512) = build.ok_or(format!("anvil has no build for {OS} on {ARCH}"))?;
    let target = cached_anvil().ok_or("this user has no cache folder to install anvil in")?;
    let package = format!("@foundry-rs/anvil-{platform}");
    download(&package, PINNED_ANVIL)
        .and_then(|tarball| unpack(&tarball, sha512, &target))
        .map_err(|cause| {
            format!(
                "cannot install {package}@{PINNED_ANVIL} as {}: {cause}",
                target.display()
            )
        })?;
    Ok(target)
}

fn cached_anvil() -> Option<PathBuf> {
    let folder = dirs::cache_dir()?.join("plan-conformance");
    Some(folder.join(format!("anvil-{PINNED_ANVIL}{EXE_SUFFIX}")))
}

/// npm puts a script on `PATH` that cannot pass a SIGKILL on, and so would leave anvil running.
fn is_wrapper(program: &Path) -> bool {
    let mut start = [0; 2];
    let read = File::open(program).and_then(|mut it| it.read_exact(&mut start));
    read.is_ok() && matches!(&start, b"#!" | [b'@', _])
}

fn unpack(tarball: &[u8], sha512: &str, target: &Path) -> io::Result<()> {
    if STANDARD.encode(Sha512::digest(tarball)) != sha512 {
        return Err(io::Error::other(
            "the download does not have the pinned SHA-512",
        ));
    }
    let wanted = format!("package/bin/anvil{EXE_SUFFIX}");
    let mut archive = tar::Archive::new(GzDecoder::new(tarball));
    let mut entries = archive.entries()?.map_while(Result::ok);
    let mut program = (entries.find(|it| *it.path_bytes() == *wanted.as_bytes()))
        .ok_or_else(|| io::Error::other(format!("the package has no {wanted}")))?;

    let folder = target.parent().unwrap_or(target);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    io::copy(&mut program, &mut file)?;
    #[cfg(unix)]
    (file.as_file()).set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    file.as_file().sync_all()?;
    // Closed first, since a file that is open for writing cannot be run.
    match file.into_temp_path().persist(target) {
        // Windows cannot replace a program that another process has installed and is running.
        Err(failed) if !target.is_file() => Err(failed.error),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use flate2::Compression;
    use flate2::write::GzEncoder;

    use super::*;

    fn package(program: &[u8]) -> (Vec<u8>, String) {
        let mut builder = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
        for (name, bytes) in [("README", &b"text"[..]), ("anvil", program)] {
            let mut header = tar::Header::new_gnu();
            header.set_size(bytes.len() as u64);
            let path = format!("package/bin/{name}{EXE_SUFFIX}");
            builder.append_data(&mut header, path, bytes).unwrap();
        }
        let tarball = builder.into_inner().unwrap().finish().unwrap();
        let sha512 = STANDARD.encode(Sha512::digest(&tarball));
        (tarball, sha512)
    }

    #[test]
    fn installs_at_once_leave_one_whole_program() {
        let program = vec![7; 1 << 18];
        let (tarball, sha512) = package(&program);
        let cache = tempfile::tempdir().unwrap();
        let target = cache.path().join(format!("new/anvil{EXE_SUFFIX}"));
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    unpack(&tarball, &sha512, &target).unwrap();
                    assert!(fs::read(&target).unwrap() == program);
                });
            }
        });
        assert_eq!(fs::read_dir(cache.path().join("new")).unwrap().count(), 1);
        assert_eq!(find(Some(&target)).unwrap(), Some(target));
    }

    #[test]
    fn package_with_another_digest_leaves_nothing() {
        let cache = tempfile::tempdir().unwrap();
        let (tampered, pinned) = (package(b"evil").0, package(b"good").1);
        let error = unpack(&tampered, &pinned, &cache.path().join("anvil")).unwrap_err();
        assert!(error.to_string().contains("pinned SHA-512"), "{error}");
        assert_eq!(fs::read_dir(cache.path()).unwrap().count(), 0);
    }
}
