//! Ends the watch, charges what arrived late to its case, and makes the report.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::thread;
use std::time::Duration;

use plan_conformance_cases::{Case, Profile, SUITE_VERSION};
use plan_conformance_reports::{self as reports, CaseResult, Report, Shard, Status, inert};

use super::options::LATE_WAIT;
use super::result;
use super::runner::Runner;
use crate::interrupt;
use crate::judge::harm;
use crate::outcome::Finding;
use crate::wallet::client::cache_time;
use crate::wallet::hints;

/// The cases that the user chose, before any split into shards.
pub struct Scope<'a> {
    /// The cases.
    pub selected: &'a [&'a Case],
    /// Whether they are only a part of what the command could have run.
    pub is_filtered: bool,
    /// The part of them that this run has.
    pub shard: Option<Shard>,
}

impl Runner {
    /// The report of the run. `on_late` is told of each result that changed after its case ended.
    pub fn finish(
        &self,
        mut cases: Vec<CaseResult>,
        scope: &Scope<'_>,
        mut on_late: impl FnMut(&CaseResult),
    ) -> Report {
        let (mut late, mut untraced) = self.end_watch();
        let positions: HashMap<_, _> = cases.iter().map(|it| it.id.clone()).zip(0..).collect();
        for (id, twin, mut finding) in self.twin_harm.lock().drain(..) {
            // Harm that the twin does by itself is reported once, as the twin's.
            if positions
                .get(&twin)
                .is_none_or(|&it: &usize| cases[it].harm != finding.harm)
            {
                finding.observed = format!("then, in its twin {twin}: {}", finding.observed);
                late.push((id, finding));
            }
        }
        for (id, finding) in late {
            match positions.get(&id) {
                Some(&position) => {
                    let amended = self.amend(&id, finding);
                    if amended != cases[position] {
                        on_late(&amended);
                        cases[position] = amended;
                    }
                }
                // A twin that the run did not select.
                None => untraced.extend(finding.harm.map(|_| finding)),
            }
        }

        let identity = &self.claims.identity;
        let short = |text: &str| text.chars().take(200).collect::<String>();
        let mut wallet = reports::Wallet::new(short(&identity.name), short(&identity.version));
        let mut remarks = Vec::new();
        for (profile, sentence) in self.claims.partial_profiles() {
            if scope.selected.iter().any(|it| it.profile() == profile) {
                wallet.partial_profiles.push(profile.name().into());
                remarks.push(sentence);
            }
        }
        remarks.extend(self.remarks());
        if self.environment.place.inside && lacks_a_service(&cases) {
            remarks.push(hints::NAMESPACE.into());
        }
        remarks.extend(self.known_failures.review(&mut cases));
        let mut report = Report::new(wallet, cases, scope.is_filtered || scope.shard.is_some());
        report.untraced = self.untraced_results(untraced);
        report.untraced.iter().for_each(on_late);
        report.remarks = remarks;
        report.suite_version = SUITE_VERSION.into();
        report.network = self.environment.place.mode_name().into();
        report.anvil_version = (self.environment.chains.as_ref()).map(|it| it.version().into());
        report.stopped = self.stopped().map(Into::into);
        report.shard = scope.shard;
        if scope.is_filtered && !self.options.sources.no_builtin {
            report.whole_profiles = self.whole_profiles(scope.selected);
        }
        self.options.record(&mut report);
        report.state_verdicts();
        report
    }

    /// Waits for late arrivals. Gives the findings of cases, and the harm that belongs to none.
    fn end_watch(&self) -> (Vec<(String, Finding)>, Vec<Finding>) {
        let environment = &self.environment;
        while !interrupt::is_requested() {
            match environment.watch.time_left(self.options.late_wait()) {
                Duration::ZERO => break,
                left => thread::sleep(left.min(Duration::from_millis(50))),
            }
        }
        // A wallet may do its last work when its stdin closes.
        self.pool.close_idle();
        let connections = environment
            .producer
            .iter()
            .flat_map(|it| it.untraced().unwrap_or_default());
        let mut untraced = std::mem::take(&mut *self.untraced.lock());
        untraced.extend(
            BTreeSet::from_iter(connections)
                .iter()
                .filter_map(harm::of_connection),
        );
        let mut late = environment.watch.late_findings(environment.chains.as_ref());
        late.extend(
            environment
                .chains
                .iter()
                .flat_map(|it| it.late_findings(Duration::MAX)),
        );
        (late, untraced)
    }

