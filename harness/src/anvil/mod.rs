//! The chain side: anvil behind a recording proxy, and the cases that run against it.

mod install;
mod instance;
mod launch;
pub(crate) mod ledger;
mod proxy;
mod relay;
mod repair;
mod rpc;
pub(crate) mod session;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use alloy_primitives::keccak256;
use alloy_signer_local::PrivateKeySigner;
use tokio::runtime::Handle;

pub(crate) use install::{PINNED_ANVIL, find_anvil, install_anvil};
use instance::Node;

pub(crate) const CHAIN_ID: u64 = 31337;

const MAX_BLOCKS_IN_A_CASE: u32 = 1000;

/// The anvils of a run. Each serves one case at a time, and none starts before a case needs it.
pub(crate) struct Chains {
    program: PathBuf,
    version: String,
    pub(crate) runtime: Handle,
    idle: Mutex<Vec<Node>>,
    /// Whether the program starts at all, so that a bad one costs one wait and not one a case.
    rehearsal: OnceLock<Result<(), String>>,
    failed_start: OnceLock<String>,
}

impl Chains {
    /// Checks that `anvil` is one.
    pub(crate) fn new(anvil: PathBuf, runtime: Handle) -> Result<Self, String> {
        let version = launch::version(&anvil)
            .map_err(|cause| format!("cannot use {} as anvil: {cause}", anvil.display()))?;
        Ok(Self {
            program: anvil,
            version,
            runtime,
            idle: Mutex::default(),
            rehearsal: OnceLock::new(),
            failed_start: OnceLock::new(),
        })
    }

    pub(crate) fn version(&self) -> &str {
        &self.version
    }

    /// Lends a node to `case`. An `Err` is our own fault, and voids whatever the case found.
    pub(crate) fn lease<T>(
        &self,
        chain_id: u64,
        case: impl FnOnce(&Node) -> Result<T, String>,
    ) -> Result<T, String> {
        let idle = (self.idle().extract_if(.., |it| it.chain_id == chain_id)).next();
        let mut node = idle.map_or_else(|| self.start(chain_id), Ok)?;
        let result = case(&node);
        match result.and_then(|it| self.runtime.block_on(node.reset()).map(|()| it)) {
            Ok(found) => {
                if !node.is_worn() {
                    self.idle().push(node);
                }
                Ok(found)
            }
            Err(cause) => Err(node.abandon(&cause)),
        }
    }

    fn start(&self, chain_id: u64) -> Result<Node, String> {
        if let Some(cause) = self.failed_start.get() {
            return Err(cause.clone());
        }
        let rehearsal = self
            .rehearsal
            .get_or_init(|| launch::rehearse(&self.program));
        let node = rehearsal.clone();
        let node = node.and_then(|()| self.runtime.block_on(Node::start(&self.program, chain_id)));
        node.map_err(|cause| {
            let (program, version) = (self.program.display(), &self.version);
            let cause = format!(
                "cannot use {program} ({version}) as anvil: {cause}; anvil {PINNED_ANVIL} is known to work"
            );
            self.failed_start.get_or_init(|| cause).clone()
        })
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Node>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A throwaway account, in lower-case hex.
pub(crate) struct Account {
    pub(crate) address: String,
    pub(crate) private_key: String,
}

/// The account of the run called `run`: its own, and the same every time.
pub(crate) fn account(run: &str) -> Account {
    let key = keccak256(format!("plan-conformance account for {run}"));
    let signer = PrivateKeySigner::from_bytes(&key).expect("all but 2^-127 of hashes are keys");
    Account {
        address: format!("{:#x}", signer.address()),
        private_key: key.to_string(),
    }
}
