//! Why the wallet says no.

use plan_conformance_contract::Violations;

use crate::fetch::FetchError;

/// Why the wallet did not do what it was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The reference or its body breaks the contract.
    #[error(transparent)]
    Invalid(#[from] Violations),
    /// The body could not be had, or is not the one that the reference names.
    #[error(transparent)]
    Fetch(#[from] FetchError),
}
