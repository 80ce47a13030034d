//! One copy of an adapter, which is started again whenever an input breaks it.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use plan_conformance_adapter::{Identity, Resolve, Resolved, request};

use crate::error::RunError;
use crate::outcome::{AdapterError, Breakdown, Reply};
use crate::process::kill_group;
use crate::wallet::client::Wallet;
use crate::wallet::memory;
use crate::wallet::pool::Pool;

/// One answer may raise the wallet's peak memory by this much, and by a multiple of the body.
const SPARE_BYTES: u64 = 256 << 20;
const BYTES_PER_BODY_BYTE: u64 = 48;
/// Looking at a process costs more than a quick answer does, and no quick answer fills 256 MiB.
const SLOW_ANSWER: Duration = Duration::from_millis(10);
/// A wallet past this is ended at once, before it exhausts the machine's memory.
const CEILING_BYTES: u64 = 4 << 30;
const WATCH_PERIOD: Duration = Duration::from_millis(200);

/// A wallet under fuzzing.
pub struct Probe<'a> {
    pool: &'a Pool,
    identity: Identity,
    log: String,
    running: Option<Running>,
}

struct Running {
    /// Before `wallet`, so that it stops looking before the process id is free again.
    watch: Watch,
    wallet: Wallet,
    peak_bytes: u64,
}

impl<'a> Probe<'a> {
    pub(super) fn start(pool: &'a Pool) -> Result<Self, RunError> {
        let running = Running::start(pool)?;
        Ok(Self {
            pool,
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
        let mut running = running.map_or_else(|| Running::start(self.pool), Ok)?;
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
        if let Some(Running { watch, wallet, .. }) = self.running.take() {
            drop(watch);
            wallet.child.close();
        }
    }
}

impl Running {
    fn start(pool: &Pool) -> Result<Self, RunError> {
        let wallet = pool.start()?;
        let pid = wallet.child.id();
        Ok(Self {
            watch: Watch::start(pid),
            peak_bytes: memory::peak_bytes(pid).unwrap_or_default(),
            wallet,
        })
    }

    /// Says by how much the last answer took too much memory, if it did.
    fn excess(&mut self, body_bytes: usize) -> Option<String> {
        if self.watch.has_killed() {
            return Some(format!("peak memory passed {} GiB", CEILING_BYTES >> 30));
        }
        let peak = memory::peak_bytes(self.wallet.child.id())?;
        let growth = peak.saturating_sub(std::mem::replace(&mut self.peak_bytes, peak));
        (growth > SPARE_BYTES + BYTES_PER_BODY_BYTE * body_bytes as u64).then(|| {
            format!(
                "peak memory grew by {} MiB for a body of {body_bytes} bytes",
                growth >> 20
            )
        })
    }
}

/// Ends a process group that passes [`CEILING_BYTES`].
struct Watch(Option<(Sender<()>, JoinHandle<()>)>);

impl Watch {
    fn start(leader: u32) -> Self {
        let (stop, stopped) = mpsc::channel();
        let thread = thread::spawn(move || {
            while stopped.recv_timeout(WATCH_PERIOD) == Err(RecvTimeoutError::Timeout) {
                if memory::peak_bytes(leader) > Some(CEILING_BYTES) {
                    return kill_group(leader);
                }
            }
        });
        Self(Some((stop, thread)))
    }

    fn has_killed(&self) -> bool {
        self.0
            .as_ref()
            .is_some_and(|(_, thread)| thread.is_finished())
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}
