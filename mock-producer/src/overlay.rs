//! Changes what the files of the machine hold, for this mount namespace alone.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use rustix::mount::{MountFlags, mount, mount_bind};

/// Proof that the process has a mount namespace of its own.
#[derive(Clone, Copy)]
pub(crate) struct Overlay(());

impl Overlay {
    pub(crate) fn new() -> Result<Self, String> {
        // The mounts would otherwise hide the real machine's own files.
        match std::process::id() {
            1 => Ok(Self(())),
            _ => Err("this process is not in a namespace of its own".into()),
        }
    }

    /// Mounts `contents` over the file at `path`. This works only once for each file.
    pub(crate) fn replace_file(self, path: &Path, contents: &[u8]) -> io::Result<()> {
        let mut source = tempfile::NamedTempFile::new()?;
        source.write_all(contents)?;
        // An adapter that root starts may change to another user.
        fs::set_permissions(&source, Permissions::from_mode(0o644))?;
        Ok(mount_bind(source.path(), path)?)
    }

    /// Mounts an empty folder over `folder`.
    pub(crate) fn hide_folder(self, folder: &Path) -> io::Result<()> {
        let flags = MountFlags::empty();
        Ok(mount("tmpfs", folder, "tmpfs", flags, c"mode=755")?)
    }

    /// Mounts a copy of `folder` over it, with one more file.
    pub(crate) fn add_file(self, folder: &Path, name: &str, contents: &[u8]) -> io::Result<()> {
        // An open folder can still be read after a mount has hidden it.
        let original = File::open(folder)?;
        self.hide_folder(folder)?;
        let hidden = format!("/proc/self/fd/{}", original.as_raw_fd());
        copy_entries(Path::new(&hidden), folder)?;
        // Never write to an entry that is there already: it may be a link to a real file.
        let mut file = File::create_new(folder.join(name))?;
        file.set_permissions(Permissions::from_mode(0o644))?;
        file.write_all(contents)
    }
}

/// Leaves out what this user may not read.
fn copy_entries(from: &Path, to: &Path) -> io::Result<()> {
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        match copy_entry(&entry.path(), &to.join(entry.file_name())) {
            Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied => {}
            result => result?,
        }
    }
    Ok(())
}

fn copy_entry(from: &Path, to: &Path) -> io::Result<()> {
    let metadata = fs::symlink_metadata(from)?;
    if metadata.is_symlink() {
        symlink(fs::read_link(from)?, to)?;
    } else if metadata.is_dir() {
        fs::create_dir(to)?;
        copy_entries(from, to)?;
        fs::set_permissions(to, metadata.permissions())?;
    } else if metadata.is_file() {
        fs::copy(from, to)?;
    }
    Ok(())
}
