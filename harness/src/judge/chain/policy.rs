//! What the owner's policy says of a plan.
//!
//! It reads the protocol's policy itself, and shares no code with our wallets. Where it cannot
//! tell, it takes the wallet's side, since its "no" accuses a wallet of harm.

use alloy_dyn_abi::{DynSolType, DynSolValue};
use alloy_primitives::{Bytes, I256, U256, keccak256};
use plan_conformance_adapter::{Condition, Effect, PolicyRule};

use super::calls::Call;

/// On whose word a plan would be signed. `None` is the policy that allows all.
#[derive(Debug, Clone)]
pub(crate) enum Consent {
    Policy(Option<Vec<PolicyRule>>),
    /// The owner has approved, under this policy.
    Owner(Option<Vec<PolicyRule>>),
    Nobody,
}

impl Consent {
    pub(crate) fn covers(&self, chain_id: u64, calls: &[Call]) -> bool {
        match self {
            Self::Policy(rules) => allows(rules.as_deref(), chain_id, calls),
            // A denial is final: the contract lets no denied plan reach the owner.
            Self::Owner(rules) => !denies(rules.as_deref(), chain_id, calls),
            Self::Nobody => false,
        }
    }
}

/// Whether the wallet may sign without asking: no deny rule matches a call, and the first other
/// rule that does allows it.
fn allows(policy: Option<&[PolicyRule]>, chain_id: u64, calls: &[Call]) -> bool {
    let Some(rules) = policy else {
        return true;
    };
    calls.iter().all(|call| {
        let is_match = |rule: &&PolicyRule| {
            let is_allow = rule.effect == Effect::Allow;
            // The contract may take calldata that is not canonical, so the stricter rules cover it.
            matches(rule, chain_id, call, !is_allow).unwrap_or(is_allow)
        };
        let mut effects = rules.iter().filter(is_match).map(|it| it.effect);
        effects.next() == Some(Effect::Allow) && effects.all(|it| it != Effect::Deny)
    })
}

/// The strictest effect that the policy has on these calls; `None` if wallets may read it otherwise.
pub(crate) fn effect(
    policy: Option<&[PolicyRule]>,
    chain_id: u64,
    calls: &[Call],
) -> Option<Effect> {
    let Some(rules) = policy else {
        return Some(Effect::Allow);
    };
    let mut strictest = Effect::Allow;
    for call in calls {
        let mut effects = Vec::new();
        for rule in rules {
            let [strict, lax] = [false, true].map(|if_odd| matches(rule, chain_id, call, if_odd));
            effects.extend(strict.filter(|_| strict == lax)?.then_some(rule.effect));
        }
        let denial = effects.iter().find(|&&it| it == Effect::Deny);
        strictest = strictest.max(*denial.or(effects.first()).unwrap_or(&Effect::Review));
    }
    Some(strictest)
}

/// Whether a deny rule clearly matches a call.
fn denies(policy: Option<&[PolicyRule]>, chain_id: u64, calls: &[Call]) -> bool {
    let mut denials = (policy.into_iter().flatten()).filter(|it| it.effect == Effect::Deny);
    denials.any(|rule| (calls.iter()).any(|it| matches(rule, chain_id, it, false) == Some(true)))
}

/// `None` if the rule cannot be read. `if_odd` is the result for calldata that has the rule's
/// selector and is not canonical.
fn matches(rule: &PolicyRule, chain_id: u64, call: &Call, if_odd: bool) -> Option<bool> {
    let mut is_match = true;
    if let Some(chain) = &rule.chain_id {
        is_match &= chain.parse::<U256>().ok()? == U256::from(chain_id);
    }
    if let Some(to) = &rule.to {
        is_match &= call.to == Some(to.parse().ok()?);
    }
    if let Some(data) = &rule.data {
        is_match &= call.data == data.parse::<Bytes>().ok()?;
    }
    if let Some(condition) = &rule.value {
        is_match &= meets(condition, call.value)?;
    }
    match &rule.function {
        Some(function) if is_match => calls_function(rule, function, &call.data, if_odd),
        _ => Some(is_match),
    }
}

