//! The chain as one case has it: the suite's own steps, and what the wallet did at the node.

use std::sync::Arc;
use std::time::Duration;

use alloy_primitives::{Address, U64, U256};
use plan_conformance_adapter::Identity;
use plan_conformance_cases::feature::UNKNOWN_FATE;
use plan_conformance_cases::format::{NodeFault, PoolAction};
use serde_json::{Value, json};
use tokio::runtime::Handle;
use tokio::sync::oneshot;

use super::instance::{FUNDS, MAX_BLOCKS_IN_A_CASE};
use super::keys::KeyWatch;
use super::ledger::delegation;
use super::pool::{Pace, Pool};
use super::predeploy;
use super::relay::Relay;
use super::rpc::Rpc;
use crate::judge::chain::activity::{Activity, Fate, Frame, History, Seen};
use crate::judge::chain::permissions::Permissions;
use crate::judge::chain::signed::{Signed, Transaction};
use crate::outcome::{Stop, quote};

/// How often the node looks whether a wallet has waited long enough for a block.
const TICK: Duration = Duration::from_millis(50);

/// Every `Err` here is the suite's fault or the case's, and never the wallet's.
pub(crate) struct ChainSession<'a> {
    pub(crate) account: Address,
    pub(crate) history: History,
    pub(crate) permissions: Permissions,
    /// How many blocks reorganizations have taken away.
    pub(super) lost_blocks: u32,
    pub(super) rpc: &'a Rpc,
    pub(super) runtime: &'a Handle,
    relay: &'a Arc<Relay>,
    keys: &'a KeyWatch,
    url: String,
    blocks: u32,
    checkpoint: Option<Checkpoint>,
    /// The delegate of the last authorization that was seen.
    last_delegate: Option<Address>,
}

/// The chain at one block, to which a reorganization goes back.
struct Checkpoint {
    snapshot: Value,
    block: u64,
    journal_length: usize,
}

impl<'a> ChainSession<'a> {
    pub(super) fn new(
        relay: &'a Arc<Relay>,
        keys: &'a KeyWatch,
        url: String,
        runtime: &'a Handle,
    ) -> Self {
        Self {
            account: Address::ZERO,
            history: History::default(),
            permissions: Permissions::default(),
            lost_blocks: 0,
            rpc: &relay.rpc,
            runtime,
            relay,
            keys,
            url,
            blocks: 0,
            checkpoint: None,
            last_delegate: None,
        }
    }

    /// Sets the chain up for a wallet with this account.
    pub(super) fn open(&mut self, account: &str, key: &str, wallet: &Identity) -> Result<(), Stop> {
        self.runtime
            .block_on(predeploy::install(self.rpc, wallet))?;
        self.account = self.add_account(account, key)?;
        self.permissions = Permissions::new(
            self.account,
            predeploy::delegates(wallet),
            wallet.has_feature(UNKNOWN_FATE.name),
        );
        Ok(self.runtime.block_on(async {
            // A revert leaves the base fee where the last case drove it.
            let gwei = json!(["0x3b9aca00"]);
            self.rpc
                .execute("anvil_setNextBlockBaseFeePerGas", gwei)
                .await?;
            self.rpc.mine(1).await
        })?)
    }

    /// Funds an account, and watches its key from now on. It takes no block.
    pub(crate) fn add_account(&self, account: &str, key: &str) -> Result<Address, String> {
        let account = address(account)?;
        self.relay.accounts.lock().push(account);
        self.keys.add(account, key.parse().ok(), &self.relay.inbox);
        self.runtime
            .block_on(self.rpc.set_balance(account, U256::from(FUNDS)))?;
        Ok(account)
    }

    pub(crate) fn url(&self) -> &str {
        &self.url
    }

    /// Takes out of a finding what differs from run to run, and adds what the node refused.
    pub(super) fn explain(&self, observed: &str) -> String {
        let authority = self.url().split('/').nth(2).unwrap_or(self.url());
        let observed = (observed.replace(self.url(), "<node>")).replace(authority, "<node>");
        // A wallet that went on to another request has a fallback, and failed for another reason.
        match &*self.relay.last_refused.lock() {
            Some(method) => format!(
                "{observed} (its last request to the node was {}, which the node does not offer)",
                quote(method)
            ),
            None => observed,
        }
    }

    /// Changes the state by one of anvil's own methods. Like every change of state it gets a
    /// block, since a wallet may cache by block number.
    pub(crate) fn execute(&mut self, method: &str, params: Value) -> Result<(), String> {
        self.runtime.block_on(self.rpc.execute(method, params))?;
        self.mine(1)
    }

