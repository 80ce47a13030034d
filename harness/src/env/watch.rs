//! Watches the hosts of each case until the run ends, so that what arrives late is still seen.

use std::time::{Duration, Instant};

use parking_lot::Mutex;
use plan_conformance_cases::format::Witness;
use plan_conformance_mock_producer::EndedHosts;

use crate::anvil::Chains;
use crate::judge::evidence::Evidence;
use crate::judge::{harm, witness};
use crate::outcome::Finding;

#[derive(Default)]
pub(crate) struct Watch {
    ended: Mutex<Vec<EndedCase>>,
    /// When the last case ended that had hosts or a key.
    last_end: Mutex<Option<Instant>>,
}

pub(super) struct EndedCase {
    pub(super) id: String,
    pub(super) hosts: EndedHosts,
    pub(super) witnesses: Vec<Witness>,
    /// The case's secrets, with no traffic yet.
    pub(super) evidence: Evidence,
}

impl Watch {
    /// Notes the end of a case that had hosts or a key, and keeps its hosts if it had any.
    pub(super) fn add(&self, ended: Option<EndedCase>) {
        self.ended.lock().extend(ended);
        *self.last_end.lock() = Some(Instant::now());
    }

    pub(crate) fn has_cases(&self) -> bool {
        self.last_end.lock().is_some()
    }

    /// How much of `wait` has not yet passed since the last such case.
    pub(crate) fn time_left(&self, wait: Duration) -> Duration {
        let last_end = *self.last_end.lock();
        last_end.map_or(Duration::ZERO, |it| wait.saturating_sub(it.elapsed()))
    }

    /// A finding for each case whose hosts saw something forbidden after it was judged. What
    /// is signed in their requests goes to the keys' watch in `chains`.
    pub(crate) fn late_findings(&self, chains: Option<&Chains>) -> Vec<(String, Finding)> {
        let judge = |mut case: EndedCase| {
            case.evidence.traffic = case.hosts.take_traffic();
            chains.inspect(|it| it.read_requests(&case.evidence.traffic.requests));
            let breach = || witness::judge(&case.witnesses, &case.evidence, &[]).err();
            let mut finding = harm::of_traffic(&case.evidence).or_else(breach)?;
            finding.observed = format!("after it had answered, the wallet {}", finding.observed);
            Some((case.id, finding))
        };
        self.ended.lock().drain(..).filter_map(judge).collect()
    }
}
