//! The wallet's transactions at the node: which it takes, when it mines them, and their fates.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use alloy_primitives::{B256, U64};
use serde_json::json;

use super::admission::Standing;
use super::rpc::{self, Rpc};
use crate::judge::chain::activity::{Fate, Frame, Reception};
use crate::judge::chain::signed::Transaction;

/// When the node mines a transaction that it has taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Pace {
    /// Before it answers, which leaves nothing to poll for, and no race.
    AtOnce,
    /// At the first request for a receipt, and at the latest when the wallet answers the suite.
    Slow,
    /// When the case says so. A wallet that keeps waiting gets its block too, so that it never hangs:
    /// soon, or only after this time.
    Held(Option<Duration>),
}

pub(super) struct Pool {
    rpc: Rpc,
    chain_id: u64,
    pub(super) pace: Pace,
    /// Those in anvil's pool, in the order in which they came.
    waiting: Vec<Arc<Transaction>>,
    /// Those that a fault keeps on their way to the node.
    pub(super) delayed: Vec<Arc<Transaction>>,
    /// The block of each, with its trace. anvil keeps only the latest traces.
    mined: HashMap<B256, (u64, Arc<Frame>)>,
    evicted: HashSet<B256>,
    /// Since when the wallet may have been waiting for a block, and how often it has asked.
    wait: (Instant, u32),
}

impl Pace {
    /// After how long, or after how many requests for a receipt, a waiting wallet gets a block.
    fn patience(self) -> (Duration, u32) {
        match self {
            Self::AtOnce => (Duration::MAX, u32::MAX),
            Self::Slow => (Duration::from_millis(500), 1),
            Self::Held(None) => (Duration::from_secs(2), 24),
            Self::Held(Some(time)) => (time, u32::MAX),
        }
    }
}

impl Pool {
    pub(super) fn new(rpc: Rpc, chain_id: u64) -> Self {
        Self {
            rpc,
            chain_id,
            pace: Pace::AtOnce,
            waiting: Vec::new(),
            delayed: Vec::new(),
            mined: HashMap::new(),
            evicted: HashSet::new(),
            wait: (Instant::now(), 0),
        }
    }

    /// The transaction's fate, and its trace if it is mined.
    pub(super) fn fate(&self, hash: B256) -> (Fate, Option<&Arc<Frame>>) {
        let fate = match self.mined.get(&hash) {
            Some((block, trace)) => return (Fate::Mined(*block), Some(trace)),
            None if self.evicted.contains(&hash) => Fate::Evicted,
            None if self.waiting.iter().all(|it| it.hash != hash) => Fate::Outside,
            None if matches!(self.pace, Pace::Held(_)) => Fate::Pooled,
            None => Fate::Stuck,
        };
        (fate, None)
    }

    pub(super) fn has(&self, hash: B256) -> bool {
        !matches!(self.fate(hash).0, Fate::Outside | Fate::Evicted)
    }

    /// Takes a transaction if a real node would.
    pub(super) async fn offer(&mut self, new: &Arc<Transaction>) -> Result<Reception, String> {
        // The same bytes again are a retry, and can never run twice.
        if self.has(new.hash) {
            return Ok(Reception::Known);
        }
        let standing = Standing::of(new, self.chain_id, &self.rpc).await?;
        if let Some(cause) = standing.objection(new, &self.waiting) {
            return Ok(Reception::Rejected(cause));
        }
        let is_replaced = |it: &Arc<Transaction>| (it.signer, it.nonce) == (new.signer, new.nonce);
        if self.waiting.iter().any(is_replaced) {
            self.set_aside().await?;
            self.waiting.retain(|it| !is_replaced(it));
            self.put_back().await?;
        }
        if let Err(cause) = self.hand_to_anvil(new).await? {
            return Ok(Reception::Rejected(cause));
        }
        if self.waiting.is_empty() {
            self.restart_wait();
        }
        self.evicted.remove(&new.hash);
        self.waiting.push(Arc::clone(new));
        if self.pace == Pace::AtOnce {
            self.mine().await?;
        }
        Ok(Reception::Taken)
    }

