use std::env;

use clap::ValueEnum;
use plan_conformance_cases::Standard;
use plan_conformance_harness::driver::{
    NetworkChoice, Options, Place, RunError, Runner, Scope, in_place,
};
use plan_conformance_reports::{self as reports, terminal};

use crate::adapter::AdapterArgs;
use crate::progress::Progress;
use crate::selection::Selection;
use crate::shard::Shard;

#[derive(clap::Args)]
pub(crate) struct Run {
    #[command(flatten)]
    selection: Selection,

    /// Run only part K of N; `merge` joins the parts' result files
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,

    #[command(flatten)]
    options: Options,

    #[command(flatten)]
    adapter: AdapterArgs,
}

impl Run {
    pub(crate) fn execute(self) -> Result<u8, RunError> {
        // Before the filters, the case files and the namespace, each of which can end the run.
        self.options.prepare_outputs(&self.adapter.command()?)?;
        let arguments: Vec<_> = env::args_os().skip(1).collect();
        Ok(in_place(&self.options, &arguments, |place| {
            self.run_in(place)
        }))
    }

    fn run_in(&self, place: Place) -> Result<u8, RunError> {
        let corpus = &*Box::leak(Box::new(self.options.sources.load()?));
        let selected = self.selection.apply(corpus)?;
        let is_filtered = selected.len() < corpus.cases().len() || self.options.sources.no_builtin;
        let cases = match self.shard {
            Some(shard) => shard.take(&selected)?,
            None => selected.clone(),
        };
        let adapter = self.adapter.command()?;
        let runner = Runner::start(place, &self.options, adapter, corpus, &cases)?;

        let mut progress = Progress::start(cases.len());
        let results = runner.run_all(&cases, |it| progress.note(it, || self.again(&it.id)));
        let shard = (self.shard)
            .map(|it| reports::Shard::new(it.index, it.count, selected.len(), is_filtered));
        let scope = Scope {
            selected: &selected,
            is_filtered,
            shard,
        };
        let report = runner.finish(results, &scope, |it| {
            progress.show(it, || self.again(&it.id))
        });
        progress.finish();
        let printed = crate::print(terminal::summary(&report));
        let status = runner.conclude(&report)?;
        printed.map(|()| status)
    }

    /// The command that runs the case `id` again in the same way.
    fn again(&self, id: &str) -> String {
        let options = &self.options;
        let network = options.network.to_possible_value();
        let folders = Vec::from_iter(options.sources.cases.iter().map(|it| it.to_string_lossy()));
        let mut words = vec![id];
        if options.standard != Standard::Ekubo {
            words.extend(["--standard", options.standard.name()]);
        }
        if let Some(mode) = &network
            && options.network != NetworkChoice::Auto
        {
            words.extend(["--network", mode.get_name()]);
        }
        words.extend(options.isolate.then_some("--isolate"));
        words.extend(options.sources.no_builtin.then_some("--no-builtin"));
        words.extend(folders.iter().flat_map(|it| ["--cases", it]));
        self.adapter.run_line(&words)
    }
}
