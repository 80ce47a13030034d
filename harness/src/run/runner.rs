//! Runs single cases against a wallet: with their twins, and on a child that works.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use plan_conformance_adapter::Identity;
use plan_conformance_cases::format::Feature;
use plan_conformance_cases::{Case, Corpus, Level, Profile, SUITE_VERSION};
use plan_conformance_reports::{self as reports, CaseResult, Report, SkipKind};

use crate::env::control;
use crate::env::environment::Lab;
use crate::env::namespace::Place;
use crate::env::staged::Trial;
use crate::error::RunError;
use crate::interrupt;
use crate::outcome::{Finding, FindingKind, Halt, Observation};
use crate::play::siblings;
use crate::run::known_failures::KnownFailures;
use crate::run::options::Options;
use crate::run::result;
use crate::run::semaphore::Gate;
use crate::wallet::client::{Mishap, Wallet};
use crate::wallet::pool::{AdapterCommand, Pool};

/// Each hang costs a whole time-out, so a wallet that only hangs is not given every case.
const MAX_HANGS_IN_A_ROW: usize = 6;

type Played = Result<Observation, Halt>;

/// A wallet that has said `hello`, and all that its cases need.
pub struct Runner {
    pub(crate) options: Options,
    pub(crate) known_failures: KnownFailures,
    corpus: &'static Corpus,
    identity: Identity,
    /// Before `lab`, so that the children end before what they talk to.
    pool: Pool,
    lab: Lab,
    jobs: Gate,
    large: Gate,
    /// Multi-MiB twins cost too much to run again after each of their refusals.
    large_twins: Mutex<HashMap<String, Played>>,
    hangs_in_a_row: AtomicUsize,
    given_up: OnceLock<String>,
}

impl Runner {
    /// Starts the test hosts and the first child, and makes sure that `selected` can be run.
    ///
    /// # Errors
    /// Says what is missing, and how to mend it.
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
        let lab = Lab::open(place)?;
        let pool = Pool::new(command, options, &lab);
        let first = pool.start()?;
        let identity = first.identity().clone();
        pool.put_back(first);
        let mut runner = Self {
            options: options.clone(),
            known_failures: known_failures.unwrap_or_default(),
            corpus,
            identity,
            pool,
            lab,
            jobs: Gate::new(options.jobs()),
            large: Gate::new(1),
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
            .any(|it| it.needs_chain() && runner.reason_to_skip(it).is_none())
        {
            runner.lab.prepare_chains(options)?;
        }
        Ok(runner)
    }

    /// The profiles that the wallet claims, as it spelled them.
    pub fn claimed(&self) -> &[String] {
        &self.identity.profiles
    }

    /// Runs one case. Any number of threads may call this; it lets through as many as it may.
    pub fn run_case(&self, case: &Case) -> CaseResult {
        let standard = self.options.standard;
        if let Some((kind, reason)) = self.reason_to_skip(case) {
            return result::skipped(case, standard, kind, reason);
        }
        let twin = case.twin().and_then(|id| self.corpus.get(id));
        let _large =
            (case.is_large() || twin.is_some_and(Case::is_large)).then(|| self.large.enter());
        // A slow case only waits, so it runs beside the others, on a child of its own.
        let _job = (!case.is_slow() || self.options.jobs() == 1).then(|| self.jobs.enter());
        if let Some(reason) = self.stopped() {
            return result::skipped(case, standard, SkipKind::NotRun, reason);
        }

        // A peak can only grow, so one that is to be measured needs a child with no past.
        let wallet = if case.measures_memory() {
            self.pool.start()
        } else {
            self.pool.take()
        };
        let (played, log) = match wallet {
            Ok(mut wallet) => {
                wallet.child().take_log();
                let played = self.play_with_twin(case, twin, &mut wallet);
                let log = wallet.child().take_log();
                self.count_hang(case, wallet.broken().is_some_and(Mishap::is_hang));
                if !case.measures_memory() {
                    self.pool.put_back(wallet);
                }
                (played, log)
            }
            Err(RunError::Adapter(cause)) => {
                self.count_hang(case, true);
                let mishap = Mishap {
                    word: "crashed",
                    detail: cause,
                };
                (
                    Ok(mishap.observation(String::new(), "a new child that answers")),
                    String::new(),
                )
            }
            Err(error) => (Err(Halt::Ours(error.to_string())), String::new()),
        };
        if interrupt::is_requested() {
            // The interruption may be what ended it.
            return result::skipped(case, standard, SkipKind::NotRun, "interrupted");
        }
        let mut result = result::judged(case, standard, played, log);
        self.known_failures.mark(&mut result);
        if self.options.fail_fast && self.fails_run(&result) {
            self.given_up
                .get_or_init(|| "--fail-fast met a failure".into());
        }
        result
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
        report.network = self.lab.place.mode_name().into();
        report.anvil_version = self.lab.anvil_version();
        report.pinned = self.options.pin.as_ref().map(ToString::to_string);
        report.stopped = self.stopped().map(Into::into);
        report
    }

