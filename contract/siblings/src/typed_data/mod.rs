//! The typed-data signature request of draft ERC-8410.

mod delivery;
mod hash;
mod types;

use alloy_primitives::{Address, B256, keccak256};
use plan_conformance_outline::Span;

pub use delivery::Delivery;

use crate::shape::Shape::{self, Any, List, Map, Object, OneOf, Rule};
use crate::shape::{ADDRESS, STRING, is_canonical, may, must};
use crate::violations::{TextRules, Violations};
use crate::{Checked, Document, Weight};

/// The `kind` of a request, and its `artifact_type`.
pub const KIND: &str = "typed_data_signature_request";

const TEXT: TextRules = TextRules {
    max_bytes: 256 << 10,
    syntax: SHAPE,
    duplicates: "typed_data.duplicates",
    limits: LIMITS,
};
const SHAPE: &str = "typed_data.shape";
const LIMITS: &str = "typed_data.limits";

pub(crate) const DOCUMENT: Document = Document {
    recognizes: |root| {
        root.has_string("kind", KIND)
            || root.get("typed_data").is_some() && root.get("signer").is_some()
    },
    violations: |bytes| Request::check(bytes).violations,
    is_hashed: true,
};

const CUTOFF: Shape = Shape::Text(
    |it| is_canonical(it) && it.parse::<u64>().is_ok(),
    "a decimal string below 2^64, with no leading zero",
);
const MEMBER: Shape = Object(&[must("name", STRING), must("type", STRING)]);
const REQUEST: Shape = Object(&[
    must("schema_version", OneOf(&["1"])),
    must("kind", OneOf(&[KIND])),
    must("signer", ADDRESS),
    must(
        "typed_data",
        Object(&[
            must("types", Map(&List(&MEMBER))),
            must("primaryType", STRING),
            must("domain", Map(&Any)),
            must("message", Map(&Any)),
        ]),
    ),
    may("valid_until", Rule("typed_data.valid_until.form", &CUTOFF)),
    may(
        "delivery",
        Rule("typed_data.delivery.form", &delivery::SHAPE),
    ),
]);

/// A valid request.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Request {
    /// The account that must sign.
    pub signer: Address,
    /// The EIP-712 digest, which is what the account signs.
    pub signing_digest: B256,
    /// The first second at which it may no longer be signed or released.
    pub valid_until: Option<u64>,
    /// The only place that the signature may go to.
    pub delivery: Option<Delivery>,
}

impl Request {
    /// Validates a body, and computes its signing digest.
    pub fn check(bytes: &[u8]) -> Checked<Self> {
        Violations::of(bytes, &TEXT, Self::read)
    }

    /// What an approval is bound to.
    pub fn request_digest(&self) -> B256 {
        let valid_until = self.valid_until.map(|it| format!(r#""{it}""#));
        let delivery = self.delivery.as_ref().map(|it| {
            let Delivery { url, request_id } = it;
            format!(r#"{{"url":"{url}","request_id":"{request_id}"}}"#)
        });
        let [valid_until, delivery] = [valid_until, delivery].map(|it| it.unwrap_or("null".into()));
        keccak256(format!(
            r#"{{"kind":"{KIND}","schema_version":"1","signer":"{:#x}","signing_digest":"{}","valid_until":{valid_until},"delivery":{delivery}}}"#,
            self.signer, self.signing_digest,
        ))
    }

    fn read(root: Span<'_>, violations: &mut Violations) -> Option<Self> {
        let unknown = |_: &str, _| Some((Weight::Error, "typed_data.unknown"));
        let fits = REQUEST.check(root, SHAPE, unknown, violations);
        if let Some(signer) = root.get("signer") {
            expect_lower_case(SHAPE, signer, violations);
        }
        let typed_data = root.get("typed_data")?;
        // A fault outside the typed data must not hide one within it.
        let types = types::Types::read(typed_data, violations)?;
        let signing_digest =
            hash::signing_digest(&types, typed_data, violations).filter(|_| fits)?;
        Some(Self {
            signer: root.string("signer")?.1.parse().ok()?,
            signing_digest,
            valid_until: root.string("valid_until").and_then(|it| it.1.parse().ok()),
            delivery: root.get("delivery").and_then(Delivery::read),
        })
    }
}

fn expect_lower_case(rule: &'static str, hex: Span<'_>, violations: &mut Violations) {
    if (hex.as_str()).is_some_and(|it| it.starts_with("0x") && it.contains(char::is_uppercase)) {
        violations.add(
            Weight::ProducerError,
            rule,
            hex,
            "a producer must write hex in lower case",
        );
    }
}
