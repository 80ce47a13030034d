//! One anvil, which serves one case after another.

use std::path::Path;
use std::thread;
use std::time::Duration;

use alloy_primitives::{Address, U64, U256};
use plan_conformance_cases::fixtures;
use serde_json::{Value, json};

use super::launch::{self, KEPT_STATES};
use super::ledger::STRANGER;
use super::rpc::Rpc;
use crate::process::ProcessGroup;

pub(super) const MAX_BLOCKS_IN_A_CASE: u32 = 1000;

/// The latest block when a case starts.
const FIRST_BLOCK: u32 = 10;

pub(super) const FUNDS: u128 = 100_000_000_000_000_000_000;

pub(super) struct Instance {
    pub(super) rpc: Rpc,
    pub(super) chain_id: u64,
    /// The chain one block before a case starts.
    snapshot: Value,
    /// How many blocks it has ever mined.
    blocks: u32,
    anvil: ProcessGroup,
}

impl Instance {
    pub(super) async fn start(program: &Path, chain_id: u64) -> Result<Self, String> {
        let (anvil, port) = tokio::task::block_in_place(|| launch::start(program, chain_id))?;
        let mut node = Self {
            rpc: Rpc::new(port),
            chain_id,
            snapshot: Value::Null,
            blocks: FIRST_BLOCK,
            anvil,
        };
        match node.set_up().await {
            Ok(()) => Ok(node),
            Err(cause) => Err(node.kill(&cause)),
        }
    }

    /// Undoes a case. This also shows that anvil lived through it.
    pub(super) async fn reset(&mut self) -> Result<(), String> {
        let latest: U64 = self.rpc.call("eth_blockNumber", json!([])).await?;
        let mined = latest
            .saturating_to::<u32>()
            .saturating_sub(FIRST_BLOCK - 1);
        self.blocks = self.blocks.saturating_add(mined);
        self.rpc
            .execute("anvil_dropAllTransactions", json!([]))
            .await?;
        if !self.rpc.call("evm_revert", json!([self.snapshot])).await? {
            return Err("anvil could not revert to its snapshot".into());
        }
        self.snapshot = self.rpc.call("evm_snapshot", json!([])).await?;
        Ok(())
    }

    /// Counts blocks that a reorganization took away, whose states anvil still holds.
    pub(super) fn count_lost_blocks(&mut self, blocks: u32) {
        self.blocks = self.blocks.saturating_add(blocks);
    }

    /// Whether a further case could push the first blocks' states out of anvil's history.
    pub(super) fn needs_restart(&self) -> bool {
        self.blocks >= KEPT_STATES - MAX_BLOCKS_IN_A_CASE - 100
    }

    /// Ends an anvil that may hang, and adds to `cause` what is known of its end.
    pub(super) fn kill(mut self, cause: &str) -> String {
        // A process that dies closes its sockets a moment before it has a status.
        for _ in 0..25 {
            if let Ok(Some(status)) = self.anvil.process.try_wait() {
                return format!("anvil died ({status})");
            }
            thread::sleep(Duration::from_millis(20));
        }
        cause.to_owned()
    }

    async fn set_up(&mut self) -> Result<(), String> {
        self.rpc
            .execute("anvil_setLoggingEnabled", json!([false]))
            .await?;
        for fixture in fixtures().values() {
            self.rpc.set_code(&fixture.address, &fixture.code).await?;
        }
        self.rpc.set_balance(STRANGER, U256::from(FUNDS)).await?;
        self.rpc.mine(FIRST_BLOCK - 1).await?;
        self.snapshot = self.rpc.call("evm_snapshot", json!([])).await?;
        self.probe().await?;
        self.reset().await
    }

    /// Tries what the cases rely on, so that a wallet is never blamed for what anvil lacks.
    async fn probe(&self) -> Result<(), String> {
        let rpc = &self.rpc;
        let require = |holds: bool, flaw: &str| holds.then_some(()).ok_or(format!("anvil {flaw}"));
        let mirror = &fixtures()["mirror"].address;
        let chain: U64 = rpc.call("eth_chainId", json!([])).await?;
        require(chain == self.chain_id, "serves another chain")?;

        rpc.mine(1).await?;
        let block_number = json!({ "to": mirror, "data": "0x57e871e7" });
        for (tag, number) in [
            ("earliest", 0),
            ("finalized", 6),
            ("safe", 8),
            ("latest", 10),
        ] {
            let found: U256 = rpc.call("eth_call", json!([block_number, tag])).await?;
            require(found == number, &format!("has another `{tag}` block"))?;
        }

        // Wallets simulate a batch on an account whose code they override with a delegation.
        let delegated = Address::repeat_byte(0x77).to_string();
        let designator = format!("0xef0100{}", &mirror[2..]);
        let blocks = json!([{ "blockStateCalls": [{
            "stateOverrides": { &delegated: { "code": designator } },
            "calls": [{ "from": STRANGER, "to": delegated, "data": block_number["data"] }],
        }]}]);
        let simulated: Value = rpc.call("eth_simulateV1", blocks).await?;
        let returned = simulated[0]["calls"][0]["returnData"].as_str();
        require(
            returned.is_some_and(|it| it.len() == 66),
            "cannot simulate EIP-7702",
        )?;

        // Before Prague a node turns this down, whoever the made-up signature stands for.
        let authorization = json!({
            "chainId": "0x0", "address": mirror, "nonce": "0x0", "yParity": "0x0", "r": "0x1", "s": "0x1",
        });
        let delegating = json!({
            "from": STRANGER, "to": STRANGER, "gas": "0x100000", "authorizationList": [authorization],
        });
        rpc.execute("eth_sendTransaction", json!([delegating]))
            .await?;

        let recorder = &fixtures()["recorder"].address;
        let mined = rpc
            .mined(rpc.transact(None, recorder, "0x01").await?)
            .await?;
        require(
            mined.is_some_and(|it| it.1.input[..] == [1]),
            "cannot trace calls",
        )
    }
}
