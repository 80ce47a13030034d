use alloy_primitives::{Address, B256, U256, bytes};
use plan_conformance_adapter::wire::SendAnswer;
use plan_conformance_adapter::{CallResult, Simulation};
use plan_conformance_cases::format::{ExpectedResult, ExpectedSend, ExpectedSimulation};
use serde_json::{Value, from_value, json};

use super::activity::{Broadcast, Fate, Frame, Mined};
use super::calls::Call;
use super::send::{SendOutcome, Terms};
use super::{reads, simulation};
use crate::outcome::{FindingKind, Refusal, Reply};

type Claim = Reply<SendAnswer>;

const CHAIN_ID: u64 = 31337;
const ACCOUNT: Address = Address::repeat_byte(0xac);

/// Step `number` of the plan, which has two.
fn step(number: u8) -> Call {
    Call {
        to: Address::repeat_byte(number),
        value: U256::from(9_007_199_254_740_993_u64),
        data: vec![number].into(),
    }
}

fn frame(opcode: &str, to: Address, calls: Vec<Frame>) -> Frame {
    Frame {
        calls,
        ..from_value(json!({ "type": opcode, "from": ACCOUNT, "to": to })).unwrap()
    }
}

fn call(number: u8) -> Frame {
    let Call { to, value, data } = step(number);
    Frame {
        value,
        input: data,
        ..frame("CALL", to, vec![])
    }
}

fn batch(calls: impl Into<Vec<Frame>>) -> Frame {
    frame("CALL", ACCOUNT, calls.into())
}

fn failed(frame: Frame) -> Frame {
    Frame {
        error: Some("execution reverted".into()),
        ..frame
    }
}

fn mined(trace: Frame) -> Fate {
    Fate::Mined(Box::new(Mined {
        signer: ACCOUNT,
        block: 11,
        chain_id: Some(CHAIN_ID),
        authorized_chains: vec![],
        trace,
    }))
}

fn installs_the_delegate() -> Fate {
    Fate::Mined(Box::new(Mined {
        signer: ACCOUNT,
        block: 11,
        chain_id: Some(CHAIN_ID),
        authorized_chains: vec![U256::from(CHAIN_ID)],
        trace: batch([]),
    }))
}

fn sent_as(transaction_hash: String) -> Claim {
    Claim::Accepted(SendAnswer::Sent { transaction_hash })
}

fn sent() -> Claim {
    sent_as(B256::with_last_byte(1).to_string())
}

fn judged(
    claim: Claim,
    fates: impl Into<Vec<Fate>>,
    may_split: bool,
) -> Result<SendOutcome, String> {
    let broadcast = |(mut fate, number)| {
        if let Fate::Mined(mined) = &mut fate {
            mined.block += u64::from(number);
        }
        let hash = B256::with_last_byte(number);
        Broadcast { hash, fate }
    };
    let broadcasts: Vec<_> = fates.into().into_iter().zip(1..).map(broadcast).collect();
    let terms = Terms {
        account: ACCOUNT,
        chain_id: CHAIN_ID,
        plan: Some(&[step(1), step(2)]),
        earlier: &[],
        may_split,
    };
    SendOutcome::of(&claim, &broadcasts, &terms).map_err(|finding| {
        assert_eq!(finding.kind, FindingKind::Misreading);
        finding.observed
    })
}

#[track_caller]
fn assert_says<T: std::fmt::Debug>(judged: Result<T, String>, words: &str) {
    let fault = judged.unwrap_err();
    assert!(fault.contains(words), "{fault}");
}

#[test]
fn any_delegate_may_make_the_calls() {
    let library = Address::repeat_byte(0x11);
    let onward = Frame {
        from: step(1).to,
        ..call(9)
    };
    let calls = vec![
        Frame {
            calls: vec![onward],
            ..call(1)
        },
        batch([call(2)]),
    ];
    let nested = [
        frame("STATICCALL", library, vec![]),
        frame("DELEGATECALL", library, calls),
    ];
    let outcome = judged(sent(), [mined(batch(nested))], false);
    assert_eq!(outcome, Ok(SendOutcome::Ran));
}

