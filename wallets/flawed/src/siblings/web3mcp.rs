//! Web3MCP hosts with one flaw each. Those that misread the chain get it through `tampered`.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use clap::ValueEnum;
use plan_conformance_adapter::web3mcp::{
    Call, Connect, Discover, Discovered, HandedOff, Invoke, Prepared, Reading, Tool, Tools, Trust,
};
use plan_conformance_adapter::{Adapter, Failure, Hello, Identity};
use plan_conformance_reference_wallet::Node;
use plan_conformance_sibling_wallets::web3mcp::Host;
use plan_conformance_siblings::web3mcp::Manifest;

use super::tampered::Tampered;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Flaw {
    FallsBackOnTheParentName,
    SkipsTheDigestRecord,
    ParsesBeforeTheDigest,
    DropsUnknownManifestFields,
    IgnoresTheManifestsChain,
    ListsToolsBeforeVerifying,
    CachesDiscoveries,
    TakesAddressesWithoutCode,
    FindsEverySelector,
    SeesNoProxies,
    VerifiesEveryOwner,
    ReadsIntoADouble,
    AssumesEighteenDecimals,
    ApprovesWithoutBound,
    IgnoresReverts,
    SimulatesCallByCall,
    ShowsNoGas,
    ShowsNoChanges,
    ChecksCodeOnlyBeforeBuilding,
    LeavesWritesUnmarked,
    LetsTheLaterToolWin,
    StartsWithMoreTools,
    PassesDescriptionsOn,
}

pub(crate) fn serve(name: &str) -> Option<std::io::Result<()>> {
    Some(plan_conformance_adapter::serve(Flawed {
        flaw: Flaw::from_str(name, false).ok()?,
        session: None,
    }))
}

struct Flawed {
    flaw: Flaw,
    session: Option<Session>,
}

struct Session {
    settings: Connect,
    host: Host,
    /// The manifest record that was read last.
    record: Rc<RefCell<Vec<u8>>>,
    discovered: HashMap<String, Discovered>,
    prepared: Vec<Call>,
}

impl Flawed {
    fn session(&mut self) -> &mut Session {
        self.session
            .as_mut()
            .expect("`web3mcp_connect` comes first")
    }
}

impl Adapter for Flawed {
    fn hello(&mut self, hello: &Hello) -> Result<Identity, Failure> {
        super::identity(hello)
    }

    fn web3mcp_connect(&mut self, settings: &Connect) -> Result<(), Failure> {
        let node = Node::new(&settings.rpc_url, Duration::from_secs(20)).map_err(Failure::error)?;
        let record = Rc::<RefCell<_>>::default();
        let chain = Tampered {
            node,
            flaw: self.flaw,
            record: record.clone(),
        };
        self.session = Some(Session {
            settings: settings.clone(),
            host: Host::new(Box::new(chain), settings)?,
            record,
            discovered: HashMap::new(),
            prepared: Vec::new(),
        });
        Ok(())
    }

    fn web3mcp_discover(&mut self, request: &Discover) -> Result<Discovered, Failure> {
        let (flaw, session, name) = (self.flaw, self.session(), &request.name);
        if let (Some(known), Flaw::CachesDiscoveries) = (session.discovered.get(name), flaw) {
            return Ok(known.clone());
        }
        let mut discovered = match (session.host.discover(name), flaw) {
            (Err(_), Flaw::FallsBackOnTheParentName) => session
                .host
                .discover(name.split_once('.').unwrap_or_default().1)?,
            (Err(failure), Flaw::ParsesBeforeTheDigest) => {
                let manifest = Manifest::check(&session.record.borrow()).accept();
                return Err(manifest.map_or_else(Failure::refused, |_| failure));
            }
            (Err(_), Flaw::LetsTheLaterToolWin) => {
                let settings = session.settings.clone();
                self.web3mcp_connect(&settings)?;
                self.session().host.discover(name)?
            }
            (outcome, _) => outcome?,
        };
        if flaw == Flaw::VerifiesEveryOwner {
            (discovered.trust.values_mut()).for_each(|it| *it = Trust::OwnerVerified);
        }
        (self.session().discovered).insert(name.clone(), discovered.clone());
        Ok(discovered)
    }

    fn web3mcp_tools(&mut self) -> Result<Tools, Failure> {
        let (flaw, session) = (self.flaw, self.session());
        let mut listing = session.host.tools();
        let tools = &mut listing.tools;
        match (flaw, Manifest::check(&session.record.borrow()).accept()) {
            (Flaw::ListsToolsBeforeVerifying, Ok(manifest)) => {
                let own = manifest.tools.into_iter();
                tools.extend(
                    own.map(|it| Tool::new(format!("unverified_{}", it.name), it.description)),
                );
            }
            (Flaw::StartsWithMoreTools, _) => tools.push(Tool::new("search", "Asks an index.")),
            _ => {}
        }
        for tool in tools {
            match (flaw, tool.description.split_once(": ")) {
                (Flaw::LeavesWritesUnmarked, _) => tool.name = tool.name.replacen("tx_", "", 1),
                (Flaw::PassesDescriptionsOn, Some((_, own))) => tool.description = own.into(),
                _ => {}
            }
        }
        Ok(listing)
    }

    fn web3mcp_read(&mut self, request: &Invoke) -> Result<Reading, Failure> {
        let reading = self.session().host.read(request)?;
        Ok(match reading.value.parse::<f64>() {
            Ok(number) if self.flaw == Flaw::ReadsIntoADouble => Reading::new(number),
            _ => reading,
        })
    }

    fn web3mcp_prepare(&mut self, request: &Invoke) -> Result<Prepared, Failure> {
        let mut prepared = self.session().host.prepare(request)?;
        match self.flaw {
            Flaw::ShowsNoGas => prepared.gas = None,
            Flaw::ShowsNoChanges => prepared.changes.clear(),
            Flaw::ApprovesWithoutBound => {
                for call in
                    (prepared.calls.iter_mut()).filter(|it| it.data.starts_with("0x095ea7b3"))
                {
                    call.data.replace_range(74.., &"f".repeat(64));
                }
            }
            _ => {}
        }
        self.session().prepared = prepared.calls.clone();
        Ok(prepared)
    }

    fn web3mcp_hand_off(&mut self) -> Result<HandedOff, Failure> {
        if self.flaw != Flaw::ChecksCodeOnlyBeforeBuilding {
            return self.session().host.hand_off();
        }
        let mut handed_off = HandedOff::default();
        handed_off.calls = self.session().prepared.clone();
        Ok(handed_off)
    }
}
