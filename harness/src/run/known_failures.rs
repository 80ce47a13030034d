//! A user's list of the failures that should not fail their run.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use plan_conformance_cases::{Corpus, PRODUCER_PROFILE};
use plan_conformance_reports::destination::write_new;
use plan_conformance_reports::{CaseResult, Status, inert};
use wildmatch::WildMatch;

use super::marks::{self, Marks};
use super::result::UNTRACED;
use crate::error::RunError;

const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_PATTERN_BYTES: usize = 1000;
const MAX_ENTRIES: usize = 100_000;
/// Each glob is tried on every case, and may name them all.
const MAX_GLOBS: usize = 1000;

/// The topic of a finding of `fuzz`, between its profile and its name.
const FINDINGS: &str = "/fuzz/";

const HEADER: &str = "\
# Known failures: on each line a case's id, or a glob with * and ?, then marks in brackets,
# and then the reason. A failure of another kind than the marked one fails the run. So does an entry
# that matches no case, or that passes and is not marked `flaky`.
";

#[derive(Default)]
pub(crate) struct KnownFailures {
    file: String,
    entries: Vec<Entry>,
    /// For each case that is named, the position of the first entry that does.
    first: HashMap<&'static str, usize>,
}

struct Entry {
    line: usize,
    pattern: String,
    marks: Marks,
    reason: String,
    /// The ids of the cases that it names.
    cases: Vec<&'static str>,
}

impl KnownFailures {
    pub(crate) fn load(path: &Path, corpus: &'static Corpus) -> Result<Self, RunError> {
        Self::load_among(path, &corpus.cases().iter().map(|it| it.id()).collect())
    }

    /// Reads a list whose entries name some of `ids`.
    pub(crate) fn load_among(path: &Path, ids: &BTreeSet<&'static str>) -> Result<Self, RunError> {
        let file = path.display().to_string();
        let failed = |cause: io::Error| RunError::Setup(format!("cannot read {file}: {cause}"));
        let mut text = String::new();
        File::open(path)
            .and_then(|it| it.take(MAX_FILE_BYTES + 1).read_to_string(&mut text))
            .map_err(failed)?;
        if text.len() as u64 > MAX_FILE_BYTES {
            return Err(failed(io::Error::other("it is over 16 MiB")));
        }
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let lines = text.split(['\n', '\r']).map(str::trim).zip(1..);
        let (mut entries, mut globs) = (Vec::new(), 0);
        for (text, line) in lines.filter(|(text, _)| !text.is_empty() && !text.starts_with('#')) {
            let failed = |cause: String| RunError::Setup(format!("{file}:{line}: {cause}"));
            let entry = Entry::parse(text, line).map_err(failed)?;
            globs += usize::from(is_glob(&entry.pattern));
            if globs > MAX_GLOBS || entries.len() == MAX_ENTRIES {
                return Err(failed(format!(
                    "a list has at most {MAX_ENTRIES} entries, of which {MAX_GLOBS} may be globs"
                )));
            }
            entries.push(entry);
        }
        let names = Names::of(ids);
        for entry in &mut entries {
            entry.cases = names.matching(&entry.pattern);
        }
        let backwards = entries.iter().enumerate().rev();
        let first =
            backwards.flat_map(|(position, it)| it.cases.iter().map(move |&id| (id, position)));
        let first = first.collect();
        Ok(Self {
            file,
            entries,
            first,
        })
    }

    /// Gives a failure the reason of the first entry that names it, if it is of a known kind.
    pub(crate) fn mark(&self, result: &mut CaseResult) {
        let entry = self
            .entry_for(result)
            .filter(|it| result.is_failure() && it.marks.cover(result));
        result.known = entry.map(|it| it.reason.clone());
    }

    /// Whether the first entry that names a finding of `fuzz` covers it.
    pub(crate) fn covers_finding(&self, result: &CaseResult) -> bool {
        let id = without_tag(&result.id);
        let names_it = |it: &&Entry| WildMatch::new(&without_tag(&it.pattern)).matches(&id);
        (self.entries.iter().find(names_it)).is_some_and(|it| it.marks.cover(result))
    }

    /// Holds the whole run's results to the entries, and gives what the user should be told.
    pub(crate) fn review(&self, results: &mut [CaseResult]) -> Vec<String> {
        let mut by_entry = BTreeMap::<usize, Vec<&mut CaseResult>>::new();
        for result in results.iter_mut().filter(|it| it.is_failure()) {
            if let Some(&position) = self.first.get(&*result.id) {
                by_entry.entry(position).or_default().push(result);
            }
        }
        let mut remarks = Vec::new();
        for (position, mut failures) in by_entry {
            let entry = &self.entries[position];
            let mut remark = |text: String| {
                remarks.push(format!("Line {} of the known failures {text}.", entry.line))
            };
            if let Some(worse) = failures.iter().find(|it| it.known.is_none()) {
                remark(format!(
                    "does not cover the kind `{}` of {}",
                    marks::kind(worse),
                    worse.id
                ));
            } else if entry.marks.names_no_kind()
                && let Some(harm) = failures.iter().filter_map(|it| it.harm).min()
            {
                remark(format!(
                    "names no kind, and covers harm; mark it `[{}]`",
                    harm.name()
                ));
            }
            if let Some(count) = entry.marks.count.filter(|&it| failures.len() > it) {
                remark(format!(
                    "allows {count} failures, and {} occurred",
                    failures.len()
                ));
                failures.iter_mut().for_each(|it| it.known = None);
            }
        }
        remarks
    }

