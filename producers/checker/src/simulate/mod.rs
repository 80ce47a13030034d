//! Runs plans and read bundles on the author's own node. It signs nothing and sends nothing.

mod effects;
mod outcome;
mod plan;
mod reads;
mod secrets;

use std::cell::OnceCell;
use std::fmt;
use std::time::{Duration, Instant};

use alloy_primitives::U256;
use plan_conformance_contract::{Plan, Quantity, ReadBundle};
use plan_conformance_outline::Span;
use plan_conformance_reference_wallet::{Fault, Node, NodeError};
use plan_conformance_reports::inert;
use serde_json::json;
use url::Url;

pub use outcome::Simulation;
use secrets::Secrets;

use crate::findings::Reporter;

/// A node to run things on. No part of its URL is ever shown, since it may hold a key.
pub struct Simulator {
    node: Node,
    secrets: Secrets,
    timeout: Duration,
    /// Why the node is not asked again. A stalled one would cost the time-out for each plan.
    gave_up: OnceCell<String>,
}

impl Simulator {
    /// A simulator that waits at most `timeout` for each answer. Nothing is asked yet.
    ///
    /// # Errors
    /// Fails if `url` is not an HTTP URL.
    pub fn new(url: &str, timeout: Duration) -> Result<Self, String> {
        let url = Url::parse(url.trim()).ok();
        let url = url.filter(|it| ["http", "https"].contains(&it.scheme()));
        let url = url.ok_or("the node's URL must start with http:// or https://")?;
        let secrets = Secrets::of(&url);
        let node = Node::new(url.as_str(), timeout).map_err(|it| secrets.hide(&it.to_string()))?;
        Ok(Self {
            node,
            secrets,
            timeout,
            gave_up: OnceCell::new(),
        })
    }

    pub(crate) fn plan(
        &self,
        plan: &Plan,
        root: Span<'_>,
        report: &mut Reporter<'_>,
    ) -> Simulation {
        self.on_chain(plan.chain_id(), || {
            plan::run(&self.node, plan, root, report)
        })
    }

    pub(crate) fn reads(
        &self,
        bundle: &ReadBundle,
        root: Span<'_>,
        report: &mut Reporter<'_>,
    ) -> Simulation {
        self.on_chain(bundle.chain_id, || {
            reads::run(&self.node, bundle, root, report)
        })
    }

    fn on_chain(
        &self,
        chain_id: Quantity,
        run: impl FnOnce() -> Result<Simulation, Fault>,
    ) -> Simulation {
        if let Some(cause) = self.gave_up.get().cloned() {
            return Simulation::NotRun { cause };
        }
        let start = Instant::now();
        let served = self.node.request::<U256>("eth_chainId", json!([]));
        let ran = served.map_err(Fault::Rpc).and_then(|served| {
            if served != U256::from_be_bytes(chain_id.to_be_bytes()) {
                let cause =
                    format!("the node serves chain {served}, and this is for chain {chain_id}");
                return Ok(Simulation::NotRun { cause });
            }
            run()
        });
        ran.unwrap_or_else(|fault| {
            let cause = self.explain(&fault, start.elapsed());
            if matches!(fault, Fault::Rpc(NodeError::Transport(_))) {
                self.gave_up.get_or_init(|| cause.clone());
            }
            Simulation::NotRun { cause }
        })
    }

    fn explain(&self, fault: &Fault, waited: Duration) -> String {
        // Hidden before it is cut, or half a key could stay.
        let quote = |text: &str| inert(&self.secrets.hide(text), 300);
        match fault {
            Fault::Rpc(NodeError::Transport(cause))
                if waited >= self.timeout && cause.contains("timed out") =>
            {
                let seconds = self.timeout.as_secs();
                format!("the node gave no answer within {seconds} s; --timeout sets this limit")
            }
            Fault::Rpc(NodeError::Transport(cause)) => {
                format!("no usable answer from the node: {}", quote(cause))
            }
            Fault::Rpc(NodeError::Rpc { code, message, .. }) => {
                format!("the node answered with error {code}: {}", quote(message))
            }
            other => quote(&other.to_string()),
        }
    }
}

impl fmt::Debug for Simulator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Simulator").finish_non_exhaustive()
    }
}
