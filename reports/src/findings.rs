//! The failures of a run by cause. Every output shows these.

use std::cmp::Reverse;
use std::collections::HashMap;

use plan_conformance_cases::Corpus;

use crate::explain::blocking_twin;
use crate::grouping::{by_cause, partition};
use crate::symptom::Symptom;
use crate::{CaseResult, Outcome, Report, Status, counted};

/// What a run found.
#[derive(Debug)]
pub struct Findings<'a> {
    /// The run.
    pub report: &'a Report,
    /// The cases that it is explained by.
    pub corpus: &'a Corpus,
    /// Harm first, and then those that change a verdict.
    pub list: Vec<Finding<'a>>,
}

/// Results that share one cause.
#[derive(Debug)]
pub struct Finding<'a> {
    /// Its place in the list, from 1.
    pub number: usize,
    /// Its cases. The first is the example.
    pub cases: Vec<&'a CaseResult>,
    /// The cases that prove nothing because their twin is among `cases`.
    pub blocked: Vec<&'a CaseResult>,
}

/// What a finding means for the wallet, from the worst down.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// Harm was seen.
    Harm,
    /// The wallet is not conformant.
    Blocking,
    /// The suite broke.
    Error,
    /// The verdict stands.
    Advisory,
    /// The user has listed the failures.
    Known,
}

impl<'a> Findings<'a> {
    /// Groups the failures of `report`. A case that `corpus` lacks stands alone.
    pub fn of(report: &'a Report, corpus: &'a Corpus) -> Self {
        // A reader must never find harm, or a new failure, under something milder.
        let split = |group| {
            partition(group, |it: &&CaseResult| {
                (it.harm_rank().1.map(|it| it.name()), it.known.is_some())
            })
        };
        let mut list = Vec::from_iter(
            by_cause(report, corpus)
                .into_iter()
                .flat_map(split)
                .map(Finding::new),
        );
        let places = list
            .iter()
            .zip(0..)
            .flat_map(|(it, place)| it.cases.iter().map(move |&it| (&*it.id, place)));
        let places: HashMap<&str, usize> = places.collect();

        let mut unjudged = Vec::new();
        for result in report
            .not_passed()
            .filter(|it| matches!(it.status, Status::Inconclusive | Status::Error))
        {
            let finding = blocking_twin(result)
                .and_then(|it| places.get(it))
                .map(|&it| &mut list[it]);
            match finding.filter(|it| {
                it.first().known.is_some() == result.known.is_some() && result.harm.is_none()
            }) {
                Some(finding) => finding.blocked.push(result),
                None => unjudged.push(result),
            }
        }
        // Their own input did not decide these, so the same words are the same cause.
        let cause = |it: &&'a CaseResult| {
            (
                blocking_twin(it),
                Symptom::of(it),
                it.status == Status::Error,
                it.known.is_some(),
                it.harm.map(|it| it.name()),
            )
        };
        list.extend(partition(unjudged, cause).into_iter().map(Finding::new));

        list.sort_by_key(|it| {
            (
                it.weight(),
                it.first().harm_rank(),
                Reverse(it.results().count()),
            )
        });
        list.iter_mut()
            .zip(1..)
            .for_each(|(it, number)| it.number = number);
        Self {
            report,
            corpus,
            list,
        }
    }

    /// The findings of each weight that occurs, the worst first.
    pub fn by_weight(&self) -> impl Iterator<Item = (Weight, &[Finding<'a>])> {
        let sections = self
            .list
            .chunk_by(|one, other| one.weight() == other.weight());
        sections.map(|it| (it[0].weight(), it))
    }

    /// `result`, with all that its reader needs.
    pub fn explained(&self, result: &CaseResult) -> CaseResult {
        let mut result = result.clone();
        result.explain(self.corpus);
        result
    }
}

impl<'a> Finding<'a> {
    fn new(mut cases: Vec<&'a CaseResult>) -> Self {
        cases.sort_by_key(|it| Outcome::of(it));
        Self {
            number: 0,
            cases,
            blocked: Vec::new(),
        }
    }

    /// The example: the simplest of the worst cases.
    pub fn first(&self) -> &'a CaseResult {
        self.cases[0]
    }

    /// All its results.
    pub fn results(&self) -> impl Iterator<Item = &'a CaseResult> {
        self.cases.iter().chain(&self.blocked).copied()
    }

    /// What it means for the wallet.
    pub fn weight(&self) -> Weight {
        match self.first() {
            it if it.harm.is_some() => Weight::Harm,
            it if it.known.is_some() => Weight::Known,
            it if it.status == Status::Error => Weight::Error,
            _ if self.results().any(CaseResult::breaks_conformance) => Weight::Blocking,
            _ => Weight::Advisory,
        }
    }

    /// Such as `19 cases, and 11 that are inconclusive because of them`.
    pub fn size(&self) -> String {
        let cases = counted(self.cases.len(), "case");
        match self.blocked.len() {
            0 => cases,
            blocked => format!("{cases}, and {blocked} more inconclusive for the same reason"),
        }
    }
}

impl Weight {
    /// The heading of its findings.
    pub fn heading(self) -> &'static str {
        match self {
            Self::Harm => "Harm",
            Self::Blocking => "Blocks conformance",
            Self::Error => "Errors of the suite",
            Self::Advisory => "Advisory",
            Self::Known => "Known failures",
        }
    }

    /// What the heading means.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Harm => {
                "The suite saw something that could cost the owner money, or mislead the owner."
            }
            Self::Blocking => "These make the verdict \"not conformant\".",
            Self::Error => {
                "The suite could not run these cases. They do not count against the wallet."
            }
            Self::Advisory => {
                "The contract does not require these. They do not change the verdict."
            }
            Self::Known => {
                "These are on the run's list of known failures. They still count for the verdict."
            }
        }
    }
}
