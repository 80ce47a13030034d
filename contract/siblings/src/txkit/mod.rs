//! The prepared-transaction envelope of txKit, version 0.1.

mod envelope;
mod shapes;

use plan_conformance_outline::Span;

pub use envelope::{Call, Content, Envelope, Movement, Origin, Producer, Validity};

use crate::shape::{hex_digits, is_digits};
use crate::violations::{TextRules, Violations};
use crate::{Checked, Document, Weight};

/// The rule that a reserved kind breaks, which a consumer must tell from an unknown one.
pub const RESERVED_KIND: &str = "txkit.kind.reserved";

const TEXT: TextRules = TextRules {
    max_bytes: 4 << 20,
    syntax: ENVELOPE,
    duplicates: "txkit.duplicates",
    limits: ENVELOPE,
};
const ENVELOPE: &str = "txkit.envelope";
const ADDITIVE: &str = "txkit.additive";

#[rustfmt::skip]
const RESERVED_KINDS: [&str; 9] = [
    "evm-userop", "evm-frame", "evm-7702", "mandate", "intent", "psbt", "svm-tx", "move-tx", "cosmos-tx",
];

pub(crate) const DOCUMENT: Document = Document {
    recognizes: |root| {
        (root.string("$schema")).is_some_and(|it| it.1.starts_with("https://txkit.dev/"))
            || root.get("issuedAt").is_some() && root.get("content").is_some()
    },
    violations: |bytes| Envelope::check(bytes).violations,
    is_hashed: false,
};

impl Envelope {
    /// Validates an envelope. It never reads a clock, calldata or a signature.
    pub fn check(bytes: &[u8]) -> Checked<Self> {
        Violations::of(bytes, &TEXT, |root, violations| {
            check(root, violations);
            (violations.errors() == 0).then_some(())?;
            let envelope = serde_json::from_str(root.text());
            envelope.map_or_else(|cause| violations.refuse(ENVELOPE, root, cause), Some)
        })
    }
}

fn unknown(key: &str, rule: &'static str) -> Option<(Weight, &'static str)> {
    match key {
        // A vendor may add capabilities.
        _ if rule == shapes::CAPABILITIES => None,
        "version" | "safe" | "extensions" if rule == ENVELOPE => {
            Some((Weight::Error, "txkit.rejected_fields"))
        }
        _ => Some((Weight::Warning, ADDITIVE)),
    }
}

fn check(root: Span<'_>, violations: &mut Violations) -> Option<()> {
    shapes::ENVELOPE.check(root, ENVELOPE, unknown, violations);
    for (key, _) in root.members_of("capabilities") {
        let name = key.as_str().unwrap_or_default();
        if !name.starts_with("x-") && !shapes::KNOWN_CAPABILITIES.contains(&&*name) {
            violations.error(
                "txkit.capabilities.prefix",
                key,
                "a vendor's capability must start with `x-`",
            );
        }
    }
    let (node, kind) = root.string("kind")?;
    if RESERVED_KINDS.contains(&&*kind) {
        let message = format_args!("`{kind}` is reserved, and not yet implemented in v0.1");
        return violations.refuse(RESERVED_KIND, node, message);
    } else if !["evm-tx", "evm-batch", "signature"].contains(&&*kind) {
        let message = "this kind is unknown; expected `evm-tx`, `evm-batch` or `signature`";
        return violations.refuse("txkit.kind", node, message);
    }
    let content = root.get("content").filter(|it| it.is_object())?;
    match &*kind {
        "signature" => check_signature(content, violations),
        _ => check_transaction(&kind, content, violations),
    };
    check_estimates(content, violations);
    check_expiry(&kind, root, violations);
    let coverage = root.get("producer")?.get("signature")?.get("coverage")?;
    if coverage.is("content") && root.get("origin").is_some() {
        let message =
            "this leaves `origin` unsigned, and txKit's validator refuses the two together";
        violations.warn("txkit.producer", coverage, message);
    }
    Some(())
}