    /// Mines one block, if any transaction waits.
    pub(super) async fn mine(&mut self) -> Result<(), String> {
        if self.waiting.is_empty() {
            return Ok(());
        }
        self.rpc.mine(1).await?;
        for transaction in std::mem::take(&mut self.waiting) {
            match self.rpc.mined(transaction.hash).await? {
                Some((block, trace)) => {
                    _ = self.mined.insert(transaction.hash, (block, trace.into()))
                }
                None => self.waiting.push(transaction),
            }
        }
        self.restart_wait();
        Ok(())
    }

    /// Mines all that waits or is on its way, and each later transaction at once.
    pub(super) async fn release(&mut self) -> Result<(), String> {
        for transaction in std::mem::take(&mut self.delayed) {
            // It would replace one that the wallet has called sent, which is not the wallet's doing.
            if self.waiting.iter().all(|it| it.nonce != transaction.nonce) {
                self.offer(&transaction).await?;
            }
        }
        if std::mem::replace(&mut self.pace, Pace::AtOnce) != Pace::AtOnce {
            self.mine().await?;
        }
        Ok(())
    }

    /// Forgets all that waits or is on its way, and mines each later transaction at once.
    pub(super) async fn drop_all(&mut self) -> Result<(), String> {
        self.set_aside().await?;
        self.evicted
            .extend(self.waiting.drain(..).map(|it| it.hash));
        (self.pace, self.delayed) = (Pace::AtOnce, Vec::new());
        Ok(())
    }

    /// Notes that the chain is about to lose the blocks after this one. A transaction that was
    /// signed to follow theirs is lost too. One behind a gap of the wallet's own making stays.
    pub(super) async fn lose_blocks_after(&mut self, last: u64) -> Result<(), String> {
        let lost = Vec::from_iter(self.mined.extract_if(|_, mined| mined.0 > last));
        self.evicted.extend(lost.iter().map(|it| it.0));
        let Some(first) = self.waiting.first().filter(|_| !lost.is_empty()) else {
            return Ok(());
        };
        let account = json!([first.signer, "latest"]);
        let mut due: u64 = (self
            .rpc
            .call::<U64>("eth_getTransactionCount", account)
            .await?)
            .to();
        self.set_aside().await?;
        while let Some(at) = self.waiting.iter().position(|it| it.nonce == due) {
            let next = self.waiting.remove(at);
            due += 1 + next.authorizations.len() as u64;
            self.evicted.insert(next.hash);
        }
        self.put_back().await
    }

    pub(super) fn restart_wait(&mut self) {
        self.wait = (Instant::now(), 0);
    }

    /// Mines a block for a wallet that has waited long enough. `polls` adds requests for a receipt.
    pub(super) async fn mine_if_awaited(&mut self, polls: u32) -> Result<(), String> {
        self.wait.1 = self.wait.1.saturating_add(polls);
        let (time, polls) = self.pace.patience();
        if self.wait.0.elapsed() >= time || self.wait.1 >= polls {
            self.mine().await?;
        }
        Ok(())
    }

    /// Lets the suite change the chain, with the waiting transactions kept out of its blocks.
    pub(super) async fn around<T>(
        &mut self,
        change: impl Future<Output = Result<T, String>>,
    ) -> Result<T, String> {
        self.set_aside().await?;
        let result = change.await?;
        self.put_back().await.map(|()| result)
    }

    async fn set_aside(&self) -> Result<(), String> {
        match self.waiting.is_empty() {
            true => Ok(()),
            false => {
                self.rpc
                    .execute("anvil_dropAllTransactions", json!([]))
                    .await
            }
        }
    }

    /// One whose nonce the suite has used meanwhile is lost.
    async fn put_back(&mut self) -> Result<(), String> {
        for transaction in std::mem::take(&mut self.waiting) {
            match self.hand_to_anvil(&transaction).await? {
                Ok(()) => self.waiting.push(transaction),
                Err(_) => _ = self.evicted.insert(transaction.hash),
            }
        }
        Ok(())
    }

    async fn hand_to_anvil(&self, transaction: &Transaction) -> Result<Result<(), String>, String> {
        let response = (self
            .rpc
            .ask("eth_sendRawTransaction", &json!([transaction.raw])))
        .await?;
        Ok(response.map(drop).map_err(|it| rpc::message(&it).into()))
    }
}
