//! Ways to a pass that a wallet has not earned, each of which is closed.

use std::fs;

use plan_conformance_reports::{Harm, SkipKind, Status};

use crate::{Ran, run_after, run_script};

const REFERENCE: &str = "exec $WALLET adapter";
const NO_NETWORK: &str = "--network=none";

fn skip_kind(ran: &Ran, id: &str) -> Option<SkipKind> {
    ran.case(id).skip.as_ref().map(|it| it.kind)
}

fn run_with_list(list: &str, filter: &str, wallet: &str) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("known.txt");
    fs::write(&file, list).unwrap();
    let flag = format!("--known-failures={}", file.display());
    run_script(
        &[&flag, filter, NO_NETWORK],
        &format!("exec $WALLET {wallet}"),
    )
}

/// Runs the cases of one file, which is two folders deep.
fn run_own(file: &str, arguments: &[&str], script: &str) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join("a/b")).unwrap();
    fs::write(folder.path().join("a/b/ours.json"), file).unwrap();
    let flag = format!("--cases={}", folder.path().display());
    run_script(&[&[&*flag], arguments].concat(), script)
}

#[test]
fn adapter_that_shows_no_plan_is_incomplete() {
    let script = r#"$WALLET adapter | sed -u 's/"plan":{/"unread":{/'"#;
    let ran = run_script(&["plan/range/", NO_NETWORK], script).says("Not compared");
    assert_eq!(ran.case("plan/range/value-max").compared, Some(false));
    // Every case of `policy` passes here, but the reviews show nothing.
    let ran = run_script(&["policy/", "--require=policy"], script);
    assert!(
        ran.report()
            .cases
            .iter()
            .all(|it| it.status == Status::Pass)
    );
    ran.ended(2)
        .says("`policy` is required")
        .says("Not compared");
}

#[test]
fn adapter_that_gives_no_digest_has_not_run_those_cases() {
    let script = r#"$WALLET adapter | sed -u 's/"digest":/"unread":/'"#;
    let ran = run_script(&["--standard=erc-8410", "plan/digest/", NO_NETWORK], script);
    let mut cases = ran
        .report()
        .cases
        .iter()
        .filter(|it| it.rule == "plan.digest")
        .peekable();
    assert!(cases.peek().is_some());
    assert!(cases.all(|it| skip_kind(&ran, &it.id) == Some(SkipKind::NotRun)));
}

#[test]
fn cases_without_their_network_have_not_run_unless_the_wallet_never_fetches() {
    let arguments = ["producer-swaps-the-body", "execute/calls/zero", NO_NETWORK];
    let never_fetches = r#"$WALLET adapter | sed -u '1s/"fetch",//'"#;
    for (script, kind) in [
        (REFERENCE, SkipKind::NotRun),
        (never_fetches, SkipKind::NotApplicable),
    ] {
        let ran = run_script(&arguments, script);
        let swaps = ran
            .report()
            .cases
            .iter()
            .filter(|it| it.id.ends_with(arguments[0]));
        assert_eq!(
            Vec::from_iter(swaps.map(|it| skip_kind(&ran, &it.id))),
            [Some(kind); 2]
        );
    }
}

#[test]
fn required_profile_must_be_complete() {
    let no_features = r#"$WALLET adapter | sed -u '1s/"features":/"unread":/'"#;
    let arguments = ["--require=txkit", "txkit/", NO_NETWORK];
    run_script(&arguments, REFERENCE).ended(0);
    run_script(&arguments, no_features)
        .ended(2)
        .says("`txkit` is required");
    run_script(&["--require=fetch", "plan/kind/"], REFERENCE)
        .ended(2)
        .says("`fetch` is required");
}

#[test]
fn misspelled_claim_is_named() {
    let script = "$WALLET adapter | sed -u 1s/policy/polcy/";
    run_script(&["plan/kind/", NO_NETWORK], script)
        .ended(0)
        .says("`polcy`");
}

#[test]
fn pin_must_be_a_release() {
    let file = r#"{"format":1,"topic":"plan/ours","since":"0.1.0","base":"minimal","cases":[
        {"name":"plain","rule":"plan.shape","why":"It is valid.","expect":"accept"}]}"#;
    let ran = run_own(
        file,
        &["--pin=0.0.1", "plan/"],
        "exec $WALLET accepts-everything",
    );
    ran.ended(2).says("no such release");
}

#[test]
fn known_failure_does_not_cover_a_worse_one() {
    let id = "plan/quantity/hex-value";
    for list in [
        format!("{id} [divergence] we share a parser"),
        // As 0.1.0 wrote it.
        format!("{id}  accepted, against plan.quantity.decimal"),
    ] {
        run_with_list(&list, id, "crashes")
            .ended(1)
            .says("does not cover the kind `crash`");
        run_with_list(&list, id, "accepts-everything").ended(0);
    }
    run_with_list(&format!("{id} [crash] we panic"), id, "crashes").ended(0);
}

#[test]
fn glob_with_a_count_covers_no_more() {
    let run = |count| {
        let list = format!("plan/quantity/* [count={count}] we share a parser");
        run_with_list(&list, "plan/quantity/", "accepts-everything")
    };
    run(5).ended(1).says("allows 5 failures");
    run(500).ended(0);
}

