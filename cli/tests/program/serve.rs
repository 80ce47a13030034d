//! The cases that `serve` offers.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};

use plan_conformance_cases::{Corpus, Level, Standard};
use plan_conformance_checker::{Checker, Fetch, Form, Named};
use plan_conformance_harness::driver::ProcessGroup;
use serde_json::{Value, json};

use crate::PROGRAM;

const SENDER: &str = "0x00000000000000000000000000000000000abcde";

struct Client {
    _producer: ProcessGroup,
    pipes: (ChildStdin, BufReader<ChildStdout>),
    state_id: Value,
}

impl Client {
    fn start(flags: &[&str]) -> Self {
        let mut command = Command::new(PROGRAM);
        command
            .args(["serve", "--stdio"])
            .args(flags)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut producer = ProcessGroup::spawn(&mut command).unwrap();
        let process = &mut producer.process;
        let pipes = (
            process.stdin.take().unwrap(),
            BufReader::new(process.stdout.take().unwrap()),
        );
        let mut client = Self {
            _producer: producer,
            pipes,
            state_id: Value::Null,
        };
        let identity = json!({ "name": "test", "version": "1" });
        client.ask(
            "initialize",
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": identity }),
        );
        writeln!(
            client.pipes.0,
            r#"{{"jsonrpc":"2.0","method":"notifications/initialized"}}"#
        )
        .unwrap();
        client.state_id = client.call("list_cases", json!({}))["state_id"].take();
        client
    }

    fn ask(&mut self, method: &str, parameters: Value) -> Value {
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": parameters });
        writeln!(self.pipes.0, "{request}").unwrap();
        let mut line = String::new();
        self.pipes.1.read_line(&mut line).unwrap();
        serde_json::from_str::<Value>(&line).unwrap()["result"].take()
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.ask(
            "tools/call",
            json!({ "name": tool, "arguments": arguments }),
        )["structuredContent"]
            .take()
    }

    fn prepare(&mut self, id: &str, chain_id: &str) -> Value {
        let arguments =
            json!({ "id": id, "sender": SENDER, "chain_id": chain_id, "state_id": self.state_id });
        self.call("prepare_case", arguments)
    }
}

#[test]
fn each_case_keeps_its_verdict_on_the_users_chain_or_is_refused_until_its_own_is_allowed() {
    let corpus = Corpus::builtin().unwrap();
    let checker = Checker::new(Standard::Ekubo, Fetch::Never, false);
    let (mut client, mut held_back, mut offered) = (Client::start(&[]), Vec::new(), 0);
    for case in corpus
        .cases()
        .iter()
        .filter(|it| it.is_inline() && !it.is_large())
    {
        let result = client.prepare(case.id(), "31337");
        if result["code"] == "chain_not_allowed" {
            held_back.push((
                case.id(),
                result["data"]["chain_id"].as_str().unwrap().to_owned(),
            ));
            continue;
        }
        offered += 1;
        let object = || result[format!("{}_reference", case.artifact_type())].to_string();
        let text = result["reference_text"]
            .as_str()
            .map_or_else(object, Into::into);
        let findings = checker.check(
            Named {
                name: case.id(),
                bytes: text.as_bytes(),
            },
            Some(Form::Envelope),
            None,
        );
        for plan in findings
            .artifacts
            .iter()
            .filter_map(|it| it.binding.as_ref())
        {
            assert_eq!(plan.chain_id, "31337", "{}", case.id());
        }
        if case.level(Standard::Ekubo) == Some(Level::Required)
            && case.rule().id != "envelope.artifact_type"
        {
            assert_eq!(
                findings.errors > 0,
                case.expects_refusal(Standard::Ekubo),
                "{}",
                case.id()
            );
        }
    }
    assert!(held_back.len() * 10 < offered, "{held_back:?}");

    let chains = Vec::from_iter(held_back.iter().map(|it| &*it.1)).join(",");
    let mut client = Client::start(&["--chain", &format!("31337,{chains}")]);
    for (id, _) in held_back {
        assert_eq!(client.prepare(id, "31337")["id"], id);
    }
}

#[test]
fn case_is_prepared_for_the_users_account() {
    let result = Client::start(&[]).prepare("plan/accepted/minimal", "11155111");
    assert_eq!(
        [&result["sender"], &result["chain_id"]],
        [SENDER, "11155111"]
    );
}

#[test]
fn ranking_is_complete_once_it_has_the_balances() {
    let other = format!("0x{}", "22".repeat(20));
    let arguments =
        json!({ "chain_id": "31337", "accounts": [SENDER, other], "balances": ["9", "10"] });
    let result = Client::start(&[]).call("rank_accounts", arguments);
    assert_eq!(
        [&result["ranking"][0], &result["ranking_complete"]],
        [&json!(other), &json!(true)]
    );
}
