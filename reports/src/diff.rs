//! What changed between two runs.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use crate::report::verdict_of;
use crate::{CaseResult, Outcome, ProfileResult, Report, Verdict, inert};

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

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    Regression,
    NoLongerRun,
    Fix,
    New,
    NewlyRun,
    Other,
}

impl<'a> Diff<'a> {
    /// Compares the cases of two reports by their ids.
    pub fn new(old: &'a Report, new: &'a Report) -> Self {
        let mut before: HashMap<_, _> = old.cases.iter().map(|it| (&*it.id, it)).collect();
        let mut changes = BTreeMap::<_, Vec<_>>::new();
        let mut note = |id, old, new| {
            if let Some(change) = Change::between(old, new) {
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
        Self { old, new, changes }
    }

    /// Whether a case got worse, or was judged before and is not now.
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
        let (old, new) = (self.old.verdicts(), self.new.verdicts());
        let gone = old.iter().filter(|it| verdict_of(&new, &it.name).is_none());
        for ProfileResult { name, .. } in new.iter().chain(gone) {
            let words = |verdicts| verdict_of(verdicts, name).map_or("not run", Verdict::words);
            let (old, new) = (words(&old), words(&new));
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

impl Change {
    fn between(old: Option<&CaseResult>, new: Option<&CaseResult>) -> Option<Self> {
        use Outcome::{Advisory, Fail, Inconclusive, NotApplicable, Pass};
        let (old, new) = match (old, new) {
            (None, _) => return Some(Self::New),
            (Some(old), None) if Outcome::of(old).is_judged() => return Some(Self::NoLongerRun),
            (Some(_), None) => return Some(Self::Other),
            (Some(old), Some(new)) => (old, new),
        };
        Some(match (Outcome::of(old), Outcome::of(new)) {
            (Pass, Pass) if new.level == "open" && old.observed != new.observed => Self::Other,
            (before, after) if before == after => return None,
            // Each of these three left a profile conformant.
            (Pass | Advisory | NotApplicable, Fail | Inconclusive) | (Pass, Advisory) => {
                Self::Regression
            }
            (Fail | Inconclusive | Advisory, Pass) => Self::Fix,
            (before, after) => match (before.is_judged(), after.is_judged()) {
                (true, false) => Self::NoLongerRun,
                (false, true) => Self::NewlyRun,
                _ => Self::Other,
            },
        })
    }

    fn heading(self) -> &'static str {
        match self {
            Self::Regression => "Regressions",
            Self::NoLongerRun => "No longer run",
            Self::Fix => "Fixes",
            Self::New => "New cases",
            Self::NewlyRun => "Newly run",
            Self::Other => "Other changes",
        }
    }
}

fn settings(report: &Report) -> [(&'static str, String); 7] {
    let or_none = |it: &Option<String>| it.clone().unwrap_or("none".into());
    let selection = match report.shard {
        Some(shard) => format!("shard {} of {}", shard.index, shard.count),
        None if report.filtered => "filtered".into(),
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

/// Such as `fail (accepted)` or `not run (the network is off)`.
fn state(case: Option<&CaseResult>) -> String {
    let Some(case) = case else {
        return "absent".into();
    };
    let outcome = Outcome::of(case);
    let known = if case.known.is_some() && case.is_failure() {
        "known "
    } else {
        ""
    };
    let reason = case
        .skip
        .as_ref()
        .filter(|_| outcome != Outcome::NotClaimed);
    match case.observed.as_ref().or(reason.map(|it| &it.reason)) {
        Some(more) => format!("{known}{} ({})", outcome.words(), inert(more, 200)),
        None => format!("{known}{}", outcome.words()),
    }
}
