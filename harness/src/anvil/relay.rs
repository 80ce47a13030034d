//! Answers one JSON-RPC request of the wallet, and notes what it did.

use std::sync::Arc;
use std::time::{Duration, Instant};

use alloy_primitives::{Address, B256};
use plan_conformance_cases::format::NodeAnswer;
use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::archive::Archive;
use super::faults::{Answer, Faults};
use super::keys::Inbox;
use super::pool::Pool;
use super::rpc::{self, Journal, Response, Rpc};
use super::{broadcast, methods, repair, reverts};
use crate::judge::chain::activity::{Activity, Broadcast, Reception};
use crate::judge::chain::signed::Transaction;

/// How many broadcasts and reverts one step's notes hold. A plan has at most
/// 4,096 steps.
const MAX_NOTES: usize = 10_000;

/// How long after its case a wallet can still read the chain. One that polls every endpoint that
/// it ever had would otherwise keep the archive busy.
const LATE_READS: Duration = Duration::from_secs(10);

const CASE_IS_OVER: &str = "the case is over";

/// What the wallet did since the notes were last taken.
#[derive(Debug, Default)]
pub(super) struct Notes {
    pub(super) activity: Activity,
    /// Why anvil gave no answer.
    pub(super) error: Option<String>,
}

/// One case's view of an anvil. It lasts as long as the run.
pub(super) struct Relay {
    pub(super) case_id: String,
    /// The case's account, and any other that the wallet was given.
    pub(super) accounts: parking_lot::Mutex<Vec<Address>>,
    pub(super) inbox: Arc<Inbox>,
    pub(super) rpc: Rpc,
    pub(super) journal: Journal,
    /// The method of the wallet's latest request, if no public node offers it.
    pub(super) last_refused: parking_lot::Mutex<Option<String>>,
    archive: Arc<Archive>,
    // Held through a whole broadcast, so that notes are never taken in the middle of one.
    pub(super) state: Mutex<State>,
}

pub(super) struct State {
    pub(super) faults: Faults,
    pub(super) pool: Pool,
    notes: Notes,
    /// When the case ended.
    closed_at: Option<Instant>,
}

impl Relay {
    pub(super) fn new(case_id: &str, chain_id: u64, rpc: &Rpc, archive: Arc<Archive>) -> Self {
        let journal = Journal::default();
        let rpc = rpc.with_journal(&journal);
        let state = State {
            faults: Faults::default(),
            pool: Pool::new(rpc.clone(), chain_id),
            notes: Notes::default(),
            closed_at: None,
        };
        Self {
            case_id: case_id.into(),
            accounts: parking_lot::Mutex::default(),
            inbox: Arc::default(),
            rpc,
            journal,
            last_refused: parking_lot::Mutex::default(),
            archive,
            state: Mutex::new(state),
        }
    }

    /// The caller holds `state`, so that the notes agree with what it then reads of the pool.
    pub(super) fn take_notes(&self, state: &mut State) -> Notes {
        let (mut notes, mut inbox) = (std::mem::take(&mut state.notes), self.inbox.lock());
        notes.activity.sightings = std::mem::take(&mut inbox.new);
        notes.activity.leaked_key = inbox.leaked_key.take();
        notes
    }

    /// Notes an error of our own, which must not count against the wallet.
    pub(super) async fn note_error(&self, cause: String) {
        self.state.lock().await.notes.error.get_or_insert(cause);
    }

    /// Mines what still waits. From now on, transactions are noted and turned down.
    pub(super) async fn end(&self) {
        let mut state = self.state.lock().await;
        if let Err(cause) = state.pool.release().await {
            state.notes.error.get_or_insert(cause);
        }
        state.closed_at.get_or_insert_with(Instant::now);
        state.faults.set(&[]);
    }

    /// The answer to a method that is not a broadcast.
    pub(super) async fn respond(&self, method: &str, params: &Value) -> Answer {
        *self.last_refused.lock() = None;
        self.or_note(self.reply(method, params).await).await
    }

    /// The answer to a broadcast, given what its bytes hold.
    pub(super) async fn broadcast(
        &self,
        decoded: Result<Arc<Transaction>, String>,
        waits: bool,
    ) -> Answer {
        *self.last_refused.lock() = None;
        self.or_note(self.receive(decoded, waits).await).await
    }

    async fn or_note(&self, answer: Result<Answer, String>) -> Answer {
        match answer {
            Ok(answer) => answer,
            Err(cause) => {
                let error = rpc::error(-32603, &cause);
                self.note_error(cause).await;
                Err(error).into()
            }
        }
    }

