use std::env;

use clap::ValueEnum;
use plan_conformance_cases::Standard;
use plan_conformance_harness::driver::{
    NetworkChoice, Options, Place, RunError, Runner, Scope, in_place, trace_to,
};
use plan_conformance_reports::{self as reports, CaseResult, Findings, listing};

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

    /// Print every failed case and every open answer, and not one example of each finding
    #[arg(long)]
    all: bool,

    /// Print the whole exchange of one case: adapter lines, look-ups, requests and RPC calls
    #[arg(long, conflicts_with = "shard")]
    trace: bool,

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
        let selected = match self.trace {
            true => vec![self.selection.only_case(corpus)?],
            false => self.selection.apply(corpus)?,
        };
        if self.trace {
            // A broken stdout is reported with the summary, once the results are saved.
            trace_to(|line| _ = crate::print(format!("{line}\n")));
        }
        let is_filtered = selected.len() < corpus.cases().len() || self.options.sources.no_builtin;
        let cases = match self.shard {
            Some(shard) => shard.take(&selected)?,
            None => selected.clone(),
        };
        let adapter = self.adapter.command()?;
        let runner = Runner::start(place, &self.options, adapter, corpus, &cases)?;

        let mut progress = Progress::start(cases.len());
        if self.trace {
            progress.hide();
        }
        let results = runner.run_all(&cases, |it| progress.note(it));
        let shard = (self.shard)
            .map(|it| reports::Shard::new(it.index, it.count, selected.len(), is_filtered));
        let scope = Scope {
            selected: &selected,
            is_filtered,
            shard,
        };
        let report = runner.finish(results, &scope, |_| {});
        progress.finish();
        let findings = Findings::of(&report, corpus);
        let printed = crate::print(listing::render(&findings, &|it| self.again(it), self.all));
        let status = runner.conclude(&report)?;
        printed.map(|()| status)
    }

    /// The command that runs a case again in the same way.
    fn again(&self, case: &CaseResult) -> String {
        // Untraced harm has no case to repeat.
        if case.profile.is_empty() {
            return String::new();
        }
        let options = &self.options;
        let network = options.network.to_possible_value();
        let folders = Vec::from_iter(options.sources.cases.iter().map(|it| it.to_string_lossy()));
        let mut words = vec![&*case.id];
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
