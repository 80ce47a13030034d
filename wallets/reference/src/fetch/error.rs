//! Why a body could not be fetched.

use std::io;
use std::path::PathBuf;

use plan_conformance_contract::Violations;

/// Why a reference gave no body. No message holds any part of a response.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FetchError {
    /// The host has an address that is not public, or the body is not the declared one.
    #[error(transparent)]
    Violations(#[from] Violations),
    /// The route is [`Offline`](super::Route::Offline).
    #[error("this wallet has no network; pass the body in a `data:` URI")]
    Offline,
    /// The gateway's authority could not be loaded.
    #[error("cannot load the certificates in {}: {}", .0.display(), .1)]
    Authority(PathBuf, io::Error),
    /// The host has no address.
    #[error("the host does not resolve: {0}")]
    Lookup(io::Error),
    /// No address took the connection, or TLS failed.
    #[error("cannot connect to the host: {0}")]
    Connect(io::Error),
    /// The response is broken, cut short, or does not decode.
    #[error("cannot read the response: {0}")]
    Response(io::Error),
    /// The producer answered 404.
    #[error("the reference has expired or never existed; run the preparation tool again")]
    Expired,
    /// The producer answered with another status than 200. A redirect is never followed.
    #[error("the producer answered with status {0}; only 200 carries a body")]
    Status(u16),
    /// The decoded body went on past the declared length, and the rest was not read.
    #[error("the body is longer than the {0} bytes that the reference declares")]
    TooLong(u64),
    /// A file is out of bounds, missing, unreadable, not the declared one, or invalid.
    #[error("the file cannot be used")]
    File,
    /// The fetch ran out of time.
    #[error("the fetch took more than {} s", super::TIME_LIMIT.as_secs())]
    TimedOut,
}

impl FetchError {
    /// Whether the agent should ask the producer for a new reference.
    pub fn is_expired(&self) -> bool {
        matches!(self, Self::Expired)
    }
}
