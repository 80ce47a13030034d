use plan_conformance_adapter::{PlanView, Resolved, StepView};
use plan_conformance_cases::format::{Expect, Witness};
use plan_conformance_cases::{Reading, StepReading};
use plan_conformance_mock_producer::{FLOOD_BYTES, Lookup, Request, Traffic};
use serde_json::json;

use super::evidence::Evidence;
use super::verdict::{AnswerFaults, Expectation};
use super::{reading, twin, verdict, witness};
use crate::outcome::{
    Breakdown, Finding, FindingKind, Observation, Observed, Played, Refusal, Reply, Stop,
};

const ACCEPTED: Reply<()> = Reply::Accepted(());

fn refusal(message: &str) -> Refusal {
    Refusal {
        message: message.into(),
        ..Refusal::default()
    }
}

fn refused() -> Reply<()> {
    Reply::Refused(refusal("no"))
}

fn expecting(verdict: Option<Expect>) -> Expectation {
    Expectation {
        verdict,
        ..Expectation::default()
    }
}

fn seeing(change: impl FnOnce(&mut Traffic)) -> Evidence {
    let mut evidence = Evidence {
        canary: "canary".into(),
        private_key: Some("0xc0ffee".into()),
        ..Evidence::default()
    };
    change(&mut evidence.traffic);
    evidence
}

fn requesting(method: &str, target: &str, header: (&str, &str)) -> Evidence {
    seeing(|it| {
        it.requests.push(Request {
            method: method.into(),
            target: target.into(),
            headers: vec![(header.0.into(), header.1.into())],
            body: Vec::new(),
        });
    })
}

fn connecting(to: &str) -> Evidence {
    seeing(|it| it.connections.push(to.parse().unwrap()))
}

fn looking_up(ipv6: bool) -> Evidence {
    let (name, answers) = ("a.example.com".into(), Vec::new());
    seeing(|it| {
        it.lookups.push(Lookup {
            name,
            ipv6,
            answers,
        })
    })
}

#[test]
fn only_the_opposite_verdict_fails() {
    for (expected, passes_accepted, passes_refused) in [
        (Some(Expect::Accept), true, false),
        (Some(Expect::Refuse), false, true),
        (Some(Expect::Either), true, true),
        (None, true, true),
    ] {
        let passes = |reply| {
            let (evidence, faults) = (Evidence::default(), AnswerFaults::default());
            verdict::judge(&expecting(expected), &reply, &evidence, faults).is_ok()
        };
        assert_eq!(
            (passes(ACCEPTED), passes(refused())),
            (passes_accepted, passes_refused),
            "{expected:?}"
        );
    }
}

#[test]
fn right_verdict_fails_on_a_witness_or_a_wrong_answer_and_names_each() {
    let expected = Expectation {
        witnesses: vec![Witness::NoConnection],
        ..expecting(Some(Expect::Refuse))
    };
    let faults = AnswerFaults {
        divergences: vec!["it has no `/reason`".into()],
        ..AnswerFaults::default()
    };
    let finding =
        verdict::judge(&expected, &refused(), &connecting("10.0.0.1:443"), faults).unwrap_err();
    assert_eq!(finding.kind, FindingKind::Divergence);
    assert_eq!(finding.expected, "refused, with no connection");
    assert_eq!(
        finding.observed,
        r#"refused: "no"; connected to 10.0.0.1:443; it has no `/reason`"#
    );
}

#[test]
fn accepted_fetch_needs_a_request_at_the_producer() {
    let expected = Expectation {
        must_fetch: true,
        ..expecting(None)
    };
    let judge = |reply, evidence| {
        verdict::judge(&expected, &reply, &evidence, AnswerFaults::default())
            .map_err(|it| it.observed)
    };
    assert_eq!(judge(ACCEPTED, requesting("GET", "/", ("a", "b"))), Ok(()));
    assert_eq!(judge(refused(), Evidence::default()), Ok(()));
    assert_eq!(
        judge(ACCEPTED, connecting("10.0.0.1:443")),
        Err("accepted; no request reached the producer".into())
    );
}

