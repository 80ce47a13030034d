//! `plan-conformance fuzz`: generated inputs for any wallet.

mod failure;
mod stats;
mod worker;

use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs, thread};

use plan_conformance_harness::driver::{AT_FAULT, Fuzzed, RunError, SUCCESS};
use plan_conformance_reports::inert;

use crate::adapter::AdapterArgs;
use crate::error::cannot;
use stats::Stats;
use worker::{Size, Worker};

#[derive(clap::Args)]
pub(crate) struct Fuzz {
    /// The same seed gives the same inputs [default: a random one, which is printed]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// How long to try inputs
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    seconds: u32,

    /// The folder for findings, which `run --cases DIR` replays
    #[arg(long, value_name = "DIR", default_value = "findings")]
    out: PathBuf,

    /// Stop after this many findings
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
        let timeout = Duration::from_secs(self.timeout.into());
        let (adapter, run) = (self.adapter.command()?, |wallet: &Fuzzed| self.run(wallet));
        Ok(Fuzzed::in_isolation(adapter, timeout, &arguments, run))
    }

    fn run(&self, wallet: &Fuzzed) -> Result<u8, RunError> {
        let seed = self.seed.unwrap_or_else(|| fastrand::u32(..).into());
        let probes = [wallet.start()?, wallet.start()?];
        let identity = probes[0].identity().clone();
        let claimed = |profile: &&str| identity.profiles.iter().any(|it| it == profile);
        let profiles: Vec<_> = ["plan", "reads", "tokens"]
            .into_iter()
            .filter(claimed)
            .collect();
        if profiles.is_empty() {
            let cause =
                "the wallet claims none of the profiles that are fuzzed: plan, reads, tokens";
            return Err(RunError::Setup(cause.into()));
        }
        crate::print(format!(
            "Fuzzing {} {} ({}) for {} s with seed {seed}\n",
            inert(&identity.name, 80),
            inert(&identity.version, 40),
            profiles.join(", "),
            self.seconds,
        ))?;

        let stats = Stats::new(self, wallet);
        // Large inputs have a copy of the wallet to themselves, so that small ones never wait.
        let ended = thread::scope(|scope| {
            let workers =
                [Size::Small, Size::Large]
                    .into_iter()
                    .zip(probes)
                    .map(|(size, probe)| {
                        let worker = Worker {
                            size,
                            seed,
                            profiles: &profiles,
                            probe,
                            stats: &stats,
                        };
                        scope.spawn(|| worker.run().inspect_err(|_| stats.stop()))
                    });
            let workers: Vec<_> = workers.collect();
            stats.show_progress_until(|| workers.iter().all(|it| it.is_finished()));
            workers.into_iter().try_for_each(|it| {
                it.join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        });
        crate::print(stats.summary(seed))?;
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
