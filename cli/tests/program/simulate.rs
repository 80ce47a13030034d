//! `--simulate`, on an anvil with the fixtures and on nodes that misbehave.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use plan_conformance_cases::fixtures;
use plan_conformance_harness::driver::{ProcessGroup, anvil_program};
use plan_conformance_reference_wallet::Node;
use serde_json::{Value, json};
use sha3::{Digest, Keccak256};

use crate::audit::CALLS;
use crate::check::{envelope, with_files};
use crate::manual::snippets;
use crate::{PROGRAM, Ran, program};

const SWAP: &str = include_str!("../../../examples/producer/swap.json");
const SENDER: &str = "0x5e9DE7aB1c0fFee000000000000000000000CAfE";
const STRANGER: &str = "0x2222222222222222222222222222222222222222";
const KEY: &str = "k3y-that-must-stay-secret";

/// The sender holds one ether and 1,000 FIX.
struct Chain {
    _anvil: ProcessGroup,
    url: String,
    node: Node,
}

impl Chain {
    fn start() -> Self {
        let mut command = Command::new(anvil_program().unwrap());
        command.args([
            "--host=127.0.0.1",
            "--port=0",
            "--accounts=0",
            "--auto-impersonate",
        ]);
        let mut anvil = ProcessGroup::spawn(command.stdout(Stdio::piped())).unwrap();
        let mut lines = BufReader::new(anvil.process.stdout.take().unwrap()).lines();
        let address = lines.find_map(|it| Some(it.ok()?.strip_prefix("Listening on ")?.to_owned()));
        // anvil would freeze on a full pipe.
        thread::spawn(|| lines.map_while(Result::ok).count());
        let url = format!("http://{}", address.unwrap());
        let node = Node::new(&url, Duration::from_secs(60)).unwrap();
        let chain = Self {
            _anvil: anvil,
            url,
            node,
        };
        for fixture in ["token", "swap"].map(|it| &fixtures()[it]) {
            chain.ask("anvil_setCode", json!([fixture.address, fixture.code]));
        }
        chain.ask("anvil_setBalance", json!([STRANGER, "0xde0b6b3a7640000"]));
        chain.ask("anvil_setBalance", json!([SENDER, "0xde0b6b3a7640000"]));
        let mint = calldata("40c10f19", SENDER, 1_000_000_000);
        let mint = json!({ "from": STRANGER, "to": fixtures()["token"].address, "data": mint });
        chain.ask("eth_sendTransactionSync", json!([mint]));
        chain
    }

    fn ask(&self, method: &str, parameters: Value) -> Value {
        self.node.request(method, parameters).unwrap()
    }

    fn check(&self, body: &Value, flags: &str) -> Ran {
        let arguments = format!("check a --simulate --rpc {} {flags}", self.url);
        with_files(&[("a", &body.to_string())], arguments.trim_end())
    }

    fn simulation(&self, body: &Value) -> Value {
        let mut said: Value = serde_json::from_str(&self.check(body, "--json").stdout).unwrap();
        said["files"][0]["artifacts"][0]["simulation"].take()
    }
}

fn calldata(selector: &str, address: &str, amount: u128) -> String {
    format!(
        "0x{selector}{:0>64}{amount:064x}",
        address[2..].to_lowercase()
    )
}

fn approve(spender: &str, amount: u128) -> Value {
    calldata("095ea7b3", spender, amount).into()
}

/// The example swap of 250 FIX, with these fields of its steps' transactions.
fn swap(edits: &[(usize, &str, Value)]) -> Value {
    let mut plan: Value = serde_json::from_str(SWAP).unwrap();
    for (step, field, value) in edits {
        plan["ordered_steps"][step - 1]["transaction"][field] = value.clone();
    }
    plan
}

/// A plan of calls to the stranger, each with its value and calldata.
fn to_stranger(calls: &[(&str, &str)]) -> Value {
    let mut plan = swap(&[]);
    plan["ordered_steps"] = Value::from_iter((1..).zip(calls).map(|(step, (value, data))| {
        let call = json!({ "chain_id": "31337", "from": SENDER, "to": STRANGER, "value": value, "data": data });
        json!({ "step": step, "kind": "execution", "transaction": call })
    }));
    plan
}

fn router() -> &'static str {
    &fixtures()["swap"].address
}

