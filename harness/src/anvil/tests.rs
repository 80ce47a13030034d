//! The proxy, in front of a real anvil.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::time::Duration;

use alloy_consensus::{SignableTransaction, TxEip1559, TxEnvelope};
use alloy_eips::Encodable2718;
use alloy_primitives::{Address, B256, U256, address, hex};
use alloy_signer::SignerSync;
use alloy_signer_local::PrivateKeySigner;
use plan_conformance_adapter::Identity;
use plan_conformance_cases::fixtures;
use plan_conformance_cases::format::{NodeFault, PoolAction};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite;

use super::chains::{Chains, Guest};
use super::install::{find, install};
use super::launch::CHAIN_ID;
use super::session::ChainSession;
use crate::judge::chain::activity::{Fate, Place, Reception};

const KEY: B256 = B256::repeat_byte(1);
const ACCOUNT: Address = address!("0x1a642f0e3c3af545e7acbd38b07251b3990914f1");

fn with_chains(test: impl FnOnce(&Chains)) {
    let setting = std::env::var_os("PLAN_CONFORMANCE_ANVIL").map(PathBuf::from);
    let found = find(setting.as_deref()).unwrap();
    let anvil = found.map_or_else(|| install(false), Ok).unwrap();
    let runtime = tokio::runtime::Runtime::new().unwrap();
    test(&Chains::new(anvil, runtime.handle().clone()).unwrap());
}

fn case<T>(chains: &Chains, play: impl FnOnce(&mut ChainSession<'_>) -> T) -> T {
    case_of(&Identity::new("", "", [""; 0]), chains, play)
}

fn case_of<T>(
    wallet: &Identity,
    chains: &Chains,
    play: impl FnOnce(&mut ChainSession<'_>) -> T,
) -> T {
    let guest = Guest {
        case_id: "case",
        chain_id: CHAIN_ID,
        account: &ACCOUNT.to_string(),
        private_key: &KEY.to_string(),
        wallet,
    };
    chains
        .with_session(&guest, |chain| Ok(play(chain)))
        .unwrap()
}

fn set_fault(chain: &ChainSession<'_>, fault: &NodeFault) {
    chain.set_faults(std::slice::from_ref(fault), Duration::ZERO);
}

/// A signed payment of one wei, in hex.
fn payment(nonce: u64) -> String {
    let unsigned = TxEip1559 {
        chain_id: CHAIN_ID,
        nonce,
        gas_limit: 21_000,
        max_fee_per_gas: 2_000_000_000,
        to: Address::repeat_byte(0xb0).into(),
        value: U256::ONE,
        ..TxEip1559::default()
    };
    let signer = PrivateKeySigner::from_bytes(&KEY).unwrap();
    let signature = signer.sign_hash_sync(&unsigned.signature_hash()).unwrap();
    hex::encode_prefixed(TxEnvelope::from(unsigned.into_signed(signature)).encoded_2718())
}

/// The fates of the account's transactions, by nonce.
fn fates(chain: &mut ChainSession<'_>) -> Vec<Fate> {
    chain.activity().unwrap();
    let mut seen = Vec::from_iter(chain.history.transactions.values());
    seen.sort_by_key(|it| it.transaction.nonce);
    seen.iter().map(|it| it.fate).collect()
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
            // A wallet that went on after a refused method did not fail because of it.
            assert_eq!(chain.explain(""), "");
            ask(chain, "anvil_mine", json!([]));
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
                set_fault(chain, &fault);
                let call = simulate_a_revert(chain);
                assert_eq!(call["error"]["code"], code, "{fault:?}");
                assert_eq!(call["error"]["data"], in_error, "{fault:?}");
                assert_eq!(call["returnData"], returned, "{fault:?}");
            }
            set_fault(chain, &NodeFault::RevertWithoutError);
            let call = simulate_a_revert(chain);
            assert_eq!((&call["status"], call.get("error")), (&json!("0x0"), None));
            set_fault(chain, &NodeFault::ZeroGas);
            assert_eq!(simulate_a_revert(chain)["gasUsed"], "0x0");
        });
    });
}

