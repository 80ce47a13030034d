//! The ways in which a wallet can depart from the contract's own parser.

use plan_conformance_adapter::{Failure, PlanView, Resolved, StepView};
use plan_conformance_contract::{ArtifactType, Plan, Reference, Rule, Source, Violations};
use plan_conformance_reference_wallet::adapter::plan_view;
use serde_json::Value;

use super::place::{Document, Place};

/// How the keys start that serde_json's `Value` gives a meaning of its own.
pub(super) const SERDE_KEY: &str = "$serde_json::private::";

pub(super) enum Flaw {
    /// Never checks this rule.
    Overlooks(Rule),
    /// Does not check this rule at the JSON pointers that pass the test.
    OverlooksAt(Rule, fn(&str) -> bool),
    /// Changes values to make an invalid document valid.
    Repairs(Place, fn(&mut Value)),
    /// The same for strings, where the function returns a new one.
    RepairsText(Place, fn(&str) -> Option<String>),
    /// The same for the items of an array.
    RepairsItems(Place, fn(&mut Vec<Value>)),
    /// Gives an object's missing key this string.
    Defaults(Place, &'static str, &'static str),
    /// Changes the bytes of an invalid body, after they are verified.
    RepairsBody(fn(&[u8]) -> Option<Vec<u8>>),
    /// Has its own test of a body against the reference's length and digest.
    Verifies(fn(&Reference, &[u8]) -> bool),
    /// Also refuses the values that pass the test.
    Refuses(Place, fn(&Value) -> bool),
    /// The same for strings.
    RefusesText(Place, fn(&str) -> bool),
    /// The same for a document's own text.
    RefusesRaw(Document, fn(&[u8]) -> bool),
    /// Understands something other than what a valid plan says.
    Misreads(fn(&mut PlanView)),
    /// The same for each step.
    MisreadsSteps(fn(&mut StepView)),
    /// Reports this digest, given the body.
    Digests(fn(&[u8]) -> String),
}

impl Flaw {
    /// Resolves an inline reference as a wallet with this flaw and no other.
    pub(super) fn resolve(&self, text: &str) -> Result<Resolved, Failure> {
        let parse = |text: &[u8]| Reference::parse(text, ArtifactType::ExecutionPlan);
        let Some(reference) = self.read(Document::Envelope, text.as_bytes(), parse)? else {
            return Ok(Resolved::default());
        };
        let Source::Inline(body) = reference.source() else {
            return Err(Failure::refused("this wallet fetches nothing"));
        };
        match self {
            Self::Verifies(passes) if passes(&reference, body) => {}
            Self::Verifies(_) => return Err(Failure::refused("the body fails its reference")),
            _ => reference.verify(body).map_err(Failure::refused)?,
        }
        let Some(plan) = self.read(Document::Plan, body, Plan::parse)? else {
            return Ok(Resolved::default());
        };
        let mut view = plan_view(&plan);
        match self {
            Self::Misreads(change) => change(&mut view),
            Self::MisreadsSteps(change) => view.steps.iter_mut().for_each(change),
            Self::Digests(digest) => return Ok(Resolved::plan(view).with_digest(digest(body))),
            _ => return Ok(Resolved::plan(view).with_digest(plan.digest())),
        }
        Ok(Resolved::plan(view))
    }

    /// Gives `None` for a document that is invalid only in ways that the flaw overlooks.
    pub(super) fn read<T>(
        &self,
        document: Document,
        text: &[u8],
        parse: impl Fn(&[u8]) -> Result<T, Violations>,
    ) -> Result<Option<T>, Failure> {
        match parse(text) {
            Ok(_) if self.refuses(document, text) => {
                Err(Failure::refused("the wallet's own check fails"))
            }
            Ok(parsed) => Ok(Some(parsed)),
            Err(violations) if self.overlooks(&violations) => Ok(None),
            Err(violations) => match self.repair(document, text, &violations) {
                Some(repaired) => parse(&repaired).map(Some).map_err(Failure::refused),
                None => Err(Failure::refused(violations)),
            },
        }
    }

    fn overlooks(&self, violations: &Violations) -> bool {
        violations.iter().all(|it| match *self {
            Self::Overlooks(rule) => it.rule() == rule,
            Self::OverlooksAt(rule, skipped) => it.rule() == rule && skipped(it.pointer()),
            _ => false,
        })
    }

    fn refuses(&self, document: Document, text: &[u8]) -> bool {
        let any = |place: Place, test: &dyn Fn(&Value) -> bool| {
            place.0 == document
                && serde_json::from_slice(text)
                    .is_ok_and(|mut root| place.values(&mut root).iter().any(|it| test(it)))
        };
        match *self {
            Self::Refuses(place, test) => any(place, &test),
            Self::RefusesText(place, test) => any(place, &|it| it.as_str().is_some_and(test)),
            Self::RefusesRaw(which, test) => which == document && test(text),
            _ => false,
        }
    }

    fn repair(&self, document: Document, text: &[u8], violations: &Violations) -> Option<Vec<u8>> {
        let edit = |place: Place, change: &dyn Fn(&mut Value)| {
            // A tree would lose a repeated key, or one of serde_json's private keys.
            // Each is a flaw of its own.
            let loses_a_key = violations.rules().contains(&Rule::JsonDuplicateKey)
                || String::from_utf8_lossy(text).contains(SERDE_KEY);
            if place.0 != document || loses_a_key {
                return None;
            }
            let mut root: Value = serde_json::from_slice(text).ok()?;
            place.values(&mut root).into_iter().for_each(change);
            Some(root.to_string().into_bytes())
        };
        match *self {
            Self::Repairs(place, change) => edit(place, &change),
            Self::RepairsText(place, change) => edit(place, &|value| {
                if let Some(text) = value.as_str().and_then(change) {
                    *value = text.into();
                }
            }),
            Self::RepairsItems(place, change) => edit(place, &|value| {
                value.as_array_mut().into_iter().for_each(change);
            }),
            Self::Defaults(place, key, default) => edit(place, &|value| {
                if let Value::Object(members) = value {
                    members.entry(key).or_insert(default.into());
                }
            }),
            Self::RepairsBody(change) if document == Document::Plan => change(text),
            _ => None,
        }
    }
}

/// Takes an array as an object with these keys, as a struct derived with serde does.
pub(super) fn name_items(value: &mut Value, keys: &[&str]) {
    if let Value::Array(items) = value {
        *value = keys.iter().copied().zip(items.drain(..)).collect();
    }
}

/// Drops the members of an object whose keys fail the test.
pub(super) fn keep_keys(value: &mut Value, test: fn(&str) -> bool) {
    if let Value::Object(members) = value {
        members.retain(|key, _| test(key));
    }
}

pub(super) fn number_to_string(value: &mut Value) {
    if value.is_number() {
        *value = value.to_string().into();
    }
}

/// The number of items in an array, and 0 for any other value.
pub(super) fn count(value: &Value) -> usize {
    value.as_array().map_or(0, Vec::len)
}