#[test]
fn good_swap_passes_and_changes_nothing_on_the_node() {
    let chain = Chain::start();
    let state = || chain.ask("anvil_dumpState", json!([]));
    let before = state();
    let ran = chain.check(&swap(&[]), "--strict").ended(0);
    insta::assert_snapshot!(ran.stdout);
    insta::assert_snapshot!(format!("{:#}", chain.simulation(&swap(&[]))));
    chain
        .check(&envelope(SWAP, ""), "--strict")
        .ended(0)
        .says("the sender pays 250 FIX");
    assert!(state() == before);
}

#[test]
fn broken_swaps_name_the_failing_step() {
    let chain = Chain::start();
    for (edit, says) in [
        (
            (1, "data", approve(STRANGER, 250_000_000)),
            "step 2 reverts with InsufficientAllowance(0, 250000000)",
        ),
        (
            (1, "data", approve(router(), 250)),
            "step 2 reverts with InsufficientAllowance(250, 250000000)",
        ),
        ((2, "data", json!("0x")), "step 2 reverts with no data"),
        ((1, "value", json!("1")), "step 1 reverts with no data"),
    ] {
        let ran = chain.check(&swap(&[edit]), "").ended(1);
        let ran = ran.says(&format!("error[producer.simulation]: {says}"));
        assert!(!ran.stdout.contains("revert_uncovered"));
    }
    let mut plan = swap(&[(1, "data", approve(router(), 250))]);
    let revert = chain.simulation(&plan);
    let error = json!({ "name": "InsufficientAllowance", "args": ["250", "250000000"] });
    assert_eq!(
        json!([revert["outcome"], revert["step"], revert["error"]]),
        json!(["reverted", 2, error])
    );

    let step = &mut plan["ordered_steps"][1];
    step["revert_decode"]["abi"]
        .as_array_mut()
        .unwrap()
        .truncate(1);
    chain
        .check(&plan, "")
        .ended(1)
        .says("[producer.revert_uncovered]: this ABI does not cover the error 0x");
    plan["ordered_steps"][1]
        .as_object_mut()
        .unwrap()
        .remove("revert_decode");
    chain
        .check(&plan, "")
        .ended(1)
        .says("add a `revert_decode`");
}

#[test]
fn guide_shows_a_real_failing_run() {
    let chain = Chain::start();
    let (right, short) = (approve(router(), 250_000_000), approve(router(), 250));
    let plan = SWAP.replace(right.as_str().unwrap(), short.as_str().unwrap());
    let ran = with_files(
        &[("swap.json", &plan)],
        &format!("check swap.json --simulate --rpc {}", chain.url),
    );
    let good = with_files(
        &[("swap.json", SWAP)],
        &format!("check swap.json --simulate --rpc {}", chain.url),
    );
    let shown = snippets(include_str!("../../../docs/producers.md"), "text");
    let is_shown = |ran: &Ran| {
        shown
            .iter()
            .any(|it| it.lines().count() > 4 && ran.stdout.contains(it))
    };
    assert!(
        is_shown(&ran) && is_shown(&good),
        "{}\n{}",
        ran.stdout,
        good.stdout
    );
}

#[test]
fn what_runs_and_is_unwise_gets_a_warning() {
    let chain = Chain::start();
    for (edit, says) in [
        (
            (1, "data", approve(router(), 250_500_000)),
            "may still spend 0.5 FIX",
        ),
        ((2, "gas", json!("30000")), "[producer.gas]: this step uses"),
        ((2, "to", json!(STRANGER)), "[producer.no_code]: step 2"),
    ] {
        let plan = swap(&[edit]);
        chain.check(&plan, "").ended(0).says(says);
        chain.check(&plan, "--strict").ended(1);
    }
}

#[test]
fn allowances_of_each_kind_are_read_back() {
    let chain = Chain::start();
    let word = |address: &str| format!("{:0>64}", &address[2..]);
    let (token, spender) = (word(&fixtures()["token"].address), word(router()));
    // It answers every call with the number 1.
    chain.ask("anvil_setCode", json!([STRANGER, "0x60015f5260205ff3"]));
    let operator = calldata("a22cb465", router(), 1);
    let permit2 = format!("0x87517c45{token}{spender}{:064x}{:064x}", 1, 1);
    let ran = chain.check(&to_stranger(&[("0", &operator), ("0", &permit2)]), "");
    ran.says(&format!("may still spend any amount of {STRANGER}"))
        .says("may still spend 0.000001 FIX")
        .says("through Permit2");

    // As a token's `permit` does, it emits `Approval` for a call that is not `approve`.
    let approval = const_hex::encode(Keccak256::digest("Approval(address,address,uint256)"));
    let emitting = format!("0x7f{spender}337f{approval}5f5fa360015f5260205ff3");
    chain.ask("anvil_setCode", json!([STRANGER, emitting]));
    let seen = chain.simulation(&to_stranger(&[("0", "0x01")]));
    assert_eq!(
        seen["allowances"][0]["spender"]
            .as_str()
            .unwrap()
            .to_lowercase(),
        router()
    );
}