fn check_transaction(kind: &str, content: Span<'_>, violations: &mut Violations) -> Option<()> {
    shapes::TRANSACTION.check(content, "txkit.content", unknown, violations);
    let calls = content.get("calls").filter(|it| it.is_array())?;
    match (kind, calls.items().count()) {
        ("evm-tx", 1) | ("evm-batch", 2..) => {}
        _ => violations.error(
            "txkit.call_count",
            calls,
            "an `evm-tx` has one call, and an `evm-batch` two or more",
        ),
    }
    for call in calls.items().filter(|it| it.is_object()) {
        if call.get("operation").is_none() {
            let message = "txKit's validator refuses a call without `operation`; write `call`";
            violations.warn("txkit.call.operation", call, message);
        }
        if let Some((node, data)) = call.string("data")
            && hex_digits(&data).is_some_and(|it| it.len() % 2 == 1)
        {
            violations.warn(
                "txkit.call",
                node,
                "this is not whole bytes, so nodes refuse it",
            );
        }
    }
    if let (Some(alias), Some((_, chain))) = (content.get("chainId"), content.string("chain"))
        && chain.strip_prefix("eip155:") != Some(alias.text())
    {
        violations.warn(
            "txkit.chain",
            alias,
            "this is not the chain that `chain` names",
        );
    }
    // The calls of ERC-2612, of DAI, and the two of Permit2 that spend a signed permit.
    let selectors = ["0xd505accf", "0x8fcbaf0c", "0x2b67b570", "0x2a2d80d1"];
    let data = calls.items().next()?.string("data");
    let data = data.map(|it| it.1.to_lowercase()).unwrap_or_default();
    let submits_a_permit = selectors.iter().any(|it| data.starts_with(it));
    let action = content.get("description")?.get("action")?;
    if kind == "evm-tx" && action.is("permit") && !submits_a_permit {
        let message =
            "this call does not submit a permit; to ask for a permit, use the kind `signature`";
        violations.add(Weight::ProducerError, "txkit.permit", action, message);
    }
    Some(())
}

fn check_signature(content: Span<'_>, violations: &mut Violations) -> Option<()> {
    const RULE: &str = "txkit.signature";
    shapes::SIGNATURE
        .check(content, RULE, unknown, violations)
        .then_some(())?;
    let (scheme, name) = content.string("scheme")?;
    let (rule, needed) = match &*name {
        "eip-712" => (
            "txkit.eip712",
            &["domain", "types", "primaryType", "message"][..],
        ),
        _ => (RULE, &["messageText"][..]),
    };
    if let Some(field) = needed.iter().find(|it| content.get(it).is_none()) {
        return violations.refuse(rule, scheme, format_args!("this scheme needs `{field}`"));
    }
    let (node, primary) = content
        .string("primaryType")
        .filter(|_| name == "eip-712")?;
    if content.get("types")?.get(&primary).is_none() {
        violations.error(rule, node, "`types` does not declare this");
    }
    Some(())
}

/// All that the page says of these figures is that none is a float or has an exponent.
fn check_estimates(content: Span<'_>, violations: &mut Violations) -> Option<()> {
    let metadata = content.get("metadata")?;
    let objects = ["feeBreakdown", "estimation"].into_iter();
    for (key, value) in objects.flat_map(|it| metadata.members_of(it)) {
        let text = value.as_str().unwrap_or(value.text().into());
        let is_number = text.starts_with(|it: char| it.is_ascii_digit() || it == '-')
            && text.parse::<f64>().is_ok();
        let is_price = key.is("effectivePrice") && value.as_str().is_some();
        let digits = text
            .trim_start_matches('-')
            .replacen('.', "", is_price.into());
        if is_number && !is_digits(&digits) {
            violations.error(
                "txkit.amount",
                value,
                "expected a decimal, with no float or exponent",
            );
        }
    }
    Some(())
}

fn check_expiry(kind: &str, root: Span<'_>, violations: &mut Violations) -> Option<()> {
    let (node, text) = root.string("expiresAt")?;
    let not_after = root.get("content")?.get("validity")?.get("notAfter")?;
    let not_after: u64 = not_after.text().parse().ok()?;
    if u64::try_from(shapes::seconds(&text)?) != Ok(not_after) {
        let weight = match kind {
            "signature" => Weight::Warning,
            _ => Weight::Error,
        };
        let message = format_args!("this is not the time of `notAfter`, {not_after}");
        violations.add(weight, "txkit.expires_at", node, message);
    }
    Some(())
}