    fn claims(&self, profile: Profile) -> bool {
        self.claimed()
            .iter()
            .any(|it| it.parse().ok() == Some(profile))
    }

    fn reason_to_skip(&self, case: &Case) -> Option<(SkipKind, String)> {
        use SkipKind::{NotApplicable, NotClaimed, NotRun};
        let is_pinned_out = (self.options.pin.as_ref()).is_some_and(|it| it.leaves_out(case));
        let lacks = |it: &Feature| !self.identity.features.contains(&siblings::name(it));
        let (kind, reason) = if !self.claims(case.profile()) {
            (NotClaimed, "the wallet does not claim the profile")
        } else if case.level(self.options.standard).is_none() {
            (NotApplicable, "the standard does not cover the case")
        } else if is_pinned_out {
            (NotApplicable, "added after the pinned version")
        } else if let Some(feature) = case.features().find(lacks) {
            let kind = if feature.is_optional() {
                NotApplicable
            } else {
                NotRun
            };
            let feature = siblings::name(feature);
            return Some((
                kind,
                format!("the adapter does not have the feature `{feature}`"),
            ));
        } else if case.needs_network() && !self.claims(Profile::Fetch) {
            (
                NotApplicable,
                "the case needs a wallet that also claims `fetch`",
            )
        } else if case.needs_network() && self.lab.producer.is_none() {
            (NotRun, "the network is off")
        } else {
            return None;
        };
        Some((kind, reason.into()))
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

    fn play_with_twin(&self, case: &Case, twin: Option<&Case>, wallet: &mut Wallet) -> Played {
        let observation = self.play(case, case.id(), wallet)?;
        let standard = self.options.standard;
        let proves_nothing_yet = observation.finding.is_none()
            && observation.observed != "accepted"
            && case.level(standard) != Some(Level::Open);
        let Some(twin) = twin.filter(|_| proves_nothing_yet) else {
            return Ok(observation);
        };
        let remembered = self.large_twins().get(twin.id()).cloned();
        let played =
            remembered.unwrap_or_else(|| self.play(twin, &format!("{} twin", case.id()), wallet));
        match played?.finding {
            // A misreading is the twin's own failure: it was accepted all the same.
            Some(finding) if finding.kind != FindingKind::Misreading || twin.needs_chain() => {
                Err(Halt::Inconclusive(Finding::divergence(
                    format!(
                        "{}, and its twin {} {}",
                        observation.observed,
                        twin.id(),
                        finding.expected
                    ),
                    format!(
                        "{}, which proves nothing, since the twin gave: {}",
                        observation.observed, finding.observed
                    ),
                )))
            }
            _ => Ok(observation),
        }
    }

    fn play(&self, case: &Case, run: &str, wallet: &mut Wallet) -> Played {
        let (standard, producer) = (self.options.standard, self.lab.producer.as_ref());
        if let Some(producer) = producer.filter(|_| case.needs_network()) {
            control::ensure(wallet, producer, standard)?;
        }
        let played = self
            .lab
            .play(&mut Trial::new(case, run, standard, wallet, producer)?);
        if case.is_large() {
            self.large_twins()
                .insert(case.id().to_owned(), played.clone());
        }
        played
    }

    fn large_twins(&self) -> std::sync::MutexGuard<'_, HashMap<String, Played>> {
        self.large_twins
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }
}
