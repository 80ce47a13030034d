//! How much the workers have tried, when they stop, and how the user is told.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use plan_conformance_harness::driver::{Fuzzed, RunError, to_stderr};

use super::Fuzz;

const TICK: Duration = Duration::from_millis(100);
/// How often progress is a plain line, when stderr is not a terminal.
const SECONDS_PER_LINE: u64 = 10;

/// What is counted.
#[derive(Clone, Copy)]
pub(super) enum Tally {
    Small,
    Large,
    Decoders,
    Validators,
    Scenarios,
    /// Of all scenarios together.
    Steps,
    Findings,
}

pub(super) struct Stats<'a> {
    settings: &'a Fuzz,
    wallet: &'a Fuzzed,
    start: Instant,
    deadline: Instant,
    is_stopped: AtomicBool,
    /// By [`Tally`].
    counts: [AtomicU64; 7],
    bar: ProgressBar,
}

impl<'a> Stats<'a> {
    pub(super) fn new(settings: &'a Fuzz, wallet: &'a Fuzzed) -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} s  {msg}");
        let start = Instant::now();
        Self {
            settings,
            wallet,
            start,
            deadline: start + Duration::from_secs(settings.seconds.into()),
            is_stopped: AtomicBool::new(false),
            counts: Default::default(),
            bar: ProgressBar::new(settings.seconds.into())
                .with_style(style.expect("the template is valid")),
        }
    }

    pub(super) fn is_interrupted(&self) -> bool {
        self.wallet.is_interrupted()
    }

    pub(super) fn is_over(&self) -> bool {
        self.is_stopped.load(Relaxed) || self.is_interrupted() || Instant::now() > self.deadline
    }

    pub(super) fn stop(&self) {
        self.is_stopped.store(true, Relaxed);
    }

    pub(super) fn count(&self, tally: Tally, count: usize) {
        self.counts[tally as usize].fetch_add(count as u64, Relaxed);
    }

    pub(super) fn count_finding(&self) {
        self.count(Tally::Findings, 1);
        if self.get(Tally::Findings) >= self.settings.max_findings.into() {
            self.stop();
        }
    }

    pub(super) fn has_findings(&self) -> bool {
        self.get(Tally::Findings) > 0
    }

    pub(super) fn print(&self, text: String) -> Result<(), RunError> {
        self.bar.suspend(|| crate::print(text))
    }

    pub(super) fn show_progress_until(&self, is_done: impl Fn() -> bool) {
        let mut next_line = SECONDS_PER_LINE;
        while !is_done() {
            thread::sleep(TICK);
            let seconds = self.start.elapsed().as_secs();
            self.bar.set_position(seconds);
            self.bar.set_message(self.counts());
            if self.bar.is_hidden() && seconds >= next_line && !self.is_over() {
                to_stderr(format!(
                    "{seconds}/{} s: {}",
                    self.settings.seconds,
                    self.counts()
                ));
                next_line += SECONDS_PER_LINE;
            }
        }
        self.bar.finish_and_clear();
    }

    pub(super) fn summary(&self, seed: u64) -> String {
        format!("\nSeed {seed}: {}\n", self.counts())
    }

    fn counts(&self) -> String {
        let seconds = self
            .deadline
            .min(Instant::now())
            .duration_since(self.start)
            .as_secs_f64();
        let [small, scenarios] = [Tally::Small, Tally::Scenarios].map(|it| self.get(it));
        let main = if self.settings.scenarios {
            let (rate, steps) = (
                scenarios as f64 / seconds,
                self.get(Tally::Steps) as f64 / scenarios.max(1) as f64,
            );
            format!("{scenarios} scenarios ({rate:.0} a second, {steps:.0} steps each)")
        } else {
            format!(
                "{small} small inputs ({:.0} a second)",
                small as f64 / seconds
            )
        };
        let others = [
            (Tally::Large, "large"),
            (Tally::Decoders, "for decoders"),
            (Tally::Validators, "for validators"),
        ];
        let others = others.into_iter().filter(|it| self.get(it.0) > 0);
        let others =
            String::from_iter(others.map(|(tally, noun)| format!(", {} {noun}", self.get(tally))));
        format!("{main}{others}, {} found", self.get(Tally::Findings))
    }

    fn get(&self, tally: Tally) -> u64 {
        self.counts[tally as usize].load(Relaxed)
    }
}
