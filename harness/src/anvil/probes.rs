//! What the suite finds out for itself on a case's chain. Nothing here changes it.

use alloy_primitives::{Address, B256, Bytes, U256};
use serde_json::{Value, json};

use super::repair::simulated_calls;
use super::rpc;
use super::session::{ChainSession, number};
use crate::judge::chain::activity::Seen;
use crate::judge::chain::calls::Call;

impl ChainSession<'_> {
    /// The one number that a call returns.
    pub(crate) fn view(&self, to: &str, data: &str) -> Result<U256, String> {
        let call = json!([{ "to": to, "data": data }, "latest"]);
        let reply = self.runtime.block_on(self.rpc.ask("eth_call", &call))?;
        let returned = reply.map_err(|it| format!("the call failed: {}", rpc::message(&it)))?;
        let word = returned.as_str().filter(|it| it.len() == 66);
        number(word.ok_or("the call does not return one word")?)
    }

    pub(crate) fn balance(&self) -> Result<U256, String> {
        (self.runtime).block_on(
            self.rpc
                .call("eth_getBalance", json!([self.account, "latest"])),
        )
    }

    pub(crate) fn receipt(&self, hash: B256) -> Result<Value, String> {
        (self.runtime).block_on(self.rpc.call("eth_getTransactionReceipt", json!([hash])))
    }

    pub(super) fn code(&self, address: Address) -> Result<Bytes, String> {
        (self.runtime).block_on(self.rpc.call("eth_getCode", json!([address, "latest"])))
    }

    /// Whether one of these calls fails if the account makes them now, one after the other.
    pub(crate) fn would_fail(&self, calls: &[Call]) -> Result<bool, String> {
        let call = |it: &Call| json!({ "from": self.account, "to": it.to, "value": it.value, "input": it.data });
        let blocks =
            json!([{ "blockStateCalls": [{ "calls": Value::from_iter(calls.iter().map(call)) }] }]);
        Ok(
            match self
                .runtime
                .block_on(self.rpc.ask("eth_simulateV1", &blocks))?
            {
                Ok(mut blocks) => simulated_calls(&mut blocks).any(|it| it["status"] == "0x0"),
                Err(error) => rpc::message(&error).starts_with("Insufficient funds"),
            },
        )
    }

    /// The wallet's mined transactions that call the account, from the first to the last.
    pub(crate) fn batches(&self) -> Vec<&Seen> {
        let is_batch = |it: &&Seen| it.fate.is_mined() && it.transaction.to == Some(self.account);
        let mut batches = Vec::from_iter(self.history.transactions.values().filter(is_batch));
        batches.sort_by_key(|it| it.transaction.nonce);
        batches
    }
}
