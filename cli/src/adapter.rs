//! The wallet that `run` and `fuzz` test.

use std::env;
use std::ffi::OsString;

use plan_conformance_harness::driver::{AdapterCommand, RunError};

#[derive(clap::Args)]
pub(crate) struct AdapterArgs {
    /// The adapter's command line [default: the reference wallet]
    #[arg(last = true, value_name = "ADAPTER")]
    adapter: Vec<OsString>,
}

impl AdapterArgs {
    /// The command that the words after `--` name, or else the reference wallet.
    pub(crate) fn command(&self) -> Result<AdapterCommand, RunError> {
        let failed = |cause| RunError::Setup(format!("cannot find this program: {cause}"));
        let (program, arguments) = match self.adapter.split_first() {
            Some((program, arguments)) => (program.clone(), arguments.to_vec()),
            None => (
                env::current_exe().map_err(failed)?.into(),
                vec!["adapter".into()],
            ),
        };
        Ok(AdapterCommand {
            program,
            arguments,
            variables: Vec::new(),
        })
    }

    /// `plan-conformance run` with these arguments and this adapter, quoted for a shell.
    pub(crate) fn run_line(&self, arguments: &[&str]) -> String {
        let adapter = Vec::from_iter(self.adapter.iter().map(|it| it.to_string_lossy()));
        let mut words = [&["plan-conformance", "run"], arguments].concat();
        words.extend((!adapter.is_empty()).then_some("--"));
        words.extend(adapter.iter().map(|it| &**it));
        // Only a NUL cannot be quoted, and no argument can hold one.
        shlex::try_join(words).unwrap_or_default()
    }
}
