use std::net::{Ipv4Addr, SocketAddr, TcpListener};

use plan_conformance_harness::driver::{RunError, SUCCESS, Sources};
use plan_conformance_reference_producer::{Delivery, Producer, TEST_CHAINS};
use url::Url;

use super::audit::web_url;
use crate::error::setup_error;

#[derive(clap::Args)]
pub(crate) struct Serve {
    /// Speak MCP on stdin and stdout, and not over HTTP
    #[arg(long, conflicts_with_all = ["listen", "origin", "hosted"])]
    stdio: bool,

    /// Where to listen; port 0 picks a free one
    #[arg(long, value_name = "ADDRESS:PORT", default_value_t = (Ipv4Addr::LOCALHOST, 8410).into())]
    listen: SocketAddr,

    /// The address under which clients reach it, such as that of a tunnel [default: where it listens]
    #[arg(long, value_name = "URL", value_parser = web_url)]
    origin: Option<Url>,

    /// Serve bodies from the origin, in place of data: URIs. A wallet needs that to be public https
    #[arg(long)]
    hosted: bool,

    /// Prepare plans for this chain. Cases can move funds, so name only chains where you hold none
    #[arg(long, value_name = "ID", value_delimiter = ',', value_parser = decimal, default_values = TEST_CHAINS)]
    chain: Vec<String>,

    #[command(flatten)]
    sources: Sources,
}

impl Serve {
    pub(crate) fn execute(self) -> Result<u8, RunError> {
        let corpus = self.sources.load()?;
        let served = if self.stdio {
            Producer::new(corpus, self.chain, None, Delivery::Inline).serve_stdio()
        } else {
            let failed =
                |cause| RunError::Setup(format!("cannot listen on {}: {cause}", self.listen));
            if self.listen.ip().is_unspecified() && self.origin.is_none() {
                return Err(RunError::Setup(format!(
                    "no client can name {}; give --origin",
                    self.listen
                )));
            }
            let listener = TcpListener::bind(self.listen).map_err(failed)?;
            let local = format!("http://{}", listener.local_addr().map_err(failed)?);
            crate::print(format!("Serving MCP at {local}/mcp\n"))?;
            let delivery = if self.hosted {
                Delivery::Hosted
            } else {
                Delivery::Inline
            };
            let origin = self.origin.or_else(|| local.parse().ok());
            Producer::new(corpus, self.chain, origin, delivery).serve_http(listener)
        };
        served.map(|()| SUCCESS).map_err(setup_error)
    }
}

/// Some cases name a chain that no integer type holds.
fn decimal(text: &str) -> Result<String, &'static str> {
    let is_decimal = !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
    is_decimal
        .then(|| text.into())
        .ok_or("give the chain's id in decimal")
}
