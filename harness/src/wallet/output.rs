//! An adapter's log: its end is shown with a failure, and a listener may read all of it.

use std::collections::VecDeque;
use std::io;
use std::process::ChildStderr;
use std::sync::Arc;

use super::hints::MisplacedAnswer;

const TAIL_BYTES: usize = 4096;
const TAIL_LINES: usize = 20;

/// How much log is gathered before the listener gets it unasked.
const BATCH_BYTES: usize = 4 << 20;

/// Something that reads what a wallet writes.
pub(crate) type Listener = Arc<dyn Fn(Output, &[u8]) + Send + Sync>;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Output {
    Answer,
    Log,
}

#[derive(Default)]
pub(crate) struct Log {
    /// The bytes logged since the present request.
    pub(super) written: usize,
    pub(super) listener: Option<Listener>,
    /// The latest line on stdout that was nearly an answer.
    pub(super) misplaced: Option<MisplacedAnswer>,
    tail: VecDeque<u8>,
    /// What the listener has not had yet.
    unread: Vec<u8>,
}

impl Log {
    pub(super) fn append(&mut self, bytes: &[u8]) {
        crate::trace::note("wallet's log", || bytes);
        self.written += bytes.len();
        self.tail
            .extend(&bytes[bytes.len().saturating_sub(TAIL_BYTES)..]);
        self.tail
            .drain(..self.tail.len().saturating_sub(TAIL_BYTES));
        if self.listener.is_some() {
            self.unread.extend(bytes);
        }
        if self.unread.len() > BATCH_BYTES {
            self.flush(false);
            self.flush(self.unread.len() > BATCH_BYTES);
        }
    }

    /// Gives the listener the whole lines, or with `all` an unfinished one too.
    pub(super) fn flush(&mut self, all: bool) {
        let lines = memchr::memrchr(b'\n', &self.unread).map_or(0, |it| it + 1);
        let end = if all { self.unread.len() } else { lines };
        if let Some(listener) = self.listener.as_ref().filter(|_| end > 0) {
            listener(Output::Log, &self.unread[..end]);
        }
        self.unread.drain(..end);
    }

    /// The last lines since the last call.
    pub(super) fn take_tail(&mut self) -> String {
        let tail = Vec::from(std::mem::take(&mut self.tail));
        let tail = String::from_utf8_lossy(&tail);
        let lines: Vec<_> = tail.lines().filter(|it| !it.trim().is_empty()).collect();
        lines[lines.len().saturating_sub(TAIL_LINES)..].join("\n")
    }
}

/// A second handle on a child's stderr, which tells whether its reader has caught up.
pub(super) struct Pipe(#[cfg(unix)] std::os::fd::OwnedFd);

#[cfg(unix)]
impl Pipe {
    pub(super) fn of(stderr: &ChildStderr) -> io::Result<Self> {
        std::os::fd::AsFd::as_fd(stderr)
            .try_clone_to_owned()
            .map(Self)
    }

    /// What was logged before an answer belongs to that request. The wait is short, since a child
    /// may log without end.
    pub(super) fn wait_until_read(&self) {
        for _ in 0..200 {
            if !rustix::io::ioctl_fionread(&self.0).is_ok_and(|unread| unread > 0) {
                return;
            }
            std::thread::sleep(std::time::Duration::from_micros(500));
        }
    }
}

#[cfg(not(unix))]
impl Pipe {
    pub(super) fn of(_: &ChildStderr) -> io::Result<Self> {
        Ok(Self())
    }

    pub(super) fn wait_until_read(&self) {}
}
