//! Runs many cases at once.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use plan_conformance_cases::Case;
use plan_conformance_reports::CaseResult;

use super::runner::Runner;

const MAX_SLOW_AT_ONCE: usize = 8;

/// Slow and large cases have queues of their own, so that no quick case waits behind one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Queue {
    Slow,
    Large,
    Quick,
}

impl Runner {
    /// Runs `cases`, tells `on_result` of each as it ends, and gives the results in order.
    pub fn run_all(
        &self,
        cases: &[&Case],
        mut on_result: impl FnMut(&CaseResult),
    ) -> Vec<CaseResult> {
        let jobs = self.options.jobs();
        let queue_of = |case: &Case| match case {
            _ if jobs == 1 => Queue::Quick,
            _ if case.is_slow() => Queue::Slow,
            _ if case.is_large() => Queue::Large,
            _ => Queue::Quick,
        };
        let threads = [
            (Queue::Slow, MAX_SLOW_AT_ONCE),
            (Queue::Large, 1),
            (Queue::Quick, jobs),
        ];
        let queues = threads.map(|(queue, threads)| {
            let positions = (0..cases.len()).filter(|&it| queue_of(cases[it]) == queue);
            (threads, Vec::from_iter(positions), AtomicUsize::new(0))
        });
        let mut results = vec![CaseResult::default(); cases.len()];
        thread::scope(|scope| {
            let (done, finished) = mpsc::channel();
            for (threads, queue, next) in &queues {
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
}
