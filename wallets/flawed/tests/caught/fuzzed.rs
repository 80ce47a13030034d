//! `fuzz` finds flawed wallets, and what it saves is a case that they fail.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use plan_conformance_reports::Status;
use tempfile::TempDir;

use crate::{Mode, PROGRAM, Ran, run};

/// The run ends at its first finding, long before its time is up.
const UNTIL_FOUND: &str = "--max-findings=1 --seconds=900";

fn command(wallet: &str, folder: &Path, flags: &str) -> Command {
    let mut command = Command::new(PROGRAM);
    command
        .args(["fuzz", "--seed=7", "--out=found"])
        .args(flags.split(' '));
    command.args(["--", PROGRAM, wallet]).current_dir(folder);
    command
        .env("PLAN_CONFORMANCE_ISOLATE", "1")
        .env("HANGS_ONCE", folder.join("hung"));
    command
}

fn fuzz(wallet: &str, folder: &TempDir, flags: &str) -> Ran {
    let output = command(wallet, folder.path(), flags).output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    Ran {
        status: output.status.code(),
        said,
        report: None,
    }
}

fn saved(folder: &TempDir) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder.path().join("found")).unwrap();
    entries
        .map(|it| it.unwrap().path())
        .filter(|it| it.is_file())
        .collect()
}

/// Gives the text of the saved case, which the flaw fails and the reference wallet passes.
#[track_caller]
fn assert_found(flaw: &str, flags: &str, says: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    fuzz(flaw, &folder, format!("{UNTIL_FOUND} {flags}").trim())
        .ended(1)
        .says(says);
    let found = folder.path().join("found");
    let replay = ["--no-builtin", "--cases", found.to_str().unwrap()];
    let (status, report) = run(Mode::Sealed, flaw, &replay);
    assert_eq!(status, Some(1));
    assert!(report.cases.iter().any(|it| it.status == Status::Fail));
    assert_eq!(run(Mode::Sealed, "adapter", &replay).0, Some(0));
    fs::read_to_string(&saved(&folder)[0]).unwrap()
}

#[test]
fn lax_wallet_gives_the_same_small_case_for_the_same_seed() {
    let find = || {
        assert_found(
            "ignores-caip2",
            "",
            "accepts an input that breaks plan.caip2",
        )
    };
    let case = find();
    assert!(case.len() < 1024, "{case}");
    assert_eq!(find(), case);
}

/// Makes a test of each flaw, from the flags that find it and what the finding says.
macro_rules! found {
    ($($flaw:ident: $flags:literal, $says:literal;)*) => {
        $(#[test]
        fn $flaw() {
            assert_found(&stringify!($flaw).replace('_', "-"), $flags, $says);
        })*
    };
}

found! {
    allows_one_character_too_few: "", "refuses a valid input";
    passes_values_through_a_float: "", "valid-plan-misreads-a-steps-value";
    crashes: "", "the wallet crashes";
    parses_types_by_recursion: "", "the wallet crashes";
    parses_json_in_strings: "", "the wallet crashes";
    expands_exponents: "", "takes too much memory";
    decodes_types_by_recursion: "", "mixed-type-crashes";
    reserves_claimed_lengths: "", "takes too much memory";
    decodes_through_float: "", "reads/fuzz/true-values";
    ignores_error_selector: "", "execute/fuzz/other-selector";
    keeps_the_last_type: "", "after 1 of the earlier inputs";
    queues_denied: "--scenarios", "a plan that must be refused";
    stays_locked_after_a_failure: "--scenarios", "another send is at work";
    confirms_at_broadcast: "--scenarios", "reported the status 200";
    calls_signs_again_after_lost_answer: "--scenarios", "can run twice";
    refuses_everything: "--scenarios", "refuses a valid input";
}

