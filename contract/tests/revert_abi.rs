//! A revert ABI is held to Solidity's JSON ABI.

mod samples;

use plan_conformance_contract::{MAX_NESTING, Plan, Rule};
use samples::{accepted, places, plan_with_abi, refused};

const ABI: &str = "/ordered_steps/0/revert_decode/abi";

fn error_with(parameter: &str) -> String {
    plan_with_abi(&format!(
        r#"[{{"type":"error","name":"E","inputs":[{parameter}]}}]"#
    ))
}

fn typed(name: &str) -> String {
    error_with(&format!(r#"{{"type":"{name}"}}"#))
}

#[test]
fn solidity_types_are_accepted() {
    let names = "address bool string function bytes bytes1 bytes32 uint uint8 uint256 int int24 fixed \
                 fixed8x1 ufixed256x80 bool[] bytes[3][][10] uint256[0]";
    for name in names.split(' ') {
        assert!(Plan::parse(typed(name).as_bytes()).is_ok(), "{name}");
    }
    accepted(&typed(&format!("bool{}", "[]".repeat(30_000))));
}

#[test]
fn other_types_are_refused() {
    let names = "|banana|Uint256|uint0|uint7|uint264|uint08|uint+8|bytes0|bytes33|bool1|fixed8|fixed8x0|fixed8x81|fixed7x1|\
                 uint256 |address payable|(bool)|tuple2|[]|bool[|bool]|bool[01]|bool[-1]|bool[ ]|bool[]x|bool[[]]";
    for name in names.split('|') {
        assert_eq!(
            places(&refused(&typed(name))),
            [format!("plan.abi.parse {ABI}/0/inputs/0/type")],
            "{name}"
        );
    }
}

#[test]
fn tuples_and_only_tuples_have_components() {
    accepted(&error_with(
        r#"{"components":[{"type":"bool"}],"type":"tuple[2][]"}"#,
    ));
    for parameter in [
        r#"{"type":"tuple"}"#,
        r#"{"type":"bool","components":[{"type":"bool"}]}"#,
    ] {
        assert_eq!(
            places(&refused(&error_with(parameter))),
            [format!("plan.abi.parse {ABI}/0/inputs/0")]
        );
    }
}

#[test]
fn components_nest_up_to_the_limit() {
    let nested = |depth| {
        error_with(&(r#"{"type":"tuple","components":["#.repeat(depth) + &"]}".repeat(depth)))
    };
    accepted(&nested(MAX_NESTING));
    assert_eq!(
        refused(&nested(MAX_NESTING + 1))[0].message(),
        "parameters nest more than 64 deep"
    );
    assert_eq!(
        refused(&nested(50_000)).rules(),
        [Rule::PlanAbiSize, Rule::PlanAbiParse]
    );
}

#[test]
fn a_missing_error_is_reported_only_of_a_sound_abi() {
    let event = r#"{"type":"event","name":"E","inputs":[]}"#;
    for (abi, rule) in [
        (format!("[{event}]"), Rule::PlanAbiError),
        (r#"[{"type":"Error"}]"#.into(), Rule::PlanAbiParse),
        ("[]".into(), Rule::PlanAbiEntries),
        (
            format!("[{}]", [event; 129].join(",")),
            Rule::PlanAbiEntries,
        ),
    ] {
        assert_eq!(refused(&plan_with_abi(&abi)).rules(), [rule]);
    }
}

#[test]
fn an_unknown_key_may_not_be_repeated() {
    let keys: String = (0..2000).map(|index| format!(r#""k{index}":0,"#)).collect();
    accepted(&error_with(&format!(r#"{{{keys}"type":"bool"}}"#)));
    let body = error_with(&format!(r#"{{{keys}"type":"bool","\u006b77":0,"k5":0}}"#));
    let violations = refused(&body);
    assert_eq!(
        places(&violations),
        [format!("json.duplicate_key {ABI}/0/inputs/0/k77")]
    );
    assert_eq!(Some(violations[0].offset()), body.find(r#""\u006b77""#));
}
