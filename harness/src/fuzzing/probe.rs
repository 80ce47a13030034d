//! One copy of an adapter, which is started again whenever an input breaks it.

use std::time::{Duration, Instant};

use plan_conformance_adapter::{Identity, Resolve, Resolved, request};

use crate::error::RunError;
use crate::outcome::{AdapterError, Breakdown, Reply};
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
    identity: Identity,
    log: String,
    running: Option<Running>,
}

struct Running {
    wallet: Wallet,
    peak_bytes: u64,
}

impl<'a> Probe<'a> {
    pub(super) fn start(launcher: &'a AdapterLauncher) -> Result<Self, RunError> {
        let running = Running::start(launcher)?;
        Ok(Self {
            launcher,
            identity: running.wallet.identity.clone(),
            log: String::new(),
            running: Some(running),
        })
    }

    /// The wallet's answer to `hello`.
    pub fn identity(&self) -> &Identity {
        &self.identity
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
        let running = self.running.take();
        let mut running = running.map_or_else(|| Running::start(self.launcher), Ok)?;
        let start = Instant::now();
        let answer = running.wallet.ask(request::resolve(resolve));
        self.log = running.wallet.child.take_log();
        if start.elapsed() > SLOW_ANSWER
            && let Some(detail) = running.excess(body_bytes)
        {
            return Ok(Err(AdapterError::new(Breakdown::Memory, detail)));
        }
        if running.wallet.broken().is_none() {
            self.running = Some(running);
        }
        Ok(answer)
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
        (growth > SPARE_BYTES + BYTES_PER_BODY_BYTE * body_bytes as u64).then(|| {
            format!(
                "peak memory grew by {} MiB for a body of {body_bytes} bytes",
                growth >> 20
            )
        })
    }
}
