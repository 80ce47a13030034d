//! Runs single cases against a wallet: with their twins, and on a working child.

use std::collections::HashMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;
use plan_conformance_adapter::Identity;
use plan_conformance_cases::{Case, Corpus, Feature, Level, Profile, SUITE_VERSION};
use plan_conformance_reports::{self as reports, CaseResult, Report, SkipKind};

use super::known_failures::KnownFailures;
use super::options::Options;
use super::result;
use super::semaphore::Semaphore;
use crate::env::control;
use crate::env::environment::TestEnvironment;
use crate::env::namespace::Place;
use crate::env::staged::StagedCase;
use crate::error::RunError;
use crate::judge::twin;
use crate::outcome::{AdapterError, Breakdown, Played, Stop};
use crate::wallet::client::Wallet;
use crate::wallet::pool::{AdapterCommand, Pool};
use crate::{interrupt, play};

/// Each hang costs a whole time-out, so a wallet that only hangs is not given every case.
const MAX_HANGS_IN_A_ROW: usize = 6;

/// A wallet that has said `hello`, and all that its cases need.
pub struct Runner {
    pub(crate) options: Options,
    pub(super) known_failures: KnownFailures,
    corpus: &'static Corpus,
    identity: Identity,
    /// Before `environment`, so that the children end before what they talk to.
    pool: Pool,
    environment: TestEnvironment,
    jobs: Semaphore,
    large: Semaphore,
    /// Multi-MiB twins cost too much to run again after each of their refusals.
    large_twins: Mutex<HashMap<String, Result<(), Stop>>>,
    hangs_in_a_row: AtomicUsize,
    given_up: OnceLock<String>,
}

impl Runner {
    /// Starts the test hosts and the first child, and makes sure that `selected` can be run.
    ///
    /// # Errors
    /// Says what is missing, and how to fix it.
    pub fn start(
        place: Place,
        options: &Options,
        command: AdapterCommand,
        corpus: &'static Corpus,
        selected: &[&Case],
    ) -> Result<Self, RunError> {
        options.check_outputs()?;
        let list = options.known_failures.as_ref();
        let known_failures = list.map(|it| KnownFailures::load(it, corpus)).transpose()?;
        let environment = TestEnvironment::start(place)?;
        let pool = Pool::new(
            command,
            environment.hello(options.standard, options.timeout),
            options.timeout,
        );
        let first = pool.start()?;
        let identity = first.identity.clone();
        pool.put_back(first);
        let mut runner = Self {
            options: options.clone(),
            known_failures: known_failures.unwrap_or_default(),
            corpus,
            identity,
            pool,
            environment,
            jobs: Semaphore::new(options.jobs()),
            large: Semaphore::new(1),
            large_twins: Mutex::default(),
            hangs_in_a_row: AtomicUsize::new(0),
            given_up: OnceLock::new(),
        };
        for &profile in &options.require {
            if profile == Profile::Fetch && place.mode.is_none() {
                return Err(RunError::Setup(
                    "`fetch` is required, and the network is off".into(),
                ));
            } else if !runner.claims(profile) {
                let mode = place.mode_name();
                return Err(RunError::Setup(format!(
                    "`{profile}` is required, and the wallet does not claim it (network: {mode})"
                )));
            }
        }
        if selected
            .iter()
            .any(|it| it.kind().needs_chain() && runner.check_applies(it).is_ok())
        {
            runner
                .environment
                .prepare_chains(options.anvil.as_deref(), options.no_install)?;
        }
        Ok(runner)
    }

    /// The profiles that the wallet claims, as it spelled them.
    pub fn claimed(&self) -> &[String] {
        &self.identity.profiles
    }

    /// Runs one case. Any number of threads may call this; those beyond `--jobs` wait.
    pub fn run_case(&self, case: &Case) -> CaseResult {
        let (played, log) = self
            .play_in_turn(case)
            .unwrap_or_else(|stop| (stop.into(), String::new()));
        let mut result = result::of(case, self.options.standard, played, log);
        self.known_failures.mark(&mut result);
        if self.options.fail_fast && self.fails_run(&result) {
            self.given_up
                .get_or_init(|| "--fail-fast met a failure".into());
        }
        result
    }

    /// Whether this result alone fails the run.
    pub(crate) fn fails_run(&self, result: &CaseResult) -> bool {
        self.counts(result) && result.known.is_none()
    }

    pub(super) fn counts(&self, result: &CaseResult) -> bool {
        result.breaks_conformance() || (self.options.strict && result.is_failure())
    }

    /// The report of these results.
    pub fn report(&self, cases: Vec<CaseResult>, filtered: bool) -> Report {
        let wallet = reports::Wallet::new(
            self.identity.name.chars().take(200).collect::<String>(),
            self.identity.version.chars().take(200).collect::<String>(),
        );
        let mut report = Report::new(wallet, cases, filtered);
        report.suite_version = SUITE_VERSION.into();
        report.standard = self.options.standard.name().into();
        report.network = self.environment.place.mode_name().into();
        report.anvil_version = self
            .environment
            .chains
            .as_ref()
            .map(|it| it.version().into());
        report.pinned = self.options.pin.as_ref().map(ToString::to_string);
        report.stopped = self.stopped().map(Into::into);
        report
    }

