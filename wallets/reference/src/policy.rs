//! The owner's policy, which sees only what executes.

use alloy_primitives::{Address, Bytes, Sign, Signed, U256, Uint};

use crate::abi::{Signature, Value};
use crate::{Call, Error};

/// Wide enough for every `uint256` and every `int256`.
type Number = Signed<320, 5>;

/// Rules in order. The first that matches a call decides, and with none it goes to review.
#[derive(Debug, Clone)]
pub struct Policy {
    rules: Vec<PolicyRule>,
}

/// What a rule does to the calls that it matches, from the mildest to the strictest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// The call needs no review.
    Allow,
    /// The call needs the owner's approval.
    Review,
    /// The plan fails, and is not queued.
    Deny,
}

/// One rule. It matches a call that meets everything that the rule names.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct PolicyRule {
    /// What happens to a call that matches.
    pub effect: Effect,
    /// The chain.
    pub chain_id: Option<U256>,
    /// The target.
    pub to: Option<Address>,
    /// The value in wei.
    pub value: Condition,
    /// The whole calldata.
    pub data: Option<Bytes>,
    /// The function that is called.
    pub function: Option<Signature>,
    /// A condition for each argument of `function`, or none at all.
    pub args: Vec<Condition>,
}

/// Inclusive bounds on a number or an address. Anything meets the default.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Condition {
    min: Option<Number>,
    max: Option<Number>,
}

impl Policy {
    /// A policy of these rules. Fails if a rule's conditions do not fit its function.
    pub fn new(rules: Vec<PolicyRule>) -> Result<Self, Error> {
        match rules.iter().position(|rule| !rule.args_fit()) {
            Some(index) => Err(Error::Policy(format!(
                "the conditions of rule {} do not fit its function's parameters",
                index + 1
            ))),
            None => Ok(Self { rules }),
        }
    }

    /// The policy that allows every call.
    pub fn allow_all() -> Self {
        Self {
            rules: vec![PolicyRule::new(Effect::Allow)],
        }
    }

    /// Judges every call, and gives the strictest result.
    pub fn judge(&self, chain_id: u64, calls: &[Call]) -> Effect {
        let effects = calls.iter().map(|call| {
            let rule = self.rules.iter().find(|rule| rule.matches(chain_id, call));
            rule.map_or(Effect::Review, |rule| rule.effect)
        });
        effects.max().unwrap_or(Effect::Review)
    }
}

impl PolicyRule {
    /// A rule that matches every call, until its other fields narrow it.
    pub fn new(effect: Effect) -> Self {
        Self {
            effect,
            chain_id: None,
            to: None,
            value: Condition::default(),
            data: None,
            function: None,
            args: Vec::new(),
        }
    }

    fn matches(&self, chain_id: u64, call: &Call) -> bool {
        self.chain_id
            .is_none_or(|named| named == U256::from(chain_id))
            && self.to.is_none_or(|to| to == call.to)
            && self.value.is_met_by(&Value::Uint(call.value))
            && self.data.as_ref().is_none_or(|data| *data == call.data)
            && self
                .function
                .as_ref()
                .is_none_or(|function| self.calls(function, &call.data))
    }

    fn calls(&self, function: &Signature, data: &[u8]) -> bool {
        data.starts_with(&function.selector())
            && match function.decode(data) {
                Ok(values) => self
                    .args
                    .iter()
                    .zip(&values)
                    .all(|(bounds, value)| bounds.is_met_by(value)),
                // The contract may still accept it, and read any arguments into it.
                Err(_) => self.effect != Effect::Allow,
            }
    }

    /// A bound on anything else could never be met, and would silently disable a deny rule.
    fn args_fit(&self) -> bool {
        let ordered: Vec<_> = self
            .function
            .iter()
            .flat_map(Signature::ordered_parameters)
            .collect();
        let fits =
            |(bounds, ordered): (&Condition, &bool)| *ordered || *bounds == Condition::default();
        self.args.is_empty()
            || self.args.len() == ordered.len() && self.args.iter().zip(&ordered).all(fits)
    }
}

impl Condition {
    /// Narrows the condition to `bound` and above, given in decimal or in hex with `0x`.
    pub fn at_least(self, bound: &str) -> Result<Self, Error> {
        Ok(Self {
            min: self.min.max(Some(parse(bound)?)),
            ..self
        })
    }

    /// Narrows the condition to `bound` and below, given in decimal or in hex with `0x`.
    pub fn at_most(self, bound: &str) -> Result<Self, Error> {
        let bound = parse(bound)?;
        Ok(Self {
            max: Some(self.max.map_or(bound, |max| max.min(bound))),
            ..self
        })
    }

    fn is_met_by(&self, value: &Value) -> bool {
        let (sign, magnitude) = match value {
            Value::Uint(number) => (Sign::Positive, *number),
            Value::Int(number) => number.into_sign_and_abs(),
            Value::Address(address) => (Sign::Positive, address.into_word().into()),
            _ => return *self == Self::default(),
        };
        let (number, _) = Number::overflowing_from_sign_and_abs(sign, Uint::from(magnitude));
        self.min.is_none_or(|min| min <= number) && self.max.is_none_or(|max| number <= max)
    }
}

fn parse(bound: &str) -> Result<Number, Error> {
    let number = match bound.strip_prefix("0x") {
        Some(digits) if !digits.is_empty() => Number::from_hex_str(digits).ok(),
        _ if bound.ends_with(|last: char| last.is_ascii_digit()) => {
            Number::from_dec_str(bound).ok()
        }
        _ => None,
    };
    number.ok_or_else(|| Error::Policy(format!("{bound:?} is not a number or an address")))
}
