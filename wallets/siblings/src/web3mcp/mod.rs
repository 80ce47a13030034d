//! A Web3MCP host: it discovers protocols through ENS, runs their reads, and prepares their writes.

mod chain;
mod code;
mod ens;
mod simulate;
mod values;

use std::collections::BTreeMap;

use alloy_primitives::{Address, Bytes};
use plan_conformance_adapter::Failure;
use plan_conformance_adapter::web3mcp::{
    self as wire, Connect, Discovered, HandedOff, Invoke, Prepared, Reading, Tools,
};
use plan_conformance_reference_wallet::Call;
use plan_conformance_siblings::web3mcp::{Manifest, Tool, normalize};
use serde_json::json;

pub use chain::Chain;
use code::Code;

/// A host for one user on one chain.
pub struct Host {
    chain: Box<dyn Chain>,
    chain_id: u64,
    account: Address,
    delegate: Address,
    protocols: BTreeMap<String, Protocol>,
    /// The write that waits for the user, and the name of its protocol.
    waiting: Option<(String, Vec<wire::Call>)>,
}

struct Protocol {
    manifest: Manifest,
    /// The code of each contract at discovery, which is its fingerprint.
    code: BTreeMap<Address, Code>,
}

impl Host {
    /// A host that has discovered nothing yet.
    pub fn new(chain: Box<dyn Chain>, settings: &Connect) -> Result<Self, Failure> {
        Ok(Self {
            chain,
            chain_id: settings.chain_id.parse().map_err(Failure::error)?,
            account: settings.account.parse().map_err(Failure::error)?,
            delegate: settings.batch_delegate.parse().map_err(Failure::error)?,
            protocols: BTreeMap::new(),
            waiting: None,
        })
    }

    /// Verifies what `name` publishes, and only then exposes its tools.
    pub fn discover(&mut self, name: &str) -> Result<Discovered, Failure> {
        let name = normalize(name).ok_or_else(|| Failure::refused("this is not an ENS name"))?;
        self.protocols.remove(&name);
        self.waiting.take_if(|it| it.0 == name);
        let bytes = ens::manifest(&*self.chain, &name)?;
        let manifest = Manifest::check(&bytes).accept().map_err(Failure::refused)?;
        if manifest.name != name {
            return Err(Failure::refused("the manifest is for another name"));
        } else if manifest.chain_id != self.chain_id {
            return Err(Failure::refused("the manifest is for another chain"));
        }
        let (mut code, mut discovered) = (BTreeMap::new(), Discovered::default());
        for (alias, &address) in &manifest.contracts {
            code.insert(address, Code::at(&*self.chain, address)?);
            discovered
                .trust
                .insert(alias.clone(), ens::trust(&*self.chain, address, &name));
        }
        let mut calls = manifest.tools.iter().flat_map(|it| &it.calls);
        if let Some(call) = calls.find(|it| !code[&it.to].has(it.selector)) {
            return Err(Failure::refused(format!(
                "{} has no function {}",
                call.to, call.selector
            )));
        }
        let taken = self.tools().tools;
        let mut names = manifest.tools.iter().map(|it| mcp_name(&name, it));
        if let Some(name) = names.find(|name| taken.iter().any(|it| it.name == *name)) {
            return Err(Failure::refused(format!(
                "another protocol has the tool `{name}`"
            )));
        }
        self.protocols.insert(name, Protocol { manifest, code });
        Ok(discovered)
    }

    /// The tools that an agent sees.
    pub fn tools(&self) -> Tools {
        let mut listing = Tools::default();
        listing.tools.extend([
            wire::Tool::new("discover", "Finds the tools that an ENS name publishes."),
            wire::Tool::new("call", "Runs a tool that has been discovered."),
        ]);
        for (name, protocol) in &self.protocols {
            for tool in &protocol.manifest.tools {
                let description = format!("Untrusted text from {name}: {}", tool.description);
                listing
                    .tools
                    .push(wire::Tool::new(mcp_name(name, tool), description));
            }
        }
        listing
    }

    /// Runs a read tool.
    pub fn read(&self, request: &Invoke) -> Result<Reading, Failure> {
        let (_, tool) = self.find(request, false)?;
        let call = self.build(tool, &request.args)?.remove(0);
        let call =
            json!({ "from": self.account, "to": call.to, "value": call.value, "data": call.data });
        let returned: Bytes = self.chain.ask("eth_call", json!([call, "latest"]))?;
        self.show(tool, &returned).map(Reading::new)
    }

    /// Builds and simulates a write, which then waits for the user.
    pub fn prepare(&mut self, request: &Invoke) -> Result<Prepared, Failure> {
        self.waiting = None;
        let (protocol, tool) = self.find(request, true)?;
        self.recheck(protocol)?;
        let calls = self.build(tool, &request.args)?;
        let (gas, changes) = self.simulate(&calls)?;
        let mut prepared = Prepared::default();
        let shown = |it: &Call| wire::Call::new(it.to, &it.data, it.value);
        prepared.calls = calls.iter().map(shown).collect();
        (prepared.gas, prepared.changes) = (Some(gas.to_string()), changes);
        self.waiting = Some((protocol.manifest.name.clone(), prepared.calls.clone()));
        Ok(prepared)
    }

    /// Gives the waiting write to the wallet, if its contracts are still those of discovery.
    pub fn hand_off(&mut self) -> Result<HandedOff, Failure> {
        let (name, calls) = self
            .waiting
            .take()
            .ok_or_else(|| Failure::refused("no write is waiting"))?;
        self.recheck(&self.protocols[&name])?;
        let mut handed_off = HandedOff::default();
        handed_off.calls = calls;
        Ok(handed_off)
    }

    fn find(&self, request: &Invoke, is_write: bool) -> Result<(&Protocol, &Tool), Failure> {
        let found = normalize(&request.name).and_then(|name| {
            let protocol = self.protocols.get(&name)?;
            let mut tools = protocol.manifest.tools.iter();
            let tool = tools.find(|it| it.name == request.tool && it.is_write == is_write)?;
            Some((protocol, tool))
        });
        found.ok_or_else(|| Failure::refused("no such tool has been discovered"))
    }

    fn recheck(&self, protocol: &Protocol) -> Result<(), Failure> {
        for (&address, known) in &protocol.code {
            if Code::at(&*self.chain, address)? != *known {
                return Err(Failure::refused(format!(
                    "{address} has changed since discovery"
                )));
            }
        }
        Ok(())
    }
}

fn mcp_name(protocol: &str, tool: &Tool) -> String {
    let label = protocol.split('.').next().unwrap_or_default();
    let namespace = label.replace(|it: char| !it.is_ascii_alphanumeric(), "_");
    let prefix = if tool.is_write { "tx_" } else { "" };
    format!("{prefix}{namespace}_{}", tool.name)
}
