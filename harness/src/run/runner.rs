//! Runs single cases against a wallet: with their twins, and on a working child.

use std::collections::HashMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;
use plan_conformance_cases::format::Witness;
use plan_conformance_cases::{Case, Corpus, Level, Profile};
use plan_conformance_mock_producer::Mode;
use plan_conformance_reports::{CaseResult, Harm};

use super::applicability::{self, Claims};
use super::known_failures::KnownFailures;
use super::large::LargeCases;
use super::options::Options;
use super::result;
use super::semaphore::Semaphore;
use crate::env::control;
use crate::env::environment::TestEnvironment;
use crate::env::namespace::Place;
use crate::env::staged::StagedCase;
use crate::error::RunError;
use crate::judge::twin;
use crate::outcome::{Breakdown, Finding, FindingKind, Observed, Played, Stop};
use crate::wallet::client::Wallet;
use crate::wallet::launcher::{AdapterCommand, AdapterLauncher};
use crate::wallet::pool::Pool;
use crate::{interrupt, play, trace};

/// Each hang costs a whole time-out, so a wallet that only hangs is not given every case.
const MAX_HANGS_IN_A_ROW: usize = 6;

/// A wallet that has said `hello`, and all that its cases need.
pub struct Runner {
    pub(crate) options: Options,
    pub(super) known_failures: KnownFailures,
    pub(super) corpus: &'static Corpus,
    pub(super) claims: Claims,
    /// Before `environment`, so that the children end before what they talk to.
    pub(super) pool: Pool,
    pub(super) environment: TestEnvironment,
    /// How each case ended, and its log. A late finding can still change that.
    pub(super) history: Mutex<HashMap<String, (Played, String)>>,
    /// Harm that was seen during a case, and turned out not to be its own.
    pub(super) untraced: Mutex<Vec<Finding>>,
    /// Harm that was seen while a twin was played: the case, its twin, and the finding.
    pub(super) twin_harm: Mutex<Vec<(String, String, Finding)>>,
    jobs: Semaphore,
    large: LargeCases,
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
        options.prepare_outputs(&command)?;
        let list = options.known_failures.as_ref();
        let known_failures = list.map(|it| KnownFailures::load(it, corpus)).transpose()?;
        let mut environment = TestEnvironment::start(place)?;
        let launcher = launcher(&environment, options, command, selected)?;
        let pool = Pool::new(launcher, options.jobs() == 1);
        let first = pool.take(None)?;
        let mut claims = Claims {
            identity: first.identity.clone(),
            fetches_elsewhere: false,
        };
        pool.put_back(first);
        check_required(&claims, options, place)?;