#[test]
fn ether_is_counted_and_a_lack_of_it_names_the_step() {
    let chain = Chain::start();
    let (most, all) = (("600000000000000000", "0x"), ("1000000000000000001", "0x"));
    chain
        .check(&to_stranger(&[most]), "--strict")
        .ended(0)
        .says("the sender pays 0.6 ether\n");
    chain
        .check(&to_stranger(&[all]), "")
        .ended(1)
        .says("step 1 fails: up to here the plan sends");
    chain
        .check(&to_stranger(&[most, most]), "")
        .ended(1)
        .says("step 2 fails: up to here the plan sends");
}

#[test]
fn steps_share_one_transaction_at_the_time_of_the_next_block() {
    let chain = Chain::start();
    // With no calldata it sets a transient slot. With some, it reverts unless that is set.
    chain.ask(
        "anvil_setCode",
        json!([STRANGER, "0x3660095760015f5d005b5f5c6012575f5ffd5b00"]),
    );
    let plan = to_stranger(&[("0", "0x"), ("0", "0x01")]);
    chain
        .check(&plan, "--strict")
        .ended(0)
        .says("step 2 could not be measured alone");

    // It reverts with the time.
    chain.ask("anvil_setCode", json!([STRANGER, "0x425f5260205ffd"]));
    let number = |it: &Value| u64::from_str_radix(&it.as_str().unwrap()[2..], 16).unwrap();
    let latest = chain.ask("eth_getBlockByNumber", json!(["latest", false]));
    let seen = chain.simulation(&to_stranger(&[("0", "0x")]));
    assert_eq!(number(&seen["data"]), number(&latest["timestamp"]) + 12);
}

fn bundle(to: &str, data: &str, required: bool) -> Value {
    let decode = json!({ "kind": "abi_parameters", "parameters": [{ "type": "uint256" }], "required": required });
    json!({ "chain_id": "31337", "calls": [{ "id": "held", "to": to, "data": data, "decode": decode }] })
}

#[test]
fn reads_are_decoded_and_a_required_one_must_succeed() {
    let chain = Chain::start();
    let (token, balance) = (
        &fixtures()["token"].address,
        &calldata("70a08231", SENDER, 0),
    );
    let good = bundle(token, balance, true);
    chain
        .check(&good, "")
        .ended(0)
        .says("call 1 (held) gives 1000000000\n");
    assert_eq!(
        chain.simulation(&good)["results"][0]["values"],
        json!(["1000000000"])
    );
    for (to, data, says) in [
        (&**token, "0x", "call 1 reverts with no data"),
        (token, "0x95d89b41", "call 1 is not decoded"),
        (STRANGER, balance, "call 1 returns nothing"),
    ] {
        chain.check(&bundle(to, data, true), "").ended(1).says(says);
        chain
            .check(&bundle(to, data, false), "")
            .ended(0)
            .says("[producer.read_failed]");
    }
}

/// A node that answers as anvil's would, up to the first simulation or call. Its URL holds `KEY`.
fn node_with(chain_id: &'static str, error: Value) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!(
        "http://{}/v2/{KEY}?token={KEY}2",
        listener.local_addr().unwrap()
    );
    thread::spawn(move || {
        for socket in listener.incoming() {
            let mut reader = BufReader::new(socket.unwrap());
            let head = reader.by_ref().lines().map(Result::unwrap);
            head.take_while(|it| !it.is_empty()).for_each(drop);
            let mut requests = serde_json::Deserializer::from_reader(&mut reader).into_iter();
            let request: Value = requests.next().unwrap().unwrap();
            let header =
                json!({ "number": "0x1", "hash": format!("0x{:064}", 1), "gasLimit": "0xffffff" });
            let answer = match request["method"].as_str() {
                Some("eth_chainId") => json!({ "result": chain_id }),
                Some("eth_getBlockByNumber") => json!({ "result": header }),
                Some("eth_getBalance") => json!({ "result": "0x0" }),
                Some(_) => json!({ "error": error }),
                None => json!([{ "id": 0, "error": error }]),
            };
            _ = write!(
                reader.get_mut(),
                "HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n{answer}"
            );
        }
    });
    url
}

