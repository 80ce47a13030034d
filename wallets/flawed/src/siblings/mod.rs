//! Flawed implementations of the sibling contracts.

mod tampered;
mod txkit;
mod typed_data;
mod validator;
mod web3mcp;

use plan_conformance_adapter::{Adapter, Failure, Hello, Identity, Sibling};
use plan_conformance_sibling_wallets::FullAdapter;

pub(crate) fn serve(name: &str) -> Option<std::io::Result<()>> {
    let served = Sibling::ALL.iter().find_map(|sibling| match sibling {
        Sibling::TypedData => typed_data::serve(name),
        Sibling::Txkit => txkit::serve(name),
        Sibling::Web3mcp => web3mcp::serve(name),
    });
    served.or_else(|| validator::serve(name))
}

/// Claims every profile and feature, of which a flaw's test runs only its own.
pub(crate) fn identity(hello: &Hello) -> Result<Identity, Failure> {
    FullAdapter::default().hello(hello)
}
