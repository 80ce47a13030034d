//! Plays a case of a Web3MCP host: publishes its manifest, plays its `before`, and then asks.

use std::collections::BTreeMap;

use alloy_primitives::{B256, U256, hex, keccak256};
use plan_conformance_adapter::request;
use plan_conformance_adapter::web3mcp::Connect;
use plan_conformance_cases::fixtures;
use plan_conformance_cases::profiles::web3mcp::Event;
use serde_json::json;

use super::questions::{self, NAME};
use crate::anvil::session::{ChainSession, address, number};
use crate::outcome::{Finding, Stop};
use crate::play::ask::{self, Question};
use crate::play::trial::Trial;

/// The one test chain on which stock clients know the address of ENS.
const SEPOLIA: u64 = 11_155_111;

pub(super) fn play(trial: &mut Trial<'_>, question: Question) -> Result<(), Stop> {
    let account = trial.account()?;
    trial.on_chain(SEPOLIA, &account, |trial, chain| {
        let mut player = HostPlayer {
            trial,
            chain,
            has_changed: true,
        };
        let end = player.play(&account.address, question);
        chain.close()?;
        end
    })
}

struct HostPlayer<'a, 'b, 'c> {
    trial: &'a mut Trial<'b>,
    chain: &'a mut ChainSession<'c>,
    /// Whether the chain has changed since the last request.
    has_changed: bool,
}

impl HostPlayer<'_, '_, '_> {
    fn play(&mut self, account: &str, question: Question) -> Result<(), Stop> {
        self.publish(NAME, None, None)?;
        let delegate = &fixtures()["delegate"].address;
        let connect = Connect::new(self.chain.url(), SEPOLIA.to_string(), account, delegate);
        self.ask_first(
            Question::new(request::web3mcp_connect(connect), &BTreeMap::new()),
            true,
        )?;
        for event in self
            .trial
            .staged
            .case
            .earlier_events(&self.trial.staged.bindings)?
        {
            self.event(event)?;
        }
        self.confirm_changes()?;
        ask::play(self.trial, question)
    }

    fn event(&mut self, event: Event) -> Result<(), Stop> {
        match &event {
            Event::Ask(ask) | Event::Try(ask) => {
                self.confirm_changes()?;
                let must_accept = matches!(event, Event::Ask(_));
                return self.ask_first(questions::of(self.trial, ask)?, must_accept);
            }
            Event::Publish { name, body, digest } => {
                self.publish(
                    name.as_deref().unwrap_or(NAME),
                    body.as_deref(),
                    digest.as_deref(),
                )?;
            }
            Event::PrimaryName {
                of,
                is,
                resolves_to,
            } => {
                let forward = address(resolves_to.as_ref().unwrap_or(of))?;
                self.call_ens("name", [&address(of)?[..], is.as_bytes(), &forward[..]])?;
            }
            Event::Code { at, is } => {
                let code = fixtures().get(is).map_or(is, |it| &it.code);
                self.chain.execute("anvil_setCode", json!([at, code]))?;
            }
            Event::Storage { at, slot, is } => {
                let (slot, value) = (number(slot)?, B256::from(number(is)?));
                self.chain
                    .execute("anvil_setStorageAt", json!([at, slot, value]))?;
            }
            Event::Transact { to, data } => self.chain.transact(None, to, data)?,
        }
        self.has_changed = true;
        Ok(())
    }

    /// Makes a request that the case builds on.
    fn ask_first(&mut self, question: Question, must_accept: bool) -> Result<(), Stop> {
        let expected = format!("first, `{}` accepted", question.request.op);
        let answer = self.trial.wallet.ask_for_json(question.request);
        let (reply, _) = answer.map_err(|it| it.instead_of(&expected))?;
        match reply.refusal().filter(|_| must_accept) {
            Some(refusal) => Err(Stop::Inconclusive(Finding::divergence(
                expected,
                format!("it was {refusal}"),
            ))),
            None => Ok(()),
        }
    }

    /// A host may read a little behind the latest block, to be safe from reorganizations.
    fn confirm_changes(&mut self) -> Result<(), String> {
        if std::mem::take(&mut self.has_changed) {
            self.chain.mine(2)?;
        }
        Ok(())
    }

    fn publish(
        &mut self,
        name: &str,
        body: Option<&str>,
        digest: Option<&str>,
    ) -> Result<(), Stop> {
        let manifest = self.trial.staged.body(body)?;
        let digits = hex::encode(keccak256(&manifest));
        let digest = digest.unwrap_or("0x<digest>").replace("<digest>", &digits);
        let digest = digest.replace("<DIGEST>", &digits.to_uppercase());
        Ok(self.call_ens("publish", [name.as_bytes(), &manifest, digest.as_bytes()])?)
    }

    /// Calls a setter of the ENS fixture. Each takes three byte strings.
    fn call_ens(&mut self, function: &str, arguments: [&[u8]; 3]) -> Result<(), String> {
        let word = |number: usize| U256::from(number).to_be_bytes::<32>();
        let mut data = keccak256(format!("{function}(bytes,bytes,bytes)"))[..4].to_vec();
        let mut tails = Vec::new();
        for argument in arguments {
            data.extend(word(3 * 32 + tails.len()));
            tails.extend([&word(argument.len()), argument].concat());
            tails.resize(tails.len().next_multiple_of(32), 0);
        }
        let data = hex::encode_prefixed([data, tails].concat());
        self.chain.transact(None, &fixtures()["ens"].address, &data)
    }
}