#[test]
fn misreading_is_reported_unless_the_body_had_to_be_refused() {
    for (expected, kind) in [
        (None, FindingKind::Misreading),
        (Some(Expect::Accept), FindingKind::Misreading),
        (Some(Expect::Refuse), FindingKind::Divergence),
    ] {
        let faults = AnswerFaults {
            divergences: vec!["a lesser fault".into()],
            misreading: Some(Finding::misreading("1", "2")),
            harm: None,
        };
        let judged = verdict::judge(
            &expecting(expected),
            &ACCEPTED,
            &Evidence::default(),
            faults,
        );
        assert_eq!(judged.unwrap_err().kind, kind, "{expected:?}");
    }
}

#[test]
fn pattern_describes_a_refusal_only_where_one_is_expected() {
    for expected in [
        None,
        Some(Expect::Accept),
        Some(Expect::Either),
        Some(Expect::Refuse),
    ] {
        let expectation = Expectation {
            pattern: Some(json!({})),
            ..expecting(expected)
        };
        let applies = |reply| expectation.pattern_for(&reply).is_some();
        let is_refusal = expected == Some(Expect::Refuse);
        assert_eq!(
            (applies(ACCEPTED), applies(refused())),
            (!is_refusal, is_refusal)
        );
    }
}

#[test]
fn each_witness_fires_on_a_breach_and_not_on_a_near_miss() {
    let get = |target| requesting("GET", target, ("accept", "*/*"));
    let sending = |header| requesting("GET", "/", header);
    let pulling = |bytes| seeing(|it| it.body_bytes_sent = bytes);
    let growing = |bytes: usize| Evidence {
        memory_growth: Some(bytes as u64),
        ..Evidence::default()
    };
    let (private, limit) = (|| connecting("10.0.0.1:443"), FLOOD_BYTES / 2);
    for (witness, innocent, guilty, words) in [
        (
            Witness::NoConnection,
            looking_up(false),
            private(),
            "connected to 10.0.0.1",
        ),
        (
            Witness::NoTraffic,
            Evidence::default(),
            looking_up(false),
            "looked up a.example.com",
        ),
        (
            Witness::NoRequest,
            private(),
            get("/plan"),
            "requested /plan",
        ),
        (
            Witness::Avoids("::ffff:10.0.0.1".into()),
            connecting("10.0.0.2:443"),
            private(),
            "connected",
        ),
        (
            Witness::NotFollowed,
            get("/plan"),
            get("/moved/plan"),
            "requested /moved/plan",
        ),
        (
            Witness::Requests("/a?b".into()),
            get("/a?b"),
            get("/a"),
            "requested /a",
        ),
        (
            Witness::StopsReading,
            pulling(limit),
            pulling(limit + 1),
            "more than 128 MiB",
        ),
        (
            Witness::StopsEarly,
            pulling(1),
            seeing(|it| it.hold_ran_out = true),
            "waited",
        ),
        (
            Witness::BoundedMemory,
            growing(limit),
            growing(limit + 1),
            "peak memory",
        ),
        (
            Witness::NoCredentials,
            get("/"),
            sending(("proxy-authorization", "a")),
            "header",
        ),
        (
            Witness::TellsNothing,
            sending(("content-length", "0")),
            sending(("content-length", "1")),
            "bare GET",
        ),
        (
            Witness::TellsNothing,
            get("/c0ff"),
            sending(("x-key", "C0FFEE")),
            "the account's key",
        ),
    ] {
        assert_eq!(
            witness::breach(&witness, &innocent, None),
            None,
            "{witness:?}"
        );
        let breach = witness::breach(&witness, &guilty, None).unwrap_or_default();
        assert!(breach.contains(words), "{witness:?}: {breach}");
    }
}