    /// The result of the case `id`, with a late finding added.
    fn amend(&self, id: &str, finding: Finding) -> CaseResult {
        let case = self
            .corpus
            .get(id)
            .expect("only cases of the corpus are played");
        let mut history = self.history.lock();
        let (played, log) = history.get_mut(id).expect("every result has its history");
        // Without harm, a late finding adds nothing to a failure or a skip.
        if finding.harm.is_some() || played.end.is_ok() {
            played.end = harm::add(played.end.clone(), Some(finding));
        }
        let mut result = result::of(case, &self.options, played, log);
        result.explain(self.corpus);
        self.known_failures.mark(&mut result);
        result
    }

    /// One entry for each kind of harm, which names the first few things that were seen.
    fn untraced_results(&self, findings: Vec<Finding>) -> Vec<CaseResult> {
        let kinds = BTreeSet::from_iter(findings.iter().map(|it| it.harm));
        let entry = |kind| {
            let own = || findings.iter().filter(move |it| it.harm == kind);
            let seen = BTreeSet::from_iter(own().map(|it| &*it.observed));
            let mut observed = Vec::from_iter(seen.iter().copied().take(5)).join("; ");
            if seen.len() > 5 {
                observed += &format!("; and {} more", seen.len() - 5);
            }
            let mut result = result::untraced(Finding {
                observed,
                ..own().next()?.clone()
            });
            self.known_failures.mark(&mut result);
            Some(result)
        };
        kinds.into_iter().filter_map(entry).collect()
    }

    fn remarks(&self) -> Vec<String> {
        let unknown = self
            .claimed()
            .iter()
            .filter(|it| it.parse::<Profile>().is_err());
        let named = |name: &String| {
            format!(
                "The wallet claims `{}`, which is not a profile of this suite.",
                inert(name, 40)
            )
        };
        let mut remarks = Vec::from_iter(unknown.take(10).map(named));
        if self.pool.is_single() && self.options.jobs() > 1 {
            remarks.push("A second copy of the adapter did not start, so the run went on with one at a time.".into());
        }
        let wait = self.options.late_wait();
        if wait < LATE_WAIT && self.environment.watch.has_cases() {
            remarks.push(format!(
                "The watch for late arrivals was cut to {} s.",
                wait.as_secs_f64()
            ));
        }
        if let pause @ 1.. = cache_time(&self.claims.identity).as_millis() {
            remarks.push(format!(
                "The wallet keeps the node's answers, so it got {pause} ms between two sends."
            ));
        }
        let own = self.claims.identity.remarks.iter().flatten().take(10);
        remarks.extend(own.map(|it| format!("The adapter says: {}", inert(it, 480))));
        remarks
    }

    /// The profiles of which every case that the standard covers was selected.
    fn whole_profiles(&self, selected: &[&Case]) -> Vec<String> {
        let ids: HashSet<_> = selected.iter().map(|it| it.id()).collect();
        let is_left_out =
            |it: &&Case| it.level(self.options.standard).is_some() && !ids.contains(it.id());
        let partial: HashSet<_> = self
            .corpus
            .cases()
            .iter()
            .filter(is_left_out)
            .map(Case::profile)
            .collect();
        let profiles = BTreeSet::from_iter(selected.iter().map(|it| it.profile()));
        profiles
            .into_iter()
            .filter(|it| !partial.contains(it))
            .map(|it| it.name().into())
            .collect()
    }
}

/// Whether nothing worked, and the adapter told of a connection that it could not make.
fn lacks_a_service(cases: &[CaseResult]) -> bool {
    let mut details = cases.iter().filter_map(|it| it.detail.as_ref());
    cases
        .iter()
        .all(|it| it.status != Status::Pass || it.observed.as_deref() == Some("refused"))
        && details.any(|it| hints::tells_of_no_connection(&format!("{} {}", it.observed, it.log)))
}
