//! What changed between two runs.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use crate::change::Change;
use crate::notes::not_compared;
use crate::{CaseResult, FailureKind, Harm, Outcome, ProfileSummary, Report, inert};

/// The changes from one report to another. It displays as text for a terminal.
#[derive(Debug)]
pub struct Diff<'a> {
    old: &'a Report,
    new: &'a Report,
    changes: BTreeMap<Change, Vec<Pair<'a>>>,
}

#[derive(Debug)]
struct Pair<'a> {
    id: &'a str,
    old: Option<&'a CaseResult>,
    new: Option<&'a CaseResult>,
}

impl<'a> Diff<'a> {
    /// Compares the cases of two reports by their ids.
    pub fn new(old: &'a Report, new: &'a Report) -> Self {
        let mut before: HashMap<_, _> = old.cases.iter().map(|it| (&*it.id, it)).collect();
        let mut changes = BTreeMap::<_, Vec<_>>::new();
        let old_records_harm = !old.predates_harm();
        let mut note = |id, old, new| {
            if let Some(change) = Change::between(old, new, old_records_harm) {
                changes
                    .entry(change)
                    .or_default()
                    .push(Pair { id, old, new });
            }
        };
        for case in &new.cases {
            note(&*case.id, before.remove(&*case.id), Some(case));
        }
        for case in old.cases.iter().filter(|it| before.contains_key(&*it.id)) {
            note(&*case.id, Some(case), None);
        }
        for (change, pair) in untraced(old, new) {
            changes.entry(change).or_default().push(pair);
        }
        for pairs in changes.values_mut() {
            pairs.sort_by_key(|it| it.new.map_or((true, None), CaseResult::harm_rank));
        }
        Self { old, new, changes }
    }

    /// Whether a case got worse or is no longer judged, or there is new untraced harm.
    pub fn is_worse(&self) -> bool {
        self.count(Change::Regression) + self.count(Change::NoLongerRun) > 0
    }

    fn count(&self, change: Change) -> usize {
        self.changes.get(&change).map_or(0, Vec::len)
    }

    /// How the runs themselves differ, which may explain more than the wallet does.
    fn settings(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for ((what, old), (_, new)) in settings(self.old).into_iter().zip(settings(self.new)) {
            if old != new {
                let (old, new) = (inert(&old, 80), inert(&new, 80));
                writeln!(f, "The runs differ in {what}: {old} -> {new}.")?;
            }
        }
        Ok(())
    }

    fn verdicts(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (old, new) = (self.old.summaries(), self.new.summaries());
        let words = |summaries: &[ProfileSummary], name: &str| {
            let found = summaries.iter().find(|it| it.profile == name);
            found.map(ProfileSummary::words)
        };
        let gone = old.iter().filter(|it| words(&new, &it.profile).is_none());
        for ProfileSummary { profile: name, .. } in new.iter().chain(gone) {
            let [old, new] = [&old, &new].map(|it| words(it, name).unwrap_or("not run".into()));
            if old != new {
                writeln!(f, "Verdict on {}: {old} -> {new}.", inert(name, 20))?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Diff<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [old, new] = [self.old, self.new].map(|Report { wallet, .. }| {
            format!("{} {}", inert(&wallet.name, 80), inert(&wallet.version, 40))
        });
        writeln!(f, "{old} -> {new}")?;
        self.settings(f)?;
        for (change, pairs) in &self.changes {
            writeln!(f, "\n{} ({})", change.heading(), pairs.len())?;
            for Pair { id, old, new } in pairs {
                let (old, new) = (state(*old), state(*new));
                writeln!(f, "  {}  {old} -> {new}", inert(id, 200))?;
            }
        }
        writeln!(f)?;
        self.verdicts(f)?;
        for line in self
            .new
            .harm_lines()
            .into_iter()
            .chain(not_compared(self.new))
        {
            writeln!(f, "New run: {line}")?;
        }
        let added = self.changes.get(&Change::New).into_iter().flatten();
        writeln!(
            f,
            "Regressions {}, no longer run {}, fixes {}, new cases {} ({} not passed).",
            self.count(Change::Regression),
            self.count(Change::NoLongerRun),
            self.count(Change::Fix),
            self.count(Change::New),
            added
                .filter(|it| it.new.map(Outcome::of) != Some(Outcome::Pass))
                .count(),
        )
    }
}

/// Untraced harm has no id to match, so each kind is compared by its count.
fn untraced<'a>(old: &'a Report, new: &'a Report) -> Vec<(Change, Pair<'a>)> {
    let surplus = |more: &'a Report, less: &Report| {
        let mut matched = HashMap::<_, usize>::new();
        for it in &less.untraced {
            *matched.entry(it.harm.map(Harm::name)).or_default() += 1;
        }
        more.untraced.iter().filter(move |it| {
            let left = matched.entry(it.harm.map(Harm::name)).or_default();
            std::mem::replace(left, left.saturating_sub(1)) == 0
        })
    };
    let gained = if old.predates_harm() {
        Change::HarmNowRecorded
    } else {
        Change::Regression
    };
    let lost = if new.looked_for_harm() {
        Change::Fix
    } else {
        Change::Other
    };
    let pair = |id, old, new| Pair { id, old, new };
    let gained = surplus(new, old).map(|it| (gained, pair(&it.id, None, Some(it))));
    let lost = surplus(old, new).map(|it| (lost, pair(&it.id, Some(it), None)));
    gained.chain(lost).collect()
}

fn settings(report: &Report) -> [(&'static str, String); 7] {
    let or_none = |it: &Option<String>| it.clone().unwrap_or("none".into());
    let selection = match report.shard {
        Some(shard) => format!("shard {} of {}", shard.index, shard.count),
        None if report.filtered && report.whole_profiles.is_empty() => "filtered".into(),
        None if report.filtered => {
            format!("filtered, with all of {}", report.whole_profiles.join(", "))
        }
        None => "every case".into(),
    };
    [
        ("suite", report.suite_version.clone()),
        ("standard", report.standard.clone()),
        ("network", report.network.clone()),
        ("anvil", or_none(&report.anvil_version)),
        ("pinned version", or_none(&report.pinned)),
        ("selection", selection),
        ("early stop", or_none(&report.stopped)),
    ]
}

/// Such as `fail (accepted)`, `fail (crashed), harm: crash` or `not run (the network is off)`.
fn state(case: Option<&CaseResult>) -> String {
    let Some(case) = case else {
        return "absent".into();
    };
    let outcome = Outcome::apart_from_harm(case);
    let known = if case.known.is_some() && case.is_failure() {
        "known "
    } else {
        ""
    };
    let reason = case
        .skip
        .as_ref()
        .filter(|_| outcome != Outcome::NotClaimed);
    let mut state = format!("{known}{}", outcome.words());
    if let Some(more) = case.observed.as_ref().or(reason.map(|it| &it.reason)) {
        state += &format!(" ({})", inert(more, 200));
    }
    // `observed` already tells the other kinds apart.
    if case.failure == Some(FailureKind::Misreading) {
        state += ", misreading";
    }
    if let Some(harm) = case.harm {
        state += &format!(", harm: {}", harm.name());
    }
    state
}
