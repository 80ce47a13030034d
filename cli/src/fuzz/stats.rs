//! What the workers have tried and found, and how the user is told.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use plan_conformance_generator::Recipe;
use plan_conformance_harness::driver::{Fuzzed, RunError};
use plan_conformance_reports::{inert, terminal};

use super::Fuzz;
use super::failure::{self, Failure};
use super::worker::Size;

const TICK: Duration = Duration::from_millis(100);
/// How often progress is a plain line, when stderr is not a terminal.
const SECONDS_PER_LINE: u64 = 10;
const WHY: &str = "Fuzzing found it.";

pub(super) struct Stats<'a> {
    settings: &'a Fuzz,
    wallet: &'a Fuzzed,
    start: Instant,
    deadline: Instant,
    is_stopped: AtomicBool,
    /// By [`Size`].
    inputs: [AtomicU64; 2],
    /// How many inputs failed for each cause.
    causes: Mutex<BTreeMap<String, u64>>,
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
            inputs: Default::default(),
            causes: Mutex::default(),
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

    pub(super) fn count_input(&self, size: Size) {
        self.inputs[size as usize].fetch_add(1, Relaxed);
    }

    /// Counts a failure, and says whether its cause is new and within `--max-findings`.
    pub(super) fn is_new(&self, cause: &str) -> bool {
        let mut causes = self.causes();
        let limit = self.settings.max_findings as usize;
        if let Some(count) = causes.get_mut(cause) {
            *count += 1;
            return false;
        }
        let has_room = causes.len() < limit;
        causes.extend(has_room.then(|| (cause.to_owned(), 1)));
        if causes.len() == limit {
            self.stop();
        }
        has_room
    }

    pub(super) fn has_findings(&self) -> bool {
        !self.causes().is_empty()
    }

    /// Saves a finding as a case, and prints it.
    pub(super) fn record(
        &self,
        recipe: &Recipe,
        failure: &Failure,
        note: &str,
    ) -> Result<(), RunError> {
        let case = match failure.is_memory {
            true => recipe.to_memory_case(WHY),
            false => recipe.to_case(WHY),
        };
        let path = self.settings.out.join(&case.name);
        crate::report::write(&path, &case.text)?;

        let mut rules = plan_conformance_cases::rules().iter();
        let rule = rules.find(|it| it.id == recipe.rule());
        let rule = rule.map(|it| format!("{}: {}", it.id, it.statement));
        let sent = format!(
            "{}, a body of {} bytes",
            recipe.twist(),
            recipe.body().len()
        );
        let saved = format!("{} ({} bytes)", path.display(), case.text.len());
        let rows = [
            ("rule", rule.as_deref().unwrap_or_default()),
            ("sent", &sent),
            ("expected", failure::expected(recipe)),
            ("observed", &failure.observed),
            ("log", &failure.log),
            ("note", note),
            ("saved", &saved),
            ("again", &self.settings.again(&case.id)),
        ];
        let mut text = format!("\nFOUND the wallet {}\n", failure.cause);
        for (label, value) in rows {
            text += &terminal::row(label, value.lines().map(|it| inert(it, 1000)));
        }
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
                eprintln!("{seconds}/{} s: {}", self.settings.seconds, self.counts());
                next_line += SECONDS_PER_LINE;
            }
        }
        self.bar.finish_and_clear();
    }

    fn counts(&self) -> String {
        let [small, large] = self.inputs.each_ref().map(|it| it.load(Relaxed));
        let spent = self.deadline.min(Instant::now()).duration_since(self.start);
        let rate = small as f64 / spent.as_secs_f64();
        let findings = self.causes().len();
        format!("{small} small inputs ({rate:.0} a second), {large} large, {findings} found")
    }

    pub(super) fn summary(&self, seed: u64) -> String {
        let mut text = format!("\nSeed {seed}: {}\n", self.counts());
        for (cause, count) in self.causes().iter() {
            let _ = writeln!(text, "{count:>8}  {cause}");
        }
        text
    }

    fn causes(&self) -> MutexGuard<'_, BTreeMap<String, u64>> {
        self.causes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
