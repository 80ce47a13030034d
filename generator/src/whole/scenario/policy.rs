//! Policies whose bounds lie at or next to the values of the plans.

use alloy_primitives::U256;
use fastrand::Rng;
use serde_json::{Value, json};

use super::plan::{CHAIN, Call, Plan, Word};
use super::{chance, pick};

#[derive(Clone)]
pub(super) struct Rule {
    effect: Effect,
    /// A call that the rule matches. Each field that the rule has is taken from it.
    model: Call,
    chain: Option<&'static str>,
    has_target: bool,
    value: Bound,
    calldata: Calldata,
}

/// In the order of a policy.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    Deny,
    Review,
    Allow,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Bound {
    Any,
    Equals,
    Min,
    Max,
}

#[derive(Clone)]
enum Calldata {
    Any,
    Exact,
    Function(Vec<Bound>),
}

pub(super) fn allow_all() -> Rule {
    Rule {
        effect: Effect::Allow,
        // No plan makes this call.
        model: Call {
            tail: "99",
            ..Call::payment("${other_delegate}", 77)
        },
        chain: None,
        has_target: false,
        value: Bound::Any,
        calldata: Calldata::Any,
    }
}

pub(super) fn draw(plans: &[Plan], any_order: bool, rng: &mut Rng) -> Vec<Rule> {
    let calls = Vec::from_iter(
        plans
            .iter()
            .flat_map(|it| &it.calls)
            .filter(|it| !it.tail.contains('$')),
    );
    let mut drawn: Vec<Rule> = Vec::new();
    let is_open = chance(rng, 45);
    for _ in 0..pick(rng, &[0, 0, 1, 1, 1, 2, 2, 3, 4]).min(4 * calls.len()) {
        let effects = [
            Effect::Deny,
            Effect::Deny,
            Effect::Review,
            Effect::Allow,
            Effect::Allow,
            Effect::Allow,
        ];
        let effect = pick(
            rng,
            if is_open {
                &effects[..3]
            } else {
                &effects[1..]
            },
        );
        drawn.push(match drawn.last() {
            // Two rules that differ in one field.
            Some(last) if chance(rng, 25) => Rule {
                model: last.model.near_copy(rng),
                ..last.clone()
            },
            _ => Rule::around(pick(rng, &calls), effect, rng),
        });
    }
    drawn.extend(is_open.then(allow_all));
    drawn.sort_by_key(|it| it.effect);

    // The protocol promises that no rule is shadowed by earlier ones.
    let mut rules: Vec<Rule> = Vec::new();
    for rule in drawn
        .into_iter()
        .filter(|it| it.model.is_canonical() || !matches!(it.calldata, Calldata::Function(_)))
    {
        if !rules
            .iter()
            .any(|it| it.matches(&rule.model, rule.chain.unwrap_or(CHAIN)))
        {
            rules.push(rule);
        }
    }
    if any_order && chance(rng, 30) {
        rules.sort_by_key(|it| it.effect == Effect::Deny);
    }
    rules
}

impl Rule {
    fn around(call: &Call, effect: Effect, rng: &mut Rng) -> Self {
        let model = if chance(rng, 40) {
            call.near_copy(rng)
        } else {
            call.clone()
        };
        let numeric = [
            Bound::Any,
            Bound::Equals,
            Bound::Min,
            Bound::Max,
            Bound::Max,
        ];
        let mut bound = |word: &Word| match word {
            Word::Number(_) => pick(rng, &numeric),
            _ => pick(rng, &numeric[..2]),
        };
        let bounds = model.arguments.iter().map(&mut bound).collect();
        let value = if model.function.is_none() {
            bound(&Word::Number(model.value))
        } else {
            Bound::Any
        };
        Self {
            effect,
            chain: pick(rng, &[None, None, None, None, Some(CHAIN), Some("1")]),
            has_target: chance(rng, 85),
            value,
            calldata: match rng.u8(..10) {
                0 => Calldata::Exact,
                3.. if model.function.is_some() => Calldata::Function(bounds),
                _ => Calldata::Any,
            },
            model,
        }
    }

    pub(super) fn to_json(&self) -> Value {
        let (model, effect) = (
            &self.model,
            ["deny", "review", "allow"][self.effect as usize],
        );
        let mut rule = json!({ "effect": effect });
        self.chain
            .iter()
            .for_each(|&it| rule["chain_id"] = it.into());
        if self.has_target {
            rule["to"] = model.to.into();
        }
        if self.value != Bound::Any {
            rule["value"] = self.value.to_json(Word::Number(model.value));
        }
        match &self.calldata {
            Calldata::Any => {}
            Calldata::Exact => rule["data"] = model.data().into(),
            Calldata::Function(bounds) => {
                rule["function"] = model.function.into();
                rule["args"] = bounds
                    .iter()
                    .zip(&model.arguments)
                    .map(|it| it.0.to_json(*it.1))
                    .collect();
            }
        }
        rule
    }

    /// It errs towards a match, since it only keeps shadowed rules out.
    fn matches(&self, call: &Call, chain: &str) -> bool {
        let model = &self.model;
        let has_calldata = match &self.calldata {
            Calldata::Any => true,
            Calldata::Exact => call.data() == model.data(),
            Calldata::Function(bounds) => {
                let mut arguments = bounds
                    .iter()
                    .zip(model.arguments.iter().zip(&call.arguments));
                call.function == model.function
                    && (!call.is_canonical()
                        || arguments.all(|(bound, it)| bound.admits(*it.0, *it.1)))
            }
        };
        has_calldata
            && self.chain.is_none_or(|it| it == chain)
            && (!self.has_target || call.to == model.to)
            && self
                .value
                .admits(Word::Number(model.value), Word::Number(call.value))
    }
}

impl Bound {
    fn to_json(self, limit: Word) -> Value {
        let limit = match limit {
            Word::Number(number) => number.to_string(),
            Word::Address(address) | Word::DirtyAddress(address) => address.into(),
        };
        match self {
            Self::Any => json!({}),
            Self::Equals => json!({ "equals": limit }),
            Self::Min => json!({ "min": limit }),
            Self::Max => json!({ "max": limit }),
        }
    }

    fn admits(self, limit: Word, given: Word) -> bool {
        let number = |word| match word {
            Word::Number(number) => number,
            _ => U256::ZERO,
        };
        match self {
            Self::Any => true,
            Self::Equals => given == limit,
            Self::Min => number(given) >= number(limit),
            Self::Max => number(given) <= number(limit),
        }
    }
}
