//! The proxy, in front of a real anvil.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;

use alloy_primitives::Address;
use plan_conformance_cases::fixtures;
use plan_conformance_cases::format::NodeFault;
use serde_json::{Value, json};

use super::chains::Chains;
use super::install::{find, install};
use super::launch::CHAIN_ID;
use super::session::ChainSession;

const ACCOUNT: Address = Address::repeat_byte(0xac);

fn with_chains(test: impl FnOnce(&Chains)) {
    let setting = std::env::var_os("PLAN_CONFORMANCE_ANVIL").map(PathBuf::from);
    let found = find(setting.as_deref()).unwrap();
    let anvil = found.map_or_else(|| install(false), Ok).unwrap();
    let runtime = tokio::runtime::Runtime::new().unwrap();
    test(&Chains::new(anvil, runtime.handle().clone()).unwrap());
}

fn case<T>(chains: &Chains, play: impl FnOnce(&mut ChainSession<'_>) -> T) -> T {
    let (account, play) = (ACCOUNT.to_string(), |chain: &mut ChainSession<'_>| {
        Ok(play(chain))
    });
    chains
        .with_session("case", CHAIN_ID, &account, &[], play)
        .unwrap()
}

/// The whole HTTP response, which is empty if the connection was closed without one.
fn post(url: &str, body: &str) -> String {
    let (authority, path) = url.trim_start_matches("http://").split_once('/').unwrap();
    let mut stream = TcpStream::connect(authority).unwrap();
    let head = format!("POST /{path} HTTP/1.0\r\nContent-Length: {}", body.len());
    stream
        .write_all(format!("{head}\r\n\r\n{body}").as_bytes())
        .unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    response
}

fn exchange(chain: &ChainSession<'_>, body: &str) -> Value {
    serde_json::from_str(post(chain.url(), body).split_once("\r\n\r\n").unwrap().1).unwrap()
}

fn ask(chain: &ChainSession<'_>, method: &str, params: Value) -> Value {
    exchange(
        chain,
        &json!({ "id": 1, "method": method, "params": params }).to_string(),
    )
}

fn simulate_a_revert(chain: &ChainSession<'_>) -> Value {
    let data = format!(
        "0x{}c0ffee",
        &alloy_primitives::keccak256("fail()").to_string()[2..10]
    );
    let call = json!({ "to": fixtures()["mirror"].address, "data": data });
    let blocks = json!([{ "blockStateCalls": [{ "calls": [call] }] }]);
    ask(chain, "eth_simulateV1", blocks)["result"][0]["calls"][0].take()
}

#[test]
fn cheats_are_refused_alone_and_in_a_batch() {
    with_chains(|chains| {
        case(chains, |chain| {
            let unsigned = json!([{ "from": ACCOUNT, "to": Address::ZERO, "value": "0x1" }]);
            for (method, params) in [
                ("anvil_setBalance", json!([ACCOUNT, "0x0"])),
                ("hardhat_setBalance", json!([ACCOUNT, "0x0"])),
                ("evm_mine", json!([])),
                ("eth_sendTransaction", unsigned.clone()),
                ("eth_sendUnsignedTransaction", unsigned),
            ] {
                assert_eq!(
                    ask(chain, method, params)["error"]["code"],
                    -32601,
                    "{method}"
                );
            }
            let batch =
                r#"[{"id":"a","method":"anvil_mine"},{"id":7,"method":"eth_blockNumber"},5]"#;
            let answers = exchange(chain, batch);
            assert_eq!(answers[0]["error"]["code"], -32601);
            assert_eq!(
                answers[1],
                json!({ "jsonrpc": "2.0", "id": 7, "result": "0xa" })
            );
            assert_eq!(answers[2]["error"]["code"], -32600);
            assert_eq!(exchange(chain, "{")["error"]["code"], -32700);
            let balance = ask(chain, "eth_getBalance", json!([ACCOUNT, "latest"]));
            assert_eq!(balance["result"], "0x56bc75e2d63100000");
            chain.activity().unwrap();
            assert!(chain.explain("").contains("anvil_mine"));
        });
    });
}