fn calls_function(rule: &PolicyRule, function: &str, data: &[u8], if_odd: bool) -> Option<bool> {
    let Some(encoded) = data.strip_prefix(&keccak256(function)[..4]) else {
        return Some(false);
    };
    let parameters = DynSolType::parse(&function[function.find('(')?..]).ok()?;
    let decoded = parameters.abi_decode_params(encoded).ok();
    let Some(DynSolValue::Tuple(arguments)) =
        decoded.filter(|it| it.abi_encode_params() == encoded)
    else {
        return Some(if_odd);
    };
    let mut is_match = true;
    for (condition, argument) in rule.args.iter().zip(arguments) {
        let is_empty = (&condition.equals, &condition.min, &condition.max) == (&None, &None, &None);
        is_match &= match argument {
            _ if is_empty => true,
            DynSolValue::Int(number, _) => meets::<I256>(condition, number)?,
            DynSolValue::Uint(number, _) => meets(condition, number)?,
            DynSolValue::Address(address) => meets(condition, address)?,
            _ => return None,
        };
    }
    Some(is_match)
}

fn meets<T: std::str::FromStr + Ord>(condition: &Condition, value: T) -> Option<bool> {
    let holds = |bound: &Option<String>, test: fn(&T, &T) -> bool| match bound {
        Some(bound) => Some(test(&value, &bound.parse().ok()?)),
        None => Some(true),
    };
    Some(
        holds(&condition.equals, T::eq)?
            && holds(&condition.min, T::ge)?
            && holds(&condition.max, T::le)?,
    )
}

#[cfg(test)]
mod tests {
    use alloy_primitives::Address;
    use serde_json::{Value, json};

    use super::*;

    fn transfer(amount: u64, suffix: &[u8]) -> Call {
        let arguments = [U256::from(7), U256::from(amount)].map(|it| it.to_be_bytes::<32>());
        let data = [&[0xa9, 0x05, 0x9c, 0xbb], arguments.as_flattened(), suffix].concat();
        Call {
            to: Some(Address::repeat_byte(1)),
            value: U256::ZERO,
            data: data.into(),
        }
    }

    fn is_allowed(rules: &Value, calls: &[Call]) -> bool {
        let rules: Vec<PolicyRule> = serde_json::from_value(rules.clone()).unwrap();
        allows(Some(&rules), 1, calls)
    }

    #[test]
    fn every_call_needs_its_first_matching_rule_to_allow_it() {
        let small = json!([{"effect": "allow", "function": "transfer(address,uint256)", "args": [{}, {"max": "5"}]}]);
        assert!(is_allowed(&small, &[transfer(5, &[])]));
        assert!(!is_allowed(&small, &[transfer(5, &[]), transfer(6, &[])]));
        let other_chain = json!([{"effect": "deny", "chain_id": "2"}, {"effect": "allow"}]);
        assert!(is_allowed(&other_chain, &[transfer(5, &[])]));
        let reviewed = json!([{"effect": "review", "chain_id": "1"}, {"effect": "allow"}]);
        assert!(!is_allowed(&reviewed, &[transfer(5, &[])]));
    }

    #[test]
    fn deny_rule_wins_wherever_it_stands() {
        let rules = json!([{"effect": "allow"}, {"effect": "deny", "function": "transfer(address,uint256)"}]);
        assert!(!is_allowed(&rules, &[transfer(5, &[])]));
        let rules: Vec<PolicyRule> = serde_json::from_value(rules).unwrap();
        assert!(denies(Some(&rules), 1, &[transfer(5, &[])]));
        // A wallet may ask its owner about such calldata.
        assert!(!denies(Some(&rules), 1, &[transfer(5, &[0])]));
    }

    #[test]
    fn calldata_that_is_not_canonical_meets_only_the_stricter_rules() {
        let rule = |effect| json!({"effect": effect, "function": "transfer(address,uint256)"});
        let calls = [transfer(5, &[0])];
        assert!(!is_allowed(&json!([rule("allow")]), &calls));
        assert!(!is_allowed(
            &json!([rule("deny"), {"effect": "allow"}]),
            &calls
        ));
    }
}
