//! An adapter's process: lines in, lines out, and never a wait without end.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use plan_conformance_adapter::MAX_LINE_BYTES;

use super::hints::MisplacedAnswer;
use super::memory::{self, MARK, Usage};
use super::output::{Listener, Log, Pipe};
use super::starvation::Starvation;
use crate::interrupt;
use crate::outcome::{AdapterError, Breakdown};
use crate::process::{self, ProcessGroup};

const MAX_LOG_BYTES: usize = 256 << 20;
const POLL: Duration = Duration::from_millis(50);
/// How often memory is measured. Each look reads all of `/proc`.
const MEMORY_PERIOD: Duration = Duration::from_millis(100);
/// How long a process gets to exit once one of its pipes has closed, and to give an answer once it
/// has logged it.
const GRACE: Duration = Duration::from_secs(2);
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(crate) struct Child {
    group: ProcessGroup,
    requests: Option<Sender<Vec<u8>>>,
    answers: Receiver<Result<Vec<u8>, AdapterError>>,
    log: Arc<Mutex<Log>>,
    stderr: Pipe,
    stderr_reader: JoinHandle<()>,
    /// Its value of [`MARK`].
    mark: String,
    memory_limit_bytes: u64,
    /// The highest peak measured so far. A process that has ended no longer shows its own.
    peak_bytes: u64,
}

impl Child {
    pub(crate) fn spawn(command: &mut Command, memory_limit_bytes: u64) -> io::Result<Self> {
        static STARTED: AtomicU64 = AtomicU64::new(0);

        let number = STARTED.fetch_add(1, Ordering::Relaxed);
        // Process ids repeat from one namespace to the next, and the time does not.
        let mark = format!(
            "{:?}-{number}",
            std::time::UNIX_EPOCH.elapsed().unwrap_or_default()
        );
        command
            .env(MARK, &mark)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut group = ProcessGroup::spawn(command)?;
        let process = &mut group.process;
        let pipes = (
            process.stdin.take(),
            process.stdout.take(),
            process.stderr.take(),
        );
        let (Some(mut stdin), Some(stdout), Some(mut stderr)) = pipes else {
            unreachable!("all three are piped");
        };

        // A thread of its own, since a child that does not read would block the write.
        let (requests, to_write) = mpsc::channel::<Vec<u8>>();
        thread::spawn(move || to_write.iter().try_for_each(|line| stdin.write_all(&line)));
        let log = Arc::<Mutex<Log>>::default();
        let (to_caller, answers) = mpsc::sync_channel(0);
        let (stdout_log, stderr_log) = (Arc::clone(&log), Arc::clone(&log));
        thread::spawn(move || read_answers(stdout, &to_caller, &stdout_log));
        let pipe = Pipe::of(&stderr)?;
        let stderr_reader = thread::spawn(move || {
            let mut block = [0; 8192];
            while let Ok(length @ 1..) = stderr.read(&mut block) {
                stderr_log.lock().append(&block[..length]);
            }
        });
        Ok(Self {
            group,
            requests: Some(requests),
            answers,
            log,
            stderr: pipe,
            stderr_reader,
            mark,
            memory_limit_bytes,
            peak_bytes: 0,
        })
    }

    /// The peak resident memory of the adapter with all its descendants, if the system tells.
    pub(crate) fn peak_memory_bytes(&mut self) -> io::Result<Option<u64>> {
        Ok(self.measure()?.map(|_| self.peak_bytes))
    }

    fn measure(&mut self) -> io::Result<Option<Usage>> {
        let usage = memory::usage(self.group.process.id(), &self.mark)?;
        self.peak_bytes = usage
            .iter()
            .map(|it| it.peak_bytes)
            .fold(self.peak_bytes, u64::max);
        Ok(usage)
    }

