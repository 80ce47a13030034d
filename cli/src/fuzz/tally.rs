//! What the lanes have tried and found, and how the user is told.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::{self, Write as _};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, thread};

use indicatif::{ProgressBar, ProgressStyle};
use plan_conformance_generator::{CaseFile, Recipe};
use plan_conformance_harness::driver::{Fuzzed, RunError};
use plan_conformance_reports::inert;

use super::Fuzz;
use super::failure::{self, Failure};
use super::lane::Size;

const TICK: Duration = Duration::from_millis(100);
/// How often progress is a plain line, where stderr is no terminal.
const SECONDS_PER_LINE: u64 = 10;
const WHY: &str = "Fuzzing found it.";

pub(super) struct Finding {
    pub(super) recipe: Recipe,
    pub(super) failure: Failure,
    /// Whether a new copy of the wallet failed in the same way.
    pub(super) repeats: bool,
}

pub(super) struct Tally<'a> {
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

impl<'a> Tally<'a> {
    pub(super) fn new(settings: &'a Fuzz, wallet: &'a Fuzzed, deadline: Instant) -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} s  {msg}");
        Self {
            settings,
            wallet,
            start: Instant::now(),
            deadline,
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

    /// Counts a failure, and says whether it is the first of a cause that there is room for.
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
        Finding {
            recipe,
            failure,
            repeats,
        }: Finding,
    ) -> Result<(), RunError> {
        let case = match failure.is_memory {
            true => recipe.to_memory_case(WHY),
            false => recipe.to_case(WHY),
        };
        let path = self.settings.out.join(&case.name);
        self.save(&case).map_err(|cause| {
            RunError::Setup(format!("cannot write {}: {cause}", path.display()))
        })?;

        let rule = plan_conformance_cases::rules()
            .iter()
            .find(|it| it.id == recipe.rule());
        let rule = rule
            .map(|it| format!("{}: {}", it.id, it.statement))
            .unwrap_or_default();
        let note = "a new copy of the wallet did not fail, so earlier inputs play a part; run the seed again";
        let rows = [
            ("rule", rule),
            (
                "sent",
                format!(
                    "{}, a body of {} bytes",
                    recipe.twist(),
                    recipe.body().len()
                ),
            ),
            ("expected", failure::expected(&recipe).into()),
            ("observed", failure.observed),
            ("log", failure.log),
            ("note", if repeats { "" } else { note }.into()),
            (
                "saved",
                format!("{} ({} bytes)", path.display(), case.text.len()),
            ),
            ("again", self.settings.again(&case.id)),
        ];
        let mut text = format!("\nFOUND the wallet {}\n", failure.cause);
        for (label, value) in rows {
            for (index, line) in value.lines().enumerate() {
                let label = if index == 0 { label } else { "" };
                let _ = writeln!(text, "  {label:<9} {}", inert(line, 1000));
            }
        }
        self.bar.suspend(|| crate::print(text))
    }

    fn save(&self, case: &CaseFile) -> io::Result<()> {
        let folder = &self.settings.out;
        fs::create_dir_all(folder)?;
        // `File::create_new` gives the user's usual permissions, where a temporary file's are private.
        let mut file = tempfile::Builder::new().make_in(folder, |it| fs::File::create_new(it))?;
        file.write_all(case.text.as_bytes())?;
        file.persist(folder.join(&case.name))?;
        Ok(())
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
