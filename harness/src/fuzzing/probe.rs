//! One copy of an adapter, which is started again whenever an input breaks it.

use std::time::{Duration, Instant};

use plan_conformance_adapter::{Identity, Resolve, Resolved, request};
use plan_conformance_cases::Case;
use plan_conformance_reports::{CaseResult, Status};

use crate::env::environment::TestEnvironment;
use crate::env::staged::StagedCase;
use crate::error::RunError;
use crate::outcome::{AdapterError, Breakdown, FindingKind, Reply, Stop};
use crate::play;
use crate::run::options::Options;
use crate::run::result;
use crate::wallet::client::Wallet;
use crate::wallet::launcher::AdapterLauncher;

/// One answer may raise the wallet's peak memory by this much, and by a multiple of the body.
const SPARE_BYTES: u64 = 256 << 20;
const BYTES_PER_BODY_BYTE: u64 = 48;
/// Looking at a process costs more than a quick answer does, and no quick answer fills 256 MiB.
const SLOW_ANSWER: Duration = Duration::from_millis(10);

/// A wallet under fuzzing.
pub struct Probe<'a> {
    launcher: &'a AdapterLauncher,
    environment: &'a TestEnvironment,
    options: &'a Options,
    identity: Identity,
    log: String,
    running: Option<Running>,
}

/// A case that the wallet failed.
pub struct Fault {
    /// As a run would report it.
    pub result: CaseResult,
    /// How the adapter broke, if it did.
    pub breakdown: Option<Breakdown>,
}

struct Running {
    wallet: Wallet,
    peak_bytes: u64,
}

impl<'a> Probe<'a> {
    pub(super) fn start(
        launcher: &'a AdapterLauncher,
        environment: &'a TestEnvironment,
        options: &'a Options,
    ) -> Result<Self, RunError> {
        let running = Running::start(launcher)?;
        Ok(Self {
            launcher,
            environment,
            options,
            identity: running.wallet.identity.clone(),
            log: String::new(),
            running: Some(running),
        })
    }

    /// The wallet's answer to `hello`.
    pub fn identity(&self) -> &Identity {
        &self.identity
    }

    /// Whether the next request is the first of a new process.
    pub fn is_stopped(&self) -> bool {
        self.running.is_none()
    }

    /// Makes the next request the first of a new process.
    pub fn restart(&mut self) {
        self.running = None;
    }

    /// The end of what the adapter logged during the last request.
    pub fn log(&self) -> &str {
        &self.log
    }

    /// Asks the wallet to resolve a reference. The memory that it may take grows with `body_bytes`.
    ///
    /// # Errors
    /// Fails if the adapter had to be started again, and could not be.
    pub fn ask(
        &mut self,
        resolve: Resolve,
        body_bytes: usize,
    ) -> Result<Result<Reply<Resolved>, AdapterError>, RunError> {
        let (answer, excess) = self.watch(body_bytes, |it| it.ask(request::resolve(resolve)))?;
        Ok(excess.map_or(answer, Err))
    }

    /// Plays a case without its twin, as a run would.
    ///
    /// # Errors
    /// Fails if the suite could not play it, as when anvil has died. That is never a [`Fault`].
    pub fn play(&mut self, case: &Case) -> Result<Option<Fault>, RunError> {
        let (environment, standard) = (self.environment, self.options.standard);
        let staged = StagedCase::new(case, case.id(), standard, None, &self.identity)?;
        let (mut played, excess) = self.watch(0, |it| play::play(environment, staged, it))?;
        if let Err(Stop::SuiteError(cause)) = &played.end {
            return Err(RunError::Setup(format!(
                "the suite could not play an input: {cause}"
            )));
        } else if let Some(excess) = excess {
            played.end = Err(excess.instead_of("an answer"));
        }
        let breakdown = match &played.end {
            Err(Stop::Failed(finding)) => match finding.kind {
                FindingKind::Breakdown(breakdown) => Some(breakdown),
                _ => None,
            },
            _ => return Ok(None),
        };
        let result = result::of(case, self.options, &played, &self.log);
        Ok((result.status == Status::Fail).then_some(Fault { result, breakdown }))
    }

    /// Lends `work` a running copy. Also gives an error if that took too much memory.
    fn watch<T>(
        &mut self,
        body_bytes: usize,
        work: impl FnOnce(&mut Wallet) -> T,
    ) -> Result<(T, Option<AdapterError>), RunError> {
        let running = self.running.take();
        let mut running = running.map_or_else(|| Running::start(self.launcher), Ok)?;
        let start = Instant::now();
        let outcome = work(&mut running.wallet);
        self.log = running.wallet.child.take_log();
        let excess = (start.elapsed() > SLOW_ANSWER)
            .then(|| running.excess(body_bytes))
            .flatten();
        if excess.is_none() && running.wallet.broken().is_none() {
            self.running = Some(running);
        }
        Ok((
            outcome,
            excess.map(|it| AdapterError::new(Breakdown::Memory, it)),
        ))
    }
}

impl Drop for Probe<'_> {
    fn drop(&mut self) {
        if let Some(Running { wallet, .. }) = self.running.take() {
            wallet.child.close();
        }
    }
}

impl Running {
    fn start(launcher: &AdapterLauncher) -> Result<Self, RunError> {
        let mut wallet = launcher.start(&[])?;
        let peak_bytes = wallet
            .child
            .peak_memory_bytes()
            .ok()
            .flatten()
            .unwrap_or_default();
        Ok(Self { wallet, peak_bytes })
    }

    /// Says by how much the last answer took too much memory, if it did.
    fn excess(&mut self, body_bytes: usize) -> Option<String> {
        let peak = self.wallet.child.peak_memory_bytes().ok()??;
        let growth = peak.saturating_sub(std::mem::replace(&mut self.peak_bytes, peak));
        (growth > SPARE_BYTES + BYTES_PER_BODY_BYTE * body_bytes as u64)
            .then(|| format!("peak memory grew by {} MiB for one input", growth >> 20))
    }
}
