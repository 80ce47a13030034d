//! Shows a wallet the chain of a case that has ended.
//!
//! A wallet reads the chain before it signs. If the case's state were gone, a late send would stop
//! there, and its broadcast would never be seen.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;
use tokio::sync::Mutex;

use super::instance::Instance;
use super::launch::CHAIN_ID;
use super::rpc::{Journal, Response};

/// One more anvil, which starts at the first late request and holds one ended case at a time.
pub(super) struct Archive {
    program: PathBuf,
    loaded: Mutex<Option<(Instance, Journal)>>,
}

impl Archive {
    pub(super) fn new(program: PathBuf) -> Self {
        Self {
            program,
            loaded: Mutex::default(),
        }
    }

    /// Answers a request on the state that `journal` leads to.
    pub(super) async fn ask(
        &self,
        journal: &Journal,
        method: &str,
        params: &Value,
    ) -> Result<Response, String> {
        let mut loaded = self.loaded.lock().await;
        let node = match loaded.take() {
            Some((node, held)) if Arc::ptr_eq(&held, journal) => node,
            other => self.load(other.map(|it| it.0), journal).await?,
        };
        let response = node.rpc.ask(method, params).await?;
        *loaded = Some((node, Arc::clone(journal)));
        Ok(response)
    }

    async fn load(
        &self,
        mut used: Option<Instance>,
        journal: &Journal,
    ) -> Result<Instance, String> {
        if let Some(node) = &mut used {
            node.reset().await?;
        }
        let node = match used.filter(|it| !it.needs_restart()) {
            Some(node) => node,
            None => Instance::start(&self.program, CHAIN_ID).await?,
        };
        node.rpc.repeat(journal).await?;
        Ok(node)
    }
}
