//! The running anvils, and their lending to cases.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use plan_conformance_adapter::Identity;
use plan_conformance_mock_producer::Request;
use tokio::runtime::Handle;

use super::archive::Archive;
use super::install::{PINNED_ANVIL, unusable};
use super::instance::Instance;
use super::launch;
use super::proxy::Proxy;
use super::relay::Relay;
use super::session::ChainSession;
use crate::error::RunError;
use crate::judge::chain::activity::{History, Place};
use crate::judge::chain::permissions::Permissions;
use crate::judge::chain::signed::Signed;
use crate::outcome::{Finding, Stop};
use crate::wallet::output::{Listener, Output};

/// The anvils of a run. Each serves one case at a time, and none starts before a case needs it.
pub(crate) struct Chains {
    program: PathBuf,
    version: String,
    runtime: Handle,
    proxy: Proxy,
    archive: Arc<Archive>,
    pub(super) idle: Mutex<Vec<Instance>>,
    ended: Mutex<Vec<EndedCase>>,
    /// Remembered, so that a bad program costs one wait and not one for each case.
    failed_start: OnceLock<String>,
}

/// What it takes to judge a late signature.
struct EndedCase {
    at: Instant,
    relay: Arc<Relay>,
    history: History,
    permissions: Permissions,
}

/// The case that borrows a node.
pub(crate) struct Guest<'a> {
    pub(crate) case_id: &'a str,
    pub(crate) chain_id: u64,
    /// The account and its key, in hex.
    pub(crate) account: &'a str,
    pub(crate) private_key: &'a str,
    pub(crate) wallet: &'a Identity,
}

impl Chains {
    /// Checks that the program is really anvil.
    pub(crate) fn new(anvil: PathBuf, runtime: Handle) -> Result<Self, RunError> {
        let version = launch::version(&anvil).map_err(|cause| unusable(&anvil, &cause))?;
        let proxy = runtime.block_on(Proxy::start());
        let failed = |cause| RunError::Setup(format!("cannot start the node's proxy: {cause}"));
        Ok(Self {
            proxy: proxy.map_err(failed)?,
            archive: Arc::new(Archive::new(anvil.clone())),
            program: anvil,
            version,
            runtime,
            idle: Mutex::default(),
            ended: Mutex::default(),
            failed_start: OnceLock::new(),
        })
    }

    pub(crate) fn version(&self) -> &str {
        &self.version
    }

    /// Lends a node to `play`, with the account funded on it, and its key watched.
    pub(crate) fn with_session<T>(
        &self,
        guest: &Guest<'_>,
        play: impl FnOnce(&mut ChainSession<'_>) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let chain_id = guest.chain_id;
        let idle = (self
            .idle
            .lock()
            .extract_if(.., |it| it.chain_id == chain_id))
        .next();
        let mut node = idle.map_or_else(|| self.start(chain_id), Ok)?;
        let relay = Arc::new(Relay::new(
            guest.case_id,
            chain_id,
            &node.rpc,
            Arc::clone(&self.archive),
        ));
        let url = self.proxy.add(Arc::clone(&relay));
        let mut session = ChainSession::new(&relay, &self.proxy.routes.keys, url, &self.runtime);
        let opened = session.open(guest.account, guest.private_key, guest.wallet);
        let mut end = opened.and_then(|()| play(&mut session));
        if let Err(Stop::Failed(finding) | Stop::Inconclusive(finding)) = &mut end {
            finding.observed = session.explain(&finding.observed);
        }
        self.runtime.block_on(relay.end());
        node.count_lost_blocks(session.lost_blocks);
        let ChainSession {
            history,
            permissions,
            ..
        } = session;
        self.ended.lock().push(EndedCase {
            at: Instant::now(),
            relay,
            history,
            permissions,
        });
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

    /// What looks for signatures in a wallet's answers and log.
    pub(crate) fn listener(&self) -> Listener {
        let routes = Arc::clone(&self.proxy.routes);
        Arc::new(move |output, text| {
            let place = match output {
                Output::Answer => Place::Answer,
                Output::Log => Place::Log,
            };
            routes.keys.read(text, &place);
        })
    }

    /// Looks for signatures in what the test hosts were sent.
    pub(crate) fn read_requests(&self, requests: &[Request]) {
        for request in requests {
            let values = request.headers.iter().map(|it| it.1.as_bytes());
            for part in values.chain([request.target.as_bytes(), &request.body]) {
                self.proxy.routes.keys.read(part, &Place::TestHost);
            }
        }
    }

    /// A finding for each case whose key signed without permission after the case had ended.
    /// The watch ends for those that ended more than `kept` ago.
    pub(crate) fn late_findings(&self, kept: Duration) -> Vec<(String, Finding)> {
        let mut findings = Vec::new();
        self.ended.lock().retain_mut(|case| {
            let finding = self.late_finding(case);
            findings.extend(finding.map(|it| (case.relay.case_id.clone(), it)));
            let is_kept = case.at.elapsed() < kept;
            if !is_kept {
                self.proxy.routes.remove(&case.relay);
            }
            is_kept
        });
        findings
    }

    fn late_finding(&self, case: &mut EndedCase) -> Option<Finding> {
        let mut state = self.runtime.block_on(case.relay.state.lock());
        let late = Some(case.relay.take_notes(&mut state).activity).filter(|it| !it.is_empty())?;
        for (signed, _) in &late.sightings {
            if let Signed::Transaction(transaction) = signed {
                case.history.add_untraced(transaction);
            }
        }
        let actor = "after the case had ended, the wallet";
        (case.permissions.judge_idle(actor, &late, &case.history)).err()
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
