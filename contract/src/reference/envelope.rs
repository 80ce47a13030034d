//! Validates the fields of an envelope.

use super::{
    ArtifactType, Declared, Reference, Source, admit_url, data_uri, declared_length, file_uri,
};
use crate::json::{Document, Json, Path, Schema};
use crate::quantity::is_digits;
use crate::{Digest, Rule};

const ENVELOPE: Schema = Schema {
    name: "a reference",
    fields: &[
        "kind",
        "artifact_type",
        "url",
        "integrity",
        "bytes",
        "instruction",
    ],
    missing: &[
        Rule::EnvelopeKind,
        Rule::EnvelopeArtifactType,
        Rule::EnvelopeUrl,
    ],
    shape: Rule::EnvelopeShape,
    unknown: None,
};

const INTEGRITY: Schema = Schema {
    name: "`integrity`",
    fields: &["algorithm", "value"],
    missing: &[
        Rule::EnvelopeIntegrityAlgorithm,
        Rule::EnvelopeIntegrityValue,
    ],
    shape: Rule::EnvelopeIntegrityShape,
    unknown: Some(Rule::EnvelopeIntegrityShape),
};

pub(super) fn read(
    document: &mut Document<'_>,
    at: &Path<'_>,
    expected: ArtifactType,
    takes_files: bool,
) -> Option<Reference> {
    let start = document.reader.offset();
    // The outer `Option` of `digest` and `bytes` says whether the field is there.
    let (mut source, mut digest, mut bytes, mut instruction) = (None, None, None, None);
    document.object(&ENVELOPE, at, |document, at, field| match field {
        "kind" => _ = document.keyword(Rule::EnvelopeKind, at, &["artifact_reference"]),
        "artifact_type" => _ = document.keyword(Rule::EnvelopeArtifactType, at, &[expected.name()]),
        "url" => source = read_source(document, at, expected, takes_files),
        "integrity" => digest = Some(read_integrity(document, at)),
        "bytes" => bytes = Some(read_bytes(document, at)),
        _ => instruction = document.owned_string(Rule::EnvelopeShape, at),
    })?;

    let remote = match source {
        Some(Source::Https(_)) => Some(("an https URL", Rule::FetchIntegrityRequired)),
        Some(Source::File(_)) => Some(("a file", Rule::FileIntegrity)),
        _ => None,
    };
    if let Some((place, rule)) = remote {
        for (field, present) in [("integrity", digest.is_some()), ("bytes", bytes.is_some())] {
            if !present {
                let message = format_args!("a reference to {place} needs the field `{field}`");
                document.findings.add(rule, at, start, message);
            }
        }
        let cap = expected.max_bytes();
        if let Some(Some(Declared { value, offset })) = bytes
            && value > cap as u64
        {
            let message = format_args!(
                "the reference declares {} bytes; the cap is {cap}",
                declared_length(value)
            );
            document
                .findings
                .add(Rule::FetchCapDeclared, &at.key("bytes"), offset, message);
        }
    }
    Some(Reference {
        source: source?,
        bytes: bytes.flatten(),
        digest: digest.flatten(),
        instruction,
    })
}

fn read_source(
    document: &mut Document<'_>,
    at: &Path<'_>,
    expected: ArtifactType,
    takes_files: bool,
) -> Option<Source> {
    let offset = document.reader.offset();
    let url = document.string(Rule::EnvelopeUrl, at)?;
    let source = match data_uri::strip_scheme(&url) {
        Some(rest) => data_uri::decode(rest, expected).map(Source::Inline),
        None if takes_files && let Some(path) = file_uri::path(&url) => path.map(Source::File),
        None => admit_url(&url).map(Source::Https),
    };
    for violation in source.as_ref().err().into_iter().flatten() {
        document.findings.add(
            violation.rule,
            at,
            offset,
            format_args!("{}", violation.message),
        );
    }
    source.ok()
}

fn read_integrity(document: &mut Document<'_>, at: &Path<'_>) -> Option<Declared<Digest>> {
    let mut digest = None;
    document.object(&INTEGRITY, at, |document, at, field| match field {
        "algorithm" => _ = document.keyword(Rule::EnvelopeIntegrityAlgorithm, at, &["keccak256"]),
        _ => {
            let offset = document.reader.offset();
            let bytes = document.hex_array(Rule::EnvelopeIntegrityValue, at);
            digest = bytes.map(|bytes| Declared {
                value: Digest(bytes),
                offset,
            });
        }
    })?;
    digest
}

fn read_bytes(document: &mut Document<'_>, at: &Path<'_>) -> Option<Declared<u64>> {
    let value = document.reader.value();
    match value.json {
        // A huge length is well formed. It fails later, against the cap or the body.
        Json::Number(literal) if is_digits(literal) => Some(Declared {
            value: value.as_u64().unwrap_or(u64::MAX),
            offset: value.offset,
        }),
        _ => document.expected(
            Rule::EnvelopeBytesForm,
            at,
            &value,
            "a whole number, in digits alone",
        ),
    }
}
