//! Gathers what each check saw over the whole audit.

use std::collections::HashMap;
use std::fmt::Display;

use plan_conformance_cases::{PRODUCER_PROFILE, ProducerCheck, producer_checks};
use plan_conformance_reports::{CaseResult, Detail, Skip, SkipKind, Status, inert};

/// Why a producer under development gets no verdict.
pub const ON_LOOPBACK: &str = "bodies came from loopback, which a wallet refuses";

/// The check whose `detail.log` says what each plan and read bundle did.
pub const SIMULATION_CHECK: &str = "producer/references/simulation";

const MAX_MISSES: usize = 10;
const MAX_LOG_BYTES: usize = 1 << 20;
const BY_KEYWORDS: &str = ", by keywords";

/// Whether a check was missed only for lack of a keyword, so that the producer may be right.
pub fn is_uncertain(result: &CaseResult) -> bool {
    result.is_failure() && (result.observed.as_ref()).is_some_and(|it| it.ends_with(BY_KEYWORDS))
}

#[derive(Default)]
pub(crate) struct Scorecard(HashMap<&'static str, Entry>);

/// What one check saw. A miss decides its result; without one, `not_run` comes before `is_met`.
#[derive(Default)]
struct Entry {
    misses: Vec<String>,
    miss_count: usize,
    /// Whether some miss does not rest on keywords.
    is_certain: bool,
    not_run: Option<String>,
    is_met: bool,
    /// Whether a part could not be judged, so that the rest does not make it met.
    is_undecided: bool,
    log: String,
    not_checkable: Option<String>,
}

impl Scorecard {
    pub(crate) fn met(&mut self, check: &str) {
        self.entry(check).is_met = true;
    }

    pub(crate) fn missed(&mut self, check: &str, subject: &str, cause: impl Display) {
        self.entry(check).is_certain = true;
        self.lacks_keyword(check, subject, cause);
    }

    /// A miss that other words, or another language, would explain.
    pub(crate) fn lacks_keyword(&mut self, check: &str, subject: &str, cause: impl Display) {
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

    pub(crate) fn rate_by_keywords(
        &mut self,
        check: &str,
        subject: &str,
        rating: Result<(), impl Display>,
    ) {
        match rating {
            Ok(()) => self.met(check),
            Err(cause) => self.lacks_keyword(check, subject, cause),
        }
    }

    /// Keeps `lines`, which must be inert, under a heading.
    pub(crate) fn log(&mut self, check: &str, heading: &str, lines: &str) {
        let log = &mut self.entry(check).log;
        if log.len() >= MAX_LOG_BYTES {
            return;
        }
        *log += &(inert(heading, 400) + "\n");
        log.extend(lines.lines().map(|it| format!("  {it}\n")));
        if log.len() >= MAX_LOG_BYTES {
            *log += "The rest is not listed.\n";
        }
    }

    pub(crate) fn undecided(&mut self, check: &str, why: &str) {
        self.entry(check).is_undecided = true;
        self.not_checkable(check, why);
    }

    /// Nothing here could show it either way.
    pub(crate) fn not_checkable(&mut self, check: &str, why: &str) {
        self.entry(check).not_checkable = Some(why.into());
    }

    /// It should have been checked, so the audit is incomplete.
    pub(crate) fn not_run(&mut self, check: &str, why: &str) {
        self.entry(check).not_run = Some(inert(why, 300));
    }

    pub(crate) fn not_run_unless_seen(&mut self, check: &str, why: &str) {
        let entry = self.entry(check);
        if !entry.is_met && entry.not_checkable.is_none() {
            entry.not_run.get_or_insert_with(|| why.into());
        }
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
        let by_keywords = check.by_keywords && !self.is_certain;
        let rating = |word: &str| match by_keywords {
            true => Some(format!("{word}{BY_KEYWORDS}")),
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
            if by_keywords {
                detail.why += " This check looks for keywords and may have missed yours, so it \
                    does not fail --strict.";
            }
            (result.status, result.observed, result.detail) =
                (Status::Fail, rating("missed"), Some(detail));
        } else if self.is_met && !self.is_undecided && self.not_run.is_none() {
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
        if !self.log.is_empty() {
            let detail = result.detail.get_or_insert_default();
            (detail.statement, detail.log) = (check.statement.clone(), self.log);
        }
        result
    }
}
