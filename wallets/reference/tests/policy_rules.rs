//! What the policy does with rules that the cases do not send.

use alloy_primitives::{Address, I256, U256};
use plan_conformance_reference_wallet::abi::Signature;
use plan_conformance_reference_wallet::{Call, Condition, Effect, Policy, PolicyRule};

fn rule(function: Option<&str>, args: &[Condition]) -> PolicyRule {
    let mut rule = PolicyRule::new(Effect::Allow);
    rule.function = function.map(|text| Signature::parse(text).unwrap());
    rule.args = args.to_vec();
    rule
}

#[test]
fn signed_arguments_are_compared_with_their_sign() {
    let bounds = Condition::default()
        .at_least("-3")
        .unwrap()
        .at_most("2")
        .unwrap();
    let rule = rule(Some("f(int256)"), &[bounds]);
    let selector = rule.function.as_ref().unwrap().selector();
    let policy = Policy::new(vec![rule]).unwrap();
    let allowed = [-4, -3, 0, 2, 3].map(|number| {
        let word = I256::try_from(number).unwrap().to_be_bytes::<32>();
        let call = Call {
            to: Address::ZERO,
            value: U256::ZERO,
            data: [&selector[..], &word].concat().into(),
        };
        policy.judge(1, &[call]) == Effect::Allow
    });
    assert_eq!(allowed, [false, true, true, true, false]);
}

#[test]
fn conditions_that_could_never_apply_are_refused() {
    let (any, bound) = (
        Condition::default(),
        Condition::default().at_most("1").unwrap(),
    );
    assert!(Policy::new(vec![rule(Some("f(bytes,uint8)"), &[any, bound])]).is_ok());
    for unfit in [
        rule(Some("f(bytes,uint8)"), &[bound, any]),
        rule(Some("f(uint8,uint8)"), &[bound]),
        rule(None, &[bound]),
    ] {
        let refusal = Policy::new(vec![rule(None, &[]), unfit]).unwrap_err();
        assert!(refusal.to_string().contains("rule 2"), "{refusal}");
    }
}

#[test]
fn a_bound_must_be_a_number() {
    for text in ["", "-", "0x", "1e3", "1.5", "ten", "0xzz"] {
        assert!(Condition::default().at_least(text).is_err(), "{text:?}");
    }
}
