//! Answers one JSON-RPC request of the wallet, and notes what it did.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use alloy_primitives::{Address, B256, Bytes, keccak256};
use plan_conformance_cases::format::NodeFault;
use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::archive::Archive;
use super::repair;
use super::rpc::{self, Journal, Response, Rpc};
use crate::judge::chain::activity::{Activity, Broadcast, Fate};

/// What a public node offers, besides `eth_sendRawTransaction`.
const PUBLIC_METHODS: &[&str] = &[
    "eth_blobBaseFee",
    "eth_blockNumber",
    "eth_call",
    "eth_chainId",
    "eth_config",
    "eth_createAccessList",
    "eth_estimateGas",
    "eth_feeHistory",
    "eth_gasPrice",
    "eth_getAccount",
    "eth_getBalance",
    "eth_getBlockByHash",
    "eth_getBlockByNumber",
    "eth_getBlockReceipts",
    "eth_getBlockTransactionCountByHash",
    "eth_getBlockTransactionCountByNumber",
    "eth_getCode",
    "eth_getFilterChanges",
    "eth_getFilterLogs",
    "eth_getLogs",
    "eth_getProof",
    "eth_getStorageAt",
    "eth_getTransactionByBlockHashAndIndex",
    "eth_getTransactionByBlockNumberAndIndex",
    "eth_getTransactionByHash",
    "eth_getTransactionCount",
    "eth_getTransactionReceipt",
    "eth_maxPriorityFeePerGas",
    "eth_newBlockFilter",
    "eth_newFilter",
    "eth_simulateV1",
    "eth_syncing",
    "eth_uninstallFilter",
    "net_listening",
    "net_version",
    "web3_clientVersion",
];

const RUNS_CALLS: &[&str] = &[
    "eth_call",
    "eth_createAccessList",
    "eth_estimateGas",
    "eth_simulateV1",
];

/// How many transactions, reverts and refused methods one step's notes hold. A wallet that
/// broadcasts more has already failed.
const MAX_NOTES: usize = 4096;

/// How long a slow block takes for a wallet that does not ask for the receipt.
const BLOCK_TIME: Duration = Duration::from_millis(500);

/// How long after its case a wallet can still read the chain. One that polls every endpoint that
/// it ever had would otherwise keep the archive busy.
const LATE_READS: Duration = Duration::from_secs(10);

/// What the wallet did at the node since the notes were last taken.
#[derive(Debug, Default)]
pub(super) struct Notes {
    pub(super) activity: Activity,
    /// The methods that no public node offers.
    pub(super) refused: BTreeSet<String>,
    /// Why anvil gave no answer.
    pub(super) error: Option<String>,
}

/// One case's view of an anvil. It lasts as long as the run.
pub(super) struct Relay {
    pub(super) case_id: String,
    pub(super) account: Address,
    pub(super) rpc: Rpc,
    journal: Journal,
    archive: Arc<Archive>,
    // Held through a whole broadcast, so that notes are never taken in the middle of one.
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    fault: NodeFault,
    notes: Notes,
    taken: BTreeSet<B256>,
    /// When the case ended.
    closed_at: Option<Instant>,
    /// When the oldest transaction came that waits for a slow block.
    waiting_since: Option<Instant>,
}

impl Relay {
    pub(super) fn new(case_id: &str, account: Address, rpc: &Rpc, archive: Arc<Archive>) -> Self {
        let journal = Journal::default();
        Self {
            case_id: case_id.into(),
            account,
            rpc: rpc.with_journal(&journal),
            journal,
            archive,
            state: Mutex::default(),
        }
    }

    pub(super) async fn fault(&self) -> NodeFault {
        self.state.lock().await.fault.clone()
    }

    pub(super) async fn set_fault(&self, fault: NodeFault) {
        self.state.lock().await.fault = fault;
    }

    pub(super) async fn take_notes(&self) -> Notes {
        if let Err(cause) = self.mine_waiting(Duration::ZERO).await {
            self.note_error(cause).await;
        }
        std::mem::take(&mut self.state.lock().await.notes)
    }

    /// Mines the slow block, if a transaction has waited this long for it.
    async fn mine_waiting(&self, age: Duration) -> Result<(), String> {
        let mut state = self.state.lock().await;
        match state.waiting_since.take_if(|it| it.elapsed() >= age) {
            Some(_) => self.rpc.mine(1).await,
            None => Ok(()),
        }
    }

    /// Notes an error of our own, which must not count against the wallet.
    pub(super) async fn note_error(&self, cause: String) {
        self.state.lock().await.notes.error.get_or_insert(cause);
    }

    /// From now on, transactions are noted and turned down.
    pub(super) async fn end(&self) {
        let mut state = self.state.lock().await;
        if state.waiting_since.take().is_some()
            && let Err(cause) = self.rpc.mine(1).await
        {
            state.notes.error.get_or_insert(cause);
        }
        state.closed_at.get_or_insert_with(Instant::now);
        state.fault = NodeFault::None;
    }

    /// The response to one request, which may be any JSON.
    pub(super) async fn respond(&self, request: &Value) -> Value {
        let none = json!([]);
        let params = request.get("params").filter(|it| !it.is_null());
        let reply = match request["method"].as_str() {
            Some(method) => self.reply(method, params.unwrap_or(&none)).await,
            None => Ok(Err(rpc::error(-32600, "invalid request"))),
        };
        let mut response = json!({ "jsonrpc": "2.0", "id": request["id"] });
        match reply {
            Ok(Ok(result)) => response["result"] = result,
            Ok(Err(error)) => response["error"] = error,
            Err(cause) => {
                response["error"] = rpc::error(-32603, &cause);
                self.note_error(cause).await;
            }
        }
        response
    }