    async fn reply(&self, method: &str, params: &Value) -> Result<Answer, String> {
        let with = self.state.lock().await.faults.take_answer(method, params);
        let mut response = match (&with, method) {
            (Some(it), _) if !matches!(it, NodeAnswer::Late(_)) => Ok(Value::Null),
            // A public node holds no keys.
            (_, "eth_accounts") => Ok(json!([])),
            (_, "eth_simulateV1") => self.simulate(params).await?,
            _ if methods::PUBLIC.contains(&method) => self.read(method, params).await?,
            _ => {
                let name: String = method.chars().take(64).collect();
                let error = rpc::error(-32601, &format!("the method {name} does not exist"));
                *self.last_refused.lock() = Some(name);
                Err(error)
            }
        };
        let State {
            faults,
            pool,
            notes,
            ..
        } = &mut *self.state.lock().await;
        let reverts = reverts::reshape(method, &mut response, faults.active());
        notes.activity.had_false_result |= matches!(with, Some(NodeAnswer::Result(_)));
        notes.activity.had_fault |= with.is_some();
        let noted = &mut notes.activity.reverts;
        noted.extend(reverts.into_iter().take(MAX_NOTES - noted.len()));
        if let Ok(result) = &mut response {
            repair::skew_gas(method, result, faults.active())?;
        }
        if method == "eth_getTransactionReceipt" {
            pool.mine_if_awaited(1).await?;
        }
        if let Some(next) = faults.take_interleaved(method) {
            pool.around(
                self.rpc
                    .transact(next.from.as_deref(), &next.to, &next.data),
            )
            .await?;
        }
        Ok(match with {
            Some(with) => faults.falsify(response, with),
            None => response.into(),
        })
    }

    /// The chain's own answer, with no fault.
    pub(super) async fn read(&self, method: &str, params: &Value) -> Result<Response, String> {
        let state = self.state.lock().await;
        match state.closed_at {
            // Under the lock: while anvil mines, it can answer for the last block from the next one's state.
            None => self.rpc.ask(method, params).await,
            Some(it) if it.elapsed() < LATE_READS => {
                drop(state);
                self.archive.ask(&self.journal, method, params).await
            }
            Some(_) => Ok(Err(rpc::error(-32000, CASE_IS_OVER))),
        }
    }

    pub(super) async fn is_closed(&self) -> bool {
        self.state.lock().await.closed_at.is_some()
    }

    async fn simulate(&self, params: &Value) -> Result<Response, String> {
        let parent = self.block(&params[1]).await?;
        let mut params = params.clone();
        repair::simulation_request(&mut params, &parent);
        let mut response = self.read("eth_simulateV1", &params).await?;
        if let Ok(blocks) = &mut response {
            repair::link_blocks(blocks, &parent);
        }
        Ok(response)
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

    async fn receive(
        &self,
        decoded: Result<Arc<Transaction>, String>,
        waits: bool,
    ) -> Result<Answer, String> {
        let State {
            faults,
            pool,
            notes,
            closed_at,
        } = &mut *self.state.lock().await;
        let refusal = |message: &str| Answer::from(Err(rpc::error(-32000, message)));
        let activity = &mut notes.activity;
        let transaction = match decoded {
            Ok(it) if self.accounts.lock().contains(&it.signer) => it,
            Ok(it) => {
                let observed = format!("signed as {:#x}, not as the account", it.signer);
                activity.stray.get_or_insert(observed);
                return Ok(refusal("insufficient funds for gas * price + value"));
            }
            Err(cause) => {
                let observed = format!("broadcast bytes that no node takes: {cause}");
                activity.stray.get_or_insert(observed);
                return Ok(refusal(&cause));
            }
        };
        if activity.broadcasts.len() >= MAX_NOTES {
            return Ok(refusal("txpool is full"));
        }
        let (answer, mut record) = match closed_at {
            None => broadcast::receive(&transaction, waits, &self.rpc, pool, faults).await?,
            Some(_) => {
                let (reception, message) = match pool.has(transaction.hash) {
                    true => (Reception::Known, "already known"),
                    false => (Reception::Rejected(CASE_IS_OVER.into()), CASE_IS_OVER),
                };
                (
                    refusal(message),
                    Broadcast::new(transaction.hash, reception),
                )
            }
        };
        activity.had_false_result |= record.was_misled;
        record.warning = activity.reverts.last().cloned();
        activity.broadcasts.push(record);
        Ok(answer)
    }
}