    fn entry_for(&self, result: &CaseResult) -> Option<&Entry> {
        self.first.get(&*result.id).map(|&it| &self.entries[it])
    }

    /// What is wrong with each entry that the results show to be out of date.
    pub(crate) fn stale(&self, results: &[CaseResult]) -> Vec<String> {
        let statuses: HashMap<_, _> = results.iter().map(|it| (&*it.id, it.status)).collect();
        let problem = |entry: &Entry| {
            let seen = Vec::from_iter(entry.cases.iter().map(|id| statuses.get(id).copied()));
            // A case that this run left out may be the one that still fails.
            let is_clear = |it: &Option<Status>| matches!(it, Some(Status::Pass | Status::Skip));
            // Only `fuzz` can tell whether its finding is gone, so the two commands can share a list.
            let fault = if seen.is_empty() && !without_tag(&entry.pattern).contains(FINDINGS) {
                match entry.pattern.starts_with(PRODUCER_PROFILE) {
                    true => "matches no case; only `audit` has such ids, and it prints them",
                    false => "matches no case; `plan-conformance list` prints their ids",
                }
            } else if !entry.marks.is_flaky
                && seen.iter().all(is_clear)
                && seen.contains(&Some(Status::Pass))
            {
                "passes now; remove it"
            } else {
                return None;
            };
            let pattern = inert(&entry.pattern, 200);
            Some(format!("{}:{}: `{pattern}` {fault}", self.file, entry.line))
        };
        self.entries.iter().filter_map(problem).collect()
    }
}

impl Entry {
    fn parse(text: &str, line: usize) -> Result<Self, String> {
        // No id holds one of these, so each can separate an id from its reason.
        let is_separator = |it: char| it.is_whitespace() || "#:,;".contains(it);
        let (pattern, reason) = text.split_once(is_separator).unwrap_or((text, ""));
        let (pattern, reason) = (
            pattern.to_lowercase(),
            reason.trim_start_matches(is_separator),
        );
        let (marks, reason) = Marks::split(reason);
        let reason = reason.trim_start_matches(is_separator);
        if pattern.len() > MAX_PATTERN_BYTES {
            return Err(format!(
                "an id or a glob is at most {MAX_PATTERN_BYTES} bytes"
            ));
        } else if reason.is_empty() {
            let pattern = inert(&pattern, 200);
            return Err(format!(
                "`{pattern}` needs a reason after it, on the same line"
            ));
        }
        Ok(Self {
            line,
            pattern,
            marks,
            reason: reason.chars().take(1000).collect(),
            cases: Vec::new(),
        })
    }
}

/// Each name that an entry can use, with the ids of the cases that have it.
struct Names(BTreeMap<Cow<'static, str>, Vec<&'static str>>);

impl Names {
    fn of(ids: &BTreeSet<&'static str>) -> Self {
        let mut names = BTreeMap::<_, Vec<_>>::new();
        for &id in ids {
            for name in BTreeSet::from([id.into(), without_tag(id)]) {
                names.entry(name).or_default().push(id);
            }
        }
        Self(names)
    }

    fn matching(&self, pattern: &str) -> Vec<&'static str> {
        if pattern == UNTRACED {
            return vec![UNTRACED];
        } else if let Some(ids) = self.0.get(pattern) {
            return ids.clone();
        }
        // A saved case's id does not tell the form of its twist.
        let of_form = pattern
            .rsplit_once('/')
            .filter(|it| it.0.contains(FINDINGS));
        let pattern = of_form.map_or(pattern, |it| it.0);
        if !is_glob(pattern) {
            return self.0.get(pattern).cloned().unwrap_or_default();
        }
        let glob = WildMatch::new(pattern);
        let matched = self.0.iter().filter(|(name, _)| glob.matches(name));
        matched.flat_map(|(_, ids)| ids).copied().collect()
    }
}

fn is_glob(pattern: &str) -> bool {
    pattern.contains(['*', '?'])
}

/// The id that all cases of one finding share: `plan/fuzz/a` for `plan/fuzz-0123abcd/a`.
fn without_tag(id: &str) -> Cow<'_, str> {
    let parts = id
        .split_once("/fuzz-")
        .and_then(|(profile, rest)| Some((profile, rest.split_once('/')?.1)));
    parts.map_or(id.into(), |(profile, name)| {
        format!("{profile}{FINDINGS}{name}").into()
    })
}

/// Writes a new list of these failures. A file that exists may hold the user's reasons, and stays.
/// `gap` says why the list may lack some failures.
pub(crate) fn write_list<'a>(
    path: &Path,
    failures: impl Iterator<Item = &'a CaseResult>,
    gap: Option<&str>,
) -> io::Result<()> {
    let mark = gap.map(|it| format!("# INCOMPLETE: {it}. Remove this file, and write it again.\n"));
    let mut text = mark.unwrap_or_default() + HEADER;
    for failure in failures {
        let observed = failure.observed.as_deref().unwrap_or("inconclusive");
        let found = format!("{observed}, against {}", failure.rule);
        let reason = inert(failure.known.as_ref().unwrap_or(&found), 1000);
        let _ = writeln!(text, "{}  [{}] {reason}", failure.id, marks::kind(failure));
    }
    write_new(path, text.as_bytes())
}