    /// Writes the request `id`, and waits for the next line that starts with `{`.
    pub(crate) fn exchange(
        &mut self,
        id: u64,
        line: Vec<u8>,
        timeout: Duration,
    ) -> Result<Vec<u8>, AdapterError> {
        self.log.lock().written = 0;
        // If the write fails the child is gone, which the wait below finds out.
        let _ = self.requests.as_ref().map(|it| it.send(line));
        let start = Instant::now();
        let (mut exited_at, mut measured_at) = (None, None::<Instant>);
        let mut starvation = Starvation::default();
        loop {
            match self.answers.recv_timeout(POLL) {
                Ok(answer) => return answer,
                Err(RecvTimeoutError::Disconnected) => return Err(self.wait_for_exit()),
                Err(RecvTimeoutError::Timeout) => {}
            }
            let mut usage = None;
            if measured_at.is_none_or(|it| it.elapsed() > MEMORY_PERIOD) {
                measured_at = Some(Instant::now());
                usage = self.measure().ok().flatten();
                usage
                    .iter()
                    .for_each(|it| starvation.observe(&it.processes));
            }
            // A grandchild can hold the pipe open after the child has gone.
            if exited_at.is_none() && matches!(self.group.process.try_wait(), Ok(Some(_))) {
                exited_at = Some(Instant::now());
            }

            let misplaced = self.log.lock().misplaced.clone();
            let misplaced = misplaced
                .filter(|it| it.id == id && it.seen_at.elapsed() > starvation.extend(GRACE));

            let (kind, detail) = if interrupt::is_requested() {
                (Breakdown::Error, "the run was interrupted".into())
            } else if usage.is_some_and(|it| it.resident_bytes > self.memory_limit_bytes) {
                self.kill_descendants();
                let limit = self.memory_limit_bytes >> 20;
                (
                    Breakdown::Memory,
                    format!("the adapter took more than {limit} MiB of memory (--memory-limit)"),
                )
            } else if exited_at.is_some_and(|it| it.elapsed() > GRACE) {
                return Err(self.wait_for_exit());
            } else if self.log.lock().written > MAX_LOG_BYTES {
                (
                    Breakdown::Garbage,
                    "the adapter wrote over 256 MiB of log".into(),
                )
            } else if let Some(answer) = misplaced {
                (Breakdown::Garbage, answer.describe())
            } else if start.elapsed() > starvation.extend(timeout) {
                let did = match self.log.lock().written {
                    0 => "was silent",
                    _ => "wrote only log",
                };
                (
                    Breakdown::TimedOut,
                    format!("the adapter {did} for {timeout:?}"),
                )
            } else {
                continue;
            };
            return Err(AdapterError::new(kind, detail));
        }
    }

    /// The end of what the child has logged since the last call.
    pub(crate) fn take_log(&self) -> String {
        self.flush_log();
        self.log.lock().take_tail()
    }

    /// From now on, `listener` gets the whole log.
    pub(crate) fn report_log_to(&self, listener: &Listener) {
        self.log.lock().listener = Some(Arc::clone(listener));
    }

    /// Gives the listener all that the child has logged so far.
    pub(crate) fn flush_log(&self) {
        if self.log.lock().listener.is_some() {
            self.stderr.wait_until_read();
            self.log.lock().flush(false);
        }
    }

    /// Closes stdin, and gives the child a moment to exit by itself.
    pub(crate) fn close(mut self) {
        self.requests = None;
        self.wait_for_exit();
    }

    fn kill_descendants(&mut self) {
        let usage = self.measure().ok().flatten().unwrap_or_default();
        usage.processes.into_iter().for_each(process::kill);
    }

    fn wait_for_exit(&mut self) -> AdapterError {
        let start = Instant::now();
        loop {
            let status = self.group.process.try_wait().ok().flatten();
            // The end of its stderr says why it ended.
            if start.elapsed() > GRACE || (status.is_some() && self.stderr_reader.is_finished()) {
                let ended = status.map(|it| format!("the adapter ended ({it})"));
                let detail = ended.unwrap_or_else(|| "the adapter closed its stdout".into());
                return AdapterError::new(Breakdown::Crashed, detail);
            }
            thread::sleep(Duration::from_millis(1));
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill_descendants();
        self.flush_log();
        self.log.lock().flush(true);
    }
}

pub(crate) fn read_answers(
    stdout: impl Read,
    answers: &SyncSender<Result<Vec<u8>, AdapterError>>,
    log: &Mutex<Log>,
) {
    let mut stdout = BufReader::with_capacity(64 << 10, stdout);
    loop {
        let mut line = Vec::new();
        let limit = MAX_LINE_BYTES as u64 + 1;
        let Ok(1..) = stdout.by_ref().take(limit).read_until(b'\n', &mut line) else {
            return;
        };
        let answer = if line.len() > MAX_LINE_BYTES && !line.ends_with(b"\n") {
            Err(AdapterError::new(
                Breakdown::Garbage,
                "the adapter wrote a line of over 64 MiB",
            ))
        } else if line.starts_with(b"{") {
            Ok(line)
        } else if let Some(rest @ [b'{', ..]) = line.strip_prefix(BYTE_ORDER_MARK) {
            // Some runtimes start a stream of UTF-8 with it.
            Ok(rest.to_vec())
        } else {
            let misplaced = MisplacedAnswer::find(&line);
            let mut log = log.lock();
            log.misplaced = misplaced.or(log.misplaced.take());
            log.append(&line);
            continue;
        };
        if answers.send(answer).is_err() {
            return;
        }
    }
}