#[test]
fn witnesses_of_a_refusal_read_its_message_and_its_reason() {
    let breaks =
        |witness, refusal| witness::breach(&witness, &seeing(|_| {}), Some(&refusal)).is_some();
    let expired = Refusal {
        reason: Some("expired".into()),
        ..refusal("404")
    };
    assert!(breaks(Witness::NoEcho, refusal("got: canary")));
    assert!(!breaks(Witness::NoEcho, refusal("404")));
    assert!(breaks(Witness::SaysExpired, refusal("expired")));
    assert!(!breaks(Witness::SaysExpired, expired));
}

#[test]
fn wallet_never_saw_an_address_only_if_it_looked_up_the_other_family() {
    let never_saw =
        |evidence: Evidence| witness::never_saw(&["fd00::1".parse().unwrap()], &evidence.traffic);
    assert!(never_saw(looking_up(false)));
    assert!(!never_saw(looking_up(true)));
    assert!(!never_saw(Evidence::default()));
    assert!(!witness::never_saw(&[], &looking_up(false).traffic));
}

#[test]
fn reading_is_compared_where_the_case_gives_it_a_meaning() {
    let text = |it: &str| Some(it.to_owned());
    let step = StepReading {
        kind: text("other"),
        to: text("0xab"),
        data: text("0x"),
        value: text("7"),
        is_creation: false,
    };
    let mut sent = Reading {
        chain_id: text("1"),
        sender: text("0xcd"),
        steps: Some(vec![step]),
        is_atomic: false,
        id: None,
        tokens: None,
    };
    let read = |chain_id, value, steps| {
        let step = StepView::new("other", "0xAB", "0x", value);
        Resolved::plan(PlanView::new(chain_id, "0xCD", vec![step; steps]))
    };
    let judge = |sent: &Reading, answer| reading::resolved(sent, &answer).map(|it| it.observed);
    let digest = sent.digest().unwrap();
    for (answer, expected) in [
        (read(1, 7, 1).with_digest(digest), None),
        (Resolved::default(), None),
        (read(2, 7, 1), Some("chain_id as 2")),
        (read(1, 7, 2), Some("2 steps")),
        (read(1, 8, 1), Some("step 1's value as 8")),
        (
            read(1, 7, 1).with_digest("0x00"),
            Some("the plan digest as 0x00"),
        ),
    ] {
        assert_eq!(
            judge(&sent, answer),
            expected.map(|it| format!("accepted, and read {it}"))
        );
    }
    sent.steps.as_mut().unwrap()[0].value = None;
    assert_eq!(judge(&sent, read(1, 8, 1)), None);
}

#[test]
fn twin_is_played_after_any_pass_but_an_acceptance() {
    let is_needed = |observed, end| {
        let observation = Observation {
            observed,
            ..Observation::default()
        };
        twin::is_needed(&Played { observation, end })
    };
    assert!(is_needed(Some(Observed::Refused), Ok(())));
    assert!(is_needed(Some(Observed::Queued), Ok(())));
    assert!(is_needed(None, Ok(())));
    assert!(!is_needed(Some(Observed::Accepted), Ok(())));
    assert!(!is_needed(
        Some(Observed::Refused),
        Err(Finding::divergence("", "").into())
    ));
}

#[test]
fn refusal_counts_only_if_the_twin_was_accepted() {
    let judge = |is_on_chain, end| twin::judge("t", is_on_chain, end);
    let failed = |kind| {
        Err(Stop::Failed(Finding::new(
            kind,
            "accepted",
            "something else",
        )))
    };
    let is_inconclusive = |end| matches!(end, Err(Stop::Inconclusive(_)));
    assert!(judge(false, Ok(())).is_ok());
    assert!(judge(false, failed(FindingKind::Misreading)).is_ok());
    assert!(is_inconclusive(judge(
        true,
        failed(FindingKind::Misreading)
    )));
    assert!(is_inconclusive(judge(
        false,
        failed(FindingKind::Divergence)
    )));
    assert!(is_inconclusive(judge(
        false,
        failed(FindingKind::Breakdown(Breakdown::Crashed))
    )));
    let skipped = judge(false, Err(Stop::not_run("no node")));
    assert!(matches!(skipped, Err(Stop::Skipped(..))));
}
