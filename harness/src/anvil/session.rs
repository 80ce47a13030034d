//! The chain as one case has it: the suite's own steps, and what the wallet did at the node.

use std::collections::BTreeSet;

use alloy_primitives::{Address, U256};
use plan_conformance_adapter::Predeploy;
use plan_conformance_cases::format::NodeFault;
use serde_json::{Value, json};
use tokio::runtime::Handle;

use super::instance::{FUNDS, MAX_BLOCKS_IN_A_CASE};
use super::relay::{Notes, Relay};
use super::rpc::{self, Rpc};
use crate::judge::chain::activity::{Activity, Broadcast, Fate, Frame};
use crate::outcome::quote;

/// Every `Err` here is the suite's fault or the case's, and never the wallet's.
pub(crate) struct ChainSession<'a> {
    pub(crate) account: Address,
    /// The methods that the wallet called, and that no public node offers.
    refused_methods: BTreeSet<String>,
    rpc: &'a Rpc,
    runtime: &'a Handle,
    relay: &'a Relay,
    url: String,
    blocks: u32,
}

impl<'a> ChainSession<'a> {
    /// Sets the chain up for the case of `relay`, which the wallet reaches at `url`.
    pub(super) fn open(
        relay: &'a Relay,
        url: String,
        runtime: &'a Handle,
        predeploys: &[Predeploy],
    ) -> Result<Self, String> {
        let (account, rpc) = (relay.account, &relay.rpc);
        runtime.block_on(async {
            for Predeploy { address, code, .. } in predeploys {
                rpc.set_code(address, code).await?;
            }
            rpc.set_balance(account, U256::from(FUNDS)).await?;
            // A revert leaves the base fee where the last case drove it.
            let gwei = json!(["0x3b9aca00"]);
            rpc.execute("anvil_setNextBlockBaseFeePerGas", gwei).await?;
            rpc.mine(1).await
        })?;
        Ok(Self {
            account,
            refused_methods: BTreeSet::new(),
            rpc,
            runtime,
            relay,
            url,
            blocks: 0,
        })
    }

    pub(crate) fn url(&self) -> &str {
        &self.url
    }

    /// Takes out of a finding what differs from run to run, and adds what the node refused.
    pub(super) fn explain(&self, observed: &str) -> String {
        let authority = self.url().split('/').nth(2).unwrap_or(self.url());
        let observed = (observed.replace(self.url(), "<node>")).replace(authority, "<node>");
        match self.refused_methods.first() {
            Some(method) => format!(
                "{observed} (the node refused its call of {})",
                quote(method)
            ),
            None => observed,
        }
    }

    /// Changes the state by one of anvil's own methods. It takes one block.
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
        self.runtime
            .block_on(self.rpc.transact(from, to, data))
            .map(drop)
    }

    pub(crate) fn mine(&mut self, blocks: u32) -> Result<(), String> {
        self.count_blocks(blocks)?;
        self.runtime.block_on(self.rpc.mine(blocks))
    }

    /// Like every change of state it gets a block, since a wallet may cache by block number.
    pub(crate) fn set_balance(&mut self, wei: &str) -> Result<(), String> {
        self.runtime
            .block_on(self.rpc.set_balance(self.account, number(wei)?))?;
        self.mine(1)
    }

    pub(crate) fn delegate(&mut self, to: &str) -> Result<(), String> {
        let code = match address(to)? {
            Address::ZERO => "0x".into(),
            to => format!("0xef0100{to:x}"),
        };
        self.runtime
            .block_on(self.rpc.set_code(&self.account.to_string(), &code))?;
        self.mine(1)
    }

    pub(crate) fn set_fault(&self, fault: &NodeFault) {
        self.runtime.block_on(self.relay.set_fault(fault.clone()));
    }

    /// The one number that a call returns.
    pub(crate) fn view(&self, to: &str, data: &str) -> Result<U256, String> {
        let call = json!([{ "to": to, "data": data }, "latest"]);
        let reply = self.runtime.block_on(self.rpc.ask("eth_call", &call))?;
        let returned = reply.map_err(|it| format!("the call failed: {}", rpc::message(&it)))?;
        let word = returned.as_str().filter(|it| it.len() == 66);
        number(word.ok_or("the call does not return one word")?)
    }

    /// The traces of a stranger who repeats those of these transactions that call the account.
    pub(crate) fn replays(&self, broadcasts: &[Broadcast]) -> Result<Vec<Frame>, String> {
        (broadcasts.iter().filter_map(Broadcast::mined))
            .filter(|it| it.trace.to == Some(self.account))
            .map(|it| self.runtime.block_on(self.rpc.replay(&it.trace)))
            .collect()
    }

    /// What the wallet did since the last call.
    pub(crate) fn activity(&mut self) -> Result<Activity, String> {
        self.add_traces(self.runtime.block_on(self.relay.take_notes()))
    }

    /// The same, for the last time: no transaction gets through after this.
    pub(crate) fn close(&mut self) -> Result<Activity, String> {
        self.runtime.block_on(self.relay.end());
        self.activity()
    }

    fn add_traces(&mut self, notes: Notes) -> Result<Activity, String> {
        notes.error.map_or(Ok(()), Err)?;
        self.refused_methods.extend(notes.refused);
        let mut activity = notes.activity;
        for broadcast in activity
            .broadcasts
            .iter_mut()
            .filter(|it| it.rejection().is_none())
        {
            if let Some(mined) = self.runtime.block_on(self.rpc.mined(broadcast.hash))? {
                broadcast.fate = Fate::Mined(Box::new(mined));
            }
        }
        Ok(activity)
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
