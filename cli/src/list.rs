use plan_conformance_harness::driver::{RunError, SUCCESS, Sources};

use crate::selection::Selection;

#[derive(clap::Args)]
pub(crate) struct List {
    #[command(flatten)]
    selection: Selection,

    #[command(flatten)]
    sources: Sources,
}

impl List {
    pub(crate) fn execute(self) -> Result<u8, RunError> {
        let corpus = self.sources.load()?;
        let cases = self.selection.apply(&corpus)?;
        crate::print(
            cases
                .iter()
                .flat_map(|case| [case.id(), "\n"])
                .collect::<String>(),
        )?;
        Ok(SUCCESS)
    }
}
