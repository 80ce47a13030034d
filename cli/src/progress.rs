//! Shows how far a run is: a bar on a terminal, and now and then a line elsewhere.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use plan_conformance_harness::driver::to_stderr;
use plan_conformance_reports::{CaseResult, Outcome};

/// Often enough to show in a CI log that a long run is alive.
const TIME_BETWEEN_LINES: Duration = Duration::from_secs(20);

pub(crate) struct Progress {
    bar: ProgressBar,
    total: usize,
    not_passed: usize,
    last_line: Instant,
}

impl Progress {
    pub(crate) fn start(total: usize) -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {elapsed:>3} {msg}");
        let bar = ProgressBar::new(total as u64).with_style(style.expect("the template is valid"));
        if std::io::stderr().is_terminal() {
            bar.enable_steady_tick(Duration::from_millis(200));
        }
        Self {
            bar,
            total,
            not_passed: 0,
            last_line: Instant::now(),
        }
    }

    /// For a run whose trace shows how far it is.
    pub(crate) fn hide(&self) {
        self.bar
            .set_draw_target(indicatif::ProgressDrawTarget::hidden());
    }

    /// Counts a result. Failures are printed at the end, when they can be grouped.
    pub(crate) fn note(&mut self, result: &CaseResult) {
        self.bar.inc(1);
        if Outcome::of(result).is_problem() {
            self.not_passed += 1;
            self.bar
                .set_message(format!("{} not passed", self.not_passed));
        }
        if self.bar.is_hidden() && self.last_line.elapsed() >= TIME_BETWEEN_LINES {
            self.last_line = Instant::now();
            let (done, total, not_passed) = (self.bar.position(), self.total, self.not_passed);
            to_stderr(format!("{done}/{total} cases, {not_passed} not passed"));
        }
    }

    pub(crate) fn finish(self) {
        self.bar.finish_and_clear();
    }
}
