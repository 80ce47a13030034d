//! The execution plan.

mod abi;
mod abi_type;
mod digest;
mod failure_policy;
mod fields;
mod revert_decode;
mod step;

pub use failure_policy::{Directive, FailureAction, FailurePolicy};
pub use revert_decode::RevertDecode;
pub use step::{Step, StepKind};

use crate::json::{Document, Path, Span};
use crate::{Address, ArtifactType, Digest, Quantity, Rule, Violations};

/// A valid execution plan: calls that one account makes on one chain, in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    chain_id: Quantity,
    sender: Address,
    steps: Vec<Step>,
    capabilities: Vec<Capability>,
    failure_policy: Option<FailurePolicy>,
}

/// A behaviour that a plan can require of the wallet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Capability {
    /// All steps succeed together, or none does.
    AtomicBatch,
}

impl Plan {
    /// Parses and validates a plan's body.
    ///
    /// ```
    /// use plan_conformance_contract::Plan;
    ///
    /// let plan = Plan::parse(br#"{
    ///     "schema_version": "1", "chain_id": "10", "caip2_chain_id": "eip155:10",
    ///     "sender": "0x1111111111111111111111111111111111111111",
    ///     "ordered_steps": [{ "step": 1, "kind": "execution", "transaction": {
    ///         "chain_id": "10", "from": "0x1111111111111111111111111111111111111111",
    ///         "to": "0x2222222222222222222222222222222222222222", "data": "0x", "value": "5"
    ///     }}]
    /// }"#)?;
    /// assert_eq!(plan.steps()[0].value().to_u64(), Some(5));
    /// # Ok::<(), plan_conformance_contract::Violations>(())
    /// ```
    pub fn parse(body: &[u8]) -> Result<Self, Violations> {
        // The cap on the body also keeps the calldata under its cap of 8 MiB.
        Document::parse_body(body, ArtifactType::ExecutionPlan, fields::read)
    }

    /// The chain of every step.
    pub fn chain_id(&self) -> Quantity {
        self.chain_id
    }

    /// The account that signs every step.
    pub fn sender(&self) -> Address {
        self.sender
    }

    /// The 1 to 4,096 steps, in order.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// What `required_capabilities` names, each once.
    pub fn capabilities(&self) -> &[Capability] {
        &self.capabilities
    }

    /// What the agent should do when a simulation fails.
    pub fn failure_policy(&self) -> Option<&FailurePolicy> {
        self.failure_policy.as_ref()
    }

    /// The plan digest of ERC-8410, which covers what an approval covers: the
    /// version, chain, sender, and each step's number, kind and call.
    ///
    /// It is not the digest of the body's bytes that a reference carries.
    pub fn digest(&self) -> Digest {
        Digest::of(digest::CanonicalForm(self).to_string().as_bytes())
    }
}

impl Capability {
    /// The capability's name in a plan.
    pub const fn name(self) -> &'static str {
        match self {
            Self::AtomicBatch => "atomic_batch",
        }
    }
}

/// Limits `extensions` or a revert ABI to 64 KiB.
fn check_serialized_size(document: &mut Document<'_>, rule: Rule, at: &Path<'_>, span: &Span<'_>) {
    const CAP: usize = 64 << 10;
    if span.compact_len > CAP {
        let message = format_args!(
            "this is {} bytes without its whitespace; the cap is {CAP}",
            span.compact_len
        );
        document.findings.add(rule, at, span.range.start, message);
    }
}
