//! The runtime and the deadline of one fetch.

use std::io;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};
use tokio::time::{Instant, timeout_at};

use super::FetchError;

/// Runs the steps of one fetch against one deadline. Dropping it closes the fetch's sockets.
pub(super) struct Session {
    /// Only `drop` takes it.
    runtime: Option<Runtime>,
    deadline: Instant,
}

impl Session {
    pub(super) fn start(limit: Duration) -> io::Result<Self> {
        Ok(Self {
            runtime: Some(Builder::new_current_thread().enable_all().build()?),
            deadline: Instant::now() + limit,
        })
    }

    pub(super) fn run<T>(&self, step: impl Future<Output = T>) -> Result<T, FetchError> {
        // `timeout_at` lets a ready future through, and a fast server keeps it ready.
        match &self.runtime {
            Some(runtime) if Instant::now() < self.deadline => runtime
                .block_on(async { timeout_at(self.deadline, step).await })
                .map_err(|_| FetchError::TimedOut),
            _ => Err(FetchError::TimedOut),
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // The system's resolver cannot be interrupted, and a plain drop would wait for it.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}
