//! The interfaces of the txKit page, as shapes.

use chrono::DateTime;
use url::Url;

use crate::shape::Shape::{self, Any, Bool, List, Map, Number, Object, OneOf, Rule, Text};
use crate::shape::{
    ADDRESS, NON_EMPTY, NUMBER, STRING, WHOLE, hex_digits, is_address, is_canonical, is_digits,
    may, must,
};

pub(super) const SCHEMA: &str = "https://txkit.dev/schemas/v0.1/envelope.json";
pub(super) const CAPABILITIES: &str = "txkit.capabilities";

const HEX: Shape = Text(|it| hex_digits(it).is_some(), "`0x` and hex digits");
const RECORD: Shape = Map(&Any);
const VERDICT: Shape = OneOf(&["ALLOW", "WARN", "BLOCK"]);
const AMOUNT: Shape = Rule(
    "txkit.amount",
    &Text(is_digits, "a whole number in decimal, as a string"),
);
const TIMESTAMP: Shape = Rule(
    "txkit.timestamp",
    &Text(|it| seconds(it).is_some(), "an RFC 3339 time in UTC"),
);
const CHAIN: Shape = Rule(
    "txkit.chain",
    &Text(
        |it| (it.strip_prefix("eip155:")).is_some_and(|it| is_canonical(it) && it.len() <= 32),
        "`eip155:` and a chain id of at most 32 decimal digits",
    ),
);

/// `kind` and `content` depend on each other, and are checked separately.
pub(super) const ENVELOPE: Shape = Object(&[
    must("$schema", Rule("txkit.schema", &OneOf(&[SCHEMA]))),
    must("kind", Rule("txkit.kind", &STRING)),
    may("id", Rule("txkit.id", &ID)),
    must("issuedAt", TIMESTAMP),
    may("expiresAt", TIMESTAMP),
    may("nonce", HEX),
    may("producer", Rule("txkit.producer", &PRODUCER)),
    may("origin", Rule("txkit.origin", &ORIGIN)),
    must("content", RECORD),
    may("risk", Rule("txkit.risk", &RISK)),
    may("capabilities", Rule(CAPABILITIES, &ENVELOPE_CAPABILITIES)),
    may("meta", RECORD),
]);

const ID: Shape = Text(|it| it.chars().count() <= 4096, "at most 4,096 characters");

const PRODUCER: Shape = Object(&[
    must("id", NON_EMPTY),
    may("name", STRING),
    may(
        "signature",
        Object(&[
            must("scheme", STRING),
            may("publicKey", STRING),
            must("signature", STRING),
            must("coverage", OneOf(&["envelope", "content"])),
        ]),
    ),
]);

const ORIGIN: Shape = Object(&[
    must("url", Text(|it| Url::parse(it).is_ok(), "an absolute URL")),
    must(
        "verifyStatus",
        OneOf(&["VERIFIED", "UNVERIFIED", "MISMATCH"]),
    ),
    may("attestation", STRING),
]);

const RISK: Shape = Object(&[
    must("action", VERDICT),
    may("score", SCORE),
    must(
        "warnings",
        List(&Object(&[
            must("code", STRING),
            must("severity", OneOf(&["low", "medium", "high", "critical"])),
            must("message", STRING),
        ])),
    ),
    may(
        "scanners",
        List(&Object(&[
            must("provider", STRING),
            must("verdict", VERDICT),
            may("url", STRING),
        ])),
    ),
]);

const SCORE: Shape = Number(
    |it| it.parse().is_ok_and(|it| (0.0..=100.0_f64).contains(&it)),
    "a number from 0 to 100",
);

pub(super) const KNOWN_CAPABILITIES: [&str; 4] = [
    "atomicRequired",
    "paymasterService",
    "permissions",
    "requiresAccountType",
];

const ENVELOPE_CAPABILITIES: Shape = Object(&[
    may("atomicRequired", Bool),
    may(
        "paymasterService",
        Object(&[must("url", STRING), may("sponsor", ADDRESS)]),
    ),
    may(
        "permissions",
        Object(&[
            must("context", HEX),
            must("type", STRING),
            may("expiry", Any),
        ]),
    ),
    may(
        "requiresAccountType",
        OneOf(&["eoa", "delegated-eoa", "erc-4337"]),
    ),
]);

pub(super) const TRANSACTION: Shape = Object(&[
    must("chain", CHAIN),
    may("chainId", WHOLE),
    may("from", ADDRESS),
    must("calls", List(&Rule("txkit.call", &CALL))),
    must("validity", VALIDITY),
    must("description", DESCRIPTION),
    must("metadata", METADATA),
    may("decoderRef", STRING),
    may("clearSigning", RECORD),
]);

