//! Which failures share a cause.
//!
//! The same symptom is not enough: every check that a wallet lacks looks like "accepted". Two
//! failures with one symptom are joined only on evidence of one of these kinds:
//!
//! 1. They are in a set of cases that test one thing, and the wallet passed no case of the set. One
//!    pass shows that the wallet has the check, and then each failure may have its own cause.
//! 2. One case holds all of the other's input, and the wallet passed no case that holds it. So that
//!    input is enough to explain both.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use plan_conformance_cases::{Case, Corpus, Level, Standard};
use semver::Version;

use crate::symptom::{Moment, Symptom, split_moment};
use crate::{CaseResult, Outcome, Report, Status};

/// Two unrelated faults can easily fail both of two cases.
const MIN_SET: usize = 3;

/// The sets of cases that test one thing, from the widest down. Each lies within one rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Width {
    Rule,
    /// The cases of one file.
    Topic,
    /// The cases that edit the same fields.
    Fields,
    /// The variants of one declaration.
    Declaration,
}

/// Cases that ask the same of the wallet: to accept, to refuse, or to end a step in one way.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Set<'a> {
    rule: &'a str,
    is_open: bool,
    demand: &'a str,
    width: Width,
    name: &'a str,
}

/// A failure of a case that the suite has.
struct Failure<'a, 'b> {
    result: &'a CaseResult,
    case: &'b Case,
    moment: Moment,
    /// All that the wallet had been given when it failed, sorted.
    input: Vec<u64>,
    /// Whether the wallet passed no case that holds this input.
    is_enough: OnceCell<bool>,
}

/// The results with the status `fail`, by cause. The simplest case of each group is its first.
pub(crate) fn by_cause<'a>(report: &'a Report, corpus: &Corpus) -> Vec<Vec<&'a CaseResult>> {
    let standard = report.standard.parse().unwrap_or(Standard::Ekubo);
    let failed = report
        .not_passed()
        .filter(|it| !matches!(it.status, Status::Inconclusive | Status::Error));
    let (mut groups, mut known) = (Vec::new(), Vec::new());
    for result in failed {
        match corpus.get(&result.id) {
            Some(case) => known.push(Failure::new(result, case)),
            None => groups.push(vec![result]),
        }
    }
    if known.is_empty() {
        return groups;
    }
    known.sort_by_key(|it| it.input.len());
    let passed = maybe_passed(report, corpus);
    let disproved = disproved_sets(&passed, standard, &known);
    let explains = |simpler: &Failure<'_, '_>, other: &Failure<'_, '_>| {
        let is_enough = || !passed.iter().any(|it| simpler.is_repeated_in(it, standard));
        simpler.input == other.input
            || (other.holds(simpler) && *simpler.is_enough.get_or_init(is_enough))
    };
    for alike in partition(known, |it| Symptom::of(it.result)) {
        let joined = join_to_simpler(whole_sets(alike, standard, &disproved), explains);
        groups.extend(
            joined
                .into_iter()
                .map(|it| Vec::from_iter(it.into_iter().map(|it| it.result))),
        );
    }
    groups
}

/// The items with each key, in the order in which the keys first occur.
pub(crate) fn partition<T, K: Eq + std::hash::Hash>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let (mut parts, mut positions) = (Vec::<Vec<T>>::new(), HashMap::new());
    for item in items {
        let position = *positions.entry(key(&item)).or_insert(parts.len());
        parts.resize_with(parts.len().max(position + 1), Vec::new);
        parts[position].push(item);
    }
    parts
}

impl<'a, 'b> Failure<'a, 'b> {
    fn new(result: &'a CaseResult, case: &'b Case) -> Self {
        let moment = result
            .detail
            .as_ref()
            .map_or(Moment::End, |it| split_moment(&it.expected).1);
        let traits = case.traits();
        let steps = match moment {
            Moment::Step(number) => number,
            _ => usize::MAX,
        };
        let mut input = Vec::from_iter(
            traits
                .input
                .iter()
                .chain(traits.actions.iter().take(steps))
                .copied(),
        );
        if moment == Moment::Start {
            input.clear();
        }
        input.sort_unstable();
        Self {
            result,
            case,
            moment,
            input,
            is_enough: OnceCell::new(),
        }
    }

    fn set(&self, width: Width, standard: Standard) -> Option<Set<'b>> {
        let demand = match self.moment {
            Moment::Step(number) => self.case.traits().demands.get(number.checked_sub(1)?)?,
            _ => verdict(self.case, standard),
        };
        Set::of(self.case, demand, width, standard)
    }

    /// Whether `other` gives the wallet all of this input, and then asks the same of it.
    fn is_repeated_in(&self, other: &Case, standard: Standard) -> bool {
        let (own, theirs) = (self.case.traits(), other.traits());
        let asks_the_same = match self.moment {
            Moment::Start => return false,
            Moment::Step(count) => {
                own.actions.get(..count) == theirs.actions.get(..count)
                    && own.demands.get(..count) == theirs.demands.get(..count)
            }
            Moment::End => {
                theirs.actions.starts_with(&own.actions)
                    && self.case.expect(standard) == other.expect(standard)
            }
        };
        asks_the_same
            && other.level(standard) != Some(Level::Open)
            && own.input.iter().all(|it| theirs.input.contains(it))
    }

    /// A step that comes twice counts twice.
    fn holds(&self, simpler: &Self) -> bool {
        let mut own = self.input.iter();
        simpler.input.iter().all(|part| own.any(|it| it == part))
    }
}

