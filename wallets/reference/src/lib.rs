//! The reference wallet of plan-conformance.

pub mod adapter;
mod error;
pub mod fetch;
mod resolve;

pub use adapter::ReferenceAdapter;
pub use error::Error;
pub use resolve::Resolver;