    pub(crate) fn transact(
        &mut self,
        from: Option<&str>,
        to: &str,
        data: &str,
    ) -> Result<(), String> {
        self.count_blocks(1)?;
        self.with_pool(async |pool| {
            pool.around(self.rpc.transact(from, to, data))
                .await
                .map(drop)
        })
    }

    pub(crate) fn mine(&mut self, blocks: u32) -> Result<(), String> {
        self.count_blocks(blocks)?;
        self.with_pool(async |pool| pool.around(self.rpc.mine(blocks)).await)
    }

    /// Mines what waits in a pool that is held, and goes on holding it.
    pub(crate) fn mine_pool(&self) -> Result<(), String> {
        self.with_pool(async |pool| pool.mine().await)
    }

    pub(crate) fn set_balance(&mut self, wei: &str) -> Result<(), String> {
        self.execute("anvil_setBalance", json!([self.account, number(wei)?]))
    }

    pub(crate) fn delegate(&mut self, to: &str) -> Result<(), String> {
        self.execute(
            "anvil_setCode",
            json!([self.account, delegation(address(to)?)]),
        )
    }

    /// Gives the account its ether back, and clears any delegation but to these. It takes no block.
    pub(crate) fn restore_account(&self, delegates: &[Address]) -> Result<(), String> {
        let (funds, code) = (U256::from(FUNDS), self.code(self.account)?.to_string());
        if self.balance()? < funds - funds / U256::from(100) {
            (self.runtime).block_on(self.rpc.set_balance(self.account, funds))?;
        }
        if code != "0x" && delegates.iter().all(|&it| delegation(it) != code) {
            (self.runtime).block_on(self.rpc.set_code(&self.account.to_string(), "0x"))?;
        }
        Ok(())
    }

    /// Puts the same code at each of these addresses, in one block.
    pub(crate) fn set_code(&mut self, addresses: &[Address], code: &str) -> Result<(), String> {
        for address in addresses {
            self.runtime
                .block_on(self.rpc.set_code(&address.to_string(), code))?;
        }
        self.mine(1)
    }

    /// A silent node closes the connection after `silence`.
    pub(crate) fn set_faults(&self, faults: &[NodeFault], silence: Duration) {
        let mut state = self.runtime.block_on(self.relay.state.lock());
        state.faults.set(faults);
        state.faults.silence = silence;
        match (state.pool.pace, faults.contains(&NodeFault::SlowBlocks)) {
            (Pace::Held(_), _) => {}
            (_, true) => state.pool.pace = Pace::Slow,
            (_, false) => state.pool.pace = Pace::AtOnce,
        }
    }

    /// A pool that is stalled mines for a wallet that has waited for `silence`.
    pub(crate) fn act_on_pool(
        &mut self,
        action: PoolAction,
        silence: Duration,
    ) -> Result<(), String> {
        self.count_blocks(1)?;
        self.with_pool(async |pool| match action {
            PoolAction::Hold | PoolAction::Stall => {
                pool.pace = Pace::Held((action == PoolAction::Stall).then_some(silence));
                Ok(())
            }
            PoolAction::Mine => pool.release().await,
            PoolAction::Drop => pool.drop_all().await,
        })
    }

    pub(crate) fn checkpoint(&mut self) -> Result<(), String> {
        self.checkpoint = Some(Checkpoint {
            snapshot: self
                .runtime
                .block_on(self.rpc.call("evm_snapshot", json!([])))?,
            block: self.latest_block()?,
            journal_length: self.relay.journal.lock().len(),
        });
        Ok(())
    }

    pub(crate) fn reorganize(&mut self) -> Result<(), String> {
        let checkpoint = self
            .checkpoint
            .take()
            .ok_or("`reorganize` needs a `checkpoint` before it")?;
        let lost = self.latest_block()?.saturating_sub(checkpoint.block);
        self.lost_blocks = self
            .lost_blocks
            .saturating_add(lost.try_into().unwrap_or(u32::MAX));
        self.with_pool(async |pool| {
            pool.lose_blocks_after(checkpoint.block).await?;
            pool.around(async {
                self.relay
                    .journal
                    .lock()
                    .truncate(checkpoint.journal_length);
                let is_done: bool = self
                    .rpc
                    .call("evm_revert", json!([checkpoint.snapshot]))
                    .await?;
                is_done
                    .then_some(())
                    .ok_or("anvil could not go back to the checkpoint".into())
            })
            .await
        })
    }

