//! One copy of an adapter, which is started again whenever an input breaks it.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use plan_conformance_adapter::{Identity, Resolved};
use serde_json::json;

use crate::error::RunError;
use crate::wallet::client::{Mishap, Reply, Wallet};
use crate::wallet::memory;
use crate::wallet::pool::Pool;

/// One answer may raise the wallet's peak memory by this much, and by a multiple of the body.
const SPARE_BYTES: u64 = 256 << 20;
const BYTES_PER_BODY_BYTE: u64 = 48;
/// Looking at a process costs more than a quick answer does, and no quick answer fills 256 MiB.
const SLOW_ANSWER: Duration = Duration::from_millis(10);
/// A wallet past this is ended at once, before it takes the machine with it.
const CEILING_BYTES: u64 = 4 << 30;
const WATCH_PERIOD: Duration = Duration::from_millis(200);

/// The fields of a `resolve`.
pub struct Question<'a> {
    /// What the called tool accepts.
    pub artifact_type: &'a str,
    /// The envelope.
    pub reference: String,
    /// The chain that the valid body names.
    pub chain_id: &'a str,
    /// The account that the valid body names.
    pub sender: &'a str,
    /// The length of the body, which the memory allowed grows with.
    pub body_bytes: usize,
}

/// What a wallet did with a [`Question`].
#[derive(Debug, Clone)]
pub enum Answer {
    /// It took the body.
    Accepted(Resolved),
    /// It refused, with this message.
    Refused(String),
    /// It gave no usable answer, or took too much memory for it.
    Broke(Breakdown),
}

/// How a wallet broke down.
#[derive(Debug, Clone)]
pub struct Breakdown {
    /// `crashed`, `timed out`, `garbage`, `error` or [`Breakdown::MEMORY`].
    pub word: &'static str,
    /// What happened, in a line.
    pub detail: String,
    /// The end of the adapter's log.
    pub log: String,
}

impl Breakdown {
    /// The `word` of a wallet that took too much memory.
    pub const MEMORY: &str = "memory";
}

/// A wallet under fuzzing.
pub struct Probe<'a> {
    pool: &'a Pool,
    identity: Identity,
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
            identity: running.wallet.identity().clone(),
            running: Some(running),
        })
    }

    /// The wallet's answer to `hello`.
    pub fn identity(&self) -> &Identity {
        &self.identity
    }

    /// Makes the next question the first of a new process.
    pub fn forget(&mut self) {
        self.running = None;
    }

    /// Asks the wallet to resolve a reference.
    ///
    /// # Errors
    /// Fails if the adapter had to be started again, and could not be.
    pub fn ask(&mut self, question: Question<'_>) -> Result<Answer, RunError> {
        let mut running = self
            .running
            .take()
            .map_or_else(|| Running::start(self.pool), Ok)?;
        let mut request = json!({
            "artifact_type": question.artifact_type,
            "context": { "chain_id": question.chain_id, "sender": question.sender },
        });
        request["reference"] = question.reference.into();
        let start = Instant::now();
        let answer = running.wallet.ask("resolve", request).and_then(interpret);
        let log = running.wallet.child().take_log();
        let excess = (start.elapsed() > SLOW_ANSWER).then(|| running.excess(question.body_bytes));
        let (word, detail) = match (answer, excess.flatten()) {
            (_, Some(detail)) => (Breakdown::MEMORY, detail),
            (Err(mishap), None) => (mishap.word, mishap.detail),
            (Ok(answer), None) => {
                self.running = Some(running);
                return Ok(answer);
            }
        };
        // An adapter that answers `error` is still in step.
        if word != Breakdown::MEMORY && running.wallet.broken().is_none() {
            self.running = Some(running);
        }
        Ok(Answer::Broke(Breakdown { word, detail, log }))
    }
}

impl Drop for Probe<'_> {
    fn drop(&mut self) {
        if let Some(Running { watch, wallet, .. }) = self.running.take() {
            drop(watch);
            wallet.dismiss();
        }
    }
}

pub(super) fn interpret(reply: Reply) -> Result<Answer, Mishap> {
    match reply.outcome.as_str() {
        "accepted" => reply.fields().map(Answer::Accepted),
        "refused" => Ok(Answer::Refused(reply.message)),
        _ => Err(reply.unexpected("resolve")),
    }
}

impl Running {
    fn start(pool: &Pool) -> Result<Self, RunError> {
        let wallet = pool.start()?;
        let pid = wallet.child().id();
        Ok(Self {
            watch: Watch::start(pid),
            peak_bytes: memory::peak_bytes(pid).unwrap_or_default(),
            wallet,
        })
    }

    /// Says by how much the last answer took too much memory, if it did.
    fn excess(&mut self, body_bytes: usize) -> Option<String> {
        if self.watch.has_struck() {
            return Some(format!("peak memory passed {} GiB", CEILING_BYTES >> 30));
        }
        let peak = memory::peak_bytes(self.wallet.child().id())?;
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
    #[cfg_attr(not(unix), expect(unused_variables, reason = "only Unix has groups"))]
    fn start(leader: u32) -> Self {
        let (stop, stopped) = mpsc::channel();
        let thread = thread::spawn(move || {
            while stopped.recv_timeout(WATCH_PERIOD) == Err(RecvTimeoutError::Timeout) {
                #[cfg(unix)]
                if memory::peak_bytes(leader) > Some(CEILING_BYTES) {
                    use rustix::process::{Pid, Signal, kill_process_group};
                    Pid::from_raw(leader as i32).map(|it| kill_process_group(it, Signal::KILL));
                    return;
                }
            }
        });
        Self(Some((stop, thread)))
    }

    fn has_struck(&self) -> bool {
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