impl<'a> Set<'a> {
    fn of(case: &'a Case, demand: &'a str, width: Width, standard: Standard) -> Option<Self> {
        let name = match width {
            Width::Rule => "",
            Width::Fields => Some(&*case.traits().fields).filter(|it| !it.is_empty())?,
            Width::Topic => case.id().rsplit_once('/')?.0,
            Width::Declaration => case.declaration(),
        };
        let (rule, is_open) = (&*case.rule().id, case.level(standard)? == Level::Open);
        Some(Self {
            rule,
            is_open,
            demand,
            width,
            name,
        })
    }
}

const WIDTHS: [Width; 4] = [Width::Rule, Width::Topic, Width::Fields, Width::Declaration];

fn verdict(case: &Case, standard: Standard) -> &'static str {
    match case.expects_refusal(standard) {
        true => "refuse",
        false => "accept",
    }
}

/// The cases that the wallet passed, and those that the run left out of a profile that it tested.
fn maybe_passed<'a>(report: &Report, corpus: &'a Corpus) -> Vec<&'a Case> {
    let results: HashMap<_, _> = report.cases.iter().map(|it| (&*it.id, it)).collect();
    let judged = report.cases.iter().filter(|it| Outcome::of(it).is_judged());
    let profiles: HashSet<_> = judged.map(|it| &*it.profile).collect();
    let release = Version::parse(&report.suite_version).ok();
    let may_have_passed = |case: &&Case| match results.get(case.id()) {
        Some(it) => !it.is_failure() && Outcome::of(it) != Outcome::NotApplicable,
        None => Version::parse(case.since())
            .ok()
            .zip(release.as_ref())
            .is_none_or(|it| it.0 <= *it.1),
    };
    let cases = corpus
        .cases()
        .iter()
        .filter(|it| profiles.contains(it.profile().name()));
    cases.filter(may_have_passed).collect()
}

/// The sets that have one of these cases, in the rules of `failures`.
fn disproved_sets<'a>(
    passed: &[&'a Case],
    standard: Standard,
    failures: &[Failure<'_, '_>],
) -> HashSet<Set<'a>> {
    let rules: HashSet<_> = failures.iter().map(|it| &it.case.rule().id).collect();
    let mut sets = HashSet::new();
    for &case in passed.iter().filter(|it| rules.contains(&it.rule().id)) {
        let of_steps = case.traits().demands.iter().map(String::as_str);
        for demand in of_steps.chain([verdict(case, standard)]) {
            sets.extend(
                WIDTHS
                    .iter()
                    .filter_map(|&it| Set::of(case, demand, it, standard)),
            );
        }
    }
    sets
}

fn whole_sets<'a, 'b>(
    failures: Vec<Failure<'a, 'b>>,
    standard: Standard,
    disproved: &HashSet<Set<'b>>,
) -> Vec<Vec<Failure<'a, 'b>>> {
    let sets = |failure: &Failure<'a, 'b>| {
        WIDTHS
            .map(|it| failure.set(it, standard))
            .into_iter()
            .flatten()
    };
    let mut sizes = HashMap::<_, usize>::new();
    for set in failures.iter().flat_map(sets) {
        *sizes.entry(set).or_default() += 1;
    }
    let is_whole = |it: &Set<'b>| {
        !disproved.contains(it) && (it.width == Width::Declaration || sizes[it] >= MIN_SET)
    };
    partition(failures, |failure| {
        sets(failure).find(is_whole).ok_or(failure.case.id())
    })
}

/// Adds each group to the first earlier one that explains all its cases.
fn join_to_simpler<'a, 'b>(
    groups: Vec<Vec<Failure<'a, 'b>>>,
    explains: impl Fn(&Failure<'a, 'b>, &Failure<'a, 'b>) -> bool,
) -> Vec<Vec<Failure<'a, 'b>>> {
    let mut joined = Vec::<Vec<Failure<'a, 'b>>>::new();
    for group in groups {
        let explains_all = |earlier: &&mut Vec<Failure<'a, 'b>>| {
            group
                .iter()
                .all(|it| earlier.iter().any(|simpler| explains(simpler, it)))
        };
        match joined.iter_mut().find(explains_all) {
            Some(earlier) => earlier.extend(group),
            None => joined.push(group),
        }
    }
    joined
}
