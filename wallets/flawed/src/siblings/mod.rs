//! Flawed implementations of the sibling contracts.

pub(crate) mod host;
pub(crate) mod signer;
mod tampered;
pub(crate) mod txkit;
pub(crate) mod validator;

use plan_conformance_adapter::{Adapter, Failure, Hello, Identity};
use plan_conformance_sibling_wallets::FullAdapter;

/// Claims every profile and feature, of which a flaw's test runs only its own.
pub(crate) fn identity(hello: &Hello) -> Result<Identity, Failure> {
    FullAdapter::default().hello(hello)
}
