//! Prepares the files that a run will write.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use plan_conformance_reports::destination::{check_writable, remove_result, would_replace};

use super::options::Options;
use crate::error::RunError;
use crate::wallet::launcher::AdapterCommand;

impl Options {
    /// Removes an older result, which would pass for this run's if the run ended without one. Then
    /// finds a mistyped path now, and not after the whole run.
    ///
    /// # Errors
    /// Fails if a file cannot be written, or would replace one that the run needs.
    pub fn prepare_outputs(&self, adapter: &AdapterCommand) -> Result<(), RunError> {
        if let Some(result) = &self.json {
            remove_result(result).map_err(|cause| cannot_write(result, cause))?;
        }
        if let Some(list) = &self.write_known_failures {
            check(list)?;
            if list.symlink_metadata().is_ok() {
                return Err(cannot_write(
                    list,
                    "it exists, and may hold your reasons; name a new file",
                ));
            }
        }
        let Some(result) = &self.json else {
            return Ok(());
        };
        check(result)?;
        let words = adapter.arguments.iter().chain([&adapter.program]);
        let adapter_files = Vec::from_iter(words.map(PathBuf::from).filter(|it| it.is_file()));
        for (files, role) in [
            (self.known_failures.as_slice(), "the list of known failures"),
            (
                self.write_known_failures.as_slice(),
                "the new list of known failures",
            ),
            (self.anvil.as_slice(), "anvil"),
            (&self.sources.cases[..], "a file among your cases"),
            (&adapter_files[..], "a file in the adapter's command"),
        ] {
            if files.iter().any(|it| would_replace(result, it)) {
                return Err(cannot_write(
                    result,
                    format!("the result would replace {role}"),
                ));
            }
        }
        Ok(())
    }
}

fn check(path: &Path) -> Result<(), RunError> {
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty());
    if path.is_dir() {
        Err(cannot_write(path, "it is a folder"))
    } else if folder.is_some_and(|it| !it.is_dir()) {
        Err(cannot_write(path, "its folder does not exist"))
    } else {
        check_writable(path).map_err(|cause| cannot_write(path, cause))
    }
}

pub(super) fn cannot_write(path: &Path, cause: impl Display) -> RunError {
    RunError::Setup(format!("cannot write {}: {cause}", path.display()))
}
