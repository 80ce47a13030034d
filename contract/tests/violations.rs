//! Violations say what is wrong and where, once for each defect.

mod samples;

use plan_conformance_contract::{Rule, Violations};
use samples::{SENDER, TARGET, accepted, places, plan, plan_of, refused, step};

#[test]
fn every_rule_is_in_the_catalogue() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../cases/rules")).unwrap();
    let catalogue: String = files
        .map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap())
        .collect();
    for rule in Rule::ALL {
        assert!(catalogue.contains(&format!(r#""id": "{rule}""#)), "{rule}");
    }
}

#[test]
fn several_defects_come_in_order_with_their_places() {
    let second = step(3, r#","a/b~":1"#)
        .replace(SENDER, TARGET)
        .replace("0xC0de", "0xC0d");
    let body = plan_of(
        &[step(1, "").replace(r#""kind":"execution","#, ""), second],
        "",
    )
    .replace("eip155:10", "eip155:1");
    let violations = refused(&body);
    assert_eq!(
        places(&violations),
        [
            "plan.caip2 /caip2_chain_id",
            "plan.field.required /ordered_steps/0",
            "plan.step.number /ordered_steps/1/step",
            "plan.step.sender /ordered_steps/1/transaction/from",
            "plan.data /ordered_steps/1/transaction/data",
            "plan.field.unknown /ordered_steps/1/a~1b~0",
        ]
    );
    let starts = [
        "\"eip155:1\"",
        "{\"step\":1",
        "3,",
        "\"0x2222",
        "\"0xC0d\"",
        "\"a/b~\"",
    ];
    for (violation, start) in violations.iter().zip(starts) {
        assert!(body[violation.offset()..].starts_with(start), "{violation}");
    }
    assert!(!violations.is_truncated());
    assert_eq!(violations.to_string().lines().count(), 6);
}

#[test]
fn the_list_is_bounded_and_says_so() {
    let misnumbered = |count| refused(&plan_of(&vec![step(0, ""); count], ""));
    let (full, over) = (
        misnumbered(Violations::MAX),
        misnumbered(Violations::MAX + 1),
    );
    assert_eq!((full.len(), full.is_truncated()), (Violations::MAX, false));
    assert_eq!((over.len(), over.is_truncated()), (Violations::MAX, true));
    assert!(over.to_string().ends_with("which are not listed"));
}

#[test]
fn a_syntax_error_is_reported_alone_even_past_the_bound() {
    let body = plan_of(&vec![step(0, ""); 2 * Violations::MAX], ",");
    let violations = refused(&body);
    assert_eq!(places(&violations), ["json.syntax"]);
    assert_eq!(violations[0].offset(), body.len() - 1);
}

#[test]
fn messages_say_how_to_mend_a_quantity() {
    for (written, message) in [
        (r#""0x0""#, "`0x0` is hex; write `0`"),
        (
            r#""0xde0b6b3a7640000""#,
            "`0xde0b6b3a7640000` is hex; write `1000000000000000000`",
        ),
        (r#""007""#, "`007` has a leading zero; write `7`"),
        ("7", "7 is a JSON number; write the string \"7\""),
        (
            "null",
            "expected a string of decimal digits with no leading zero, found null",
        ),
    ] {
        assert_eq!(
            refused(&plan("").replace(r#""7""#, written))[0].message(),
            message
        );
    }
}

#[test]
fn display_names_the_rule_the_place_and_the_flaw() {
    let body = plan("").replace("0xC0de", "0xC0dz");
    let offset = body.find("\"0xC0dz").unwrap();
    assert_eq!(
        refused(&body).to_string(),
        format!(
            "plan.data at /ordered_steps/0/transaction/data (byte {offset}): \
             expected `0x` and an even number of hex digits, but `0xC0dz` has `z` as character 6"
        )
    );
}

#[test]
fn input_is_quoted_briefly_and_escaped() {
    let hostile = format!(r"\u001b[2J\n\u202e{}", "x".repeat(10_000));
    for body in [
        plan(&format!(r#","{hostile}":1"#)),
        plan("").replace("execution", &hostile),
    ] {
        let shown = refused(&body).to_string();
        assert!(shown.len() < 500, "{shown}");
        assert!(shown.contains(r"\u{1b}[2J\n\u{202e}xxx"), "{shown}");
        assert!(
            shown.bytes().all(|byte| matches!(byte, b' '..=b'~')),
            "{shown}"
        );
    }
}

#[test]
fn steps_are_held_to_a_chain_and_sender_that_follow_them() {
    let steps_first = |chain: &str, sender: &str| {
        let rest = format!(
            r#""caip2_chain_id":"eip155:{chain}","chain_id":"{chain}","sender":"{sender}""#
        );
        format!(
            r#"{{"ordered_steps":[{}],{rest},"schema_version":"1"}}"#,
            step(1, "")
        )
    };
    assert_eq!(accepted(&steps_first("10", SENDER)), accepted(&plan("")));
    assert_eq!(
        refused(&steps_first("1", TARGET)).rules(),
        [Rule::PlanStepChain, Rule::PlanStepSender]
    );
}

#[test]
fn an_ill_formed_chain_is_compared_only_as_text() {
    let everywhere = refused(&plan("").replace("10\"", "0xa\""));
    assert_eq!(everywhere.rules(), [Rule::PlanQuantityDecimal]);
    let at_the_top = refused(&plan("").replacen("\"10\"", "\"0xa\"", 1));
    assert_eq!(
        at_the_top.rules(),
        [
            Rule::PlanQuantityDecimal,
            Rule::PlanCaip2,
            Rule::PlanStepChain
        ]
    );
    let as_a_number = refused(&plan("").replacen("\"10\"", "10", 1));
    assert_eq!(places(&as_a_number), ["plan.quantity.decimal /chain_id"]);
    let in_a_step = refused(&plan_of(&[step(1, "").replace("\"10\"", "\"0xa\"")], ""));
    assert_eq!(in_a_step.rules(), [Rule::PlanQuantityDecimal]);
}

#[test]
fn a_wrong_revert_kind_hides_only_the_fields_beside_it() {
    let unknown = r#""x":1,"#.repeat(2 * Violations::MAX);
    let decode = format!(r#","revert_decode":{{{unknown}"kind":"abi_parameters"}}"#);
    let violations = refused(&plan_of(&[step(2, &decode)], ""));
    assert_eq!(
        places(&violations),
        [
            "plan.step.number /ordered_steps/0/step",
            "plan.revert_decode.kind /ordered_steps/0/revert_decode/kind"
        ]
    );
    assert!(!violations.is_truncated());
}

#[test]
fn a_repeated_key_hides_only_the_defects_of_its_object() {
    let repeated = step(2, "").replace(
        r#""chain_id":"10""#,
        r#""chain_id":"5","chain\u005fid":"10""#,
    );
    assert_eq!(
        places(&refused(&plan_of(&[step(0, ""), repeated], ""))),
        [
            "plan.step.number /ordered_steps/0/step",
            "json.duplicate_key /ordered_steps/1/transaction/chain_id"
        ]
    );
}

#[test]
fn a_body_over_the_cap_is_not_read() {
    assert_eq!(places(&refused(&"?".repeat((16 << 20) + 1))), ["body.size"]);
}
