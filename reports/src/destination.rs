//! Writes to a path that the user named, and loses nothing that was there.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use tempfile::NamedTempFile;

use crate::Report;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// What a path leads to, after its links.
enum Destination {
    Stdout,
    Stderr,
    /// A device, a pipe or an open file of this process. It is added to, and never replaced.
    Stream(PathBuf),
    /// An ordinary file, which may not exist yet.
    File(PathBuf),
}

impl Destination {
    /// `canonicalize` would follow /dev/stdout on to the log that it is redirected to.
    fn of(path: &Path) -> io::Result<Self> {
        let mut path = path::absolute(path)?;
        for _ in 0..MAX_LINKS {
            let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
                break;
            };
            let folder = folder.canonicalize().unwrap_or_else(|_| folder.into());
            let resolved = folder.join(name);
            if folder.ends_with("fd") && (folder.starts_with("/proc") || folder.starts_with("/dev"))
            {
                return Ok(match name.to_str() {
                    Some("1") => Self::Stdout,
                    Some("2") => Self::Stderr,
                    _ => Self::Stream(resolved),
                });
            }
            match fs::read_link(&resolved) {
                Ok(target) => path = folder.join(target),
                Err(_) if resolved.exists() && !resolved.is_file() => {
                    return Ok(Self::Stream(resolved));
                }
                Err(_) => return Ok(Self::File(resolved)),
            }
        }
        Err(io::Error::other("it does not lead to a file"))
    }
}

/// Leaves a file with either all of `contents` or what it held before. A stream, such as
/// /dev/stdout, gets `contents` at its end.
pub fn write_atomically(path: &Path, contents: &[u8]) -> io::Result<()> {
    let send = |stream: &mut dyn Write| stream.write_all(contents).and_then(|()| stream.flush());
    match Destination::of(path)? {
        Destination::Stdout => send(&mut io::stdout()),
        Destination::Stderr => send(&mut io::stderr()),
        Destination::Stream(path) => send(&mut File::options().append(true).open(path)?),
        Destination::File(path) => {
            let file = stage(&path, contents)?;
            if let Ok(older) = fs::metadata(&path) {
                // Some file systems have no permissions.
                let _ = file.as_file().set_permissions(older.permissions());
            }
            file.persist(&path)?;
            Ok(())
        }
    }
}

/// Makes a file with all of `contents`, or fails if anything has that name.
pub fn write_new(path: &Path, contents: &[u8]) -> io::Result<()> {
    let path = path::absolute(path)?;
    stage(&path, contents)?.persist_noclobber(&path)?;
    Ok(())
}

/// Fails now if a later write would: the folder is read-only, or its disk is full.
pub fn check_writable(path: &Path) -> io::Result<()> {
    match Destination::of(path)? {
        Destination::File(path) => stage(&path, b"\n").map(drop),
        _ => Ok(()),
    }
}

/// Whether a write to `output` would replace `input`, or a file in the folder `input`.
pub fn would_replace(output: &Path, input: &Path) -> bool {
    let Ok(Destination::File(output)) = Destination::of(output) else {
        return false;
    };
    match Destination::of(input) {
        Ok(Destination::File(input)) => input == output,
        _ => output.exists() && input.canonicalize().is_ok_and(|it| output.starts_with(it)),
    }
}

/// Removes the file at `path` if it is a result file. Any other file stays.
pub fn remove_result(path: &Path) -> io::Result<()> {
    match Destination::of(path)? {
        Destination::File(path) if Report::read(&path).is_ok() => match fs::remove_file(path) {
            // cargo-nextest starts many runs at once.
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed,
        },
        _ => Ok(()),
    }
}

/// A temporary file beside `path`, which holds `contents`.
fn stage(path: &Path, contents: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    // `File::create_new` gives the user's usual permissions, where a temporary file's are private.
    let mut file = tempfile::Builder::new().make_in(folder, |it| File::create_new(it))?;
    file.as_file_mut().write_all(contents)?;
    Ok(file)
}
