//! Pure parsers and validators for artifact references, execution plans, read
//! bundles and token lists.
//!
//! Each parser takes bytes and returns a typed value or its [`Violations`]:
//! the rule broken, the place, and a message. Nothing here does I/O.
//!
//! ```
//! use plan_conformance_contract::{ArtifactType, Plan, Reference, Rule, Source};
//!
//! let envelope = r#"{"kind":"artifact_reference","artifact_type":"execution_plan",
//!                    "url":"data:application/json,%5B%5D"}"#;
//! let reference = Reference::parse(envelope, ArtifactType::ExecutionPlan)?;
//! let Source::Inline(body) = reference.source() else { panic!("fetch it") };
//! reference.verify(body)?;
//!
//! let violations = Plan::parse(body).unwrap_err();
//! assert_eq!(violations.rules(), [Rule::PlanShape]);
//! # Ok::<(), plan_conformance_contract::Violations>(())
//! ```
//!
//! # One defect, one rule
//!
//! A defect hides what merely follows from it. A body over the cap is not
//! read, a syntax error is reported alone, and an object that repeats a key has
//! no single meaning, so nothing else is reported about it.
//!
//! # Limits beyond the contract's caps
//!
//! | What | Limit |
//! |---|---|
//! | Violations returned | [`Violations::MAX`] |
//! | Nested ABI `components`, and nested read decodes | [`MAX_NESTING`] |
//! | A reference's text | 64 MiB |
//! | An `https` URL | 64 KiB |
//!
//! Free content, such as `extensions`, may nest to any depth.

mod hex;
mod json;
mod plan;
mod quantity;
mod reads;
mod reference;
mod rule;
mod tokens;
mod violation;

pub use hex::{Address, Digest};
pub use plan::{
    Capability, Directive, FailureAction, FailurePolicy, Plan, RevertDecode, Step, StepKind,
};
pub use quantity::Quantity;
pub use reads::{
    Block, ChildDecode, Codec, CodecImplementation, Decode, DecodeKind, NestedResults, ReadBundle,
    ReadCall, SemanticCodec,
};
pub use reference::{AdmittedUrl, ArtifactType, Reference, Source, admit_address, admit_url};
pub use rule::Rule;
pub use tokens::{Token, TokenList};
pub use violation::{Violation, Violations};

/// How many levels of ABI parameters, or of read decodes, may nest.
pub const MAX_NESTING: usize = 64;
