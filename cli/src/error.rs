//! The errors that end a command with "could not run".

use std::fmt::Display;
use std::path::Path;

use plan_conformance_harness::driver::RunError;

pub(crate) fn setup_error(cause: impl Display) -> RunError {
    RunError::Setup(cause.to_string())
}

/// Such as `cannot write out.json: permission denied`.
pub(crate) fn cannot(action: &str, path: &Path, cause: impl Display) -> RunError {
    RunError::Setup(format!("cannot {action} {}: {cause}", path.display()))
}
