//! Random histories of a wallet on a chain.
//!
//! No step states an answer. The harness derives each from the chain and the policy, and holds all
//! that is signed to its permissions. So any part of a scenario is a scenario too.

mod builder;
mod plan;
mod policy;
mod shrink;
mod trouble;

use std::collections::BTreeSet;
use std::time::Duration;

use fastrand::Rng;
use plan_conformance_json::{Json, raw, string};
use serde_json::{Value, json};

use crate::case_file::{CaseFile, Heading, tag};
use crate::recipe::seeded_rng;
use plan::Plan;
use policy::Rule;

/// What the adapter claims. A scenario uses nothing else.
#[derive(Debug, Clone, Copy, Default)]
pub struct Abilities {
    /// The profile `policy`.
    pub policy: bool,
    /// The feature `unknown_fate`.
    pub unknown_fate: bool,
    /// The feature `send_reference`.
    pub send_reference: bool,
    /// The feature `any_rule_order`.
    pub any_rule_order: bool,
    /// The feature `missing_delegate`.
    pub missing_delegate: bool,
    /// If given, the scenario is for the profile `calls`.
    pub calls: Option<CallsAbilities>,
}

/// The features of the profile `calls`, each under its own name.
#[derive(Debug, Clone, Copy, Default)]
#[allow(missing_docs, reason = "the names are those of the protocol")]
pub struct CallsAbilities {
    pub batches: bool,
    pub atomic: bool,
    pub owner: bool,
    pub from_and_chain: bool,
}

/// Plans, and a list of steps that use them.
#[derive(Clone)]
pub struct Scenario {
    profile: &'static str,
    /// Two workers can draw the same short scenario at once, and must not share its account.
    salt: u64,
    key: Option<&'static str>,
    /// In `calls`: whether each request has `atomicRequired`.
    is_atomic: bool,
    plans: Vec<Plan>,
    steps: Vec<Step>,
}

/// Plans and handles go by number.
#[derive(Clone)]
enum Step {
    /// `simulate` or `send-reference`, which make a handle.
    Offer {
        request: &'static str,
        plan: usize,
        handle: usize,
    },
    /// A request about a handle, with its further fields.
    Ask {
        request: &'static str,
        handle: usize,
        fields: Value,
    },
    Policy(Vec<Rule>),
    /// Any other, as the case format has it.
    Other(Value),
}

impl Scenario {
    /// The scenario number `index` of the run `seed`.
    pub fn seeded(abilities: Abilities, seed: u64, index: u64) -> Self {
        builder::build(abilities, &mut seeded_rng(seed, index))
    }

    /// How many steps it has.
    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    /// The same with a wait at its end, in which a late signature arrives.
    #[must_use]
    pub fn with_wait(mut self, wait: Duration) -> Self {
        self.steps
            .push(Step::Other(json!({ "wait": wait.as_millis() as u16 })));
        self
    }

    /// Its file.
    pub fn to_case(&self, heading: &Heading<'_>) -> CaseFile {
        let used = BTreeSet::from_iter(self.steps.iter().filter_map(|step| match step {
            Step::Offer { plan, .. } => Some(*plan),
            _ => None,
        }));
        // The first of them is the case's own body.
        let body = |plan: usize| match used.first() == Some(&plan) {
            true => "b".to_owned(),
            false => format!("p{plan}"),
        };
        let bases = used
            .iter()
            .map(|&it| (body(it), raw(self.plans[it].to_json())));
        let bases = Json::Object(bases.collect());
        let others = used
            .iter()
            .skip(1)
            .map(|&it| (body(it), raw(json!({ "base": body(it) }))));
        let steps = self.steps.iter().map(|it| {
            it.to_json(|plan| Some(body(plan)).filter(|it| it != "b"))
                .to_string()
        });
        let steps = format!("[\n{}\n]", Vec::from_iter(steps).join(",\n"));

        let mut case = heading.case(match self.profile {
            "calls" => "calls.history",
            _ => "execute.history",
        });
        if self.is_atomic {
            case.set("one_transaction", raw(true));
        }
        // The key must not change with the case's name, since a fault can depend on it.
        let account = tag(format!("{}{}{steps}", self.salt, bases.compact()));
        case.set("account", string(&account));
        self.key.iter().for_each(|&it| case.set("key", string(it)));
        if heading.watches_memory {
            case.set("bounded_memory", raw(true));
        }
        case.set("bodies", Json::Object(others.collect()));
        case.set("scenario", raw(steps));
        let mut file = CaseFile::new(self.profile, &bases, &[case]);
        // Two files must not share an account, so the same scenario under another name replaces this.
        file.name = format!("scenario-{account}.json");
        file
    }

    /// Makes it one for `calls`, whose loader turns each `send` into a request of that profile.
    fn fit_to(&mut self, abilities: CallsAbilities) {
        self.profile = "calls";
        for plan in &mut self.plans {
            plan.calls
                .truncate(if abilities.batches { usize::MAX } else { 1 });
            if !abilities.from_and_chain {
                *plan = Plan::of(std::mem::take(&mut plan.calls));
            }
        }
        self.steps.retain(|step| match step {
            Step::Policy(_) => false,
            Step::Ask { fields, .. } => fields.get("review_id").is_none(),
            Step::Other(step) => {
                abilities.from_and_chain
                    || step["connect"].as_object().is_none_or(|it| it.is_empty())
            }
            Step::Offer { .. } => true,
        });
    }

    /// Drops each step that builds on one which is not there.
    fn drop_orphans(&mut self) {
        let (mut handles, mut has_checkpoint) = (BTreeSet::new(), false);
        let mut sent = BTreeSet::new();
        self.steps.retain(|step| match step {
            Step::Offer { handle, .. } => handles.insert(*handle),
            // In `calls` nothing but a send gives the wallet a request.
            Step::Ask {
                request, handle, ..
            } if self.profile == "calls" => {
                sent.extend(Some(*handle).filter(|it| *request == "send" && handles.contains(it)));
                sent.contains(handle)
            }
            Step::Ask { handle, .. } => handles.contains(handle),
            Step::Other(step) if step == "reorganize" => std::mem::take(&mut has_checkpoint),
            Step::Other(step) => {
                has_checkpoint |= step == "checkpoint";
                true
            }
            Step::Policy(_) => true,
        });
    }
}

impl Step {
    fn to_json(&self, body: impl Fn(usize) -> Option<String>) -> Value {
        match self {
            Self::Offer {
                request,
                plan,
                handle,
            } => {
                let mut fields = json!({ "as": format!("h{handle}"), "expect": "derived" });
                body(*plan)
                    .into_iter()
                    .for_each(|it| fields["body"] = it.into());
                json!({ *request: fields })
            }
            Self::Ask {
                request,
                handle,
                fields,
            } => {
                let mut fields = fields.clone();
                fields["handle"] = format!("h{handle}").into();
                json!({ *request: fields })
            }
            Self::Policy(rules) => {
                json!({ "policy": Value::from_iter(rules.iter().map(Rule::to_json)) })
            }
            Self::Other(step) => step.clone(),
        }
    }
}

fn pick<T: Clone>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())].clone()
}

fn chance(rng: &mut Rng, percent: u8) -> bool {
    rng.u8(..100) < percent
}
