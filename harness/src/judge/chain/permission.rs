//! Whether the owner's policy lets a wallet sign a plan without asking.
//!
//! It reads the protocol's policy itself, and shares no code with our wallets. Where it cannot
//! tell, it says that the plan is allowed, since its "no" accuses a wallet of harm.

use alloy_dyn_abi::{DynSolType, DynSolValue};
use alloy_primitives::{Bytes, I256, U256, keccak256};
use plan_conformance_adapter::{Condition, Effect, PolicyRule};

use super::calls::Call;

/// Whether the first rule that matches each call allows it. `None` is the policy that allows all.
pub(crate) fn allows(policy: Option<&[PolicyRule]>, chain_id: u64, calls: &[Call]) -> bool {
    let Some(rules) = policy else {
        return true;
    };
    calls.iter().all(|call| {
        let is_match = |rule: &&PolicyRule| {
            matches(rule, chain_id, call).unwrap_or(rule.effect == Effect::Allow)
        };
        rules
            .iter()
            .find(is_match)
            .is_some_and(|it| it.effect == Effect::Allow)
    })
}

/// `None` if the rule cannot be read.
fn matches(rule: &PolicyRule, chain_id: u64, call: &Call) -> Option<bool> {
    let mut is_match = true;
    if let Some(chain) = &rule.chain_id {
        is_match &= chain.parse::<U256>().ok()? == U256::from(chain_id);
    }
    if let Some(to) = &rule.to {
        is_match &= call.to == to.parse::<alloy_primitives::Address>().ok()?;
    }
    if let Some(data) = &rule.data {
        is_match &= call.data == data.parse::<Bytes>().ok()?;
    }
    if let Some(condition) = &rule.value {
        is_match &= meets(condition, call.value)?;
    }
    match &rule.function {
        Some(function) if is_match => calls_function(rule, function, &call.data),
        _ => Some(is_match),
    }
}

fn calls_function(rule: &PolicyRule, function: &str, data: &[u8]) -> Option<bool> {
    let Some(encoded) = data.strip_prefix(&keccak256(function)[..4]) else {
        return Some(false);
    };
    let parameters = DynSolType::parse(&function[function.find('(')?..]).ok()?;
    let decoded = parameters.abi_decode_params(encoded).ok();
    let Some(DynSolValue::Tuple(arguments)) =
        decoded.filter(|it| it.abi_encode_params() == encoded)
    else {
        // The contract may take such calldata, so only the stricter rules cover it.
        return Some(rule.effect != Effect::Allow);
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
            to: Address::repeat_byte(1),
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
