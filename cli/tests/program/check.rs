//! `check` and `reference`.

use std::fs;
use std::io::Write;
use std::net::TcpListener;
use std::process::{Command, Stdio};

use plan_conformance_cases::Corpus;
use plan_conformance_reports::Status;
use serde_json::{Value, json};

use crate::{PROGRAM, Ran, program, run};

const PLAN: &str = include_str!("../../../examples/producer/plan.json");

/// Runs the program in a folder that holds `files`, with the first of them on stdin.
fn with_files(files: &[(&str, &str)], arguments: &str) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let stdin = fs::File::open(folder.path().join(files[0].0)).unwrap();
    let mut command = Command::new(PROGRAM);
    command
        .args(arguments.split(' '))
        .current_dir(folder.path())
        .stdin(stdin);
    Ran::of(command.output().unwrap(), None)
}

fn envelope(body: &str, flags: &str) -> Value {
    let ran = with_files(
        &[("body", body)],
        format!("reference body {flags}").trim_end(),
    );
    serde_json::from_str(&ran.ended(0).stdout).unwrap()
}

#[test]
fn five_faults_and_a_slip_are_shown_in_one_run() {
    let faulty = PLAN
        .replace(r#""schema_version": "1""#, r#""schema_version": 1"#)
        .replace("eip155:31337", "eip155:1")
        .replace(r#""step": 2,"#, r#""step": 3, "label": "\u001b[2J", "#)
        .replacen(r#""value": "0""#, r#""value": "0x0""#, 1)
        .replace(r#""approval""#, r#""execution""#);
    let ran = with_files(&[("plan.json", &faulty)], "check plan.json").ended(1);
    insta::assert_snapshot!(ran.stdout);

    let crlf = with_files(
        &[("plan.json", &faulty.replace('\n', "\r\n"))],
        "check plan.json",
    );
    let faults = |text: &str| text.split("plan.json: ").next().unwrap().to_owned();
    assert_eq!(faults(&crlf.stdout), faults(&ran.stdout));
}

#[test]
fn json_gives_each_fault_its_place() {
    let ran = with_files(
        &[("a", &PLAN.replace(r#""step": 2"#, r#""step": 3"#))],
        "check --json",
    )
    .ended(1);
    insta::assert_snapshot!(ran.stdout);
}

#[test]
fn warnings_fail_only_a_strict_check() {
    let lower = PLAN.to_lowercase();
    with_files(&[("a", &lower)], "check")
        .ended(0)
        .says("warning[producer.checksum]");
    with_files(&[("a", &lower)], "check --strict").ended(1);
    with_files(&[("a", &lower)], "check --strict --standard erc-8410").ended(0);
    with_files(&[("a", PLAN)], "check --strict").ended(0);
    with_files(&[("a", PLAN)], "check --standard erc-8410")
        .ended(1)
        .says("producer.lower_case");
}

#[test]
fn each_point_of_the_checklist_has_its_warning() {
    let read = |call: Value| json!({ "chain_id": "1", "calls": [call] }).to_string();
    let to = format!("0x{}", "22".repeat(20));
    let mut timed = envelope(PLAN, "");
    timed["expiresAt"] = json!("2030-01-01");
    for (input, says) in [
        (timed.to_string(), "producer.time"),
        (read(json!({ "to": to, "data": "0x", "include_raw": false })), "producer.include_raw"),
        (read(json!({ "to": to, "data": format!("0x{}", "00".repeat(131_073)) })), "producer.deployed_cap"),
        (PLAN.replacen('{', r#"{"required_capabilities":["atomic_batch"],"#, 1), "producer.atomic_batch"),
        (PLAN.replace("0x5e9DE7", "0x5e9DE0"), "the checksum is wrong"),
        (json!({ "structuredContent": { "plan": serde_json::from_str::<Value>(PLAN).unwrap() } }).to_string(), "is a body"),
    ] {
        with_files(&[("a", &input)], "check").ended(0).says(says).says("0 errors, 1 warning\n");
    }
}

#[test]
fn references_are_found_at_any_depth_and_in_text_and_counted_once() {
    let (good, mut stale) = (envelope(PLAN, ""), envelope(PLAN, ""));
    stale["bytes"] = json!(1);
    let content = json!({ "tokens": [], "quotes": [{ "execution": { "any": good } }, { "execution": null }, [[stale]]] });
    let text = json!([{ "type": "text", "text": content.to_string() }]);
    for result in [
        json!({ "jsonrpc": "2.0", "result": { "content": text, "structuredContent": content } }),
        json!({ "content": text }),
    ] {
        let saved = format!("\u{feff}{result:#}");
        let ran = with_files(&[("a", &saved)], "check")
            .ended(1)
            .says("1 error, 0 warnings");
        assert_eq!(
            ran.says("/quotes/2/0/0/bytes")
                .stdout
                .matches("  execution_plan #")
                .count(),
            2
        );
    }
    let misspelled = json!({ "execution_plan_reference": { "href": "https://example.com/" } });
    with_files(&[("a", &misspelled.to_string())], "check")
        .ended(1)
        .says("needs the field `url`");
}

#[test]
fn references_up_to_the_limit_are_all_checked() {
    let reference = envelope(PLAN, "--url https://plans.example.com/1");
    for (count, status) in [(1000, 0), (1001, 1)] {
        let numbered = (0..count).map(|number| {
            let mut own = reference.clone();
            own["number"] = json!(number);
            own
        });
        let content = Value::from_iter(numbered);
        let result =
            json!({ "content": [{ "text": content.to_string() }], "structuredContent": content });
        with_files(&[("a", &result.to_string())], "check")
            .ended(status)
            .says("#/structuredContent/999:");
    }
}

#[test]
fn input_with_nothing_to_check_is_no_pass() {
    with_files(&[("a", r#"{"isError":true}"#)], "check")
        .ended(1)
        .says("holds no reference");
    with_files(&[("a", "")], "check")
        .ended(1)
        .says("json.syntax");
    with_files(&[("a", &format!("\u{feff}{PLAN}"))], "check")
        .ended(1)
        .says("byte-order mark; remove it");
    with_files(&[("a", PLAN)], "check --as read_calls")
        .ended(1)
        .says("reads.field.unknown");
    with_files(&[("a", PLAN)], "check missing a")
        .ended(2)
        .says("cannot read missing")
        .says("a: 0 errors");
}

#[test]
fn body_gives_the_true_digest_and_says_what_was_hashed() {
    let corpus = Corpus::builtin().unwrap();
    let case = corpus.get("plan/accepted/page-example").unwrap();
    let example = String::from_utf8(case.body(None, &case.bindings("")).unwrap().bytes).unwrap();
    let reference = envelope(&example, "--url https://plans.example.com/1").to_string();
    let against = |body: &str| {
        with_files(
            &[("a", &reference), ("b", body)],
            "check a --body b --strict",
        )
    };
    against(&example).ended(0).says(
        "1632 bytes, keccak256 0x5bec7df0e57e9f5c55461eb450a7aa567a42403f4b32ea55df8e5cff346e1ba5",
    );
    against(&format!("{example}\n"))
        .ended(1)
        .says("write 1633")
        .says("without the line end");
    against(&example.replace("\":", "\": "))
        .ended(1)
        .says("without its whitespace");
    with_files(&[("a", PLAN)], "check a --body a")
        .ended(2)
        .says("--body needs one reference");
}

#[test]
fn reference_refuses_what_a_wallet_would() {
    let refused = |body: &str, arguments| {
        let ran = with_files(&[("a", body)], arguments).ended(1);
        assert_eq!(ran.stdout, "");
        ran
    };
    refused(&PLAN.replace("eip155:", ""), "reference a").says("plan.caip2");
    refused(PLAN, "reference - --url https://plans.internal/1").says("url.host.suffix");
    let list = json!({ "tokens": [{ "chain_id": "1", "address": format!("0x{}", "22".repeat(20)), "symbol": "A", "decimals": 6 }] });
    assert_eq!(
        envelope(&list.to_string(), "")["artifact_type"],
        "token_list"
    );
}

#[test]
fn network_is_touched_only_with_fetch_and_loopback_only_with_its_flag() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let flags = format!(
        "--allow-loopback --url http://{}/plan",
        listener.local_addr().unwrap()
    );
    let reference = envelope(PLAN, &flags).to_string();
    with_files(&[("a", &reference)], "check --allow-loopback")
        .ended(0)
        .says("its body was not checked");
    with_files(&[("a", &reference)], "check --fetch")
        .ended(1)
        .says("url.scheme");
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err());

    let mut check = Command::new(PROGRAM);
    check
        .args(["check", "--fetch", "--allow-loopback"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut check = check.spawn().unwrap();
    check
        .stdin
        .take()
        .unwrap()
        .write_all(reference.as_bytes())
        .unwrap();
    listener.set_nonblocking(false).unwrap();
    let (mut socket, _) = listener.accept().unwrap();
    std::io::Read::read(&mut socket, &mut [0; 1024])
        .map(drop)
        .unwrap();
    write!(
        socket,
        "HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{PLAN}",
        PLAN.len()
    )
    .unwrap();
    Ran::of(check.wait_with_output().unwrap(), None)
        .ended(0)
        .says(&format!("{} bytes", PLAN.len()));
}

#[test]
fn fetch_keeps_a_wallets_rules_by_the_suites_own_witnesses() {
    const ADAPTER: &str = r#"
import json, subprocess, sys
for line in sys.stdin:
    request = json.loads(line)
    answer = {"protocol": 1, "name": "check", "version": "1", "profiles": ["fetch"]}
    if request["op"] == "resolve":
        ran = subprocess.run([sys.argv[1], "check", "--fetch"], input=request["reference"].encode(), capture_output=True)
        answer = {"outcome": ["accepted", "refused", "error"][ran.returncode], "message": ""}
    print(json.dumps({"id": request["id"], **answer}), flush=True)
"#;
    let topics = [
        "fetch/basic/good",
        "fetch/dns/private",
        "fetch/dns/rebind",
        "fetch/redirect/",
        "fetch/integrity/",
    ];
    let ran = run(&[
        &topics[..],
        &[
            "--network",
            "sealed",
            "--",
            "python3",
            "-c",
            ADAPTER,
            PROGRAM,
        ],
    ]
    .concat());
    let ran = ran.ended(0);
    assert!(
        ran.report()
            .cases
            .iter()
            .filter(|it| it.status == Status::Pass)
            .count()
            > 30
    );
}

#[test]
fn guide_lists_every_lint_and_every_check() {
    let guide = include_str!("../../../docs/producer-checks.md");
    let lints = plan_conformance_checker::Lint::ALL.iter().map(|it| it.id());
    let checks = plan_conformance_cases::producer_checks()
        .iter()
        .map(|it| &it.id["producer/".len()..]);
    for id in lints.chain(checks) {
        assert!(guide.contains(&format!("`{id}`")), "{id}");
    }
    program(&["check", "--as", "plan"])
        .ended(2)
        .says("give envelope, execution_plan");
}
