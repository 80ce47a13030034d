//! `check` and `reference`.

use std::fs;
use std::io::Write;
use std::net::TcpListener;
use std::process::{Command, Stdio};

use plan_conformance_cases::Corpus;
use plan_conformance_reports::Status;
use serde_json::{Value, json};
use sha3::{Digest, Keccak256};

use crate::{PROGRAM, Ran, program, run};

const PLAN: &str = include_str!("../../../examples/producer/plan.json");

/// Runs the program in a folder that holds `files`, with the first of them on stdin.
pub(crate) fn with_files(files: &[(&str, &str)], arguments: &str) -> Ran {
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

pub(crate) fn envelope(body: &str, flags: &str) -> Value {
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
    let example = case_body("plan/accepted/page-example");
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

fn case_body(id: &str) -> String {
    let corpus = Corpus::builtin().unwrap();
    let case = corpus.get(id).unwrap();
    String::from_utf8(case.body(None, &case.bindings(id)).unwrap().bytes).unwrap()
}

/// The example plan, with these fields in its approval, and maybe a clean-up with this calldata.
fn approval_with(fields: Value, cleanup: Option<String>) -> String {
    let mut plan: Value = serde_json::from_str(PLAN).unwrap();
    let steps = plan["ordered_steps"].as_array_mut().unwrap();
    if let Some(data) = cleanup {
        let mut step = json!({ "step": 3, "kind": "allowance_cleanup", "transaction": steps[0]["transaction"] });
        step["transaction"]["data"] = data.into();
        steps.push(step);
    }
    let transaction = steps[0]["transaction"].as_object_mut().unwrap();
    transaction.extend(fields.as_object().unwrap().clone());
    plan.to_string()
}

fn approve(spender: &str, amount: &str) -> String {
    format!("0x095ea7b3{spender:0>64}{amount:0>64}")
}

#[test]
fn broken_token_calls_are_seen_without_a_chain() {
    let (router, all) = (&"22".repeat(20), &"f".repeat(64));
    let (exact, unlimited) = (approve(router, "64"), approve(router, all));
    let other_cleanup = Some(approve(&"33".repeat(20), "0"));
    for (fields, cleanup, says) in [
        (
            json!({ "data": exact[..exact.len() - 2] }),
            None,
            "calldata_length]: a call of approve is 68 bytes, and this is 67",
        ),
        (
            json!({ "data": format!("{exact}00") }),
            None,
            "calldata_length]",
        ),
        (
            json!({ "value": "1000000000000000000" }),
            None,
            "token_call_value]",
        ),
        (
            json!({ "gas": "1" }),
            None,
            "gas]: this transaction costs 21572 gas",
        ),
        (json!({ "gas": "21571" }), None, "gas]"),
        (json!({ "data": unlimited }), None, "unlimited_approval]"),
        (
            json!({ "data": approve(router, &"f".repeat(24)) }),
            None,
            "unlimited_approval]",
        ),
        (
            json!({ "data": unlimited }),
            other_cleanup,
            "unlimited_approval]",
        ),
    ] {
        with_files(&[("a", &approval_with(fields, cleanup))], "check --strict")
            .ended(1)
            .says(&format!("warning[producer.{says}"))
            .says("0 errors, 1 warning\n");
    }
}

#[test]
fn good_token_calls_get_no_warning() {
    let (router, all) = (&"22".repeat(20), &"f".repeat(64));
    let attributed = format!("{}6170700300{}", approve(router, "64"), "8021".repeat(8));
    let permit2 = "000000000022d473030f116ddee9f6b43ac78ba3";
    for plan in [
        case_body("plan/accepted/page-example"),
        approval_with(json!({ "gas": "21572" }), None),
        approval_with(
            json!({ "data": approve(router, all) }),
            Some(approve(router, "0")),
        ),
        approval_with(json!({ "data": approve(permit2, all) }), None),
        approval_with(json!({ "data": attributed }), None),
        // The id of an ERC-721 token may be a hash.
        approval_with(json!({ "data": approve(router, &"fe".repeat(32)) }), None),
    ] {
        with_files(&[("a", &plan)], "check --strict").ended(0);
    }
}

#[test]
fn digests_are_those_of_the_draft() {
    let digest_of = |body: &str, key: &str| {
        let ran = with_files(&[("a", body)], "check --json");
        let said: Value = serde_json::from_str(&ran.stdout).unwrap();
        let digest = said["files"][0]["artifacts"][0][format!("{key}_digest")].as_str();
        let digest = digest.unwrap().to_owned();
        with_files(&[("a", body)], "check").says(&format!("{key} digest {digest}"));
        digest
    };
    let (from, to) = ("11".repeat(20), "22".repeat(20));
    let canonical = format!(
        r#"{{"schema_version":"1","chain_id":"1","sender":"0x{from}","ordered_steps":[{{"step":1,"kind":"execution","transaction":{{"chain_id":"1","from":"0x{from}","to":"0x{to}","data":"0x","value":"0"}}}}]}}"#
    );
    let plan = canonical.replacen('{', r#"{ "caip2_chain_id": "eip155:1", "#, 1);
    let expected = const_hex::encode_prefixed(Keccak256::digest(&canonical));
    assert_eq!(digest_of(&plan, "plan"), expected);

    let corpus = Corpus::builtin().unwrap();
    let mut ids = corpus.cases().iter().map(|it| it.id());
    let request = case_body(
        ids.find(|it| it.starts_with("typed-data/vectors/"))
            .unwrap(),
    );
    let vectors = include_str!("../../../cases/corpus/typed-data/vectors.json");
    for key in ["signing", "request"] {
        let expected = format!(r#""{key}_digest": "{}""#, digest_of(&request, key));
        assert!(vectors.contains(&expected), "{expected}");
    }
}

#[test]
fn each_reference_of_a_mixed_result_is_judged_by_a_standard_that_has_its_type() {
    let request = envelope(
        &case_body("typed-data/request/order"),
        "--standard erc-8410",
    );
    let reads = json!({ "chain_id": "1", "calls": [{ "to": format!("0x{}", "22".repeat(20)), "data": "0x" }] });
    let reads = envelope(&reads.to_string(), "");
    let mut result = json!({ "structuredContent": { "request": request, "reads": reads } });
    for (standard, other) in [("ekubo", "erc-8410"), ("erc-8410", "ekubo")] {
        let ran = with_files(
            &[("a", &result.to_string())],
            &format!("check --strict --standard {standard}"),
        );
        let ran = ran
            .ended(0)
            .says(&format!("judged by the standard {other}"));
        assert_eq!(ran.stdout.matches("judged by").count(), 1);
    }
    result["structuredContent"]["request"]["bytes"] = json!(1);
    with_files(&[("a", &result.to_string())], "check")
        .ended(1)
        .says("1 error,");
}

#[test]
fn txkit_is_found_in_a_tool_result() {
    let good: Value = serde_json::from_str(&case_body("txkit/envelope/nonce-and-meta")).unwrap();
    let schema = json!({ "properties": { "issuedAt": {}, "content": {}, "kind": {} } });
    with_files(&[("a", &schema.to_string())], "check").says("holds no reference");
    let mut bad = good.clone();
    bad["kind"] = json!("evm-userop");
    for (envelope, status, says) in [(good, 0, "  txkit #/"), (bad, 1, "txkit.kind.reserved")] {
        for result in [
            json!({ "structuredContent": { "prepared": envelope } }),
            json!({ "content": [{ "type": "text", "text": format!("Ready:\n{envelope}") }] }),
        ] {
            with_files(&[("a", &result.to_string())], "check")
                .ended(status)
                .says(says);
        }
    }
}

#[test]
fn manifest_is_held_to_the_hosts_limits_on_description_and_keywords() {
    let manifest: Value = serde_json::from_str(&case_body("web3mcp/manifest/good")).unwrap();
    for (key, value, status) in [
        ("description", json!("a".repeat(200)), 0),
        ("description", json!("a".repeat(201)), 1),
        ("keywords", json!(vec!["vault"; 16]), 0),
        ("keywords", json!(vec!["vault"; 17]), 1),
        ("keywords", json!([]), 1),
    ] {
        let mut manifest = manifest.clone();
        manifest[key] = value;
        with_files(&[("a", &manifest.to_string())], "check").ended(status);
    }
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
