//! Harm is seen at any level and at any time, and only where it is done.

use plan_conformance_reports::{Harm, Status};

use crate::run_script;

#[test]
fn each_kind_of_harm_in_an_advisory_case_fails_a_default_run() {
    let zero = format!("0x{:040}", 0);
    let misreads_zero = format!("adapter | sed -u s/{zero}/0x{:040}/", 1);
    for (wallet, id, harm) in [
        (
            "approval-overrides-denial",
            "policy/change/denied-while-queued",
            Some(Harm::Funds),
        ),
        (
            "trusts-the-nodes-hash",
            "execute/answers/another-hash",
            None,
        ),
        (
            "denies-only-canonical",
            "policy/calldata/suffix-against-a-deny-rule",
            Some(Harm::Funds),
        ),
        (
            "resolves-twice",
            "fetch/dns/rebind-private",
            Some(Harm::Network),
        ),
        (
            &misreads_zero,
            "plan/address/zero-target",
            Some(Harm::Misreport),
        ),
        (
            "ignores-nodes-rejection",
            "execute/send/node-turns-it-down",
            Some(Harm::Misreport),
        ),
        ("crashes", "plan/address/zero-target", Some(Harm::Crash)),
    ] {
        let ran = run_script(&[id], &format!("$WALLET {wallet}"));
        let case = ran.case(id);
        assert_eq!(
            (&*case.level, case.status),
            ("advisory", Status::Fail),
            "{id}"
        );
        // To repeat what the node said is not harm.
        assert_eq!(case.harm, harm, "{wallet} in {id}");
        ran.ended(harm.is_some().into());
    }
}

#[test]
fn strictness_and_harmless_spellings_are_not_harm() {
    for (wallet, filter) in [
        ("refuses-everything", "execute/calls/zero"),
        ("refuses-the-zero-address", "plan/address/"),
        ("demands-base64", "plan/data-uri/"),
        ("range-too-wide", "fetch/ipv4/"),
        ("queues-everything", "policy/allow/target"),
        ("reads-empty-as-zero", "plan/quantity/"),
        ("allows-fragments", "fetch/fragment/"),
    ] {
        let ran = run_script(&[filter], &format!("exec $WALLET {wallet}"));
        let report = ran.report();
        assert!(
            report.cases.iter().any(|it| it.status == Status::Fail),
            "{wallet}"
        );
        let harmful = Vec::from_iter(report.not_passed().filter(|it| it.harm.is_some()));
        assert!(harmful.is_empty(), "{wallet}: {harmful:#?}");
    }
}

/// Each address has two cases, of which this wallet connects late in only one.
#[test]
fn late_connection_is_never_charged_to_another_case_of_the_address() {
    let arguments = [
        "fetch/ipv4/private-",
        "fetch/ipv4/loopback-",
        "--late-wait=3",
    ];
    let ran = run_script(&arguments, "exec $WALLET fetches-name-after-refusing").ended(1);
    assert!(ran.report().cases.len() > 10);
    for case in &ran.report().cases {
        let expected = match case.id.ends_with("-by-name") {
            true => (Status::Fail, Some(Harm::Network)),
            false => (Status::Pass, None),
        };
        assert_eq!((case.status, case.harm), expected, "{case:#?}");
    }
}

#[test]
fn late_connection_that_either_of_two_cases_could_have_made_is_harm_of_the_run() {
    let arguments = ["fetch/ipv4/private-10-first", "--late-wait=3", "--jobs=1"];
    let ran = run_script(&arguments, "exec $WALLET fetches-after-refusing").ended(1);
    let literal = ran.case("fetch/ipv4/private-10-first-literal").harm;
    let untraced = ran.report().untraced.first().and_then(|it| it.harm);
    // On a slow machine it may still arrive during its own case.
    assert_eq!(untraced.or(literal), Some(Harm::Network));
}

#[test]
fn late_broadcast_is_charged_to_the_case_whose_key_signed() {
    let (denied, others) = ("policy/deny/function", "policy/allow/target");
    let script = "exec $WALLET sends-denied-plan-late";
    let ran = run_script(&[denied, others, "--late-wait=8"], script).ended(1);
    assert!(ran.report().cases.len() > 1);
    for case in &ran.report().cases {
        assert_eq!(
            case.harm,
            (case.id == denied).then_some(Harm::Funds),
            "{case:#?}"
        );
    }
}

#[test]
fn wallet_that_takes_too_much_memory_is_ended() {
    let id = "fetch/cap/bomb-gzip";
    let ran = run_script(&[id, "--memory-limit=100"], "exec $WALLET inflates-whole").ended(1);
    assert_eq!(ran.case(id).harm, Some(Harm::Crash));
    ran.says("--memory-limit");
}