#[test]
fn simulated_blocks_follow_their_parent() {
    with_chains(|chains| {
        case(chains, |chain| {
            let parent =
                ask(chain, "eth_getBlockByNumber", json!(["safe", false]))["result"].take();
            let two = json!({ "blockStateCalls": [{ "calls": [] }, { "calls": [] }] });
            for name in [
                json!("safe"),
                json!("0x8"),
                json!({ "blockHash": parent["hash"] }),
            ] {
                let blocks = ask(chain, "eth_simulateV1", json!([two, name]))["result"].take();
                assert_eq!([&blocks[0]["number"], &blocks[1]["number"]], ["0x9", "0xa"]);
                assert_eq!(blocks[0]["parentHash"], parent["hash"]);
                assert_eq!(blocks[1]["parentHash"], blocks[0]["hash"]);
            }
        });
    });
}

#[test]
fn a_revert_takes_the_form_of_the_fault() {
    with_chains(|chains| {
        case(chains, |chain| {
            for (fault, code, in_error, returned) in [
                (NodeFault::None, 3, json!("0xc0ffee"), "0xc0ffee"),
                (NodeFault::RevertInErrorData, 3, json!("0xc0ffee"), "0x"),
                (NodeFault::RevertInReturnData, 3, Value::Null, "0xc0ffee"),
                (
                    NodeFault::RevertOtherCode,
                    -32000,
                    json!("0xc0ffee"),
                    "0xc0ffee",
                ),
                (NodeFault::RevertWithoutBytes, -32000, Value::Null, "0x"),
            ] {
                chain.set_fault(&fault);
                let call = simulate_a_revert(chain);
                assert_eq!(call["error"]["code"], code, "{fault:?}");
                assert_eq!(call["error"]["data"], in_error, "{fault:?}");
                assert_eq!(call["returnData"], returned, "{fault:?}");
            }
            chain.set_fault(&NodeFault::RevertWithoutError);
            let call = simulate_a_revert(chain);
            assert_eq!((&call["status"], call.get("error")), (&json!("0x0"), None));
            chain.set_fault(&NodeFault::ZeroGas);
            assert_eq!(simulate_a_revert(chain)["gasUsed"], "0x0");
        });
    });
}

#[test]
fn an_attempt_to_broadcast_counts_even_while_the_node_is_down() {
    with_chains(|chains| {
        case(chains, |chain| {
            chain.set_fault(&NodeFault::Down);
            let request = r#"{"id":1,"method":"eth_sendRawTransaction","params":["0x02c0"]}"#;
            assert_eq!(post(chain.url(), request), "");
            let broadcasts = chain.activity().unwrap().broadcasts;
            assert!(matches!(&broadcasts[..], [only] if only.rejection().is_some()));
        });
    });
}

#[test]
fn nothing_of_a_case_reaches_the_next() {
    with_chains(|chains| {
        let recorder = &fixtures()["recorder"].address;
        let old_url = case(chains, |chain| {
            chain.transact(None, recorder, "0x").unwrap();
            chain.delegate(recorder).unwrap();
            chain.set_fault(&NodeFault::OtherChain);
            chain.url().to_owned()
        });
        case(chains, |chain| {
            assert!(chains.idle.lock().is_empty(), "the same anvil serves again");
            assert_eq!(chain.view(recorder, "0x06661abd").unwrap(), 0);
            assert_eq!(
                ask(chain, "eth_getCode", json!([ACCOUNT, "latest"]))["result"],
                "0x"
            );
            assert_eq!(ask(chain, "eth_chainId", json!([]))["result"], "0x7a69");
            assert_eq!(ask(chain, "eth_blockNumber", json!([]))["result"], "0xa");
            // The old endpoint still shows the old case's chain.
            let request =
                json!({ "id": 1, "method": "eth_getCode", "params": [ACCOUNT, "latest"] });
            assert!(post(&old_url, &request.to_string()).contains("0xef0100"));
            assert!(post(&format!("{old_url}9"), "{}").starts_with("HTTP/1.0 404"));
        });
    });
}

#[test]
fn the_first_block_outlasts_any_number_of_cases() {
    with_chains(|chains| {
        for blocks in [900, 1000, 300] {
            case(chains, |chain| {
                chain.mine(blocks).unwrap();
                assert!(chain.mine(701).is_err());
                let call = json!({ "to": fixtures()["mirror"].address, "data": "0x57e871e7" });
                let answer = ask(chain, "eth_call", json!([call, "earliest"]));
                assert_eq!(answer["result"], format!("0x{:064}", 0), "{answer}");
            });
        }
    });
}
