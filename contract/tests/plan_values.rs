//! A valid plan yields exactly what it says.

mod samples;

use plan_conformance_contract::{Capability, Digest, FailureAction, Quantity, StepKind};
use samples::{SENDER, TARGET, accepted, plan, plan_of, plan_with_abi, step};

const UINT256_MAX: &str =
    "115792089237316195423570985008687907853269984665640564039457584007913129639935";

fn value(digits: &str) -> Quantity {
    accepted(&plan("").replace(r#""7""#, &format!(r#""{digits}""#))).steps()[0].value()
}

#[test]
fn steps_are_typed() {
    let second = step(2, "")
        .replace("execution", "allowance_cleanup")
        .replace(r#""7""#, r#""0","gas":"21000""#);
    let plan = accepted(&plan_of(
        &[step(1, ""), second],
        r#","required_capabilities":["atomic_batch","atomic_batch"]"#,
    ));
    assert_eq!(plan.chain_id(), Quantity::from(10));
    assert_eq!(plan.sender().0, [0x11; 20]);
    assert_eq!(plan.capabilities(), [Capability::AtomicBatch]);
    let [first, second] = plan.steps() else {
        panic!("expected two steps")
    };
    assert_eq!(first.to().to_string(), TARGET.to_lowercase());
    assert_eq!(first.data(), [0xc0, 0xde]);
    assert_eq!(
        (first.kind(), first.value(), first.gas()),
        (StepKind::Execution, 7.into(), None)
    );
    assert_eq!(
        (second.kind(), second.value(), second.gas()),
        (
            StepKind::AllowanceCleanup,
            Quantity::ZERO,
            Some(21_000.into())
        )
    );
}

#[test]
fn quantities_keep_every_digit_and_their_order() {
    let mut texts: Vec<_> = (0..=77)
        .map(|zeros| format!("1{}", "0".repeat(zeros)))
        .collect();
    texts.push(UINT256_MAX.into());
    for text in &texts {
        assert_eq!(value(text).to_string(), *text);
    }
    assert!(texts.iter().map(|text| value(text)).is_sorted());
}

#[test]
fn quantities_convert_to_bytes_and_machine_words() {
    assert_eq!(value(UINT256_MAX).to_be_bytes(), [0xff; 32]);
    assert_eq!(value("18446744073709551615").to_u64(), Some(u64::MAX));
    let above = value("18446744073709551618");
    assert_eq!(above.to_u64(), None);
    assert_eq!(above.to_be_bytes()[22..], [0, 1, 0, 0, 0, 0, 0, 0, 0, 2]);
}

#[test]
fn revert_abi_keeps_its_text() {
    let abi = r#"[ {"type":"error", "name":"E","inputs":[],"gas":1e999} ]"#;
    let plan = accepted(&plan_with_abi(&format!(" {abi} ")));
    let decode = plan.steps()[0].revert_decode().unwrap();
    assert_eq!((decode.abi(), decode.is_required()), (abi, false));
}

#[test]
fn failure_branches_keep_their_own_directives() {
    let plan = accepted(&plan(
        r#","simulation_failure_policy":{
            "simulation_setup_error":{"action":"user_review","instruction":"c"},
            "rpc_error":{"instruction":"\"\\\/\b\f\n\r\t\u00e9\ud83d\ude00 é","action":"retry_same_plan"},
            "execution_reverted":{"action":"reprepare_plan","instruction":"b"}}"#,
    ));
    let policy = plan.failure_policy().unwrap();
    assert_eq!(policy.rpc_error.instruction, "\"\\/\u{8}\u{c}\n\r\té😀 é");
    assert_eq!(policy.rpc_error.action, FailureAction::RetrySamePlan);
    assert_eq!(
        policy.execution_reverted.action,
        FailureAction::RepreparePlan
    );
    assert_eq!(
        policy.simulation_setup_error.action,
        FailureAction::UserReview
    );
}

#[test]
fn digests_are_keccak_and_not_sha3() {
    assert_eq!(
        Digest::of(b"").to_string(),
        "0xc5d2460186f7233c927e7db2dcc703c0e500b653ca82273b7bfad8045d85a470"
    );
}

#[test]
fn plan_digest_hashes_the_covered_fields_in_lower_case() {
    let steps = [step(1, ""), step(2, "")];
    let covered = steps.join(",").to_lowercase();
    let canonical = format!(
        r#"{{"schema_version":"1","chain_id":"10","sender":"{SENDER}","ordered_steps":[{covered}]}}"#
    );
    assert_eq!(
        accepted(&plan_of(&steps, "")).digest(),
        Digest::of(canonical.as_bytes())
    );
}

#[test]
fn plan_digest_ignores_what_an_approval_does_not_cover() {
    let digest = accepted(&plan("")).digest();
    for same in [
        plan(r#","extensions":{"a":1},"required_capabilities":["atomic_batch"]"#),
        plan("").replace(r#""7""#, r#""7","gas":"1""#),
        plan_with_abi(r#"[{"type":"error","name":"E","inputs":[]}]"#),
    ] {
        assert_eq!(accepted(&same).digest(), digest, "{same}");
    }
}