    fn claims(&self, profile: Profile) -> bool {
        self.claimed()
            .iter()
            .any(|it| it.parse().ok() == Some(profile))
    }

    /// Gives the reason to skip the case, if there is one before it is played.
    fn check_applies(&self, case: &Case) -> Result<(), Stop> {
        let is_pinned_out = (self.options.pin.as_ref()).is_some_and(|it| it.leaves_out(case));
        let lacks =
            |feature: &&Feature| !self.identity.features.iter().any(|it| it == feature.name);
        Err(if !self.claims(case.profile()) {
            Stop::Skipped(
                SkipKind::NotClaimed,
                "the wallet does not claim the profile".into(),
            )
        } else if case.level(self.options.standard).is_none() {
            Stop::not_applicable("the standard does not cover the case")
        } else if is_pinned_out {
            Stop::not_applicable("added after the pinned version")
        } else if let Some(Feature { name, is_optional }) = case.features().find(lacks) {
            let reason = format!("the adapter does not have the feature `{name}`");
            match is_optional {
                true => Stop::not_applicable(reason),
                false => Stop::not_run(reason),
            }
        } else if case.needs_network() && !self.claims(Profile::Fetch) {
            Stop::not_applicable("the case needs a wallet that also claims `fetch`")
        } else if case.needs_network() && self.environment.producer.is_none() {
            Stop::not_run("the network is off")
        } else {
            return Ok(());
        })
    }

    fn stopped(&self) -> Option<&str> {
        let interrupted = interrupt::is_requested().then_some("interrupted");
        interrupted.or(self.given_up.get().map(String::as_str))
    }

    fn count_hang(&self, case: &Case, hung: bool) {
        if !hung {
            self.hangs_in_a_row.store(0, Ordering::Relaxed);
        } else if !case.is_slow()
            && self.hangs_in_a_row.fetch_add(1, Ordering::Relaxed) + 1 >= MAX_HANGS_IN_A_ROW
        {
            self.given_up.get_or_init(|| {
                format!("the adapter hung or did not start in {MAX_HANGS_IN_A_ROW} cases in a row")
            });
        }
    }

    /// Waits for a free child, and plays the case on it. Also gives what the child logged.
    fn play_in_turn(&self, case: &Case) -> Result<(Played, String), Stop> {
        self.check_applies(case)?;
        let twin = case.twin().and_then(|id| self.corpus.get(id));
        let is_large = case.is_large() || twin.is_some_and(Case::is_large);
        let _large = is_large.then(|| self.large.acquire());
        // A slow case only waits, so it runs beside the others, on a child of its own.
        let _job = (!case.is_slow() || self.options.jobs() == 1).then(|| self.jobs.acquire());
        if let Some(reason) = self.stopped() {
            return Err(Stop::not_run(reason));
        }
        let played = self.child_for(case).map(|mut wallet| {
            wallet.child.take_log();
            let played = self.play_with_twin(case, twin, &mut wallet);
            let log = wallet.child.take_log();
            let has_hung = wallet
                .broken()
                .is_some_and(|it| it.kind == Breakdown::TimedOut);
            self.count_hang(case, has_hung);
            if !case.measures_memory() {
                self.pool.put_back(wallet);
            }
            (played, log)
        });
        // The interruption may be what ended the case.
        if interrupt::is_requested() {
            return Err(Stop::not_run("interrupted"));
        }
        played
    }

    fn child_for(&self, case: &Case) -> Result<Wallet, Stop> {
        // Peak memory can only grow, so it is measured on a new child.
        let wallet = match case.measures_memory() {
            true => self.pool.start(),
            false => self.pool.take(),
        };
        wallet.map_err(|error| match error {
            RunError::Adapter(cause) => {
                self.count_hang(case, true);
                AdapterError::new(Breakdown::Crashed, cause).instead_of("a new child that answers")
            }
            other => Stop::SuiteError(other.to_string()),
        })
    }

    fn play_with_twin(&self, case: &Case, twin: Option<&Case>, wallet: &mut Wallet) -> Played {
        let mut played = self
            .play(case, case.id(), wallet)
            .unwrap_or_else(Played::from);
        let is_open = case.level(self.options.standard) == Some(Level::Open);
        if let Some(twin) = twin.filter(|_| !is_open && twin::is_needed(&played)) {
            let remembered = self.large_twins.lock().get(twin.id()).cloned();
            let end = remembered
                .unwrap_or_else(|| self.play(twin, &format!("{} twin", case.id()), wallet)?.end);
            let observed = played.observation.observed;
            played.end = twin::judge(observed, twin.id(), twin.kind().needs_chain(), end);
        }
        played
    }

    /// The case's hosts and key are derived from `name`.
    fn play(&self, case: &Case, name: &str, wallet: &mut Wallet) -> Result<Played, Stop> {
        let (standard, producer) = (self.options.standard, self.environment.producer.as_ref());
        if let Some(producer) = producer.filter(|_| case.needs_network()) {
            control::ensure(wallet, producer, standard)?;
        }
        let staged = StagedCase::new(case, name, standard, producer)?;
        let played = play::play(&self.environment, staged, wallet);
        if case.is_large() {
            self.large_twins
                .lock()
                .insert(case.id().to_owned(), played.end.clone());
        }
        Ok(played)
    }
}
