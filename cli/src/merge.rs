use std::path::PathBuf;

use plan_conformance_harness::driver::{RunError, SUCCESS};
use plan_conformance_reports::{Report, check_completeness, merge, terminal};

use crate::error::setup_error;
use crate::report::{builtin, refuse_overwriting, save};

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 whatever the verdict; 2 the files are not the shards of one run."
)]
pub(crate) struct Merge {
    /// Write the merged results to this file
    #[arg(long, value_name = "FILE")]
    json: PathBuf,

    /// The result file of each shard, in any order
    #[arg(required = true, value_name = "SHARD")]
    shards: Vec<PathBuf>,
}

impl Merge {
    pub(crate) fn execute(self) -> Result<u8, RunError> {
        let mut shards = Vec::new();
        for path in &self.shards {
            refuse_overwriting(path, [&self.json])?;
            let shard = Report::read(path).map_err(setup_error)?;
            shards.push((path.display().to_string(), shard));
        }
        let mut report = merge(shards).map_err(setup_error)?;
        check_completeness(&mut report, &builtin()?);
        report.state_verdicts();
        save(&report, &self.json)?;
        crate::print(terminal::summary(&report))?;
        Ok(SUCCESS)
    }
}
