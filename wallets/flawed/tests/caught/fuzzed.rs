//! `fuzz` finds flawed wallets, and what it saves is a case that they fail.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use plan_conformance_reports::Status;

use crate::{Mode, PROGRAM, run};

fn fuzz(wallet: &str, out: &Path, seconds: &str) -> Output {
    Command::new(PROGRAM)
        .args([
            "fuzz",
            "--seed",
            "7",
            "--max-findings",
            "1",
            "--seconds",
            seconds,
            "--out",
        ])
        .arg(out)
        .args(["--", PROGRAM, wallet])
        .output()
        .unwrap()
}

/// Gives the text of the saved case.
#[track_caller]
fn assert_found(flaw: &str, says: &str) -> String {
    let out = tempfile::tempdir().unwrap();
    // The run ends at its first finding, long before this.
    let output = fuzz(flaw, out.path(), "600");
    let said = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1), "{said}");
    assert!(said.contains(says), "{said}");

    let replay = ["--no-builtin", "--cases", out.path().to_str().unwrap()];
    let (status, report) = run(Mode::Sealed, flaw, &replay);
    assert_eq!(status, Some(1));
    assert!(report.cases.iter().any(|it| it.status == Status::Fail));
    assert_eq!(run(Mode::Sealed, "adapter", &replay).0, Some(0));
    let file = fs::read_dir(out.path()).unwrap().next().unwrap().unwrap();
    fs::read_to_string(file.path()).unwrap()
}

#[test]
fn lax_wallet_gives_the_same_small_case_for_the_same_seed() {
    let find = || assert_found("ignores-caip2", "accepts an input that breaks plan.caip2");
    let case = find();
    assert!(case.len() < 1024, "{case}");
    assert_eq!(find(), case);
}

#[test]
fn wallet_that_is_off_by_one_at_a_cap_is_found() {
    assert_found("allows-one-character-too-few", "refuses a valid input");
}

#[test]
fn misreading_is_found() {
    assert_found("passes-values-through-a-float", "misreads a step's value");
}

#[test]
fn crash_is_found() {
    assert_found("crashes", "the wallet crashes");
}

#[test]
fn reference_wallet_gives_no_finding_and_no_folder() {
    let parent = tempfile::tempdir().unwrap();
    let out = parent.path().join("findings");
    let output = fuzz("adapter", &out, "3");
    let said = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(0), "{said}");
    assert!(
        said.contains(" 0 found") && !said.contains(": 0 small"),
        "{said}"
    );
    assert!(!out.exists());
}
