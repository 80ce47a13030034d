//! Plays a case of a Web3MCP host: publishes its manifest, and lets its past happen.

use alloy_primitives::{Address, B256, U256, hex, keccak256};
use plan_conformance_cases::fixtures;
use plan_conformance_cases::format::{Ask, Event, Operation};
use serde_json::json;

use crate::anvil::Chains;
use crate::anvil::session::{Staging, number};
use crate::env::staged::Trial;
use crate::outcome::{Finding, Halt, Observation};
use crate::play::siblings::{Demands, name, request};
use crate::wallet::client::{Mishap, Reply};

/// The one test chain on which stock clients know the address of ENS.
const SEPOLIA: u64 = 11_155_111;
const NAME: &str = "vault.demo.eth";

pub(crate) fn play(chains: &Chains, trial: &mut Trial<'_>, ask: &Ask) -> Result<Observation, Halt> {
    let account = address(trial.bindings.get("sender").unwrap_or_default()).map_err(Halt::Ours)?;
    let played = chains.lease(SEPOLIA, |node| {
        let chain = Staging::open(node, &chains.runtime, account, &[])?;
        let is_settled = false;
        match (Player {
            trial,
            chain,
            is_settled,
        })
        .play(ask)
        {
            Err(Halt::Ours(cause)) => Err(cause),
            other => Ok(other),
        }
    });
    played.map_err(Halt::Ours)?
}

struct Player<'a, 'b> {
    trial: &'a mut Trial<'b>,
    chain: Staging<'a>,
    /// Whether blocks have passed since the last change.
    is_settled: bool,
}

impl Player<'_, '_> {
    fn play(mut self, ask: &Ask) -> Result<Observation, Halt> {
        let mut observation = self.observe(ask);
        self.chain.close().map_err(Halt::Ours)?;
        if let Ok(Observation {
            finding: Some(finding),
            ..
        })
        | Err(Halt::Inconclusive(finding)) = &mut observation
        {
            finding.observed = self.chain.explain(&finding.observed);
        }
        observation
    }

    fn observe(&mut self, ask: &Ask) -> Result<Observation, Halt> {
        self.publish(NAME, None, None).map_err(Halt::Ours)?;
        let connection = json!({
            "rpc_url": self.chain.url(),
            "chain_id": SEPOLIA.to_string(),
            "account": format!("{:#x}", self.chain.account),
            "batch_delegate": fixtures()["delegate"].address,
        });
        let connected = self.trial.wallet.ask("web3mcp_connect", connection);
        if let Some(broken) = earlier("web3mcp_connect", connected, true)? {
            return Ok(broken);
        }
        for event in self.trial.case.before(&self.trial.bindings)? {
            let (Event::Ask(ask) | Event::Try(ask)) = &event else {
                self.change(event).map_err(Halt::Ours)?;
                continue;
            };
            let is_needed = matches!(event, Event::Ask(_));
            if let Some(broken) = earlier(&name(ask.op), self.ask(ask)?, is_needed)? {
                return Ok(broken);
            }
        }
        let answer = self.ask(ask)?;
        Demands::of(self.trial)?.judge(ask, &answer, Vec::new())
    }

    fn ask(&mut self, ask: &Ask) -> Result<Result<Reply, Mishap>, Halt> {
        if !std::mem::replace(&mut self.is_settled, true) {
            // A host may read a little behind the head, to be safe from reorganizations.
            self.chain.mine(2).map_err(Halt::Ours)?;
        }
        let fields = match ask.op {
            Operation::Web3mcpDiscover => json!({ "name": NAME }),
            Operation::Web3mcpRead | Operation::Web3mcpPrepare => {
                json!({ "name": NAME, "args": {} })
            }
            _ => json!({}),
        };
        Ok(request(self.trial, ask, fields))
    }

    fn change(&mut self, event: Event) -> Result<(), String> {
        self.is_settled = false;
        match event {
            Event::Publish { name, body, digest } => {
                self.publish(name.as_deref().unwrap_or(NAME), body.as_deref(), digest)
            }
            Event::PrimaryName {
                of,
                is,
                resolves_to,
            } => {
                let forward = address(resolves_to.as_ref().unwrap_or(&of))?;
                self.tell_ens("name", [&address(&of)?[..], is.as_bytes(), &forward[..]])
            }
            Event::Code { at, is } => {
                let code = fixtures().get(&is).map_or(&is, |it| &it.code);
                self.chain.order("anvil_setCode", json!([at, code]))
            }
            Event::Storage { at, slot, is } => {
                let (slot, value) = (number(&slot)?, B256::from(number(&is)?));
                self.chain
                    .order("anvil_setStorageAt", json!([at, slot, value]))
            }
            Event::Transact { to, data } => self.chain.transact(None, &to, &data),
            Event::Ask(_) | Event::Try(_) => Ok(()),
        }
    }

    fn publish(
        &mut self,
        name: &str,
        body: Option<&str>,
        digest: Option<String>,
    ) -> Result<(), String> {
        let manifest = self.trial.case.body(body, &self.trial.bindings);
        let manifest = manifest.map_err(|cause| cause.to_string())?.bytes;
        let digits = hex::encode(keccak256(&manifest));
        let digest = digest.unwrap_or("0x<digest>".into());
        let digest =
            (digest.replace("<digest>", &digits)).replace("<DIGEST>", &digits.to_uppercase());
        self.tell_ens("publish", [name.as_bytes(), &manifest, digest.as_bytes()])
    }

    /// Calls a setter of the stand-in. Each takes three byte strings.
    fn tell_ens(&mut self, function: &str, arguments: [&[u8]; 3]) -> Result<(), String> {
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

/// Looks at the answer to a request that the case builds on. `Some` is a host that broke.
fn earlier(
    op: &str,
    answer: Result<Reply, Mishap>,
    is_needed: bool,
) -> Result<Option<Observation>, Halt> {
    let expected = format!("first, `{op}` accepted");
    match answer {
        Err(mishap) => Ok(Some(mishap.observation(String::new(), expected))),
        Ok(reply) if is_needed && reply.is_refusal() => {
            let observed = format!("it was refused: {}", reply.quote());
            Err(Halt::Inconclusive(Finding::divergence(expected, observed)))
        }
        Ok(_) => Ok(None),
    }
}

fn address(text: &str) -> Result<Address, String> {
    text.parse().map_err(|_| format!("{text:?} is no address"))
}
