//! One copy of the wallet, and the streams of inputs that it gets.

use std::collections::{HashSet, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use plan_conformance_harness::driver::{Fault, Fuzzed, Probe, RunError};

use super::failure::Failure;
use super::findings::Findings;
use super::input::Input;
use super::investigation::{Draw, Investigation};
use super::stats::{Stats, Tally};
use super::stream::{Schedule, Stream};

/// How many of a copy's last inputs a finding may depend on.
const HISTORY: usize = 4096;
const BETWEEN_LATE_CHECKS: Duration = Duration::from_millis(250);

/// What the workers of a run have in common.
pub(super) struct Shared<'a> {
    seed: u64,
    wallet: &'a Fuzzed,
    schedule: &'a Schedule,
    stats: &'a Stats<'a>,
    findings: &'a Findings<'a>,
    /// The cases whose keys are still watched, each with its start and its id.
    watched: Mutex<VecDeque<(Instant, String, Draw<'a>)>>,
}

pub(super) struct Worker<'a, 's> {
    streams: &'a [Stream],
    probe: Probe<'a>,
    shared: &'s Shared<'a>,
    /// What the present copy has been given.
    history: VecDeque<Draw<'a>>,
    /// Each of these would cost a whole time-out again.
    hanging_twists: HashSet<&'static str>,
    lax_twists: HashSet<&'static str>,
}

impl<'a> Shared<'a> {
    pub(super) fn new(
        seed: u64,
        wallet: &'a Fuzzed,
        schedule: &'a Schedule,
        stats: &'a Stats<'a>,
        findings: &'a Findings<'a>,
    ) -> Self {
        Self {
            seed,
            wallet,
            schedule,
            stats,
            findings,
            watched: Mutex::default(),
        }
    }

    fn watched(&self) -> MutexGuard<'_, VecDeque<(Instant, String, Draw<'a>)>> {
        self.watched.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<'a, 's> Worker<'a, 's> {
    pub(super) fn new(streams: &'a [Stream], probe: Probe<'a>, shared: &'s Shared<'a>) -> Self {
        Self {
            streams,
            probe,
            shared,
            history: VecDeque::new(),
            hanging_twists: HashSet::new(),
            lax_twists: HashSet::new(),
        }
    }

    pub(super) fn run(mut self) -> Result<(), RunError> {
        // For each stream: the time that it has had, divided by its share, and its next index.
        let mut turns = vec![(Duration::ZERO, 0); self.streams.len()];
        let mut late_check = Instant::now();
        while let Some((turn, stream)) = turns.iter_mut().zip(self.streams).min_by_key(|it| it.0.0)
            && !self.shared.stats.is_over()
        {
            let start = Instant::now();
            let draw = Draw {
                stream,
                seed: self.shared.seed,
                index: turn.1,
            };
            let failed = self.try_input(draw)?;
            *turn = (turn.0 + start.elapsed() / stream.share, turn.1 + 1);
            if let Some((input, failure)) = failed {
                let forms = self.other_forms(&input, &failure);
                self.follow_up(draw, input, failure)?;
                for form in forms {
                    if let Some(failure) = form
                        .attempt(&mut self.probe, |_| {})?
                        .filter(|it| it.is_leniency)
                    {
                        self.follow_up(draw, form, failure)?;
                    }
                }
            }
            if start > late_check {
                late_check = start + BETWEEN_LATE_CHECKS;
                self.check_late()?;
            }
        }
        Ok(())
    }

    fn try_input(&mut self, draw: Draw<'a>) -> Result<Option<(Input, Failure)>, RunError> {
        let (input, shared) = (draw.input(), self.shared);
        let would_hang = !self.hanging_twists.is_empty()
            && input
                .twist()
                .is_some_and(|it| self.hanging_twists.contains(it));
        if would_hang || !shared.schedule.admits(&input) {
            return Ok(None);
        } else if self.probe.is_stopped() {
            self.history.clear();
        } else if self.history.len() > HISTORY {
            self.history.pop_front();
        }
        self.history.push_back(draw);
        let watch = |id: &str| {
            shared
                .watched()
                .push_back((Instant::now(), id.into(), draw))
        };
        let failure = input.attempt(&mut self.probe, watch)?;
        shared.stats.count(draw.stream.tally, 1);
        if let Input::Scenario(scenario) = &input {
            shared.stats.count(Tally::Steps, scenario.step_count());
        }
        // An interruption cuts the answer off, which is not the wallet's fault.
        Ok(failure
            .filter(|_| !shared.stats.is_interrupted())
            .map(|it| (input, it)))
    }

    /// A wallet that accepts one form of a twist gets them all, once. Each is rarely drawn, and a
    /// list that lacked one would call it new tomorrow.
    fn other_forms(&mut self, input: &Input, failure: &Failure) -> Vec<Input> {
        match input {
            Input::Recipe(it) if failure.is_leniency && self.lax_twists.insert(it.twist()) => {
                it.in_every_form().into_iter().map(Input::from).collect()
            }
            _ => Vec::new(),
        }
    }

    fn follow_up(
        &mut self,
        draw: Draw<'a>,
        mut input: Input,
        mut failure: Failure,
    ) -> Result<(), RunError> {
        let mut earlier = self.history.len() - 1;
        // A fault that the valid document shows too would else be a finding under every twist.
        if let Input::Recipe(recipe) = &input
            && !failure.is_leniency
            && !failure.is_hang()
        {
            let plain = Input::from(recipe.untwisted());
            let again = plain.attempt(&mut self.probe, |_| {})?;
            if let Some(again) = again.filter(|it| it.cause == failure.cause) {
                (input, failure, earlier) = (plain, again, earlier + 1);
            }
        }
        // What comes late from a case that has failed adds nothing.
        self.shared.watched().retain(|it| !it.2.is(draw));
        let hanging = input.twist().filter(|_| failure.is_hang());
        if self.shared.findings.is_new(&failure) {
            let history = Vec::from_iter(self.history.iter().copied().take(earlier));
            let Some(evidence) = self.investigation().of(input, failure.clone(), &history) else {
                self.shared.findings.withdraw(&failure);
                return Ok(());
            };
            self.shared.findings.record(evidence)?;
        }
        self.hanging_twists.extend(hanging);
        Ok(())
    }

    fn check_late(&mut self) -> Result<(), RunError> {
        for mut result in self.shared.wallet.late_failures() {
            let case = self
                .shared
                .watched()
                .iter()
                .find(|it| it.1 == result.id)
                .cloned();
            let Some((start, id, draw)) = case else {
                continue;
            };
            result.profile = id.split('/').next().unwrap_or_default().into();
            result.rule = "execute.history".into();
            let failure = Failure::of_case(
                None,
                Fault {
                    result,
                    breakdown: None,
                },
            );
            if self.shared.findings.is_new(&failure) {
                let evidence = self
                    .investigation()
                    .of_late(draw.input(), failure, start.elapsed());
                self.shared.findings.record(evidence)?;
            }
        }
        self.shared
            .watched()
            .retain(|it| it.0.elapsed() < 2 * Fuzzed::WATCH);
        Ok(())
    }

    fn investigation(&mut self) -> Investigation<'a, '_> {
        Investigation::new(&mut self.probe, self.shared.schedule, self.shared.stats)
    }
}
