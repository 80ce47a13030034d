//! Runs many cases at once, and says what their results mean for the run.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use plan_conformance_cases::Case;
use plan_conformance_reports::{CaseResult, Report, Status, inert};

use crate::error::{AT_FAULT, COULD_NOT_RUN, RunError, SUCCESS};
use crate::interrupt;
use crate::run::known_failures;
use crate::run::runner::Runner;

const MAX_SLOW_AT_ONCE: usize = 8;

impl Runner {
    /// Runs `cases`, tells `on_result` of each as it ends, and gives the results in order.
    pub fn run_all(
        &self,
        cases: &[&Case],
        mut on_result: impl FnMut(&CaseResult),
    ) -> Vec<CaseResult> {
        // Slow and large cases have lanes of their own, so that no quick case waits behind one.
        let mut lanes = [MAX_SLOW_AT_ONCE, 1, self.options.jobs()]
            .map(|threads| (threads, Vec::new(), AtomicUsize::new(0)));
        for (position, case) in cases.iter().enumerate() {
            let special = [case.is_slow(), case.is_large()].iter().position(|&it| it);
            let lane = special.filter(|_| self.options.jobs() > 1).unwrap_or(2);
            lanes[lane].1.push(position);
        }
        let mut results = vec![CaseResult::default(); cases.len()];
        thread::scope(|scope| {
            let (done, finished) = mpsc::channel();
            for (threads, queue, next) in &lanes {
                for done in vec![done.clone(); queue.len().min(*threads)] {
                    scope.spawn(move || {
                        while let Some(&position) = queue.get(next.fetch_add(1, Ordering::Relaxed))
                        {
                            let _ = done.send((position, self.run_case(cases[position])));
                        }
                    });
                }
            }
            drop(done);
            for (position, result) in finished {
                on_result(&result);
                results[position] = result;
            }
        });
        results
    }

    /// How many threads keep the runner busy on `cases`.
    pub(crate) fn threads_for(&self, cases: &[&Case]) -> usize {
        let slow = cases.iter().filter(|it| it.is_slow()).count();
        self.options.jobs() + slow.min(MAX_SLOW_AT_ONCE)
    }

    /// Whether this result alone fails the run.
    pub(crate) fn fails_run(&self, result: &CaseResult) -> bool {
        self.counts(result) && result.known.is_none()
    }

    fn counts(&self, result: &CaseResult) -> bool {
        result.breaks_conformance() || (self.options.strict && result.is_failure())
    }

    /// Writes the files that are asked for, and gives the run's exit status.
    ///
    /// # Errors
    /// Fails if a file cannot be written, or if not one case was judged.
    pub fn conclude(&self, report: &Report) -> Result<u8, RunError> {
        let failed = |path: &Path, cause| {
            RunError::Setup(format!("cannot write {}: {cause}", path.display()))
        };
        if let Some(path) = &self.options.json {
            report.save(path).map_err(|cause| failed(path, cause))?;
        }
        if let Some(path) = &self.options.write_known_failures {
            let failures = report.cases.iter().filter(|it| self.counts(it));
            known_failures::write_start(path, failures).map_err(|cause| failed(path, cause))?;
        }
        let stale = self.known_failures.stale(&report.cases);
        stale.iter().for_each(|it| eprintln!("error: {it}"));
        let fails = !stale.is_empty() || report.cases.iter().any(|it| self.fails_run(it));
        let any = |status| report.cases.iter().any(|it| it.status == status);
        if interrupt::is_requested() || any(Status::Error) {
            Ok(COULD_NOT_RUN)
        } else if report.stopped.is_some() || fails {
            Ok(AT_FAULT)
        } else if report.cases.iter().all(|it| it.status == Status::Skip) {
            let claimed = inert(&self.claimed().join(", "), 200);
            Err(RunError::Setup(format!(
                "every selected case was skipped, so nothing was tested (the wallet claims: {claimed})"
            )))
        } else {
            Ok(SUCCESS)
        }
    }
}
