//! Repeats a failure on new copies of the wallet, as a replay will, and makes it as small as it can.

use std::time::{Duration, Instant};

use plan_conformance_harness::driver::Probe;

use super::failure::Failure;
use super::findings::Evidence;
use super::input::Input;
use super::stats::Stats;
use super::stream::{Schedule, Stream};

/// How long each of the two searches takes, at most. Only hangs and slow starts come near it.
const SEARCH_TIME: Duration = Duration::from_secs(20);
/// What a replay waits for a late signature, beyond the time that it took once.
const MARGIN: Duration = Duration::from_secs(1);
const NOT_REPEATED: &str = "a new copy of the wallet did not fail again, so the failure is intermittent and the replay may pass";

/// One input of a stream, which is made again when it is needed.
#[derive(Clone, Copy)]
pub(super) struct Draw<'a> {
    pub(super) stream: &'a Stream,
    pub(super) seed: u64,
    pub(super) index: u64,
}

pub(super) struct Investigation<'a, 'p> {
    probe: &'p mut Probe<'a>,
    schedule: &'a Schedule,
    stats: &'a Stats<'a>,
}

impl Draw<'_> {
    pub(super) fn input(self) -> Input {
        self.stream.input(self.seed, self.index)
    }

    pub(super) fn is(self, other: Self) -> bool {
        self.index == other.index && std::ptr::eq(self.stream, other.stream)
    }
}

impl<'a, 'p> Investigation<'a, 'p> {
    pub(super) fn new(
        probe: &'p mut Probe<'a>,
        schedule: &'a Schedule,
        stats: &'a Stats<'a>,
    ) -> Self {
        Self {
            probe,
            schedule,
            stats,
        }
    }

    /// `history` is what the copy got before. Gives `None` for a hang that does not come again,
    /// since a busy machine can cause one.
    pub(super) fn of(
        mut self,
        input: Input,
        failure: Failure,
        history: &[Draw<'_>],
    ) -> Option<Evidence> {
        match self.needed_history(&input, &failure, history) {
            Some(earlier) => Some(self.shrink(input, failure, &earlier)),
            None => (!failure.is_hang()).then(|| self.as_it_was(input, failure)),
        }
    }

    /// For a signature that came this long after its case began. The saved case waits for it.
    pub(super) fn of_late(mut self, input: Input, failure: Failure, delay: Duration) -> Evidence {
        let Input::Scenario(scenario) = input else {
            return self.as_it_was(input, failure);
        };
        let input = Input::Scenario(scenario.with_wait(delay + MARGIN));
        let Some(again) = self.attempt_after(&[], &input) else {
            return self.as_it_was(input, failure);
        };
        let mut evidence = self.shrink(input, again, &[]);
        evidence.failure.result.id = failure.result.id;
        evidence
    }

    fn as_it_was(&self, input: Input, failure: Failure) -> Evidence {
        let note = if self.stats.is_interrupted() {
            "the run was interrupted before this was tried again"
        } else {
            NOT_REPEATED
        };
        Evidence {
            input,
            earlier: Vec::new(),
            failure,
            note,
        }
    }

    /// The few inputs of `history` after which the failure comes again. Most often there are none.
    fn needed_history<'d>(
        &mut self,
        input: &Input,
        failure: &Failure,
        history: &[Draw<'d>],
    ) -> Option<Vec<Draw<'d>>> {
        let mut repeats = |earlier: &[Draw<'_>]| {
            self.attempt_after(earlier, input)
                .is_some_and(|it| it.is_like(failure))
        };
        if repeats(&[]) {
            return Some(Vec::new());
        }
        let deadline = Instant::now() + SEARCH_TIME;
        let longer = |&count: &usize| (count < history.len()).then(|| history.len().min(4 * count));
        let counts = std::iter::successors((!history.is_empty()).then_some(1), longer);
        let mut tails = counts
            .take_while(|_| Instant::now() < deadline)
            .map(|it| &history[history.len() - it..]);
        let mut needed = tails.find(|it| repeats(it))?.to_vec();
        let mut width = needed.len();
        while width > 1 {
            width = width.div_ceil(2);
            let mut start = 0;
            while start < needed.len() && Instant::now() < deadline {
                let rest = [&needed[..start], &needed[needed.len().min(start + width)..]].concat();
                match repeats(&rest) {
                    true => needed = rest,
                    false => start += width,
                }
            }
        }
        Some(needed)
    }

    fn shrink(&mut self, input: Input, failure: Failure, earlier: &[Draw<'_>]) -> Evidence {
        let mut smallest = failure.clone();
        let shrunk = input
            .clone()
            .shrink(Instant::now() + SEARCH_TIME, |candidate| {
                // To start a copy for each try would leave time for few.
                let again = match earlier {
                    [] => self.attempt(&candidate),
                    _ => self.attempt_after(earlier, &candidate),
                };
                again
                    .filter(|it| it.is_like(&failure))
                    .map(|it| smallest = it)
                    .is_some()
            });
        // The tries were not all on new copies, so the last may have failed because of another.
        let holds = failure.is_hang()
            || self
                .attempt_after(earlier, &shrunk)
                .is_some_and(|it| it.is_like(&failure))
            || self.stats.is_interrupted();
        let (input, failure) = if holds {
            (shrunk, smallest)
        } else {
            (input, failure)
        };
        self.probe.restart();
        Evidence {
            input,
            earlier: earlier.iter().map(|it| it.input()).collect(),
            failure,
            note: "",
        }
    }

    fn attempt_after(&mut self, earlier: &[Draw<'_>], input: &Input) -> Option<Failure> {
        self.probe.restart();
        for draw in earlier {
            self.attempt(&draw.input());
        }
        self.attempt(input)
    }

    fn attempt(&mut self, input: &Input) -> Option<Failure> {
        if self.stats.is_interrupted() || !self.schedule.admits(input) {
            return None;
        }
        // An adapter or a node that no longer starts ends the run at its next input.
        let failure = input.attempt(self.probe, |_| {}).ok().flatten();
        failure.filter(|_| !self.stats.is_interrupted())
    }
}