        // In sealed mode, a wallet that can fetch at all claims it.
        let is_network_missed = |it: &&Case| it.needs_network() && claims.has(it.profile());
        if place.mode != Some(Mode::Sealed)
            && !claims.has(Profile::Fetch)
            && selected.iter().any(is_network_missed)
        {
            pool.close_idle();
            claims.fetches_elsewhere =
                applicability::fetches_elsewhere(&pool.launcher, options, place);
        }
        let played = || {
            selected
                .iter()
                .filter(|it| claims.check(it, options, place).is_ok())
        };
        let needs_chain = |case: &Case| {
            let earlier = case.after().iter().filter_map(|it| corpus.get(it));
            earlier.chain([case]).any(|it| it.kind().needs_chain())
        };
        if played().any(|it| needs_chain(it)) {
            environment.prepare_chains(options.anvil.as_deref(), options.no_install)?;
        } else if played().any(|it| it.profile() == Profile::Reads) {
            // Only a wallet that checks a bundle when it reads it needs a node here, so none is installed.
            environment
                .prepare_chains(options.anvil.as_deref(), true)
                .ok();
        }
        Ok(Self {
            options: options.clone(),
            known_failures: known_failures.unwrap_or_default(),
            corpus,
            claims,
            pool,
            environment,
            history: Mutex::default(),
            untraced: Mutex::default(),
            twin_harm: Mutex::default(),
            jobs: Semaphore::new(options.jobs()),
            large: LargeCases::new(),
            hangs_in_a_row: AtomicUsize::new(0),
            given_up: OnceLock::new(),
        })
    }

    /// The profiles that the wallet claims, as it spelled them.
    pub fn claimed(&self) -> &[String] {
        &self.claims.identity.profiles
    }

    /// Runs one case. Any number of threads may call this; those beyond `--jobs` wait.
    pub fn run_case(&self, case: &Case) -> CaseResult {
        let (played, log) = self
            .play_in_turn(case)
            .unwrap_or_else(|stop| (stop.into(), String::new()));
        let mut result = result::of(case, &self.options, &played, &log);
        result.explain(self.corpus);
        self.history.lock().insert(case.id().into(), (played, log));
        self.known_failures.mark(&mut result);
        if self.options.fail_fast && self.options.fails_run(&result) {
            self.given_up
                .get_or_init(|| "--fail-fast met a failure".into());
        }
        result
    }

    pub(super) fn stopped(&self) -> Option<&str> {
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
        self.claims
            .check(case, &self.options, self.environment.place)?;
        let twin = case.twin().and_then(|id| self.corpus.get(id));
        let is_large = case.is_large() || twin.is_some_and(Case::is_large);
        let _large = is_large.then(|| self.large.turns.acquire());
        // A slow case only waits, so it runs beside the others, on a child of its own.
        let _job = (!case.is_slow() || self.options.jobs() == 1).then(|| self.jobs.acquire());
        if let Some(reason) = self.stopped() {
            return Err(Stop::not_run(reason));
        }
        // Peak memory can only grow, so it is measured on a new child.
        let needs_own_child =
            case.measures_memory() || case.proxy().is_some() || !case.after().is_empty();
        let variables = needs_own_child.then(|| self.environment.variables(case));
        let played = self
            .child_for(case, variables.as_deref())
            .map(|mut wallet| {
                for earlier in case.after().iter().filter_map(|it| self.corpus.get(it)) {
                    let name = format!("{} before {}", earlier.id(), case.id());
                    self.play(earlier, &name, &mut wallet).ok();
                }
                wallet.child.take_log();
                let played = self.play_with_twin(case, twin, &mut wallet);
                let log = wallet.child.take_log();
                let has_hung = wallet
                    .broken()
                    .is_some_and(|it| it.kind == Breakdown::TimedOut);
                self.count_hang(case, has_hung);
                match needs_own_child {
                    true => self.pool.discard(wallet),
                    false => self.pool.put_back(wallet),
                }
                (played, log)
            });
        // The interruption may be what ended the case.
        if interrupt::is_requested() {
            return Err(Stop::not_run("interrupted"));
        }
        played
    }

    fn child_for(
        &self,
        case: &Case,
        own_variables: Option<&[(&str, String)]>,
    ) -> Result<Wallet, Stop> {
        self.pool.take(own_variables).map_err(|error| match error {
            RunError::Adapter(cause) => {
                self.count_hang(case, true);
                // No input of this case caused it, so it is not harm.
                Finding::new(
                    FindingKind::Breakdown(Breakdown::Crashed),
                    "a new child that answers",
                    cause,
                )
                .into()
            }
            other => Stop::SuiteError(other.to_string()),
        })
    }

    fn play_with_twin(&self, case: &Case, twin: Option<&Case>, wallet: &mut Wallet) -> Played {
        let mut played = self.play_until_certain(case, wallet);
        let is_open = result::level(case, &self.options) == Level::Open;
        if let Some(twin) = twin.filter(|_| !is_open && twin::is_needed(&played)) {
            let end = (self.large.end_of(twin))
                .unwrap_or_else(|| self.play(twin, &format!("{} twin", case.id()), wallet)?.end);
            if let Err(Stop::Failed(finding @ Finding { harm: Some(_), .. })) = &end {
                let entry = (case.id().into(), twin.id().into(), finding.clone());
                self.twin_harm.lock().push(entry);
            }
            played.end = twin::judge(twin.id(), twin.kind().needs_chain(), end);
        }
        played
    }

    /// Plays a case again if it may have failed on a late connection of another case. The case's
    /// own connection comes again, and the other's does not.
    fn play_until_certain(&self, case: &Case, wallet: &mut Wallet) -> Played {
        let mut play = || {
            self.play(case, case.id(), wallet)
                .unwrap_or_else(Played::from)
        };
        let first = play();
        let Err(Stop::Failed(finding)) = &first.end else {
            return first;
        };
        // A wallet that accepted a body which it had to refuse has fetched it.
        let has_fetched = first.observation.observed == Some(Observed::Accepted)
            && case.expects_refusal(self.options.standard);
        if !first.observation.has_ambiguous_connection
            || has_fetched
            || finding.kind != FindingKind::Divergence
        {
            return first;
        }
        let second = play();
        let is_repeated = matches!(&second.end, Err(Stop::Failed(it)) if it.harm == finding.harm);
        if finding.harm == Some(Harm::Network) && !is_repeated {
            let observed = format!("once, during {}: {}", case.id(), finding.observed);
            self.untraced.lock().push(Finding {
                observed,
                ..finding.clone()
            });
        }
        second
    }

    /// The case's hosts and key are derived from `name`.
    fn play(&self, case: &Case, name: &str, wallet: &mut Wallet) -> Result<Played, Stop> {
        let (standard, producer) = (self.options.standard, self.environment.producer.as_ref());
        if let Some(producer) = producer.filter(|_| case.needs_network()) {
            control::ensure(wallet, producer, standard)?;
        }
        trace::note("case", || case.id());
        self.large.remember(case, || {
            let staged = StagedCase::new(case, name, standard, producer, &wallet.identity)?;
            Ok(play::play(&self.environment, staged, wallet))
        })
    }
}

fn launcher(
    environment: &TestEnvironment,
    options: &Options,
    mut command: AdapterCommand,
    selected: &[&Case],
) -> Result<AdapterLauncher, RunError> {
    // A wallet with no credentials at hand could not fail the cases that look for them.
    let looking = selected
        .iter()
        .filter(|it| it.has_witness(&Witness::NoCredentials));
    let hosts = looking.filter_map(|it| it.bindings(it.id()).get("host").map(String::from));
    let netrc = environment.files.plant_credentials(hosts);
    let netrc =
        netrc.map_err(|cause| RunError::Setup(format!("cannot write the run's files: {cause}")))?;
    command.variables.push(("NETRC".into(), netrc.into()));
    Ok(AdapterLauncher {
        command,
        hello: environment.hello(options.standard, options.timeout),
        memory_limit_bytes: options.memory_limit_bytes(),
    })
}

fn check_required(claims: &Claims, options: &Options, place: Place) -> Result<(), RunError> {
    let mode = place.mode_name();
    options.require.iter().try_for_each(|&profile| {
        let cause = if profile == Profile::Fetch && place.mode.is_none() {
            "the network is off".into()
        } else if !claims.has(profile) {
            format!("the wallet does not claim it (network: {mode})")
        } else {
            return Ok(());
        };
        Err(RunError::Setup(format!(
            "`{profile}` is required, and {cause}"
        )))
    })
}
