//! What a run prints to lead its reader to the cause of a failure.

use crate::{HELLO, program, run, run_script};

const CASE: &str = "plan/quantity/zero-value";

fn refusing(message: &str) -> String {
    format!(
        r#"{HELLO} while next; do printf '%s\n' "{{\"id\":$id,\"outcome\":\"refused\",\"message\":\"{message}\"}}"; done"#
    )
}

#[test]
fn trace_has_the_adapter_lines_and_the_traffic_of_one_case() {
    run(&[
        "--trace",
        "--network",
        "sealed",
        "fetch/dns/private-after-public",
    ])
    .ended(0)
    .says("suite -> wallet   {")
    .says("wallet -> suite   {")
    .says("wallet -> DNS     A c")
    .says("wallet -> host    connects to 93.184.")
    .says("wallet -> host    GET /plan");
    run(&["--trace", "--isolate", "execute/revert/slippage"])
        .ended(0)
        .says("scenario          step 3")
        .says("wallet -> node    ")
        .says("eth_simulateV1")
        .says("node -> wallet    ");
    program(&["run", "--trace", "--network", "none", "plan/quantity/"])
        .ended(2)
        .says("--trace needs one case");
}

#[test]
fn long_message_keeps_its_cause() {
    let (data, words) = ("ab".repeat(2000), "and so on ".repeat(200));
    let message =
        format!("Failed. {words} data: 0x{data} Details: nonce too low. data: 0x{data} Version: 2");
    run_script(&[CASE], &refusing(&message))
        .ended(1)
        .says("refused: \"Failed. and so on")
        .says("Details: nonce too low.");
}

#[test]
fn log_of_a_run_is_short_and_holds_no_command_of_the_wallet() {
    let script = refusing("no").replace(
        "while next; do",
        "while next; do printf 'a\\n::error::b\\n' >&2; sleep 0.1;",
    );
    let ran = run_script(
        &[CASE, "fetch/basic/", "execute/", "policy/allow/", "reads/"],
        &script,
    )
    .ended(1)
    .says("\nnot claimed: fetch, execute, policy, reads\n")
    .says(":error::b");
    let lines = || ran.stdout.lines().chain(ran.stderr.lines());
    assert!(
        lines().all(|it| !it.trim_start().starts_with("::")),
        "{}",
        ran.stdout
    );
    assert!(lines().count() < 30, "{}{}", ran.stdout, ran.stderr);
}

#[test]
fn review_is_recorded_by_its_decision() {
    let ran = run(&["--network", "none", "txkit/review/no-origin"]).ended(0);
    assert_eq!(
        ran.report().cases[0].answer.as_deref(),
        Some("action: warn")
    );
}

#[test]
fn file_of_the_first_release_is_grouped_and_explained() {
    let file = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/stored/0.1.0/results/inconclusive.json"
    );
    let ran = program(&["report", file])
        .ended(0)
        .says("1 more inconclusive for the same reason");
    assert!(!ran.stdout.contains("the twin gave"), "{}", ran.stdout);
}