const CALL: Shape = Object(&[
    must("to", ADDRESS),
    may("value", WEI),
    may("data", HEX),
    may(
        "operation",
        Rule("txkit.call.operation", &OneOf(&["call", "delegatecall"])),
    ),
    may("capabilities", RECORD),
]);

const WEI: Shape = Text(
    |it| hex_digits(it).is_some_and(|it| !it.is_empty() && it.trim_start_matches('0').len() <= 64),
    "a number below 2^256, as `0x` and hex digits",
);

const VALIDITY: Shape = Rule(
    "txkit.validity",
    &Object(&[
        may("notBefore", WHOLE),
        must("notAfter", WHOLE),
        may("nonceKind", OneOf(&["sequential", "durable", "bitmap"])),
        may("blockhashRecency", Object(&[must("maxAge", WHOLE)])),
    ]),
);

const DESCRIPTION: Shape = Rule(
    "txkit.description",
    &Object(&[
        must("short", SHORT),
        may("long", STRING),
        must("action", ACTION),
    ]),
);

/// The page asks for a bound, and gives no figure.
const SHORT: Shape = Text(|it| it.chars().count() <= 4096, "at most 4,096 characters");

#[rustfmt::skip]
const ACTION: Shape = OneOf(&[
    "transfer", "approve", "permit", "revoke-approval", "swap", "stake", "unstake", "claim",
    "restake", "mint", "burn", "deposit", "withdraw", "delegate", "bridge", "admin-op", "other",
]);

const METADATA: Shape = Rule(
    "txkit.metadata",
    &Object(&[
        must("protocol", STRING),
        must("tokenMovements", List(&Rule("txkit.movement", &MOVEMENT))),
        must(
            "counterparties",
            List(&Rule("txkit.counterparty", &COUNTERPARTY)),
        ),
        may("feeBreakdown", ESTIMATES),
        may("estimation", ESTIMATES),
        may("estimatedGas", AMOUNT),
    ]),
);

/// The page names these two objects, and defines none of their fields.
const ESTIMATES: Shape = RECORD;

const MOVEMENT: Shape = Object(&[
    must(
        "token",
        Text(
            |it| it == "native" || is_address(it),
            "an address, or `native`",
        ),
    ),
    must("standard", OneOf(&["erc20", "erc721", "erc1155", "native"])),
    must("symbol", STRING),
    must("decimals", WHOLE),
    must("amount", AMOUNT),
    may("tokenId", STRING),
    must(
        "kind",
        OneOf(&["transfer", "approve", "permit", "mint", "burn", "revoke"]),
    ),
    may("isUnlimited", Bool),
    must("from", ADDRESS),
    must("to", ADDRESS),
    may("usdValue", NUMBER),
]);

#[rustfmt::skip]
const COUNTERPARTY: Shape = Object(&[
    must("address", ADDRESS),
    must("role", OneOf(&["recipient", "spender", "swap-venue", "pool", "bridge", "admin", "unknown"])),
    may("label", STRING),
    may("labelSource", OneOf(&["contact_book", "protocol_directory", "recent_interaction", "untrusted"])),
    may("similarityWarning", Object(&[must("similarTo", ADDRESS), must("distance", NUMBER)])),
]);

pub(super) const SIGNATURE: Shape = Object(&[
    must("chain", CHAIN),
    may("from", ADDRESS),
    must("scheme", OneOf(&["eip-712", "personal-sign", "siwe"])),
    may("domain", Rule("txkit.eip712", &DOMAIN)),
    may(
        "types",
        Map(&List(&Object(&[
            must("name", STRING),
            must("type", STRING),
        ]))),
    ),
    may("primaryType", STRING),
    may("message", RECORD),
    may("messageText", STRING),
    must("description", DESCRIPTION),
    may("metadata", METADATA),
    may("validity", VALIDITY),
    may("erc6492", Bool),
]);

const DOMAIN: Shape = Object(&[
    may("name", STRING),
    may("version", STRING),
    may("chainId", Any),
    may("verifyingContract", ADDRESS),
    may(
        "salt",
        Text(
            |it| hex_digits(it).is_some_and(|it| it.len() == 64),
            "`0x` and 64 hex digits",
        ),
    ),
]);

/// The Unix time of an RFC 3339 timestamp in UTC, in whole seconds.
pub(super) fn seconds(text: &str) -> Option<i64> {
    let time = DateTime::parse_from_rfc3339(text).ok()?;
    // chrono also takes a space for the `T`, which the grammar does not.
    (time.offset().local_minus_utc() == 0 && !text.contains(' ')).then(|| time.timestamp())
}