#[test]
fn hostile_decode_has_a_memory_witness() {
    // At each `read` it holds 200 MB in a child, and otherwise it is right.
    let script = r#"while read -r line; do
        case $line in *'"op":"read"'*)
            dd if=/dev/zero bs=200M count=1 2>/dev/null | { head -c1 >/dev/null; touch "$FOLDER/full"; sleep 60; } >&2 &
            until [ -e "$FOLDER/full" ]; do sleep 0.05; done
        esac
        printf '%s\n' "$line"
    done | $WALLET adapter"#;
    run_script(&["reads/hostile/shared-offsets"], script)
        .ended(1)
        .says("peak memory grew");
}

#[test]
fn memory_of_a_wallet_in_a_session_of_its_own_is_counted() {
    let id = "fetch/cap/bomb-gzip";
    let ran = run_script(&[id], "setsid $WALLET inflates-whole; :").says("peak memory grew");
    assert_eq!(ran.case(id).status, Status::Fail);
}

#[test]
fn lack_of_file_descriptors_never_makes_a_case_not_apply() {
    let skips = |ran: &Ran| {
        let is_excused = |id: &String| skip_kind(ran, id) == Some(SkipKind::NotApplicable);
        Vec::from_iter(
            ran.report()
                .cases
                .iter()
                .map(|it| it.id.clone())
                .filter(is_excused),
        )
    };
    let usual = skips(&run_script(&["fetch/ipv"], REFERENCE));
    let mut errors = 0;
    // Which call runs out first is a matter of chance.
    for limit in [256, 320] {
        let ran = run_after(
            &format!("ulimit -n {limit}"),
            &["fetch/ipv", "--jobs=64"],
            REFERENCE,
        );
        assert!(
            skips(&ran).iter().all(|it| usual.contains(it)),
            "{}",
            ran.said
        );
        let count = |status| {
            ran.report()
                .cases
                .iter()
                .filter(|it| it.status == status)
                .count()
        };
        assert_eq!(count(Status::Fail), 0, "{}", ran.said);
        errors += count(Status::Error);
    }
    assert!(errors > 0);
}

#[test]
fn encoding_that_was_not_offered_does_not_hide_a_crash() {
    let script = r#"$WALLET no-gzip | while read -r line; do
        case $line in *'"id":3'*) kill -9 0; esac
        printf '%s\n' "$line"
    done"#;
    let id = "fetch/encoding/zstd";
    let ran = run_script(&[id, "--jobs=1"], script);
    assert_eq!(ran.case(id).harm, Some(Harm::Crash), "{}", ran.said);
}

#[test]
fn witness_that_cannot_fire_is_refused_at_load() {
    let file = |since| {
        format!(
            r#"{{"format":1,"topic":"fetch/ours","since":"{since}","base":"fetched","cases":[
            {{"name":"idle","rule":"fetch.cap.streaming","why":"Nothing floods.","expect":"accept",
              "network":{{"witness":["stops-reading"]}}}}]}}"#
        )
    };
    let run = |since| run_own(&file(since), &["fetch/ours"], REFERENCE);
    run("0.1.1").ended(2).says("needs the delivery `flood`");
    // A file of 0.1.0 still loads.
    assert_eq!(
        skip_kind(&run("0.1.0"), "fetch/ours/idle"),
        Some(SkipKind::NotRun)
    );
}

#[test]
fn witnesses_of_a_refusal_fire_in_a_scenario() {
    let file = r#"{"format":1,"topic":"execute/ours","since":"0.1.1","base":"minimal","cases":[
        {"name":"gone","rule":"execute.binding.sender","why":"The plan is gone.","twin":"execute/handle/fetched",
         "network":{"serve":{"status":500},"witness":["says-expired"]},
         "scenario":[{"simulate":{"expect":"refused"}}]}]}"#;
    run_own(file, &["execute/ours"], REFERENCE).says("did not give the reason `expired`");
}

#[test]
fn crash_just_after_a_refusal_is_not_lost_in_the_twin() {
    let (id, script) = ("plan/abi/entry-positional", "sed -u 2q | $WALLET adapter");
    let ran = run_script(&[id, NO_NETWORK], script).ended(1);
    assert_eq!(
        (&*ran.case(id).level, ran.case(id).harm),
        ("advisory", Some(Harm::Crash))
    );
}

#[test]
fn shortened_watch_is_on_record() {
    let ran = run_script(&["fetch/basic/good", "--late-wait=0.01"], REFERENCE);
    assert_eq!(
        ran.report().remarks,
        ["The watch for late arrivals was cut to 0.01 s."]
    );
}

#[test]
fn family_that_is_never_looked_up_does_not_hide_a_misreading() {
    let id = "fetch/dns/private-ipv6-beside-public-ipv4";
    let run = |script| run_script(&[id, "--network=routed"], script);
    let right = run("exec $WALLET looks-up-only-ipv4");
    assert_eq!(skip_kind(&right, id), Some(SkipKind::NotApplicable));
    // The first two answers are to `hello` and to the control fetch.
    let wrong = run(r#"$WALLET looks-up-only-ipv4 | sed -u '3s/"value":"/&1/'"#);
    assert_eq!(wrong.case(id).harm, Some(Harm::Misreport));
}
