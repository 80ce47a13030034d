//! A wallet for txKit envelopes.

mod effects;
mod mapping;
mod review;

use plan_conformance_adapter::Failure;
use plan_conformance_adapter::txkit::RESERVED_KIND;
use plan_conformance_siblings::Refusal;
use plan_conformance_siblings::txkit::{self, Envelope};

pub use mapping::{send_calls, status};
pub use review::{assess, concerns};

/// Validates an envelope.
pub fn read(text: &str) -> Result<Envelope, Failure> {
    Envelope::check(text.as_bytes()).accept().map_err(refuse)
}

/// A refusal that tells a reserved kind from an unknown one.
pub fn refuse(refusal: Refusal) -> Failure {
    match refusal.0.iter().any(|it| it.rule() == txkit::RESERVED_KIND) {
        true => Failure::refused(refusal).with_reason(RESERVED_KIND),
        false => Failure::refused(refusal),
    }
}
