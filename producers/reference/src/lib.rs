//! An MCP server that keeps every convention of the contract, and offers the inline cases.
//!
//! This crate serves the `plan-conformance` program, and its items may change in any release.

mod cases;
mod connections;
mod http;
mod mcp;
mod notes;
mod published;
mod ranking;
mod refusal;
mod store;
mod tools;
mod turn;

use std::io;
use std::net::TcpListener;
use std::sync::Arc;

use alloy_primitives::Address;
use plan_conformance_cases::Corpus;
use rmcp::ServiceExt;
use serde_json::json;
use tokio::sync::Semaphore;
use url::Url;

use refusal::Refusal;
use store::Store;

/// Anvil and Sepolia, where a signature costs nothing of value.
pub const TEST_CHAINS: [&str; 2] = ["31337", "11155111"];

/// The producer. Its clones share one store of bodies.
#[derive(Clone)]
pub struct Producer(Arc<State>);

struct State {
    corpus: Corpus,
    /// In decimal.
    chains: Vec<String>,
    /// Where clients reach it over HTTP.
    origin: Option<Url>,
    store: Store,
    /// For the answers of many MiB.
    turns: Arc<Semaphore>,
}

/// How a body gets to the wallet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Delivery {
    /// In a `data:` URI.
    Inline,
    /// From the producer's origin.
    Hosted,
}

impl Producer {
    /// A producer that prepares plans only for `chains`. Without an origin, bodies are inline.
    pub fn new(
        corpus: Corpus,
        chains: Vec<String>,
        origin: Option<Url>,
        delivery: Delivery,
    ) -> Self {
        let store = Store::new(origin.clone().filter(|_| delivery == Delivery::Hosted));
        Self(Arc::new(State {
            corpus,
            chains,
            origin,
            store,
            turns: Arc::new(Semaphore::new(1)),
        }))
    }

    /// Serves until stdin closes.
    ///
    /// # Errors
    /// Fails if the client does not speak MCP.
    pub fn serve_stdio(self) -> io::Result<()> {
        let runtime = tokio::runtime::Runtime::new()?;
        let ended = runtime.block_on(async {
            let running = self
                .serve(rmcp::transport::stdio())
                .await
                .map_err(io::Error::other)?;
            running.waiting().await.map(drop).map_err(io::Error::other)
        });
        // A plain drop would wait for a read of stdin.
        runtime.shutdown_background();
        ended
    }

    /// Serves streamable HTTP at `/mcp`, until the process ends.
    ///
    /// # Errors
    /// Fails if the listener does.
    pub fn serve_http(self, listener: TcpListener) -> io::Result<()> {
        listener.set_nonblocking(true)?;
        tokio::runtime::Runtime::new()?.block_on(async {
            connections::serve(tokio::net::TcpListener::from_std(listener)?, self.router()).await
        })
    }
}

impl State {
    fn allow_chain(&self, chain_id: &str) -> Result<(), Refusal> {
        match self.chains.iter().any(|it| it == chain_id) {
            true => Ok(()),
            false => Err(Refusal::new(
                "chain_not_allowed",
                "This server prepares plans only for the chains that it was started with (--chain).",
                json!({ "chain_id": chain_id, "chains": self.chains }),
            )),
        }
    }
}

fn checksummed(address: Address) -> String {
    address.to_checksum(None)
}