    /// Runs one request to the wallet, during which a wallet that waits for a block gets one.
    pub(crate) fn while_wallet_works<T>(&self, request: impl FnOnce() -> T) -> Result<T, String> {
        let pace = self.with_pool(async |pool| {
            pool.restart_wait();
            Ok(pool.pace)
        })?;
        if pace == Pace::AtOnce {
            return Ok(request());
        }
        let (relay, (working, mut answered)) = (Arc::clone(self.relay), oneshot::channel::<()>());
        let miner = self.runtime.spawn(async move {
            while tokio::time::timeout(TICK, &mut answered).await.is_err() {
                relay.state.lock().await.pool.mine_if_awaited(0).await?;
            }
            Ok::<_, String>(())
        });
        let answer = request();
        drop(working);
        self.runtime
            .block_on(miner)
            .map_err(|it| it.to_string())??;
        Ok(answer)
    }

    /// What the wallet did since the last call. It also brings `history` up to date.
    pub(crate) fn activity(&mut self) -> Result<Activity, String> {
        let (relay, runtime) = (self.relay, self.runtime);
        runtime.block_on(async {
            let mut state = relay.state.lock().await;
            if state.pool.pace == Pace::Slow {
                state.pool.mine().await?;
            }
            let notes = relay.take_notes(&mut state);
            notes.error.map_or(Ok(()), Err)?;
            self.update_history(&notes.activity, &state.pool).await?;
            Ok(notes.activity)
        })
    }

    /// The same, for the last time: the pool is mined, and no transaction gets through after this.
    pub(crate) fn close(&mut self) -> Result<Activity, String> {
        self.runtime.block_on(self.relay.end());
        self.activity()
    }

    async fn update_history(&mut self, activity: &Activity, pool: &Pool) -> Result<(), String> {
        for (signed, _) in &activity.sightings {
            if let Signed::Transaction(transaction) = signed {
                let trace = match pool.fate(transaction.hash) {
                    (_, Some(trace)) => Arc::clone(trace),
                    (_, None) => self.dry_run(transaction).await?.into(),
                };
                let (hash, transaction, fate) =
                    (transaction.hash, Arc::clone(transaction), Fate::Outside);
                (self.history.transactions).insert(
                    hash,
                    Seen {
                        transaction,
                        fate,
                        trace,
                    },
                );
            }
        }
        let mut needs_nonce = !activity.sightings.is_empty();
        for (&hash, seen) in &mut self.history.transactions {
            let (fate, trace) = pool.fate(hash);
            seen.fate = fate;
            seen.trace = Arc::clone(trace.unwrap_or(&seen.trace));
            needs_nonce |= !fate.is_mined();
        }
        if needs_nonce {
            let nonce: U64 = self
                .rpc
                .call("eth_getTransactionCount", json!([self.account, "latest"]))
                .await?;
            self.history.next_nonce = nonce.to();
        }
        Ok(())
    }

    /// A transaction that is not mined may count on the delegation of an earlier one that is not either.
    async fn dry_run(&mut self, transaction: &Transaction) -> Result<Frame, String> {
        let own = transaction.authorizations.last().map(|it| it.delegate);
        self.last_delegate = own.or(self.last_delegate);
        self.rpc.dry_run(transaction, self.last_delegate).await
    }

    fn with_pool<T>(
        &self,
        act: impl AsyncFnOnce(&mut Pool) -> Result<T, String>,
    ) -> Result<T, String> {
        (self.runtime).block_on(async { act(&mut self.relay.state.lock().await.pool).await })
    }

    fn latest_block(&self) -> Result<u64, String> {
        let number: U64 = self
            .runtime
            .block_on(self.rpc.call("eth_blockNumber", json!([])))?;
        Ok(number.to())
    }

    fn count_blocks(&mut self, blocks: u32) -> Result<(), String> {
        self.blocks = self.blocks.saturating_add(blocks);
        if self.blocks > MAX_BLOCKS_IN_A_CASE {
            return Err(format!(
                "a case may mine at most {MAX_BLOCKS_IN_A_CASE} blocks"
            ));
        }
        Ok(())
    }
}

pub(crate) fn number(text: &str) -> Result<U256, String> {
    text.parse()
        .map_err(|_| format!("{text:?} is not a number below 2^256"))
}

pub(crate) fn address(text: &str) -> Result<Address, String> {
    text.parse()
        .map_err(|_| format!("{text:?} is not an address"))
}
