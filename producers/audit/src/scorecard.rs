//! Gathers what each check saw over the whole audit.

use std::collections::HashMap;
use std::fmt::Display;

use plan_conformance_cases::{PRODUCER_PROFILE, ProducerCheck, producer_checks};
use plan_conformance_reports::{CaseResult, Detail, Skip, SkipKind, Status, inert};

/// Why a producer under development gets no verdict.
pub const ON_LOOPBACK: &str = "bodies came from loopback, which a wallet refuses";

const MAX_MISSES: usize = 10;

#[derive(Default)]
pub(crate) struct Scorecard(HashMap<&'static str, Entry>);

/// What one check saw. A miss decides its result; without one, `not_run` comes before `is_met`.
#[derive(Default)]
struct Entry {
    misses: Vec<String>,
    miss_count: usize,
    not_run: Option<String>,
    is_met: bool,
    not_checkable: Option<String>,
}

impl Scorecard {
    pub(crate) fn met(&mut self, check: &str) {
        self.entry(check).is_met = true;
    }

    pub(crate) fn missed(&mut self, check: &str, subject: &str, cause: impl Display) {
        let entry = self.entry(check);
        entry.miss_count += 1;
        if entry.misses.len() < MAX_MISSES {
            let (subject, cause) = (inert(subject, 200), inert(&cause.to_string(), 700));
            entry.misses.push(format!("{subject}: {cause}"));
        }
    }

    pub(crate) fn rate(&mut self, check: &str, subject: &str, rating: Result<(), impl Display>) {
        match rating {
            Ok(()) => self.met(check),
            Err(cause) => self.missed(check, subject, cause),
        }
    }

    /// Nothing here could show it either way.
    pub(crate) fn not_checkable(&mut self, check: &str, why: &str) {
        self.entry(check).not_checkable = Some(why.into());
    }

    /// It should have been checked, so the audit is incomplete.
    pub(crate) fn not_run(&mut self, check: &str, why: &str) {
        self.entry(check).not_run = Some(inert(why, 300));
    }

    fn entry(&mut self, check: &str) -> &mut Entry {
        let found = producer_checks()
            .iter()
            .find(|it| it.id.strip_prefix("producer/") == Some(check));
        let id = &found.expect("every check is in the catalogue").id;
        self.0.entry(id).or_default()
    }

    /// A result for each check of the catalogue. `log` goes with the failures of the session.
    pub(crate) fn results(mut self, log: &str) -> Vec<CaseResult> {
        let result = |check: &ProducerCheck| {
            let entry = self.0.remove(&*check.id).unwrap_or_default();
            let mut result = entry.result(check);
            if let Some(detail) = &mut result.detail
                && check.id.contains("/mcp/")
            {
                detail.log = log.into();
            }
            result
        };
        producer_checks().iter().map(result).collect()
    }
}

impl Entry {
    fn result(mut self, check: &ProducerCheck) -> CaseResult {
        let mut result = CaseResult::default();
        result.id.clone_from(&check.id);
        result.rule = check.id.replace('/', ".");
        result.level = check.level.name().into();
        result.profile = PRODUCER_PROFILE.into();
        result.since = Some(check.since.clone());
        let rating = |word: &str| match check.by_keywords {
            true => Some(format!("{word}, by keywords")),
            false => Some(word.into()),
        };
        if self.miss_count > 0 {
            let more = self.miss_count - self.misses.len();
            self.misses
                .extend((more > 0).then(|| format!("and {more} more")));
            let mut detail = Detail::default();
            detail.statement.clone_from(&check.statement);
            detail.observed = self.misses.join("\n");
            detail.why = format!("See \"{}\" in the contract.", check.source);
            if check.by_keywords {
                detail.why += " This check looks for keywords, and may have missed yours.";
            }
            (result.status, result.observed, result.detail) =
                (Status::Fail, rating("missed"), Some(detail));
        } else if self.is_met && self.not_run.is_none() {
            (result.status, result.observed) = (Status::Pass, rating("met"));
        } else {
            result.skip = Some(match (self.not_run, self.not_checkable) {
                (Some(why), _) => Skip::new(SkipKind::NotRun, why),
                (None, Some(why)) => {
                    Skip::new(SkipKind::NotApplicable, format!("not checkable: {why}"))
                }
                (None, None) => {
                    Skip::new(SkipKind::NotRun, "an earlier failure left nothing to check")
                }
            });
        }
        result
    }
}
