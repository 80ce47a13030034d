//! Small valid documents for the tests to edit.
#![allow(dead_code, reason = "each test file uses some of these")]

use plan_conformance_contract::{Plan, Violations};

pub(crate) const SENDER: &str = "0x1111111111111111111111111111111111111111";
pub(crate) const TARGET: &str = "0x22222222222222222222222222222222222222aB";

/// A step, with `more` appended to its fields.
pub(crate) fn step(number: usize, more: &str) -> String {
    let call = format!(r#""to":"{TARGET}","data":"0xC0de","value":"7""#);
    let transaction = format!(r#"{{"chain_id":"10","from":"{SENDER}",{call}}}"#);
    format!(r#"{{"step":{number},"kind":"execution","transaction":{transaction}{more}}}"#)
}

/// A plan of `steps`, with `more` appended to its fields.
pub(crate) fn plan_of(steps: &[String], more: &str) -> String {
    let head = r#""schema_version":"1","chain_id":"10","caip2_chain_id":"eip155:10""#;
    let steps = steps.join(",");
    format!(r#"{{{head},"sender":"{SENDER}","ordered_steps":[{steps}]{more}}}"#)
}

/// A one-step plan, with `more` appended to its fields.
pub(crate) fn plan(more: &str) -> String {
    plan_of(&[step(1, "")], more)
}

pub(crate) fn plan_with_abi(abi: &str) -> String {
    let decode = format!(r#","revert_decode":{{"kind":"error_result","abi":{abi}}}"#);
    plan_of(&[step(1, &decode)], "")
}

#[track_caller]
pub(crate) fn accepted(plan: &str) -> Plan {
    Plan::parse(plan.as_bytes()).unwrap()
}

#[track_caller]
pub(crate) fn refused(plan: &str) -> Violations {
    Plan::parse(plan.as_bytes()).unwrap_err()
}

/// Each violation as "rule pointer".
pub(crate) fn places(violations: &Violations) -> Vec<String> {
    violations
        .iter()
        .map(|violation| {
            format!("{} {}", violation.rule(), violation.pointer())
                .trim_end()
                .to_owned()
        })
        .collect()
}
