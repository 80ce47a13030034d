//! What the suite itself does on the chain, and reads from it.

use alloy_primitives::{Address, B256, U64, U256, address};
use serde::Deserialize;
use serde_json::{Value, json};

use super::rpc::Rpc;
use crate::judge::chain::activity::Frame;
use crate::judge::chain::signed::Transaction;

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
        // The owner's own transaction must also work once a wallet has spent most of the ether.
        let gas = if data == "0x" { "0x40000" } else { "0x1000000" };
        // anvil would copy the tip of a wallet that overpays, which the caller may not afford.
        let latest: Value = self
            .call("eth_getBlockByNumber", json!(["latest", false]))
            .await?;
        let base_fee = latest["baseFeePerGas"]
            .as_str()
            .and_then(|it| it.parse::<U256>().ok());
        let fee = base_fee.unwrap_or_default().saturating_mul(U256::from(2));
        let call = json!({
            "from": from, "to": to, "data": data, "gas": gas, "maxFeePerGas": fee, "maxPriorityFeePerGas": "0x0",
        });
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

    /// The transaction's block and trace, or `None` if it is in no block.
    pub(super) async fn mined(&self, hash: B256) -> Result<Option<(u64, Frame)>, String> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Receipt {
            block_number: U64,
        }

        let found: Option<Receipt> = self
            .call("eth_getTransactionReceipt", json!([hash]))
            .await?;
        let Some(receipt) = found else {
            return Ok(None);
        };
        let tracer = json!([hash, { "tracer": "callTracer" }]);
        let trace = self.call("debug_traceTransaction", tracer).await?;
        Ok(Some((receipt.block_number.to(), trace)))
    }

    /// What a transaction would do now, given gas and ether enough, and `delegate` as its signer's code.
    pub(super) async fn dry_run(
        &self,
        transaction: &Transaction,
        delegate: Option<Address>,
    ) -> Result<Frame, String> {
        let Transaction {
            signer,
            to,
            value,
            input,
            ..
        } = transaction;
        let mut account = json!({ "balance": U256::MAX });
        if let Some(delegate) = delegate {
            account["code"] = delegation(delegate).into();
        }
        let call = json!({ "from": signer, "to": to, "value": value, "input": input });
        let options =
            json!({ "tracer": "callTracer", "stateOverrides": { signer.to_string(): account } });
        let trace = self
            .ask("debug_traceCall", &json!([call, "latest", options]))
            .await?;
        let trace = trace.ok().and_then(|it| serde_json::from_value(it).ok());
        Ok(trace.unwrap_or_else(|| Frame::of(transaction)))
    }
}

/// The code of an account that has delegated to this address, by EIP-7702.
pub(super) fn delegation(delegate: Address) -> String {
    match delegate {
        Address::ZERO => "0x".into(),
        _ => format!("0xef0100{delegate:x}"),
    }
}
