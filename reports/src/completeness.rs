//! The check of a result file against the suite's cases, which every output of a file goes through.
//!
//! A file can say anything. So its profiles and levels are replaced by the suite's, and each case
//! that it lacks of a profile that it calls whole is added as not run.

use std::collections::HashSet;

use plan_conformance_cases::{
    Case, Corpus, Level, PRODUCER_PROFILE, Profile, RELEASES, SUITE_VERSION, Standard,
    producer_checks,
};
use semver::Version;

use crate::report::verdict_of;
use crate::{CaseResult, Report, Skip, SkipKind, Verdict};

const MISSING: &str = "the result file does not hold the case";

/// Corrects `report` by `corpus` and the checks of an audit. Cases that neither has stay as they
/// are. A second call changes nothing.
pub fn check_completeness(report: &mut Report, corpus: &Corpus) -> Scope {
    let mut scope = Scope::of(report, corpus);
    if scope.release.is_none() {
        let remark = format!(
            "The file is not one of a known release, so it is checked against the cases and levels \
            of suite {SUITE_VERSION}."
        );
        if !report.remarks.contains(&remark) {
            report.remarks.insert(0, remark);
        }
    }
    for result in &mut report.cases {
        scope.correct(result, corpus, report.producer);
    }
    let verdicts = report.verdicts();
    let is_unclaimed = |profile: &&str| {
        let verdict = verdict_of(&verdicts, profile).or(verdict_of(&report.profiles, profile));
        verdict == Some(Verdict::NotClaimed)
    };
    let profiles = Profile::ALL.iter().map(|it| it.name());
    scope.unclaimed = profiles.filter(is_unclaimed).collect();
    let missing = scope.missing(report, corpus);
    report.cases.extend(missing);
    scope
}

/// Which cases a run had to have, and at which levels.
#[derive(Debug)]
pub struct Scope {
    /// The release that wrote the file. Without one, the file is held to every case.
    release: Option<Version>,
    pin: Option<Version>,
    /// Without one, the file is held to the strictest.
    standard: Option<Standard>,
    unclaimed: Vec<&'static str>,
}

impl Scope {
    fn of(report: &Report, corpus: &Corpus) -> Self {
        let held = report.cases.iter().filter_map(|it| corpus.get(&it.id));
        let mut ours = held.filter(|it| it.is_builtin());
        // No release can have run a case that came after it.
        let release = released(&report.suite_version)
            .filter(|release| !ours.any(|it| is_after(it.since(), release)));
        let pin = report.pinned.as_deref().and_then(released);
        Self {
            release,
            pin: pin.filter(|_| !report.producer),
            standard: report.standard.parse().ok(),
            unclaimed: Vec::new(),
        }
    }

    /// The skip that stands for `case` where the file lacks it, unless it is newer than the run.
    pub fn stand_in(&self, case: &Case) -> Option<CaseResult> {
        let (profile, level) = (case.profile().name(), self.level(case));
        let is_pinned_out = |pin| case.is_builtin() && is_after(case.since(), pin);
        let skip = if self.unclaimed.contains(&profile) {
            Skip::new(
                SkipKind::NotClaimed,
                "the wallet does not claim the profile",
            )
        } else if self.is_newer(case.since()) || self.pin.as_ref().is_some_and(is_pinned_out) {
            return None;
        } else if level.is_none() {
            Skip::new(
                SkipKind::NotApplicable,
                "the standard does not cover the case",
            )
        } else {
            Skip::new(SkipKind::NotRun, MISSING)
        };
        Some(CaseResult {
            id: case.id().into(),
            rule: case.rule().id.clone(),
            level: level.unwrap_or(Level::Open).name().into(),
            profile: profile.into(),
            skip: Some(skip),
            ..CaseResult::default()
        })
    }

    fn is_newer(&self, since: &str) -> bool {
        self.release.as_ref().is_some_and(|it| is_after(since, it))
    }

    /// The level at which the run had to score `case`.
    fn level(&self, case: &Case) -> Option<Level> {
        let under = |standard| {
            let level_in = |release: &Option<Version>| match release {
                Some(it) => case.level_in_release(standard, &it.to_string()),
                None => case.level(standard),
            };
            let own = level_in(&self.release)?;
            // A pin never raises a level. The lowest level is the greatest.
            Some(match self.pin {
                Some(_) => level_in(&self.pin).map_or(own, |pinned| pinned.max(own)),
                None => own,
            })
        };
        match self.standard {
            Some(standard) => under(standard),
            None => Standard::ALL.iter().copied().filter_map(under).min(),
        }
    }

    /// Keeps a file from moving a failure out of a verdict.
    fn correct(&self, result: &mut CaseResult, corpus: &Corpus, is_audit: bool) {
        let check = producer_checks().iter().find(|it| it.id == result.id);
        let (profile, level) = match corpus.get(&result.id) {
            _ if is_audit || check.is_some() => (PRODUCER_PROFILE, check.map(|it| it.level)),
            Some(case) => (case.profile().name(), self.level(case)),
            None => match result.profile.parse::<Profile>() {
                Ok(profile) => (profile.name(), None),
                Err(_) => return,
            },
        };
        result.profile = profile.into();
        if let Some(level) = level {
            result.level = level.name().into();
        }
    }

    /// A skip for each case that the file should hold and does not.
    fn missing(&self, report: &Report, corpus: &Corpus) -> Vec<CaseResult> {
        let checks = producer_checks().iter();
        let checks = checks.filter(|it| !self.is_newer(&it.since));
        let checks = checks.map(|check| CaseResult {
            id: check.id.clone(),
            rule: check.id.replace('/', "."),
            level: check.level.name().into(),
            profile: PRODUCER_PROFILE.into(),
            skip: Some(Skip::new(SkipKind::NotRun, MISSING)),
            ..CaseResult::default()
        });
        let whole = whole_profiles(report);
        let held: HashSet<_> = report.cases.iter().map(|it| &*it.id).collect();
        let cases = corpus.cases().iter().filter(|_| !report.producer);
        let is_absent = |it: &&Case| whole.contains(it.profile().name()) && !held.contains(it.id());
        let cases = cases.filter(is_absent).filter_map(|it| self.stand_in(it));
        let is_owed =
            |it: &CaseResult| it.skip.as_ref().map(|it| it.kind) == Some(SkipKind::NotRun);
        (cases.filter(is_owed).chain(checks))
            .filter(|it| whole.contains(&*it.profile) && !held.contains(&*it.id))
            .collect()
    }
}

/// The profiles of which the file claims to hold every case. One that it never names is not among
/// them, since a run under `cargo test` holds only the profiles that it declares.
fn whole_profiles(report: &Report) -> HashSet<&str> {
    let listed = report.whole_profiles.iter().map(String::as_str);
    if report.shard.is_some() {
        return HashSet::new();
    } else if report.filtered {
        return listed.collect();
    }
    let held = report.cases.iter().map(|it| &*it.profile);
    let stated = report.profiles.iter().map(|it| &*it.name);
    let required = report.required.iter().map(String::as_str);
    let audit = report.producer.then_some(PRODUCER_PROFILE);
    (listed
        .chain(held)
        .chain(stated)
        .chain(required)
        .chain(audit))
    .collect()
}

fn released(version: &str) -> Option<Version> {
    Version::parse(version)
        .ok()
        .filter(|_| RELEASES.contains(&version))
}

fn is_after(since: &str, release: &Version) -> bool {
    Version::parse(since).is_ok_and(|it| it > *release)
}
