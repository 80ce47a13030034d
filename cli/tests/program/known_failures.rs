//! Known failures change the exit status, never the verdict, and cannot go stale unnoticed.

use std::fs;

use plan_conformance_reports::{Status, Verdict};

use crate::{HELLO, Ran, run_script};

const HEX: &str = "plan/quantity/hex-value";
const GOOD: &str = "plan/quantity/zero-value";

fn accepts_everything() -> String {
    format!(r#"{HELLO} while next; do echo "{{\"id\":$id,\"outcome\":\"accepted\"}}"; done"#)
}

fn run_with(list: impl AsRef<[u8]>, filters: &[&str]) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("known.txt");
    fs::write(&file, list).unwrap();
    let flag = ["--known-failures", file.to_str().unwrap()];
    run_script(&[&flag, filters].concat(), &accepts_everything())
}

#[test]
fn listed_failure_passes_the_run_and_stays_a_failure() {
    let ran = run_with(format!("{HEX}  we share a parser\n"), &[HEX]).ended(0);
    let case = &ran.report().cases[0];
    assert_eq!(case.status, Status::Fail);
    assert_eq!(case.known.as_deref(), Some("we share a parser"));
    assert_eq!(ran.report().profiles[0].verdict, Verdict::NotConformant);
}

#[test]
fn failure_that_is_not_listed_still_fails_the_run() {
    run_with(format!("{HEX} hex\n"), &[HEX, "plan/quantity/plus"])
        .ended(1)
        .says("FAIL plan/quantity/plus");
}

#[test]
fn glob_covers_the_failures_below_it_and_the_first_entry_gives_the_reason() {
    let list = format!("{HEX} first\nplan/quant?ty/* second\n");
    let ran = run_with(list, &["plan/quantity/"]).ended(0);
    for case in &ran.report().cases {
        let reason = if case.id == HEX { "first" } else { "second" };
        assert_eq!(case.known.as_deref(), case.is_failure().then_some(reason));
    }
}

#[test]
fn entry_that_passes_fails_the_run() {
    run_with(format!("# ours\n\n{GOOD} mended\n"), &[GOOD])
        .ended(1)
        .says("known.txt:3: `plan/quantity/zero-value` passes now");
    run_with("plan/accepted/* mended\n", &["plan/accepted/"])
        .ended(1)
        .says("`plan/accepted/*` passes now");
}

#[test]
fn entry_that_matches_no_case_fails_the_run() {
    run_with("plan/quantity/hex-valeu typo\n", &[GOOD])
        .ended(1)
        .says("known.txt:1: `plan/quantity/hex-valeu` matches no case");
}

#[test]
fn entry_whose_cases_did_not_all_run_is_not_stale() {
    let list = "plan/quantity/* lax\nfetch/port/8443 not claimed\n";
    run_with(list, &[GOOD, "fetch/port/8443"]).ended(0);
}

#[test]
fn list_reads_the_same_however_it_was_saved() {
    let saved = [
        format!("\u{feff}# ours\r\n\r\n{HEX}  a reason\r\n"),
        format!("# ours\r{HEX}  a reason\r"),
        format!(" \t\n  {HEX}\t\ta reason  "),
        format!("{}: a reason\n", HEX.to_uppercase()),
        format!("{HEX}\u{a0}# a reason\n"),
    ];
    for list in saved {
        let ran = run_with(&list, &[HEX]).ended(0);
        let known = ran.report().cases[0].known.as_deref();
        assert_eq!(known, Some("a reason"), "{list:?}");
    }
}

#[test]
fn bad_list_names_the_cause_and_the_place() {
    run_with(format!("\n{HEX} #\n"), &[HEX])
        .ended(2)
        .says("known.txt:2: `plan/quantity/hex-value` needs a reason");
    run_with(b"\xff\xfep\0l\0", &[HEX])
        .ended(2)
        .says("known.txt: stream did not contain valid UTF-8");
}

#[test]
fn written_start_makes_the_same_run_pass_and_is_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("known.txt");
    let arguments = [
        "--write-known-failures",
        file.to_str().unwrap(),
        "plan/kind/",
    ];
    run_script(&arguments, &accepts_everything()).ended(1);
    let list = fs::read_to_string(&file).unwrap();
    assert!(
        list.contains("plan/kind/capitalized  [divergence] accepted, against plan.step.kind\n")
    );
    run_with(&list, &["plan/kind/"]).ended(0);

    run_script(&arguments, &accepts_everything())
        .ended(2)
        .says("it exists");
    assert_eq!(fs::read_to_string(&file).unwrap(), list);
}

#[test]
fn fail_fast_stops_at_the_first_failure_that_is_not_known() {
    let flags = ["--fail-fast", "--jobs", "1", "plan/quantity/"];
    let ran = run_with(format!("{HEX} hex\n"), &flags)
        .ended(1)
        .says("--fail-fast met a failure");
    let cases = ran.report().cases.iter();
    let unknown = cases.filter(|it| it.breaks_conformance() && it.known.is_none());
    assert_eq!(unknown.count(), 1);
}
