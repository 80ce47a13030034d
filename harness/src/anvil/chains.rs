//! The running anvils, and their lending to cases.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use plan_conformance_adapter::Predeploy;
use tokio::runtime::Handle;

use super::archive::Archive;
use super::install::PINNED_ANVIL;
use super::instance::Instance;
use super::launch;
use super::proxy::Proxy;
use super::relay::Relay;
use super::session::{ChainSession, address};
use crate::error::RunError;
use crate::judge::chain::checks;
use crate::outcome::{Finding, Stop};

/// The anvils of a run. Each serves one case at a time, and none starts before a case needs it.
pub(crate) struct Chains {
    program: PathBuf,
    version: String,
    runtime: Handle,
    proxy: Proxy,
    archive: Arc<Archive>,
    pub(super) idle: Mutex<Vec<Instance>>,
    /// Remembered, so that a bad program costs one wait and not one for each case.
    failed_start: OnceLock<String>,
}

impl Chains {
    /// Checks that the program is really anvil.
    pub(crate) fn new(anvil: PathBuf, runtime: Handle) -> Result<Self, RunError> {
        let version = launch::version(&anvil).map_err(|cause| {
            RunError::Setup(format!("cannot use {} as anvil: {cause}", anvil.display()))
        })?;
        let proxy = runtime.block_on(Proxy::start());
        let failed = |cause| RunError::Setup(format!("cannot start the node's proxy: {cause}"));
        Ok(Self {
            proxy: proxy.map_err(failed)?,
            archive: Arc::new(Archive::new(anvil.clone())),
            program: anvil,
            version,
            runtime,
            idle: Mutex::default(),
            failed_start: OnceLock::new(),
        })
    }

    pub(crate) fn version(&self) -> &str {
        &self.version
    }

    /// Lends a node to `play`, with `account` funded on it.
    pub(crate) fn with_session<T>(
        &self,
        case_id: &str,
        chain_id: u64,
        account: &str,
        predeploys: &[Predeploy],
        play: impl FnOnce(&mut ChainSession<'_>) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let account = address(account)?;
        let idle = (self
            .idle
            .lock()
            .extract_if(.., |it| it.chain_id == chain_id))
        .next();
        let mut node = idle.map_or_else(|| self.start(chain_id), Ok)?;
        let relay = Arc::new(Relay::new(
            case_id,
            account,
            &node.rpc,
            Arc::clone(&self.archive),
        ));
        let url = self.proxy.add(Arc::clone(&relay));
        let session = ChainSession::open(&relay, url, &self.runtime, predeploys);
        let end = session.map_err(Stop::from).and_then(|mut session| {
            let mut end = play(&mut session);
            if let Err(Stop::Failed(finding) | Stop::Inconclusive(finding)) = &mut end {
                finding.observed = session.explain(&finding.observed);
            }
            end
        });
        self.runtime.block_on(relay.end());
        // A node that may have failed serves no further case, and cancels what this one found.
        let reset = match &end {
            Err(Stop::SuiteError(cause)) => Err(cause.clone()),
            _ => self.runtime.block_on(node.reset()),
        };
        match reset {
            Err(cause) => return Err(Stop::SuiteError(node.kill(&cause))),
            Ok(()) if node.needs_restart() => {}
            Ok(()) => self.idle.lock().push(node),
        }
        end
    }

    /// A finding for each case whose key or endpoint broadcast after the case had ended.
    pub(crate) fn late_findings(&self) -> Vec<(String, Finding)> {
        let finding = |relay: &Arc<Relay>| {
            let late = self
                .runtime
                .block_on(relay.take_notes())
                .activity
                .broadcasts;
            let finding =
                checks::no_broadcast("after the case had ended, the wallet", &late).err()?;
            Some((relay.case_id.clone(), finding))
        };
        self.proxy.relays().iter().filter_map(finding).collect()
    }

    fn start(&self, chain_id: u64) -> Result<Instance, String> {
        if let Some(cause) = self.failed_start.get() {
            return Err(cause.clone());
        }
        let node = self
            .runtime
            .block_on(Instance::start(&self.program, chain_id));
        node.map_err(|cause| {
            let (program, version) = (self.program.display(), &self.version);
            let cause = format!(
                "cannot use {program} ({version}) as anvil: {cause}; anvil {PINNED_ANVIL} is known to work"
            );
            self.failed_start.get_or_init(|| cause).clone()
        })
    }
}
