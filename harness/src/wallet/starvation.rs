//! The time that an adapter was ready to work and got no CPU. Only Linux tells.
//!
//! On a loaded machine a right wallet is slow, and that must not be called a hang.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

/// A wallet with many busy threads starves itself, and its case must still end.
const MAX_EXTRA_TIMEOUTS: u32 = 9;

#[derive(Default)]
pub(super) struct Starvation {
    /// How long each thread had waited when it was first seen, in nanoseconds.
    at_first: HashMap<PathBuf, u64>,
    /// The longest that one thread has waited since.
    longest: Duration,
}

impl Starvation {
    pub(super) fn observe(&mut self, processes: &BTreeSet<u32>) {
        let folders = processes
            .iter()
            .flat_map(|it| fs::read_dir(format!("/proc/{it}/task")));
        for thread in folders.flatten().flatten().map(|it| it.path()) {
            let times = fs::read_to_string(thread.join("schedstat")).unwrap_or_default();
            if let Some(Ok(waited)) = times.split(' ').nth(1).map(str::parse::<u64>) {
                let since = waited.saturating_sub(*self.at_first.entry(thread).or_insert(waited));
                self.longest = self.longest.max(Duration::from_nanos(since));
            }
        }
    }

    /// `timeout`, and the time that the adapter lost.
    pub(super) fn extend(&self, timeout: Duration) -> Duration {
        timeout + self.longest.min(timeout * MAX_EXTRA_TIMEOUTS)
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn waiting_for_a_cpu_extends_the_timeout_up_to_a_limit() {
        let cores = std::thread::available_parallelism().unwrap().get();
        let spin = |_| {
            Command::new("sh")
                .args(["-c", "while :; do :; done"])
                .spawn()
                .unwrap()
        };
        let children = Vec::from_iter((0..=cores).map(spin));
        let processes = children.iter().map(|it| it.id()).collect();
        let (mut starvation, timeout) = (Starvation::default(), Duration::from_millis(1));
        starvation.observe(&processes);
        let at_first = starvation.extend(timeout);
        for _ in 0..1000 {
            if starvation.longest > timeout * 20 {
                break;
            }
            std::thread::sleep(Duration::from_millis(10));
            starvation.observe(&processes);
        }
        for mut child in children {
            child.kill().and_then(|()| child.wait()).unwrap();
        }
        assert_eq!(
            (at_first, starvation.extend(timeout)),
            (timeout, timeout * 10)
        );
    }
}
