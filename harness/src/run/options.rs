use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::FalseyValueParser;
use plan_conformance_cases::{CaseError, Corpus, Profile, Standard};
use plan_conformance_reports::Report;

use super::pin::Pin;

/// How long the watch lasts after the last case, unless the user sets another time.
pub(super) const LATE_WAIT: Duration = Duration::from_millis(2500);

/// The settings of a run. Each is a flag of the program, and a variable under `cargo test`.
#[derive(Debug, Clone, clap::Args)]
pub struct Options {
    /// Write the results to this file
    #[arg(long, value_name = "FILE", env = "PLAN_CONFORMANCE_JSON")]
    pub json: Option<PathBuf>,

    /// Let advisory cases fail the run too
    #[arg(long, env = "PLAN_CONFORMANCE_STRICT", value_parser = FalseyValueParser::new())]
    pub strict: bool,

    /// Let the failures that this file lists pass the run
    #[arg(long, value_name = "FILE", env = "PLAN_CONFORMANCE_KNOWN_FAILURES")]
    pub known_failures: Option<PathBuf>,

    /// Write the run's failures to a new file, as a start for --known-failures
    #[arg(
        long,
        value_name = "FILE",
        env = "PLAN_CONFORMANCE_WRITE_KNOWN_FAILURES"
    )]
    pub write_known_failures: Option<PathBuf>,

    /// Score only the cases that this version of the suite had
    #[arg(long, value_name = "VERSION", env = "PLAN_CONFORMANCE_PIN")]
    pub pin: Option<Pin>,

    /// Stop at the first case that fails the run
    #[arg(long, env = "PLAN_CONFORMANCE_FAIL_FAST", value_parser = FalseyValueParser::new())]
    pub fail_fast: bool,

    /// End with status 2 unless the wallet claims this profile, and the run sees all of it
    #[arg(long, value_name = "PROFILE", value_delimiter = ',')]
    pub require: Vec<Profile>,

    /// The edition of the contract to score: ekubo or erc-8410
    #[arg(long, default_value = "ekubo", env = "PLAN_CONFORMANCE_STANDARD")]
    pub standard: Standard,

    /// How the wallet reaches the test hosts
    #[arg(
        long,
        value_name = "MODE",
        value_enum,
        ignore_case = true,
        default_value = "auto"
    )]
    #[arg(env = "PLAN_CONFORMANCE_NETWORK")]
    pub network: NetworkChoice,

    /// Run in a namespace with no link out, in routed mode and with no network too
    #[arg(long, env = "PLAN_CONFORMANCE_ISOLATE", value_parser = FalseyValueParser::new())]
    pub isolate: bool,

    /// How many copies of the adapter work at once [default: the number of cores, 2 to 8]
    #[arg(long, value_name = "N", env = "PLAN_CONFORMANCE_JOBS")]
    pub jobs: Option<NonZeroUsize>,

    /// How long to wait for any answer
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    #[arg(env = "PLAN_CONFORMANCE_TIMEOUT")]
    pub timeout: Duration,

    /// End the adapter if it and its descendants hold more memory than this (Linux only)
    #[arg(
        long,
        value_name = "MIB",
        default_value = "4096",
        env = "PLAN_CONFORMANCE_MEMORY_LIMIT"
    )]
    pub memory_limit: NonZeroU32,

    /// How long to watch for late connections and broadcasts after the last case [default: 2.5]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, env = "PLAN_CONFORMANCE_LATE_WAIT")]
    pub late_wait: Option<Duration>,

    /// The anvil program to use [default: from PATH, or the pinned build in the user's cache]
    #[arg(long, value_name = "FILE", env = "PLAN_CONFORMANCE_ANVIL")]
    pub anvil: Option<PathBuf>,

    /// Never download anvil
    #[arg(long, env = "PLAN_CONFORMANCE_NO_INSTALL", value_parser = FalseyValueParser::new())]
    pub no_install: bool,

    /// Whether the run goes on, with less to try, if anvil cannot be installed.
    #[arg(skip)]
    pub(crate) is_anvil_optional: bool,

    #[command(flatten)]
    #[expect(
        missing_docs,
        reason = "clap would show a comment here as the command's own"
    )]
    pub sources: Sources,
}

/// Where cases come from.
#[derive(Debug, Clone, clap::Args)]
pub struct Sources {
    /// Add the case files in this folder
    #[arg(long, value_name = "DIR", env = "PLAN_CONFORMANCE_CASES")]
    pub cases: Vec<PathBuf>,

    /// Leave out the suite's own cases
    #[arg(long, requires = "cases")]
    pub no_builtin: bool,
}

/// The network mode that the user asks for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum NetworkChoice {
    /// Sealed where the system allows it, and else routed
    Auto,
    /// In a namespace of its own, where the wallet needs no change
    Sealed,
    /// Through a DNS server and a SOCKS5 gateway on loopback
    Routed,
    /// Leave out the cases that need test hosts
    None,
}

impl Options {
    /// Writes into the report the options that decide how it is scored.
    pub(super) fn record(&self, report: &mut Report) {
        report.standard = self.standard.name().into();
        report.pinned = self.pin.as_ref().map(ToString::to_string);
        if !self.scores_by_levels_alone() {
            report.required = self.require.iter().map(|it| it.name().into()).collect();
        }
    }

    pub(crate) fn memory_limit_bytes(&self) -> u64 {
        u64::from(self.memory_limit.get()) << 20
    }

    pub(crate) fn late_wait(&self) -> Duration {
        // cargo-nextest starts a run for each case, and each of them would wait.
        let is_nextest = std::env::var_os("NEXTEST").is_some();
        self.late_wait.unwrap_or(if is_nextest {
            Duration::from_millis(100)
        } else {
            LATE_WAIT
        })
    }

    /// Whether the run is scored as 0.1.0 did it: by levels alone.
    pub(crate) fn scores_by_levels_alone(&self) -> bool {
        self.pin.as_ref().is_some_and(Pin::is_first_release)
    }

    pub(crate) fn jobs(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(2, |it| it.get().clamp(2, 8));
        self.jobs.map_or_else(cores, NonZeroUsize::get)
    }
}

impl Sources {
    /// Loads the cases.
    ///
    /// # Errors
    /// Names the file and the place of the first fault.
    pub fn load(&self) -> Result<Corpus, CaseError> {
        let start = if self.no_builtin {
            Corpus::default()
        } else {
            Corpus::builtin()?
        };
        self.cases
            .iter()
            .try_fold(start, |corpus, folder| corpus.with_folder(folder))
    }
}

fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text
        .trim()
        .parse()
        .ok()
        .filter(|it| (0.001..=86_400.0).contains(it));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or_else(|| "give from 0.001 to 86400 seconds".into())
}
