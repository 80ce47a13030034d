//! Counts failures by their finding, and saves and prints those that are new.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::sync::{Mutex, MutexGuard, PoisonError};

use plan_conformance_generator::Heading;
use plan_conformance_harness::driver::{Breakdown, KnownFindings, RunError};
use plan_conformance_reports::{CaseResult, inert, terminal};

use super::Fuzz;
use super::failure::Failure;
use super::input::Input;
use super::stats::Stats;
use crate::error::cannot;

pub(super) struct Findings<'a> {
    settings: &'a Fuzz,
    known: KnownFindings,
    stats: &'a Stats<'a>,
    /// By the finding's id.
    groups: Mutex<BTreeMap<String, Group>>,
}

struct Group {
    first: CaseResult,
    count: u64,
    is_known: bool,
}

/// A finding that is ready to be saved.
pub(super) struct Evidence {
    pub(super) input: Input,
    /// The inputs that the wallet must get first.
    pub(super) earlier: Vec<Input>,
    pub(super) failure: Failure,
    pub(super) note: &'static str,
}

impl<'a> Findings<'a> {
    pub(super) fn new(settings: &'a Fuzz, known: KnownFindings, stats: &'a Stats<'a>) -> Self {
        Self {
            settings,
            known,
            stats,
            groups: Mutex::default(),
        }
    }

    /// Counts a failure, and says whether its finding is new and within `--max-findings`.
    pub(super) fn is_new(&self, failure: &Failure) -> bool {
        let (mut groups, result) = (self.groups(), &failure.result);
        let has_room =
            groups.values().filter(|it| !it.is_known).count() < self.settings.max_findings as usize;
        // A known finding is new again if it does a harm that its entry does not cover.
        let is_counted = |it: &&mut Group| {
            !it.is_known || it.first.harm == result.harm || self.known.covers(result)
        };
        if let Some(group) = groups.get_mut(&result.id).filter(is_counted) {
            group.count += 1;
            return false;
        }
        let is_known = self.known.covers(result);
        if is_known || has_room {
            groups.insert(
                result.id.clone(),
                Group {
                    first: result.clone(),
                    count: 1,
                    is_known,
                },
            );
        }
        !is_known && has_room
    }

    /// Takes back a hang that did not come again.
    pub(super) fn withdraw(&self, failure: &Failure) {
        self.groups().remove(&failure.result.id);
        self.stats.print("\nnote: a hang did not come again on a new copy of the wallet, so it is not a finding\n".into()).ok();
    }

    /// Saves a finding as a case, and prints it.
    pub(super) fn record(
        &self,
        Evidence {
            input,
            earlier,
            failure,
            note,
        }: Evidence,
    ) -> Result<(), RunError> {
        let mut after = Vec::new();
        for input in &earlier {
            let case = input.to_case(&Heading::new(
                input.twist().unwrap_or("scenario"),
                "It comes before a finding.",
            ));
            crate::report::write(
                &self.settings.out.join("earlier").join(&case.name),
                &case.text,
            )?;
            after.push(case.id);
        }
        let case = input.to_case(&Heading {
            watches_memory: failure.breakdown == Some(Breakdown::Memory),
            after: &after,
            ..Heading::new(failure.name(), "Fuzzing found it.")
        });
        let path = self.settings.out.join(&case.name);
        crate::report::write(&path, &case.text)?;
        self.stats.count_finding();

        let (result, mut sent) = (&failure.result, input.describe());
        if !earlier.is_empty() {
            let _ = write!(sent, ", after {} of the earlier inputs", earlier.len());
        }
        let rule = plan_conformance_cases::rules()
            .iter()
            .find(|it| it.id == result.rule);
        let rule = rule.map(|it| format!("{}: {}", it.id, it.statement));
        let detail = result.detail.clone().unwrap_or_default();
        let saved = format!("{} ({} bytes)", path.display(), case.text.len());
        let rows = [
            ("id", &*result.id),
            ("rule", rule.as_deref().unwrap_or_default()),
            ("sent", &sent),
            ("expected", &detail.expected),
            ("observed", &detail.observed),
            ("harm", result.harm.map_or("", |it| it.name())),
            ("log", &detail.log),
            ("note", note),
            ("saved", &saved),
            ("again", &self.settings.again(&case.id)),
        ];
        let mut text = format!("\nFOUND the wallet {}\n", failure.cause);
        for (label, value) in rows {
            text += &terminal::row(label, value.lines().map(|it| inert(it, 1000)));
        }
        self.stats.print(text)
    }

    pub(super) fn write_list(&self) -> Result<(), RunError> {
        let Some(path) = &self.settings.write_known_failures else {
            return Ok(());
        };
        let all = Vec::from_iter(self.groups().values().map(|it| it.first.clone()));
        KnownFindings::write(path, &all).map_err(|cause| cannot("write", path, cause))
    }

    pub(super) fn summary(&self) -> String {
        let mut text = String::new();
        for (id, group) in self.groups().iter() {
            let _ = writeln!(
                text,
                "{:>8}  {id}{}",
                group.count,
                if group.is_known { " (known)" } else { "" }
            );
        }
        text
    }

    fn groups(&self) -> MutexGuard<'_, BTreeMap<String, Group>> {
        self.groups.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