#[test]
fn an_attempt_to_broadcast_counts_even_while_the_node_is_down() {
    with_chains(|chains| {
        case(chains, |chain| {
            set_fault(chain, &NodeFault::Down);
            let request =
                json!({ "id": 1, "method": "eth_sendRawTransaction", "params": [payment(0)] });
            assert_eq!(post(chain.url(), &request.to_string()), "");
            let broadcasts = chain.activity().unwrap().broadcasts;
            assert!(
                matches!(&broadcasts[..], [only] if matches!(only.reception, Reception::Rejected(_)))
            );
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
            set_fault(chain, &NodeFault::OtherChain);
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

#[test]
fn a_transaction_is_seen_in_a_method_that_does_not_exist() {
    with_chains(|chains| {
        case(chains, |chain| {
            ask(chain, "eth_sendBundle", json!([{ "txs": [payment(0)] }]));
            let activity = chain.activity().unwrap();
            assert!(
                matches!(&activity.sightings[..], [(_, Place::Node(it))] if it == "eth_sendBundle")
            );
            assert_eq!(fates(chain), [Fate::Outside]);
        });
    });
}

#[test]
fn the_pool_outlasts_the_suites_blocks_and_a_reorganization_evicts() {
    with_chains(|chains| {
        case(chains, |chain| {
            let send = |chain: &ChainSession<'_>, nonce| {
                ask(chain, "eth_sendRawTransaction", json!([payment(nonce)]))
            };
            chain.checkpoint().unwrap();
            chain.act_on_pool(PoolAction::Hold, Duration::ZERO).unwrap();
            send(chain, 0);
            send(chain, 2);
            chain.mine(3).unwrap();
            assert_eq!(fates(chain), [Fate::Pooled, Fate::Pooled]);
            assert_eq!(send(chain, 0)["error"]["message"], "already known");
            chain.act_on_pool(PoolAction::Mine, Duration::ZERO).unwrap();
            assert_eq!(fates(chain), [Fate::Mined(14), Fate::Stuck]);
            chain.reorganize().unwrap();
            assert_eq!(fates(chain), [Fate::Evicted, Fate::Stuck]);
            assert_eq!(ask(chain, "eth_blockNumber", json!([]))["result"], "0xa");
        });
    });
}

#[test]
fn a_reorganization_evicts_what_was_signed_to_follow_its_transactions() {
    with_chains(|chains| {
        case(chains, |chain| {
            chain.checkpoint().unwrap();
            ask(chain, "eth_sendRawTransaction", json!([payment(0)]));
            chain.act_on_pool(PoolAction::Hold, Duration::ZERO).unwrap();
            for nonce in [1, 3] {
                ask(chain, "eth_sendRawTransaction", json!([payment(nonce)]));
            }
            chain.reorganize().unwrap();
            assert_eq!(fates(chain), [Fate::Evicted, Fate::Evicted, Fate::Pooled]);
        });
    });
}

#[test]
fn a_false_error_does_not_hide_what_the_node_really_has() {
    with_chains(|chains| {
        case(chains, |chain| {
            let error = json!({ "error": { "code": -32000, "message": "already known" } });
            let fault = json!({ "broadcast": { "keeps": "it", "answer": error } });
            chain
                .execute("anvil_setNonce", json!([chain.account, "0x1"]))
                .unwrap();
            chain.set_faults(&[serde_json::from_value(fault).unwrap()], Duration::ZERO);
            let message = |nonce| {
                ask(chain, "eth_sendRawTransaction", json!([payment(nonce)]))["error"]["message"]
                    .to_string()
            };
            assert!(message(0).contains("nonce too low"));
            assert!(message(1).contains("already known"));

            let error = json!({ "error": { "code": -32000, "message": "txpool is full" } });
            let fault = json!({ "broadcast": { "keeps": "nothing", "answer": error } });
            chain.set_faults(&[serde_json::from_value(fault).unwrap()], Duration::ZERO);
            assert!(message(1).contains("already known"));
            assert!(message(2).contains("txpool is full"));
        });
    });
}

#[test]
fn a_constructor_keeps_what_it_writes_and_takes_no_block() {
    // Stores 42, and returns code that returns what is stored.
    let creation = "0x602a5f55675f545f5260205ff35f5260086018f3";
    let at = Address::repeat_byte(0x77).to_string();
    let wallet = Identity::new("", "", [""; 0]).with_constructed_predeploy(&at, creation);
    with_chains(|chains| {
        case_of(&wallet, chains, |chain| {
            assert_eq!(chain.view(&at, "0x").unwrap(), 42);
            assert_eq!(ask(chain, "eth_blockNumber", json!([]))["result"], "0xa");
        });
    });
}

#[test]
fn a_websocket_is_watched_and_announces_blocks_and_logs() {
    with_chains(|chains| {
        case(chains, |chain| {
            let url = chain.url().replace("http", "ws");
            let stream = TcpStream::connect(url.split('/').nth(2).unwrap()).unwrap();
            stream
                .set_read_timeout(Some(Duration::from_secs(60)))
                .unwrap();
            let (mut socket, _) = tungstenite::client(url, stream).unwrap();
            let mut exchange = |request: Option<(&str, Value)>| {
                if let Some((method, params)) = request {
                    let request = json!({ "id": 1, "method": method, "params": params });
                    socket.send(request.to_string().into()).unwrap();
                }
                serde_json::from_slice::<Value>(&socket.read().unwrap().into_data()).unwrap()
            };
            let receipt = exchange(Some((
                "eth_sendRawTransactionSync",
                json!([payment(0), 1000]),
            )));
            assert_eq!(receipt["result"]["status"], "0x1");
            assert_eq!(fates(chain), [Fate::Mined(11)]);

            let token = &fixtures()["token"].address;
            exchange(Some(("eth_subscribe", json!(["newHeads"]))));
            exchange(Some((
                "eth_subscribe",
                json!(["logs", { "address": token }]),
            )));
            chain
                .transact(None, token, &format!("0x40c10f19{:0128}", 1))
                .unwrap();
            assert_eq!(exchange(None)["params"]["result"]["number"], "0xc");
            assert_eq!(exchange(None)["params"]["result"]["address"], **token);
        });
    });
}