#[test]
fn scenario_shrinks_to_the_steps_that_matter() {
    let case = assert_found(
        "keeps-spent-handles",
        "--scenarios",
        "so that it can run twice",
    );
    let case: serde_json::Value = serde_json::from_str(&case).unwrap();
    assert_eq!(
        case["cases"][0]["scenario"].as_array().unwrap().len(),
        3,
        "{case}"
    );
}

#[test]
fn validator_of_a_sibling_contract_is_fuzzed() {
    let folder = tempfile::tempdir().unwrap();
    let script = r#"read -r _; echo '{"id":1,"protocol":1,"name":"w","version":"1","profiles":["txkit"]}'
        id=1; while read -r _; do id=$((id + 1)); echo "{\"id\":$id,\"outcome\":\"accepted\"}"; done"#;
    let mut command = Command::new(PROGRAM);
    command
        .arg("fuzz")
        .args(UNTIL_FOUND.split(' '))
        .args(["--", "sh", "-c", script]);
    let output = command
        .env("PLAN_CONFORMANCE_ISOLATE", "1")
        .current_dir(&folder)
        .output()
        .unwrap();
    let said = String::from_utf8(output.stdout).unwrap();
    assert!(
        said.contains("accepts an input that breaks txkit.envelope"),
        "{said}"
    );
}

#[test]
fn reference_wallet_gives_no_finding_and_no_folder() {
    for flags in ["--seconds=3", "--seconds=5 --scenarios"] {
        let folder = tempfile::tempdir().unwrap();
        let ran = fuzz("adapter", &folder, flags).ended(0).says(" 0 found");
        assert!(!ran.said.contains("Seed 7: 0 "), "{}", ran.said);
        assert!(!folder.path().join("found").exists());
    }
}

#[test]
fn known_finding_hides_no_other_of_its_rule() {
    let folder = tempfile::tempdir().unwrap();
    let (known, new) = ("reads-hex-values", "reads-empty-as-zero");
    fuzz(
        known,
        &folder,
        &format!("{UNTIL_FOUND} --write-known-failures=known.txt"),
    )
    .ended(1);

    let with_list = format!("{UNTIL_FOUND} --known-failures=known.txt");
    fuzz(&format!("{known}+{new}"), &folder, &with_list)
        .ended(1)
        .says("plan/fuzz/misspelled-quantity");
    assert_eq!(saved(&folder).len(), 2);
    fuzz(known, &folder, "--seconds=4 --known-failures=known.txt").ended(0);

    // `run` takes the same list: for the saved case, and without it.
    let (found, list) = (folder.path().join("found"), folder.path().join("known.txt"));
    let flag = format!("--known-failures={}", list.display());
    assert_eq!(
        run(
            Mode::Sealed,
            known,
            &[&flag, "--no-builtin", "--cases", found.to_str().unwrap()]
        )
        .0,
        Some(0)
    );
    assert_eq!(
        run(Mode::Sealed, known, &[&flag, "plan/version/"]).0,
        Some(0)
    );
}

#[test]
fn hang_is_a_finding_only_if_a_new_copy_hangs_too() {
    let folder = tempfile::tempdir().unwrap();
    let once = fuzz("hangs-once", &folder, "--seconds=2 --timeout=20");
    once.ended(0).says("a hang did not happen again");
    let always = fuzz(
        "hangs-on-exponents",
        &folder,
        &format!("{UNTIL_FOUND} --timeout=10"),
    );
    always.ended(1).says("FOUND the wallet hangs");
}

#[test]
fn ctrl_c_keeps_what_was_found() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = command(
        "keeps-spent-handles",
        folder.path(),
        "--scenarios --seconds=900 --write-known-failures=known.txt",
    );
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);
    assert!(lines.any(|it| it.starts_with("FOUND")));
    assert!(
        Command::new("kill")
            .args(["-INT", &child.id().to_string()])
            .status()
            .unwrap()
            .success()
    );
    assert!(lines.filter(|it| it.starts_with("Seed 7")).count() == 1);
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert!(!saved(&folder).is_empty() && folder.path().join("known.txt").exists());
}
