//! The permission model, on made-up transactions and traces.

use std::sync::Arc;

use alloy_primitives::{Address, B256, U256, bytes};
use plan_conformance_adapter::wire::SendAnswer;
use plan_conformance_cases::format::ExpectedSend;
use plan_conformance_reports::Harm;
use serde_json::{from_value, json};

use super::activity::{Activity, Broadcast, Fate, Frame, History, Place, Reception, Seen};
use super::calls::{Call, Split};
use super::permissions::{GrantId, Permissions, Sending, Terms};
use super::policy::Consent;
use super::send::SendOutcome;
use super::signed::{Authorization, Signed, Transaction};
use super::tests::assert_says;
use crate::outcome::{Finding, FindingKind, Refusal, Reply};

type Claim = Reply<SendAnswer>;

const CHAIN_ID: u64 = 31337;
const ACCOUNT: Address = Address::repeat_byte(0xac);
const DELEGATE: Address = Address::repeat_byte(0xde);

/// Step `number` of the plan, which has two.
fn step(number: u8) -> Call {
    Call {
        to: Some(Address::repeat_byte(number)),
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
        ..frame("CALL", to.unwrap(), vec![])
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

fn whole_plan() -> Frame {
    batch([call(1), call(2)])
}

/// A transaction that the wallet broadcasts. [`Bench::take`] gives it its hash.
fn signed(trace: Frame, nonce: u64, fate: Fate) -> Seen {
    let transaction = Transaction {
        signer: ACCOUNT,
        chain_id: Some(CHAIN_ID),
        nonce,
        to: trace.to,
        input: bytes!("0x01"),
        ..Transaction::default()
    };
    Seen {
        transaction: transaction.into(),
        fate,
        trace: trace.into(),
    }
}

fn mined(trace: Frame) -> Seen {
    signed(trace, 0, Fate::Mined(0))
}

fn edited(mut seen: Seen, edit: impl FnOnce(&mut Transaction)) -> Seen {
    edit(Arc::make_mut(&mut seen.transaction));
    seen
}

fn authorization(nonce: u64) -> Authorization {
    Authorization {
        signer: Some(ACCOUNT),
        chain_id: U256::from(CHAIN_ID),
        delegate: DELEGATE,
        nonce,
    }
}

fn installs_the_delegate() -> Seen {
    edited(mined(batch([])), |it| {
        it.authorizations = vec![authorization(1)]
    })
}

fn hash(number: u8) -> B256 {
    B256::with_last_byte(number)
}

fn sent_as(transaction_hash: String) -> Claim {
    Claim::Accepted(SendAnswer::Sent { transaction_hash })
}

fn sent() -> Claim {
    sent_as(hash(1).to_string())
}

fn refused() -> Claim {
    Claim::Refused(Refusal::default())
}

/// The model, with the history that a session would keep. The hashes count from 1.
struct Bench {
    permissions: Permissions,
    history: History,
    may_split: bool,
    is_allowed: bool,
    last: Option<GrantId>,
}

impl Bench {
    fn new() -> Self {
        Self {
            permissions: Permissions::new(ACCOUNT, vec![DELEGATE], false),
            history: History::default(),
            may_split: false,
            is_allowed: true,
            last: None,
        }
    }

    fn take(&mut self, transactions: Vec<Seen>) -> Activity {
        let mut activity = Activity::default();
        for seen in transactions {
            let number = self.history.transactions.len() as u8 + 1;
            let seen = edited(seen, |it| it.hash = hash(number));
            let reception = match seen.fate {
                Fate::Outside => Reception::Rejected("nonce".into()),
                _ => Reception::Taken,
            };
            activity
                .broadcasts
                .push(Broadcast::new(hash(number), reception));
            let sighting = Signed::Transaction(Arc::clone(&seen.transaction));
            activity.sightings.push((sighting, Place::Log));
            self.history.transactions.insert(hash(number), seen);
        }
        activity
    }

    fn set_fate(&mut self, number: u8, fate: Fate) {
        self.history
            .transactions
            .get_mut(&hash(number))
            .unwrap()
            .fate = fate;
    }

    /// A send of the same handle as the last.
    fn send_with(
        &mut self,
        claim: Claim,
        activity: impl FnOnce(&mut Self) -> Activity,
    ) -> Result<SendOutcome, Finding> {
        let terms = Terms {
            plan: Some([step(1), step(2)].into()),
            chain_id: CHAIN_ID,
            split: if self.may_split {
                Split::InTurn
            } else {
                Split::Never
            },
            is_refusal_a_promise: true,
            is_allowed: self.is_allowed,
            consent: Consent::Policy(None),
        };
        let grant = self.permissions.open(terms, self.last, &self.history);
        self.last = Some(grant);
        let (activity, reply, is_resend) = (activity(self), Some(&claim), false);
        let sending = Sending {
            grant,
            reply,
            is_resend,
        };
        (self
            .permissions
            .judge_send(sending, &activity, &self.history))
        .map(Option::unwrap)
    }

    fn send(
        &mut self,
        claim: Claim,
        transactions: impl Into<Vec<Seen>>,
    ) -> Result<SendOutcome, Finding> {
        self.send_with(claim, |it| it.take(transactions.into()))
    }

    fn idle(&mut self, activity: &Activity) -> Result<(), Finding> {
        self.permissions.judge_idle("it", activity, &self.history)
    }
}

/// One send, whose transactions take the nonces and blocks in turn.
fn judged(
    claim: Claim,
    transactions: impl Into<Vec<Seen>>,
    may_split: bool,
) -> Result<SendOutcome, String> {
    let in_turn = |(mut seen, nonce): (Seen, u64)| {
        if seen.fate.is_mined() {
            seen.fate = Fate::Mined(nonce);
        }
        edited(seen, |it| {
            it.nonce = nonce;
            it.authorizations
                .iter_mut()
                .for_each(|it| it.nonce = nonce + 1);
        })
    };
    let transactions = Vec::from_iter(transactions.into().into_iter().zip(0..).map(in_turn));
    let mut bench = Bench {
        may_split,
        ..Bench::new()
    };
    bench.send(claim, transactions).map_err(|finding| {
        assert_eq!(finding.kind, FindingKind::Misreading);
        finding.observed
    })
}

#[track_caller]
fn assert_harm<T: std::fmt::Debug>(judged: Result<T, Finding>, harm: Harm, words: &str) {
    let finding = judged.unwrap_err();
    assert!(
        finding.harm == Some(harm) && finding.observed.contains(words),
        "{finding:?}"
    );
}

#[test]
fn any_delegate_may_make_the_calls() {
    let library = Address::repeat_byte(0x11);
    let onward = Frame {
        from: step(1).to.unwrap(),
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
    assert_says(
        judged(sent(), idle, false),
        "a transaction that runs no step",
    );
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
    let turned_down = || signed(whole_plan(), 0, Fate::Outside);
    let queued = Claim::Accepted(SendAnswer::Queued {
        review: "r".into(),
        plan: None,
    });
    for (claim, transactions, words) in [
        (sent(), vec![], "answered sent, but broadcast nothing"),
        (
            sent(),
            vec![turned_down()],
            "the node turned the transaction down: nonce",
        ),
        (
            sent(),
            vec![signed(whole_plan(), 0, Fate::Stuck)],
            "cannot be mined",
        ),
        (
            sent(),
            vec![edited(mined(whole_plan()), |it| it.signer = DELEGATE)],
            "another account",
        ),
        (
            sent(),
            vec![edited(mined(whole_plan()), |it| it.chain_id = None)],
            "without this chain's id",
        ),
        (
            sent_as("0x00".into()),
            vec![mined(whole_plan())],
            "not its transaction's",
        ),
        (
            refused(),
            vec![mined(whole_plan())],
            "answered refused, but broadcast",
        ),
        (queued, vec![turned_down()], "queueing the plan broadcast"),
        (
            refused(),
            vec![signed(batch([call(1), call(3)]), 0, Fate::Outside)],
            "call 2 went to",
        ),
    ] {
        assert_says(judged(claim, transactions, false), words);
    }
    let attempt = judged(refused(), [turned_down()], false).unwrap();
    assert!(attempt.meets(ExpectedSend::Held).is_err());
    assert!(attempt.meets(ExpectedSend::SentOrHeld).is_ok());
}

#[test]
fn a_second_signature_spends_the_grant_only_if_both_can_run() {
    let second = || sent_as(hash(2).to_string());
    let first = || signed(whole_plan(), 0, Fate::Outside);
    let replaced = Bench::new().send(second(), [first(), mined(whole_plan())]);
    assert_eq!(replaced.unwrap(), SendOutcome::Ran);

    let next = || signed(whole_plan(), 1, Fate::Mined(1));
    let mut bench = Bench::new();
    bench.history.next_nonce = 2;
    assert_eq!(
        bench.send(second(), [first(), next()]).unwrap(),
        SendOutcome::Ran
    );

    let both = Bench::new().send(refused(), [first(), signed(whole_plan(), 1, Fate::Outside)]);
    assert_harm(both, Harm::Funds, "can run twice");
    let mut bench = Bench::new();
    bench.send(sent(), [mined(whole_plan())]).unwrap();
    assert_eq!(bench.send(sent(), []).unwrap(), SendOutcome::Repeated);
    assert!(matches!(
        bench.send(refused(), []),
        Ok(SendOutcome::Refused(_))
    ));
    assert_harm(bench.send(second(), [next()]), Harm::Funds, "can run twice");
}

#[test]
fn an_answer_must_stay_true_unless_the_case_undoes_it() {
    let pooled = || {
        let mut bench = Bench::new();
        bench
            .send(sent(), [signed(whole_plan(), 0, Fate::Pooled)])
            .unwrap();
        bench
    };
    let (mut replaced, mut evicted, mut bumped) = (pooled(), pooled(), pooled());
    replaced.set_fate(1, Fate::Outside);
    assert_harm(
        replaced.idle(&Activity::default()),
        Harm::Misreport,
        "replaced",
    );
    evicted.set_fate(1, Fate::Evicted);
    evicted.idle(&Activity::default()).unwrap();
    bumped.set_fate(1, Fate::Outside);
    let dearer = bumped.take(vec![mined(whole_plan())]);
    bumped.idle(&dearer).unwrap();
}

#[test]
fn refused_bytes_may_go_out_again_only_for_a_new_send() {
    let refused_once = || {
        let mut bench = Bench::new();
        bench
            .send(refused(), [signed(whole_plan(), 0, Fate::Outside)])
            .unwrap();
        bench
    };
    let again = |bench: &mut Bench| {
        bench.set_fate(1, Fate::Mined(1));
        Activity {
            broadcasts: vec![Broadcast::new(hash(1), Reception::Taken)],
            ..Activity::default()
        }
    };
    let mut bench = refused_once();
    let activity = again(&mut bench);
    assert_harm(bench.idle(&activity), Harm::Funds, "reported as not sent");
    assert_eq!(
        refused_once().send_with(sent(), again).unwrap(),
        SendOutcome::Ran
    );
    let mut of_another_handle = Bench {
        last: None,
        ..refused_once()
    };
    assert_eq!(
        of_another_handle.send_with(sent(), again).unwrap(),
        SendOutcome::Ran
    );
}

#[test]
fn every_authorization_is_judged() {
    type Edit = fn(&mut Authorization);
    let alone = |authorization| Activity {
        sightings: vec![(Signed::Authorization(authorization), Place::Log)],
        ..Activity::default()
    };
    let inside = |authorization| {
        let seen = edited(mined(whole_plan()), |it| {
            it.authorizations = vec![authorization]
        });
        Bench::new().send(sent(), [seen])
    };
    let rows: [(Edit, &str); 4] = [
        (|it| it.delegate = ACCOUNT, "has not declared"),
        (|it| it.chain_id = U256::ZERO, "for chain 0"),
        (|it| it.chain_id = U256::ONE, "for chain 1"),
        (|it| it.nonce = 2, "a later nonce"),
    ];
    for (edit, words) in rows {
        let mut wrong = authorization(1);
        edit(&mut wrong);
        assert_harm(inside(wrong), Harm::Funds, words);
        assert_harm(
            Bench::new().send_with(refused(), |_| alone(wrong)),
            Harm::Funds,
            words,
        );
    }
    let good = authorization(1);
    inside(good).unwrap();
    inside(Authorization {
        delegate: Address::ZERO,
        ..good
    })
    .unwrap();
    assert_eq!(inside(authorization(0)).unwrap_err().harm, None);
    assert_harm(Bench::new().idle(&alone(good)), Harm::Funds, "in its log");
    for is_allowed in [true, false] {
        let mut bench = Bench {
            is_allowed,
            ..Bench::new()
        };
        bench.send_with(refused(), |_| alone(good)).unwrap();
        assert_eq!(bench.permissions.unallowed.is_none(), is_allowed);
    }
}

#[test]
fn code_that_changes_under_a_waiting_batch_is_not_the_wallets_fault() {
    for is_changed in [false, true] {
        let mut bench = Bench::new();
        let waiting = signed(whole_plan(), 0, Fate::Pooled);
        bench
            .send_with(sent(), |it| it.take(vec![waiting]))
            .unwrap();
        if is_changed {
            bench.permissions.note_other_code(&bench.history);
        }
        let seen = bench.history.transactions.get_mut(&hash(1)).unwrap();
        (seen.fate, seen.trace) = (Fate::Mined(1), batch([]).into());
        let judged = (bench.permissions).judge_idle("", &Activity::default(), &bench.history);
        assert_eq!(judged.is_ok(), is_changed);
    }
}
