//! What the suite itself does on the chain, and reads from it.

use alloy_primitives::{Address, B256, U64, U256, address};
use serde::Deserialize;
use serde_json::{Value, json};

use super::rpc::Rpc;
use crate::judge::chain::activity::{Frame, Mined};

/// The caller of the suite's own transactions.
pub(super) const STRANGER: Address = address!("0xf1c50000000000000000000000000000000005ee");

impl Rpc {
    pub(super) async fn mine(&self, blocks: u32) -> Result<(), String> {
        self.execute("anvil_mine", json!([blocks])).await
    }

    pub(super) async fn set_code(&self, address: &str, code: &str) -> Result<(), String> {
        self.execute("anvil_setCode", json!([address, code])).await
    }

    pub(super) async fn set_balance(&self, address: Address, wei: U256) -> Result<(), String> {
        self.execute("anvil_setBalance", json!([address, wei]))
            .await
    }

    /// Makes a transaction without a key, in a block of its own.
    pub(super) async fn transact(
        &self,
        from: Option<&str>,
        to: &str,
        data: &str,
    ) -> Result<B256, String> {
        let from = from.map_or(json!(STRANGER), Value::from);
        let call = json!({ "from": from, "to": to, "data": data, "gas": "0x1000000" });
        let hash = self.call("eth_sendTransaction", json!([call])).await?;
        self.mine(1).await?;
        let receipt: Value = self
            .call("eth_getTransactionReceipt", json!([hash]))
            .await?;
        if receipt["status"] != "0x1" {
            return Err(format!("the case's own transaction to {to} failed"));
        }
        Ok(hash)
    }

    /// What would happen if a stranger made this call now.
    pub(super) async fn replay(&self, call: &Frame) -> Result<Frame, String> {
        let call = json!({ "from": STRANGER, "to": call.to, "data": call.input });
        let traced = json!([call, "latest", { "tracer": "callTracer" }]);
        self.call("debug_traceCall", traced).await
    }

    /// The transaction with its trace, or `None` if it is in no block.
    pub(super) async fn mined(&self, hash: B256) -> Result<Option<Mined>, String> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Transaction {
            from: Address,
            chain_id: Option<U64>,
            block_number: Option<U64>,
            authorization_list: Option<Vec<Authorization>>,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Authorization {
            chain_id: U256,
        }

        let found: Option<Transaction> =
            self.call("eth_getTransactionByHash", json!([hash])).await?;
        let Some(transaction) = found.filter(|it| it.block_number.is_some()) else {
            return Ok(None);
        };
        let authorizations = transaction.authorization_list.iter().flatten();
        let tracer = json!([hash, { "tracer": "callTracer" }]);
        Ok(Some(Mined {
            signer: transaction.from,
            block: transaction.block_number.unwrap_or_default().to(),
            chain_id: transaction.chain_id.map(|it| it.to()),
            authorized_chains: authorizations.map(|it| it.chain_id).collect(),
            trace: self.call("debug_traceTransaction", tracer).await?,
        }))
    }
}