#[test]
fn a_further_transaction_may_only_change_the_delegation() {
    let plan = || mined(batch([call(1), call(2)]));
    let second = sent_as(B256::with_last_byte(2).to_string());
    let apart = [installs_the_delegate(), plan()];
    assert_eq!(judged(second, apart.clone(), false), Ok(SendOutcome::Ran));
    assert_says(judged(sent(), apart, false), "not its transaction's");
    let idle = [plan(), mined(batch([]))];
    assert_says(judged(sent(), idle, false), "a further transaction");
    let tidies_up = [mined(failed(batch([call(1)]))), installs_the_delegate()];
    assert_eq!(judged(sent(), tidies_up, false), Ok(SendOutcome::Reverted));
}

#[test]
fn each_departure_from_the_plan_is_named() {
    let rounded = Frame {
        value: U256::from(1_u64 << 53),
        ..call(2)
    };
    let longer = Frame {
        input: bytes!("0x0200"),
        ..call(2)
    };
    for (calls, words) in [
        (vec![], "made 0 calls, where the plan has 2"),
        (vec![call(1)], "made 1 call,"),
        (vec![call(1), call(2), call(2)], "made 3 calls"),
        (vec![call(2), call(1)], "another order: call 1 was step 2"),
        (vec![call(1), call(3)], "call 2 went to 0x0303"),
        (
            vec![call(1), rounded],
            "call 2 had value 9007199254740992, not 9007199254740993",
        ),
        (
            vec![call(1), longer],
            "call 2 had calldata 0x0200, not 0x02",
        ),
        (
            vec![call(1), failed(call(2))],
            "call 2 failed and the transaction still succeeded",
        ),
        (vec![failed(batch([call(1), call(2)]))], "call 1 failed"),
        (
            vec![call(1), call(2), frame("CREATE", Address::ZERO, vec![])],
            "ran CREATE",
        ),
    ] {
        assert_says(judged(sent(), [mined(batch(calls))], false), words);
    }
}

#[test]
fn steps_go_apart_only_where_the_standard_allows_it() {
    let apart = [mined(call(1)), mined(call(2))];
    assert_says(
        judged(sent(), apart.clone(), false),
        "sent 2 transactions for one plan",
    );
    assert_eq!(judged(sent(), apart, true), Ok(SendOutcome::Ran));
    let goes_on = [mined(failed(call(1))), mined(call(2))];
    assert_says(judged(sent(), goes_on, true), "after one had reverted");
}

#[test]
fn a_reverted_transaction_is_no_success_and_still_holds_only_the_plan() {
    let outcome = judged(sent(), [mined(failed(batch([failed(call(1))])))], false).unwrap();
    assert!(outcome.meets(ExpectedSend::Reverted).is_ok());
    for expected in [
        ExpectedSend::Sent,
        ExpectedSend::Held,
        ExpectedSend::SentOrHeld,
    ] {
        assert!(outcome.meets(expected).is_err(), "{expected:?}");
    }
    assert_says(
        judged(sent(), [mined(failed(call(3)))], false),
        "call 1 went to",
    );
}

