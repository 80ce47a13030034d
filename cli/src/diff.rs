use std::path::PathBuf;

use plan_conformance_harness::driver::{AT_FAULT, RunError, SUCCESS};
use plan_conformance_reports::Diff;

use crate::report::{builtin, read};

#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 nothing got worse; \
    1 a case regressed or is no longer run; 2 could not read.")]
pub(crate) struct Compare {
    /// The earlier result file
    old: PathBuf,

    /// The later result file
    new: PathBuf,
}

impl Compare {
    pub(crate) fn execute(self) -> Result<u8, RunError> {
        let corpus = builtin()?;
        let (old, new) = (read(&self.old, &corpus)?, read(&self.new, &corpus)?);
        let diff = Diff::new(&old, &new);
        crate::print(diff.to_string())?;
        Ok(if diff.is_worse() { AT_FAULT } else { SUCCESS })
    }
}
