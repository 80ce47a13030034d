//! Counts failures by their finding, and saves and prints those that are new.

use std::collections::{BTreeMap, BTreeSet};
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
    /// By the id of their entries in a list.
    groups: Mutex<BTreeMap<String, Group>>,
}

struct Group {
    entry: CaseResult,
    /// The id of the finding, which all forms of a twist share.
    finding: String,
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
        let (mut groups, entry, finding) = (self.groups(), failure.entry(), &failure.result.id);
        let is_known = || self.known.covers(&entry) || self.known.covers(&failure.result);
        // A known finding is new again if it does a harm that its entry does not cover.
        let is_counted =
            |it: &&mut Group| !it.is_known || it.entry.harm == entry.harm || is_known();
        if let Some(group) = groups.get_mut(&entry.id).filter(is_counted) {
            group.count += 1;
            return false;
        }
        let new = BTreeSet::from_iter(
            groups
                .values()
                .filter(|it| !it.is_known)
                .map(|it| &it.finding),
        );
        let (is_known, is_found) = (is_known(), new.contains(finding));
        let is_new = !is_known && !is_found && new.len() < self.settings.max_findings as usize;
        if is_known || is_found || is_new {
            groups.insert(
                entry.id.clone(),
                Group {
                    entry,
                    finding: finding.clone(),
                    count: 1,
                    is_known,
                },
            );
        }
        is_new
    }

    /// Takes back a hang that did not come again.
    pub(super) fn withdraw(&self, failure: &Failure) {
        self.groups().remove(&failure.result.id);
        self.stats.print("\nnote: a hang did not happen again on a new copy of the wallet, so it is not a finding\n".into()).ok();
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
                "A finding needs this input to be sent first.",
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
        let all = Vec::from_iter(self.groups().values().map(|it| it.entry.clone()));
        KnownFindings::write(path, &all).map_err(|cause| cannot("write", path, cause))
    }

    pub(super) fn summary(&self) -> String {
        let mut counts = BTreeMap::<_, u64>::new();
        for group in self.groups().values() {
            *counts
                .entry((group.is_known, group.finding.clone()))
                .or_default() += group.count;
        }
        let line = |((is_known, id), count)| {
            format!(
                "{count:>8}  {id}{}\n",
                if is_known { " (known)" } else { "" }
            )
        };
        counts.into_iter().map(line).collect()
    }

    fn groups(&self) -> MutexGuard<'_, BTreeMap<String, Group>> {
        self.groups.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