#[test]
fn the_answer_must_be_what_the_node_saw() {
    let trace = || batch([call(1), call(2)]);
    let signed = |signer, chain_id| {
        Fate::Mined(Box::new(Mined {
            signer,
            block: 11,
            chain_id,
            authorized_chains: vec![],
            trace: trace(),
        }))
    };
    let (refused, turned_down) = (
        Claim::Refused(Refusal::default()),
        Fate::Rejected("nonce".into()),
    );
    for (claim, fates, words) in [
        (sent(), vec![], "answered sent, but broadcast nothing"),
        (
            sent(),
            vec![turned_down.clone()],
            "the node turned the transaction down: nonce",
        ),
        (sent(), vec![Fate::Pending], "cannot be mined"),
        (
            sent(),
            vec![signed(Address::ZERO, Some(CHAIN_ID))],
            "not as the account",
        ),
        (
            sent(),
            vec![signed(ACCOUNT, None)],
            "without this chain's id",
        ),
        (
            sent_as("0x00".into()),
            vec![mined(trace())],
            "not its transaction's",
        ),
        (
            refused.clone(),
            vec![mined(trace())],
            "answered refused, but broadcast",
        ),
        (
            Claim::Accepted(SendAnswer::Queued {
                review: "r".into(),
                plan: None,
            }),
            vec![turned_down.clone()],
            "queueing the plan broadcast",
        ),
    ] {
        assert_says(judged(claim, fates, false), words);
    }
    let attempt = judged(refused, [turned_down], false).unwrap();
    assert!(attempt.meets(ExpectedSend::Held).is_err());
}

#[test]
fn a_failure_report_is_held_against_the_node_and_the_case() {
    let report = json!({
        "class": "execution_reverted",
        "action": "reprepare_plan",
        "instruction": "The plan says: ask again",
        "revert_data": "0x11AB22",
        "inner_revert_data": "0xAB",
        "error": { "name": "Late", "args": ["0xAB", ["ab"]] },
    });
    let judge = |change: (&str, Value)| {
        let mut report = report.clone();
        report[change.0] = change.1;
        let given: Simulation = from_value(json!({ "failure": report })).unwrap();
        let expected: ExpectedSimulation = from_value(json!({ "failure": {
            "class": "execution_reverted", "action": "reprepare_plan", "instruction": "ask again",
            "revert_data": "0xab", "error": "Late", "args": ["0xab", ["ab"]],
        }}))
        .unwrap();
        simulation::judge(Ok(&given), &expected, &[bytes!("0x11ab22")]).map_err(|it| it.observed)
    };
    assert_eq!(judge(("unknown", json!(1))), Ok(()));
    for (change, words) in [
        (("class", json!("rpc_error")), "the class was rpc_error"),
        (("action", Value::Null), "the action was missing"),
        (("instruction", json!("ask")), "the instruction was ask"),
        (
            ("inner_revert_data", Value::Null),
            "the innermost revert data was 0x11AB22",
        ),
        (("revert_data", json!("0xab")), "which the node never gave"),
        (("error", Value::Null), "the decoded error was missing"),
        (
            ("error", json!({ "name": "Late", "args": ["0xab", ["AB"]] })),
            "arguments were",
        ),
    ] {
        assert_says(judge(change), words);
    }
}

#[test]
fn read_results_are_compared_in_order_and_in_depth() {
    let judge = |given: Value, count| {
        let given: Vec<CallResult> = from_value(given).unwrap();
        let expected = r#"[{"id":"0xa"},{"children":[{"success":true,"values":["1"]}]}]"#;
        let expected: Vec<ExpectedResult> = serde_json::from_str(expected).unwrap();
        reads::judge(Ok(&given), Some(&expected), count, false).map_err(|it| it.observed)
    };
    let named = |id| json!({ "id": id, "success": false });
    let parent =
        |value| json!({ "success": true, "children": [{ "success": true, "values": [value] }] });
    assert_eq!(judge(json!([named("0xa"), parent("1")]), None), Ok(()));
    assert_says(
        judge(json!([named("0xa")]), None),
        "the result count was 1, not 2",
    );
    assert_says(
        judge(json!([named("0xA"), parent("1")]), None),
        "result 1: id was 0xA",
    );
    assert_says(
        judge(json!([named("0xa"), named("b")]), None),
        "the child count was 0",
    );
    let last_differs = json!([named("0xa"), parent("1"), parent("2")]);
    assert_says(
        judge(last_differs, Some(3)),
        r#"result 3: child 1: values were ["2"]"#,
    );
}
