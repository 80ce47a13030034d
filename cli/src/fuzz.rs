//! `plan-conformance fuzz`: generated inputs for any wallet.

mod failure;
mod findings;
mod input;
mod investigation;
mod stats;
mod stream;
mod worker;

use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs, thread};

use plan_conformance_harness::driver::{
    AT_FAULT, FuzzOptions, Fuzzed, KnownFindings, RunError, SUCCESS,
};
use plan_conformance_reports::inert;

use crate::adapter::AdapterArgs;
use crate::error::cannot;
use findings::Findings;
use stats::Stats;
use stream::Schedule;
use worker::{Shared, Worker};

#[derive(clap::Args)]
pub(crate) struct Fuzz {
    /// Try random histories on a chain, instead of single inputs
    #[arg(long)]
    scenarios: bool,

    /// The same seed gives the same inputs [default: a random one, which is printed]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// How long to try inputs
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    seconds: u32,

    /// The folder for findings, which `run --cases DIR` replays
    #[arg(long, value_name = "DIR", default_value = "findings")]
    out: PathBuf,

    /// Do not report the findings in this file as new
    #[arg(long, value_name = "FILE")]
    known_failures: Option<PathBuf>,

    /// Write the run's findings to a new file, as a start for --known-failures
    #[arg(long, value_name = "FILE")]
    write_known_failures: Option<PathBuf>,

    /// Stop after this many new findings
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    max_findings: u32,

    /// How long to wait for any answer
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,

    #[command(flatten)]
    adapter: AdapterArgs,
}

impl Fuzz {
    pub(crate) fn execute(self) -> Result<u8, RunError> {
        self.check_out_folder()?;
        let arguments: Vec<_> = env::args_os().skip(1).collect();
        let options = FuzzOptions {
            timeout: Duration::from_secs(self.timeout.into()),
            needs_anvil: self.scenarios,
            write_known_failures: self.write_known_failures.clone(),
        };
        let (adapter, run) = (self.adapter.command()?, |wallet: &mut Fuzzed| {
            self.run(wallet)
        });
        Ok(Fuzzed::in_isolation(adapter, options, &arguments, run))
    }

    fn run(&self, wallet: &mut Fuzzed) -> Result<u8, RunError> {
        let seed = self.seed.unwrap_or_else(|| fastrand::u32(..).into());
        let known = self
            .known_failures
            .as_deref()
            .map(KnownFindings::load)
            .transpose()?;
        let identity = wallet.start()?.identity().clone();
        let schedule = match self.scenarios {
            true => Schedule::of_scenarios(&identity, wallet)?,
            false => Schedule::of_inputs(&identity, wallet)?,
        };
        let wallet = &*wallet;
        let probes: Vec<_> = schedule
            .workers
            .iter()
            .map(|_| wallet.start())
            .collect::<Result<_, _>>()?;
        crate::print(format!(
            "Fuzzing {} {} ({}) for {} s with seed {seed}\n",
            inert(&identity.name, 80),
            inert(&identity.version, 40),
            schedule.profiles.join(", "),
            self.seconds,
        ))?;

        let stats = Stats::new(self, wallet);
        let findings = Findings::new(self, known.unwrap_or_default(), &stats);
        let shared = Shared::new(seed, wallet, &schedule, &stats, &findings);
        let ended = thread::scope(|scope| {
            let workers = schedule.workers.iter().zip(probes).map(|(streams, probe)| {
                let worker = Worker::new(streams, probe, &shared);
                scope.spawn(|| worker.run().inspect_err(|_| stats.stop()))
            });
            let workers: Vec<_> = workers.collect();
            stats.show_progress_until(|| workers.iter().all(|it| it.is_finished()));
            workers.into_iter().try_for_each(|it| {
                it.join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        });
        findings.write_list()?;
        crate::print(stats.summary(seed) + &findings.summary())?;
        match ended {
            Err(error) if !wallet.is_interrupted() => Err(error),
            _ if stats.has_findings() => Ok(AT_FAULT),
            _ if wallet.is_interrupted() => Err(RunError::Setup("interrupted".into())),
            _ => Ok(SUCCESS),
        }
    }

    /// Finds a mistyped path now. The folder itself is made only for a finding.
    fn check_out_folder(&self) -> Result<(), RunError> {
        let nearest = self.out.ancestors().find_map(|it| fs::metadata(it).ok());
        match nearest.is_some_and(|it| !it.is_dir()) {
            true => Err(cannot("write to", &self.out, "it is not a folder")),
            false => Ok(()),
        }
    }

    /// The command that replays the finding `id`.
    fn again(&self, id: &str) -> String {
        let out = self.out.to_string_lossy();
        self.adapter.run_line(&["--cases", &out, id])
    }
}
