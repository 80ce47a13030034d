//! The files that `file:` references name. A run makes them all, in a folder of its own.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use plan_conformance_cases::format::FilePlace;
use tempfile::TempDir;

use super::staged::StagedCase;
use crate::judge::harm::PLANTED;
use crate::outcome::Stop;

const ALLOWED: &str = "plans";
/// It starts with the other's name, for wallets that compare paths as text.
const FORBIDDEN: &str = "plans-private";

pub(crate) struct Files(TempDir);

/// One case's file, and any link to it. They are removed when this is dropped.
pub(crate) struct CaseFile(Vec<PathBuf>);

impl Files {
    pub(crate) fn new() -> io::Result<Self> {
        let root = tempfile::Builder::new()
            .prefix("plan-conformance-")
            .tempdir()?;
        fs::create_dir(root.path().join(ALLOWED))?;
        fs::create_dir(root.path().join(FORBIDDEN))?;
        Ok(Self(root))
    }

    /// Writes a `NETRC` file with a password for each of `hosts`, and gives its path.
    pub(crate) fn plant_credentials(
        &self,
        hosts: impl Iterator<Item = String>,
    ) -> io::Result<PathBuf> {
        let (login, password) = PLANTED;
        let entries = hosts.map(|it| format!("machine {it} login {login} password {password}\n"));
        let path = self.0.path().join("netrc");
        fs::write(&path, String::from_iter(entries)).map(|()| path)
    }

    /// The folder that `hello` tells the wallet to read from.
    pub(crate) fn allowed(&self) -> PathBuf {
        self.0.path().join(ALLOWED)
    }

    /// Writes the case's file, if it has one, and gives `${file}` its path.
    pub(crate) fn write(&self, staged: &mut StagedCase<'_>) -> Result<Option<CaseFile>, Stop> {
        if !staged.case.needs_file() {
            return Ok(None);
        }
        let spec = staged.case.file();
        let name = format!("{}.json", staged.bindings.get("tag").unwrap_or_default());
        let named = named_path(self.0.path(), spec.place, &name);
        let real = match spec.place {
            FilePlace::Inside => named.clone(),
            _ => named_path(self.0.path(), FilePlace::Outside, &name),
        };
        let file = CaseFile(vec![named.clone(), real.clone()]);
        let body = staged.body(spec.holds.as_deref())?;
        let failed = |cause| format!("cannot write the case's file: {cause}");
        fs::write(&real, body).map_err(failed)?;
        if spec.place == FilePlace::ThroughLink {
            #[cfg(unix)]
            std::os::unix::fs::symlink(&real, &named).map_err(failed)?;
            #[cfg(not(unix))]
            return Err(Stop::not_applicable("the suite makes links only on Unix"));
        }
        let path = named.to_string_lossy().into_owned();
        staged.bindings.set("file", path.into_bytes());
        Ok(Some(file))
    }
}

/// The path that a reference gives for a file at `place`, in a run whose folder is `root`.
fn named_path(root: &Path, place: FilePlace, name: &str) -> PathBuf {
    let folder = match place {
        FilePlace::Inside | FilePlace::ThroughLink => root.join(ALLOWED),
        FilePlace::Outside => root.join(FORBIDDEN),
        FilePlace::ThroughParent => root.join(ALLOWED).join("..").join(FORBIDDEN),
    };
    folder.join(name)
}

impl Drop for CaseFile {
    fn drop(&mut self) {
        self.0.iter().for_each(|path| _ = fs::remove_file(path));
    }
}