#[test]
fn node_that_cannot_simulate_gives_status_2_and_its_url_stays_secret() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let closed = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let failing =
        |code: i64, message: &str| node_with("0x7a69", json!({ "code": code, "message": message }));
    let reads = &bundle(STRANGER, "0x", true).to_string();
    for (body, url, says) in [
        (
            SWAP,
            failing(-32601, "Method not found"),
            "does not have `eth_simulateV1`",
        ),
        (
            SWAP,
            failing(-32600, "Unsupported method"),
            "does not have `eth_simulateV1`",
        ),
        (
            SWAP,
            failing(-32000, &format!("{}{KEY}, {KEY}2", " ".repeat(290))),
            "error -32000",
        ),
        (
            reads,
            failing(-32005, "rate limit exceeded"),
            "rate limit exceeded",
        ),
        (
            SWAP,
            node_with("0x1", Value::Null),
            "serves chain 1, and this is for chain 31337",
        ),
        (
            SWAP,
            format!("http://me:{KEY}@{closed}/{KEY}"),
            "no usable answer",
        ),
        (
            SWAP,
            format!("http://{}/{KEY}", silent.local_addr().unwrap()),
            "no answer within 1 s",
        ),
        (SWAP, format!("ws://{closed}/{KEY}"), "must start with http"),
    ] {
        let timeout = if says.contains("within") { 1 } else { 60 };
        let arguments = format!("check a --json --simulate --timeout {timeout} --rpc {url}");
        let ran = with_files(&[("a", body)], &arguments).ended(2).says(says);
        let said = ran.stdout + &ran.stderr;
        assert!(
            !said.contains(&KEY[..4]) && !said.contains("127.0.0.1"),
            "{said}"
        );
    }
}

#[test]
fn nothing_to_simulate_is_no_pass() {
    let url = node_with("0x7a69", Value::Null);
    let check = |body: &str| with_files(&[("a", body)], &format!("check a --simulate --rpc {url}"));
    let hosted = envelope(SWAP, "--url https://plans.example.com/1");
    check(&hosted.to_string())
        .ended(2)
        .says("give --fetch or --body");
    let list = json!({ "tokens": [{ "chain_id": "1", "address": STRANGER, "symbol": "A", "decimals": 6 }] });
    check(&list.to_string()).ended(2).says("found no plan");
    program(&["check", "a", "--rpc", &url])
        .ended(2)
        .says("--simulate");
}

#[test]
fn audit_runs_the_references_that_it_collects() {
    let chain = Chain::start();
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("audit.json");
    let audit = |url: &str| {
        let mut command = Command::new(PROGRAM);
        command.env("PLAN_CONFORMANCE_RPC", url);
        command
            .args([
                "audit",
                "--strict",
                "--simulate",
                "--calls",
                CALLS,
                "--json",
            ])
            .arg(&file);
        let producer = r#"[ -z "$PLAN_CONFORMANCE_RPC" ] && exec "$0" serve --stdio"#;
        let ran = Ran::of(
            command
                .args(["--", "sh", "-c", producer, PROGRAM])
                .output()
                .unwrap(),
            None,
        );
        (ran, fs::read_to_string(&file).unwrap())
    };
    let multicall = &fixtures()["multicall"];
    chain.ask("anvil_setCode", json!([multicall.address, multicall.code]));
    let (ran, stored) = audit(&chain.url);
    ran.ended(0)
        .says("references/simulation    required  met")
        .says("gives 1000000000000000000");
    assert!(stored.contains("it runs and uses") && !stored.contains(&chain.url));

    let burn = "0x000000000000000000000000000000000000dEaD";
    chain.ask("anvil_setCode", json!([burn, "0x5f5ffd"]));
    audit(&chain.url)
        .0
        .ended(1)
        .says("FAIL producer/references/simulation")
        .says("step 1 reverts");

    let (ran, stored) = audit(&node_with(
        "0x7a69",
        json!({ "code": -32000, "message": KEY }),
    ));
    ran.ended(2)
        .says("the audit is incomplete: the node answered with error -32000");
    assert!(!stored.contains(KEY));
}