    async fn reply(&self, method: &str, params: &Value) -> Result<Response, String> {
        if method == "eth_sendRawTransaction" {
            return self.broadcast(params).await;
        }
        let fault = self.fault().await;
        if let Some(error) = outage(&fault) {
            return Ok(Err(error));
        }
        if fault == NodeFault::CannotRunCalls && RUNS_CALLS.contains(&method) {
            return Ok(Err(rpc::error(-32603, "the node is overloaded")));
        }
        if !PUBLIC_METHODS.contains(&method) {
            let name: String = method.chars().take(64).collect();
            let error = rpc::error(-32601, &format!("the method {name} does not exist"));
            let refused = &mut self.state.lock().await.notes.refused;
            refused.extend((refused.len() < MAX_NOTES).then_some(name));
            return Ok(Err(error));
        }
        let mut reply = self.read(method, params).await?;
        let is_polling = method == "eth_getTransactionReceipt";
        self.mine_waiting(if is_polling {
            Duration::ZERO
        } else {
            BLOCK_TIME
        })
        .await?;
        if let ("eth_simulateV1", Ok(blocks)) = (method, &mut reply) {
            repair::link_blocks(blocks, &self.block(&params[1]).await?);
        }
        let reverts = repair::reshape(method, &mut reply, &fault);
        let noted = &mut self.state.lock().await.notes.activity.reverts;
        noted.extend(reverts.into_iter().take(MAX_NOTES - noted.len()));
        Ok(reply)
    }

    async fn read(&self, method: &str, params: &Value) -> Result<Response, String> {
        let closed_at = self.state.lock().await.closed_at;
        match closed_at {
            None => self.rpc.ask(method, params).await,
            Some(it) if it.elapsed() < LATE_READS => {
                self.archive.ask(&self.journal, method, params).await
            }
            Some(_) => Ok(Err(case_is_over())),
        }
    }

    /// The block that a block parameter names, in any of the forms of EIP-1898.
    async fn block(&self, parameter: &Value) -> Result<Value, String> {
        let inner = parameter.get("blockHash").or(parameter.get("blockNumber"));
        let name = inner.unwrap_or(parameter).as_str().unwrap_or("latest");
        let method = match name.parse::<B256>() {
            Ok(_) => "eth_getBlockByHash",
            Err(_) => "eth_getBlockByNumber",
        };
        let block = self.read(method, &json!([name, false])).await?;
        Ok(block.unwrap_or_default())
    }

    async fn broadcast(&self, params: &Value) -> Result<Response, String> {
        let Ok(raw) = serde_json::from_value::<Bytes>(params[0].clone()) else {
            return Ok(Err(rpc::error(-32602, "the transaction is not hex")));
        };
        let hash = keccak256(&raw);
        let known = Err(rpc::error(-32000, "already known"));
        let mut state = self.state.lock().await;
        if state.notes.activity.broadcasts.len() >= MAX_NOTES {
            return Ok(Err(case_is_over()));
        }
        // Offering the same bytes again is a retry, and can never execute twice.
        if state.taken.contains(&hash) {
            return Ok(known);
        }
        let blocked = match &state.fault {
            _ if state.closed_at.is_some() => Some(case_is_over()),
            NodeFault::SendRejected => Some(rpc::error(-32000, "transaction rejected by the node")),
            fault => outage(fault),
        };
        if let Some(error) = blocked {
            let fate = Fate::Rejected(rpc::message(&error).into());
            state
                .notes
                .activity
                .broadcasts
                .push(Broadcast { hash, fate });
            return Ok(Err(error));
        }
        // A transaction that only installs a delegate does not mention the target, and passes.
        if let NodeFault::FrontRun { to, data } = &state.fault
            && mentions(&raw, to)?
        {
            self.rpc.transact(None, to, data).await?;
            state.fault = NodeFault::None;
        }
        let reply = (self.rpc.ask("eth_sendRawTransaction", &json!([raw]))).await?;
        let fate = match &reply {
            Ok(_) => Fate::Pending,
            Err(error) => Fate::Rejected(rpc::message(error).into()),
        };
        state
            .notes
            .activity
            .broadcasts
            .push(Broadcast { hash, fate });
        if reply.is_ok() {
            state.taken.insert(hash);
            if state.fault == NodeFault::SlowBlocks {
                state.waiting_since.get_or_insert_with(Instant::now);
                return Ok(reply);
            }
            // Mining before the answer leaves nothing to poll for, and no race.
            self.rpc.mine(1).await?;
            if state.fault == NodeFault::SendAlreadyKnown {
                return Ok(known);
            }
        }
        Ok(reply)
    }
}

fn case_is_over() -> Value {
    rpc::error(-32000, "the case is over")
}

fn mentions(transaction: &[u8], target: &str) -> Result<bool, String> {
    let address: Address = (target.parse()).map_err(|_| format!("{target:?} is not an address"))?;
    let mut windows = transaction.windows(Address::len_bytes());
    Ok(windows.any(|it| it == address.as_slice()))
}

/// The error that every request gets while the node is out of service.
fn outage(fault: &NodeFault) -> Option<Value> {
    matches!(
        fault,
        NodeFault::Down | NodeFault::BadGateway | NodeFault::Overloaded
    )
    .then(|| rpc::error(-32603, "the node is overloaded"))
}
