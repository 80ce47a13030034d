//! Answers one broadcast, as the case's faults say.

use std::sync::Arc;

use alloy_primitives::{B256, hex};
use plan_conformance_cases::format::{BroadcastFault, Keeps, NodeAnswer};
use serde_json::{Value, json};

use super::faults::{self, Answer, Faults};
use super::ledger::STRANGER;
use super::pool::Pool;
use super::rpc::{self, Response, Rpc};
use crate::judge::chain::activity::{Broadcast, Reception};
use crate::judge::chain::signed::Transaction;

/// Gives the wallet's answer, and the record. With `waits`, the answer is the receipt.
pub(super) async fn receive(
    transaction: &Arc<Transaction>,
    waits: bool,
    rpc: &Rpc,
    pool: &mut Pool,
    faults: &mut Faults,
) -> Result<(Answer, Broadcast), String> {
    let hash = transaction.hash;
    let fault = faults.take_broadcast(transaction.kind);
    let lost = || {
        Reception::Rejected(match fault.as_ref().map(|it| &it.answer) {
            Some(NodeAnswer::Error(error)) => rpc::message(error).into(),
            Some(NodeAnswer::Result(_)) => "it gave a false result, and kept nothing".into(),
            _ => "the request was lost".into(),
        })
    };
    let reception = match fault.as_ref().map_or(Keeps::It, |it| it.keeps) {
        _ if pool.has(hash) => Reception::Known,
        Keeps::It => {
            if let Some(first) = faults.take_front_run(&transaction.raw) {
                pool.around(rpc.transact(None, &first.to, &first.data))
                    .await?;
            }
            pool.offer(transaction).await?
        }
        Keeps::Nothing => lost(),
        Keeps::Another => {
            let [owner, stranger] = [transaction.signer, STRANGER].map(|it| it.to_string());
            pool.around(rpc.transact(Some(&owner), &stranger, "0x"))
                .await?;
            lost()
        }
        Keeps::ItLater => {
            pool.delayed.push(Arc::clone(transaction));
            lost()
        }
    };
    let truth = match &reception {
        Reception::Taken if waits => receipt(hash, rpc, pool).await?,
        Reception::Taken => Ok(json!(hash)),
        Reception::Known => Err(rpc::error(-32000, "already known")),
        Reception::Rejected(cause) => Err(rpc::error(-32000, cause)),
    };
    let mut record = Broadcast::new(hash, reception);
    let Some(BroadcastFault {
        keeps,
        answer: mut with,
        ..
    }) = fault
    else {
        return Ok((truth.into(), record));
    };
    // An error fits only what the fault says that the node has. Otherwise it would hide the truth.
    if (keeps == Keeps::It) != pool.has(hash) && matches!(with, NodeAnswer::Error(_)) {
        return Ok((truth.into(), record));
    }
    let is_lost = matches!(
        with,
        NodeAnswer::Close | NodeAnswer::Silence | NodeAnswer::Status(_)
    );
    record.is_delayed = keeps == Keeps::ItLater;
    record.was_hidden = is_lost && (record.is_delayed || faults.hides_transactions());
    if let NodeAnswer::Error(value) | NodeAnswer::Result(value) = &mut with {
        faults::fill_in(value, "<hash>", &hex::encode(hash));
    }
    record.was_misled =
        matches!(&with, NodeAnswer::Result(it) if *it != json!(hash) || !pool.has(hash));
    Ok((faults.falsify(truth, with), record))
}

/// The answer of EIP-7966.
async fn receipt(hash: B256, rpc: &Rpc, pool: &mut Pool) -> Result<Response, String> {
    pool.mine().await?;
    let receipt: Value = rpc.call("eth_getTransactionReceipt", json!([hash])).await?;
    let message = "the transaction was added to the pool, but was not processed in time";
    Ok(match receipt {
        Value::Null => Err(json!({ "code": 4, "message": message, "data": hash })),
        receipt => Ok(receipt),
    })
}
