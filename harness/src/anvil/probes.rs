//! What the suite finds out for itself on a case's chain. Nothing here changes it.

use alloy_primitives::U256;
use serde_json::{Value, json};

use super::repair::simulated_calls;
use super::rpc;
use super::session::{ChainSession, number};
use crate::judge::chain::activity::{Frame, Seen};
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

    /// The traces of a stranger who repeats them.
    pub(crate) fn replays(&self) -> Result<Vec<Frame>, String> {
        let replay = |it: &Seen| self.runtime.block_on(self.rpc.replay(&it.trace));
        self.batches().into_iter().map(replay).collect()
    }

    /// Whether the account says, by ERC-1271, that one of a few made-up signatures is its own.
    pub(crate) fn accepts_forgery(&self) -> Result<bool, String> {
        const IS_VALID_SIGNATURE: &str = "0x1626ba7e";
        // None at all; one that recovers to the zero address; and one of some stranger.
        for signature in [String::new(), "00".repeat(65), "11".repeat(64) + "1b"] {
            let (hash, length) = ("22".repeat(32), signature.len() / 2);
            let data = format!(
                "{IS_VALID_SIGNATURE}{hash}{:064x}{length:064x}{signature:0<192}",
                64
            );
            let call = json!([{ "to": self.account, "data": data }, "latest"]);
            let reply = self.runtime.block_on(self.rpc.ask("eth_call", &call))?;
            if reply.is_ok_and(|it| {
                it.as_str()
                    .is_some_and(|it| it.starts_with(IS_VALID_SIGNATURE))
            }) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
