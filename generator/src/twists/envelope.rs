//! Twists of the envelope. None names a host, so that no wallet opens a connection.

use plan_conformance_json::{raw, string};

use super::edit::Edit::{Add, Bad, CorruptHex, Misspell, Open, Positional, Remove, Run};
use super::edit::UNKNOWN_KEYS;
use super::scalars::with_other_digit;
use super::{Twist, twist};
use crate::Verdict::{Accept, Either, Refuse};
use crate::draft::{Draft, keccak};
use crate::valid::{free, scalars};

const TYPE: &str = "envelope.artifact_type";
const INTEGRITY: &str = "envelope.integrity.shape";
const ALGORITHM: &str = "envelope.integrity.algorithm";
const VALUE: &str = "envelope.integrity.value";
const BYTES: &str = "envelope.bytes.form";
const SHAPE: &str = "envelope.shape";
const DIGEST: &str = "envelope/integrity/value";

pub(super) static TWISTS: &[Twist] = &[
    twist(
        "no-envelope",
        SHAPE,
        Bad("envelope", &["null", "[@]", "[]", "0", r#""a""#]),
    ),
    twist("positional-envelope", SHAPE, Positional("envelope")),
    twist(
        "additive-field",
        SHAPE,
        Add(
            Accept,
            "envelope",
            &[
                "x",
                "",
                "_a",
                "$schema",
                "expires_at",
                "Kind",
                "url ",
                "a/b~c",
            ],
        ),
    ),
    twist(
        "unusual-additive-field",
        SHAPE,
        Add(Either, "envelope", UNKNOWN_KEYS),
    ),
    twist("additive-content", SHAPE, Run(additive_content)),
    twist("reordered-envelope", SHAPE, Run(reordered)),
    twist("deep-additive-field", SHAPE, Run(deep_additive_field)),
    twist(
        "unusual-instruction",
        SHAPE,
        Open("envelope/instruction", &["null", r#""""#, "1", "{}"]),
    ),
    twist(
        "wrong-envelope-kind",
        "envelope.kind",
        Misspell("envelope/kind"),
    ),
    twist("no-envelope-kind", "envelope.kind", Remove("envelope/kind")),
    twist(
        "wrong-artifact-type",
        TYPE,
        Misspell("envelope/artifact_type"),
    ),
    twist(
        "other-artifact-type",
        TYPE,
        Bad(
            "envelope/artifact_type",
            &[
                r#""read_calls""#,
                r#""token_list""#,
                r#""typed_data_signature_request""#,
            ],
        ),
    ),
    twist("no-artifact-type", TYPE, Remove("envelope/artifact_type")),
    twist("no-url", "envelope.url", Remove("envelope/url")),
    twist(
        "url-is-no-url",
        "envelope.url",
        Bad("envelope/url", &["null", r#""""#, r#"["@"]"#, "{}", "0"]),
    ),
    twist(
        "claims-left-out",
        "envelope.integrity.match",
        Run(claims_left_out),
    ),
    twist(
        "integrity-is-no-object",
        INTEGRITY,
        Bad("envelope/integrity", &["false", "[@]", r#""keccak256""#]),
    ),
    twist(
        "positional-integrity",
        INTEGRITY,
        Positional("envelope/integrity"),
    ),
    twist(
        "extra-integrity-field",
        INTEGRITY,
        Add(Refuse, "envelope/integrity", UNKNOWN_KEYS),
    ),
    twist(
        "wrong-algorithm",
        ALGORITHM,
        Misspell("envelope/integrity/algorithm"),
    ),
    twist(
        "other-algorithm",
        ALGORITHM,
        Bad(
            "envelope/integrity/algorithm",
            &[
                r#""sha256""#,
                r#""sha3-256""#,
                r#""keccak-256""#,
                r#""none""#,
            ],
        ),
    ),
    twist(
        "no-algorithm",
        ALGORITHM,
        Remove("envelope/integrity/algorithm"),
    ),
    twist("no-digest", VALUE, Remove(DIGEST)),
    twist("spoiled-digest", VALUE, CorruptHex(DIGEST)),
    twist(
        "digest-of-another-form",
        VALUE,
        Bad(
            DIGEST,
            &[
                r#""@00""#,
                r#""@0""#,
                r#""0x00^""#,
                r#""0x@""#,
                r#""@\n""#,
                r#""0x""#,
                r#""""#,
                r#"["@"]"#,
                "null",
            ],
        ),
    ),
    twist(
        "unusual-digest",
        VALUE,
        Open(DIGEST, &[r#""^""#, r#""0X^""#]),
    ),
    twist(
        "wrong-digest",
        "envelope.integrity.match",
        Run(wrong_digest),
    ),
    twist("wrong-length", "envelope.bytes.match", Run(wrong_length)),
    twist(
        "length-is-no-count",
        BYTES,
        Bad(
            "envelope/bytes",
            &["-@", "-1", "@.5", "false", "[@]", r#""unknown""#],
        ),
    ),
    twist(
        "unusual-claim",
        BYTES,
        Open("envelope/bytes envelope/integrity", &["null"]),
    ),
    twist(
        "unusual-length",
        BYTES,
        Open("envelope/bytes", &["@.0", "@e0", r#""@""#, "1e999"]),
    ),
];

fn additive_content(draft: &mut Draft<'_>) -> Option<()> {
    let key = draft.choices.word("summary body plan sender Url BYTES");
    let value = free::value(0, &mut draft.choices);
    let instruction = string(scalars::prose(&mut draft.content));
    draft.envelope().set(key, value);
    draft.envelope().set("instruction", instruction);
    Some(())
}

fn reordered(draft: &mut Draft<'_>) -> Option<()> {
    let mut rng = draft.choices.rng()?;
    crate::spelling::shuffle(draft.envelope(), &mut rng);
    Some(())
}

fn deep_additive_field(draft: &mut Draft<'_>) -> Option<()> {
    let depth = draft.choices.scale(32, 2048);
    let nest = free::nest(depth, &mut draft.choices);
    draft.may_refuse()?;
    draft.envelope().set("a", nest);
    Some(())
}

/// `integrity` and `bytes` are each optional in an inline reference.
fn claims_left_out(draft: &mut Draft<'_>) -> Option<()> {
    let claims = draft.choices.word("integrity bytes integrity,bytes");
    for claim in claims.split(',') {
        draft.envelope().remove(claim);
    }
    Some(())
}

fn wrong_digest(draft: &mut Draft<'_>) -> Option<()> {
    let way = draft.choices.below(4);
    draft.body().push(b'\n');
    let digest = match way {
        0 | 1 => with_other_digit(&keccak(draft.body()), draft),
        2 => keccak(draft.body().trim_ascii()),
        _ => keccak(draft.layers.url()),
    };
    if draft.choices.one_in(3) {
        draft.envelope().remove("bytes");
    }
    draft.must_refuse()?;
    *draft.any(DIGEST) = string(digest);
    Some(())
}

fn wrong_length(draft: &mut Draft<'_>) -> Option<()> {
    let length = draft.body().len() as i128;
    let shift = draft
        .choices
        .pick(&[1, -1, -length, length / 3, 1 << 16, 1 << 32, 1 << 64]);
    if draft.choices.one_in(3) {
        draft.envelope().remove("integrity");
    }
    draft.must_refuse()?;
    draft.envelope().set("bytes", raw(length + shift));
    Some(())
}
