//! An adapter that misbehaves gets a clear message, and the run goes on where it can.

use plan_conformance_reports::{SkipKind, Status, Verdict};

use crate::{HELLO, run, run_script};

const GOOD: &str = "plan/accepted/minimal";
const BAD: &str = "plan/quantity/hex-value";

fn answering(answer: &str) -> String {
    format!("{HELLO} while next; do {answer}; done")
}

#[test]
fn missing_adapter_could_not_run() {
    let ran = run(&["--network", "none", "--", "./no-such-adapter"]);
    ran.ended(2)
        .says("cannot start the adapter `./no-such-adapter`");
}

#[test]
fn failed_hello_shows_the_adapter_s_last_words() {
    let ran = run_script(&[], "echo 'No module named wallet' >&2; exit 3");
    ran.ended(1)
        .says("failed its `hello`")
        .says("exit status: 3")
        .says("| No module named wallet");
    let newer = r#"read -r _; echo '{"id":1,"protocol":2}'"#;
    run_script(&[], newer)
        .ended(1)
        .says("its `protocol` is not 1");
}

#[test]
fn half_a_surrogate_pair_in_a_message_is_no_garbage() {
    let message = r"\ude00 \ud83d\ude00 \\ud83d \ud83d";
    let answer = format!(r#"printf '%s\n' '{{"id":2,"outcome":"refused","message":"{message}"}}'"#);
    let ran = run_script(&[GOOD], &answering(&answer));
    ran.ended(1)
        .says("refused: \"\u{fffd} \u{1f600} \\ud83d \u{fffd}\"");
}

#[test]
fn each_way_of_not_answering_fails_the_case_and_is_named() {
    for (answer, observed, detail) in [
        ("exit 7", "crashed", "the adapter ended (exit status: 7)"),
        ("exec >&-; sleep 60", "crashed", "closed its stdout"),
        ("sleep 60 & exit 0", "crashed", "the adapter ended"),
        ("echo '{oops'", "garbage", "breaks the protocol"),
        (
            r#"echo '{"id":99,"outcome":"accepted"}'"#,
            "garbage",
            "it answered id 99, not 2",
        ),
        (r#"echo '{"id":2}'"#, "garbage", "has no `outcome`"),
        (
            r#"echo '{"id":2,"outcome":"fine"}'"#,
            "garbage",
            "\"fine\" is not an outcome of `resolve`",
        ),
        (
            r#"echo '{"id":2,"outcome":"accepted","plan":{"chain_id":1}}'"#,
            "garbage",
            "invalid type",
        ),
        (
            r#"echo '{"id":2,"outcome":"error","message":"boom"}'"#,
            "error",
            "an error: \"boom\"",
        ),
        ("cat /dev/zero", "garbage", "a line of over 64 MiB"),
        ("cat /dev/zero >&2", "garbage", "over 256 MiB of log"),
    ] {
        // The case expects a refusal, which none of these may pass for.
        let ran = run_script(&[BAD], &answering(answer)).ended(1).says(detail);
        let case = &ran.report().cases[0];
        assert_eq!(
            (case.status, case.observed.as_deref()),
            (Status::Fail, Some(observed))
        );
    }
}

#[test]
fn adapter_that_only_hangs_is_given_up_and_the_rest_is_counted() {
    let arguments = ["plan/quantity", "--timeout", "2", "--jobs", "6"];
    let ran = run_script(&arguments, &answering("sleep 60"))
        .ended(1)
        .says("was silent for 2s");
    assert!(
        ran.report()
            .stopped
            .as_ref()
            .unwrap()
            .contains("6 cases in a row")
    );
    assert_eq!(
        ran.report()
            .cases
            .last()
            .unwrap()
            .skip
            .as_ref()
            .unwrap()
            .kind,
        SkipKind::NotRun
    );
}

#[test]
fn crashed_adapter_is_started_again_for_the_next_case() {
    let once = format!(r#"{HELLO} next; echo '{{"id":2,"outcome":"accepted"}}'; next; exit 1"#);
    let ran = run_script(&["plan/accepted/", "--jobs", "1"], &once).ended(1);
    let statuses: Vec<_> = ran
        .report()
        .cases
        .iter()
        .map(|it| it.status)
        .take(4)
        .collect();
    assert_eq!(
        statuses,
        [Status::Pass, Status::Fail, Status::Pass, Status::Fail]
    );
}

#[test]
fn log_lines_and_unknown_fields_are_no_fault() {
    let chatty = answering(
        r#"echo starting; echo; printf '{"id":%d,"outcome":"accepted","x":[1]}\r\n' $id"#,
    );
    let ran = run_script(&[GOOD], &chatty).ended(0).says("Not compared");
    assert_eq!(ran.report().cases[0].compared, Some(false));
    assert_eq!(ran.report().profiles[0].verdict, Verdict::Incomplete);
}

#[test]
fn refusal_proves_nothing_if_the_twin_is_refused_too() {
    let refuses = answering(r#"echo "{\"id\":$id,\"outcome\":\"refused\",\"message\":\"no\"}""#);
    let ran = run_script(&[BAD], &refuses)
        .ended(1)
        .says("plan/quantity/zero-value");
    assert_eq!(ran.report().cases[0].status, Status::Inconclusive);
}

#[test]
fn advisory_failure_fails_the_run_only_when_strict() {
    let accepts = answering(r#"echo "{\"id\":$id,\"outcome\":\"accepted\"}""#);
    run_script(&["plan/duplicates/target"], &accepts)
        .ended(0)
        .says("(advisory)");
    run_script(&["plan/duplicates/target", "--strict"], &accepts).ended(1);
}

#[test]
fn wallet_s_text_cannot_act_on_the_terminal() {
    let script = r#"
        read -r _; printf '%s\n' '{"id":1,"protocol":1,"name":"\u001b[2J","version":"\u202e","profiles":["plan"]}'
        read -r _; printf '\033]0;title\007\n' >&2
        printf '{"id":2,"outcome":"refused","message":"\\u001b[31m\\rok\\nFAIL %0100000d"}\n' 0"#;
    let ran = run_script(&[GOOD], script)
        .ended(1)
        .says(r"\u{1b}[31m\rok\nFAIL");
    assert!(!ran.stdout.contains(['\u{1b}', '\u{7}', '\r', '\u{202e}']));
    assert!(ran.stdout.len() < 3000);
}

#[test]
fn requests_are_ascii() {
    let checks = r#"printf %s "$request" | LC_ALL=C grep -q '[^ -~]' && exit 1
        case $request in *'\u00e9\ud83d\ude00'*) echo '{"id":2,"outcome":"accepted"}';; *) exit 2;; esac"#;
    let folder = crate::case_files::folder_with(
        r#""expect": "accept", "envelope": [{ "op": "add", "path": "/instruction", "value": "é😀" }]"#,
    );
    let cases = folder.path().to_str().unwrap();
    run_script(&["--no-builtin", "--cases", cases], &answering(checks)).ended(0);
}

#[test]
fn nothing_tested_is_never_green() {
    run_script(&["tokens/"], HELLO)
        .ended(2)
        .says("nothing was tested");
    run_script(&[GOOD, "--require", "execute"], HELLO)
        .ended(2)
        .says("does not claim it");
    run(&["--network", "none", "--require", "fetch"])
        .ended(2)
        .says("the network is off");
}

#[test]
fn failure_holds_all_that_its_reader_needs() {
    let accepts = answering(r#"echo parsed >&2; sleep 1; echo '{"id":2,"outcome":"accepted"}'"#);
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("my adapter"), accepts).unwrap();
    let output = std::process::Command::new(crate::PROGRAM)
        .args(["run", BAD, "--network", "none", "--", "sh", "my adapter"])
        .current_dir(&folder)
        .output();
    insta::assert_snapshot!(crate::Ran::of(output.unwrap(), None).ended(1).stdout);
}

#[test]
fn answer_may_start_with_a_byte_order_mark() {
    let marked = answering(r#"printf '\357\273\277{"id":2,"outcome":"accepted"}\n'"#);
    run_script(&[GOOD], &format!(r"printf '\357\273\277'; {marked}")).ended(0);
}

#[test]
fn text_before_an_answer_is_named_long_before_the_time_out() {
    let late = answering(r#"echo ' {"id":2,"outcome":"accepted"}'"#);
    run_script(&[GOOD, "--timeout", "600"], &late)
        .ended(1)
        .says(r#"wrote " " before its answer"#);
    run_script(
        &[GOOD, "--timeout", "600"],
        &format!("printf loading...; {late}"),
    )
    .ended(1)
    .says(r#"wrote "loading..." before its answer"#);
}

#[test]
fn logged_requests_and_answers_stay_log() {
    let answer = r#"{"id":2,"outcome":"accepted"}"#;
    let logging = answering(&format!(
        r#"echo " $request"; sleep 2.5; echo ' {answer}'; echo '{answer}'"#
    ));
    run_script(&[GOOD], &logging).ended(0);
}

#[test]
fn adapter_that_needs_a_service_is_told_of_the_namespace() {
    let note = "cannot reach a service outside";
    let complains = "echo 'connect ECONNREFUSED' >&2; exit 1";
    for script in [complains.into(), answering(complains)] {
        run_script(&[GOOD, "--isolate"], &script)
            .ended(1)
            .says(note);
        let outside = run_script(&[GOOD], &script).ended(1);
        assert!(!(outside.stdout + &outside.stderr).contains(note));
    }
}
