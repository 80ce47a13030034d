use std::env;
use std::ffi::OsString;

use clap::ValueEnum;
use plan_conformance_cases::Standard;
use plan_conformance_harness::driver::{
    AdapterCommand, NetworkChoice, Options, Place, RunError, Runner, in_place,
};
use plan_conformance_reports::{self as reports, terminal};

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

    /// The adapter's command line [default: the reference wallet]
    #[arg(last = true, value_name = "ADAPTER")]
    adapter: Vec<OsString>,
}

impl Run {
    pub(crate) fn execute(self) -> Result<u8, RunError> {
        let arguments: Vec<_> = env::args_os().skip(1).collect();
        Ok(in_place(&self.options, &arguments, |place| {
            self.run_in(place)
        }))
    }

    fn run_in(&self, place: Place) -> Result<u8, RunError> {
        let corpus = &*Box::leak(Box::new(self.options.sources.load()?));
        let cases = self.selection.apply(corpus)?;
        let filtered = cases.len() < corpus.cases().len() || self.options.sources.no_builtin;
        let total = cases.len();
        let cases = match self.shard {
            Some(shard) => shard.take(&cases)?,
            None => cases,
        };
        let runner = Runner::start(
            place,
            &self.options,
            adapter_command(&self.adapter)?,
            corpus,
            &cases,
        )?;

        let mut progress = Progress::start(cases.len());
        let results = runner.run_all(&cases, |it| progress.note(it, || self.again(&it.id)));
        progress.finish();
        let mut report = runner.report(results, filtered || self.shard.is_some());
        report.shard =
            (self.shard).map(|it| reports::Shard::new(it.index, it.count, total, filtered));
        let printed = crate::print(terminal::summary(&report));
        let status = runner.conclude(&report)?;
        printed.map(|()| status)
    }

    /// The command that runs the case `id` again in the same way.
    fn again(&self, id: &str) -> String {
        let options = &self.options;
        let mut words: Vec<OsString> = vec!["plan-conformance".into(), "run".into(), id.into()];
        if options.standard != Standard::Ekubo {
            words.extend(["--standard", options.standard.name()].map(Into::into));
        }
        if let Some(mode) = options.network.to_possible_value()
            && options.network != NetworkChoice::Auto
        {
            words.extend(["--network", mode.get_name()].map(Into::into));
        }
        words.extend(options.isolate.then(|| "--isolate".into()));
        words.extend(options.sources.no_builtin.then(|| "--no-builtin".into()));
        words.extend(
            options
                .sources
                .cases
                .iter()
                .flat_map(|it| ["--cases".into(), it.into()]),
        );
        words.extend((!self.adapter.is_empty()).then(|| "--".into()));
        let words: Vec<_> = words
            .iter()
            .chain(&self.adapter)
            .map(|it| it.to_string_lossy())
            .collect();
        // Only a NUL cannot be quoted, and no argument can hold one.
        shlex::try_join(words.iter().map(AsRef::as_ref)).unwrap_or_default()
    }
}

/// The command that the words after `--` name, or else the reference wallet.
pub(crate) fn adapter_command(adapter: &[OsString]) -> Result<AdapterCommand, RunError> {
    let (program, arguments) = match adapter.split_first() {
        Some((program, arguments)) => (program.clone(), arguments.to_vec()),
        None => {
            let failed = |cause| RunError::Setup(format!("cannot find this program: {cause}"));
            (
                env::current_exe().map_err(failed)?.into(),
                vec!["adapter".into()],
            )
        }
    };
    Ok(AdapterCommand {
        program,
        arguments,
        variables: Vec::new(),
    })
}
