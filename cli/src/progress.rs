//! Shows a run as it goes: a bar on a terminal, and plain lines elsewhere.

use std::collections::HashSet;
use std::io::IsTerminal;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use plan_conformance_harness::driver::to_stderr;
use plan_conformance_reports::{CaseResult, Status, inert, terminal};

const CASES_PER_LINE: u64 = 100;

pub(crate) struct Progress {
    bar: ProgressBar,
    total: u64,
    failed: u64,
    /// The messages already printed for cases that were never sent.
    causes: HashSet<String>,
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
            total: total as u64,
            failed: 0,
            causes: HashSet::new(),
        }
    }

    /// Counts a result, and prints it if it is a failure. `again` repeats the case.
    pub(crate) fn note(&mut self, result: &CaseResult, again: impl FnOnce() -> String) {
        self.bar.inc(1);
        self.show(result, again);
        let done = self.bar.position();
        if self.bar.is_hidden() && done.is_multiple_of(CASES_PER_LINE) {
            to_stderr(format!(
                "{done}/{} cases, {} not passed",
                self.total, self.failed
            ));
        }
    }

    /// Prints a result if it is a failure.
    pub(crate) fn show(&mut self, result: &CaseResult, again: impl FnOnce() -> String) {
        if let Some(reason) = &result.known {
            let line = format!("known {}: {}\n", result.id, inert(reason, 200));
            let _ = self.bar.suspend(|| crate::print(line));
        } else if let Some(detail) = &result.detail {
            self.failed += 1;
            // One failed control fetch or dead anvil gives hundreds of cases the same message.
            let is_new =
                result.status == Status::Fail || self.causes.insert(detail.observed.clone());
            let text = match is_new {
                true => terminal::failure(result, &again()),
                false => format!("{}: as above", terminal::headline(result)),
            };
            // A broken stdout is reported with the summary, once the results are saved.
            let _ = self.bar.suspend(|| crate::print(text + "\n"));
            self.bar.set_message(format!("{} not passed", self.failed));
        }
    }

    pub(crate) fn finish(self) {
        self.bar.finish_and_clear();
    }
}
