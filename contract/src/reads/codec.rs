//! The codecs that a decode can name.

use super::decode_fields::schema;
use crate::Rule;
use crate::json::{Document, Path, Schema};

const SHAPE: Rule = Rule::ReadsDecodeShape;

const SEMANTIC_CODEC: Schema = schema(
    "a semantic codec",
    &["path", "semantic_type", "codec", "required"],
    &[SHAPE; 3],
);
const CODEC: Schema = schema(
    "a codec",
    &["id", "version", "implementations"],
    &[SHAPE; 3],
);
const IMPLEMENTATION: Schema = schema(
    "an implementation",
    &[
        "ecosystem",
        "registry",
        "package_url",
        "export_name",
        "integrity",
    ],
    &[SHAPE; 5],
);

/// A rewrite of one decoded value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SemanticCodec {
    /// Which value: `$`, or names and indexes joined by dots. Not checked.
    pub path: String,
    /// What the value means.
    pub semantic_type: String,
    /// The codec that reads it.
    pub codec: Codec,
    /// Whether the decode fails with the codec. True when absent.
    pub required: bool,
}

/// Names a conversion that the wallet may have built in.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Codec {
    /// The codec's name.
    pub id: String,
    /// The codec's version.
    pub version: u32,
    /// Published code that does the same. A wallet never fetches it.
    pub implementations: Vec<CodecImplementation>,
}

/// Where a codec is published.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CodecImplementation {
    /// The package ecosystem, such as `npm`.
    pub ecosystem: String,
    /// The registry's origin.
    pub registry: String,
    /// The package and its version.
    pub package_url: String,
    /// The function that the package exports.
    pub export_name: String,
    /// The package's digest.
    pub integrity: String,
}

pub(super) fn read_semantic_codec(
    document: &mut Document<'_>,
    at: &Path<'_>,
) -> Option<SemanticCodec> {
    let (mut path, mut semantic_type, mut codec, mut required) = (None, None, None, None);
    document.object(&SEMANTIC_CODEC, at, |document, at, field| match field {
        "path" => path = document.owned_string(SHAPE, at),
        "semantic_type" => semantic_type = document.owned_string(SHAPE, at),
        "codec" => codec = read(document, at),
        _ => required = document.boolean(SHAPE, at),
    })?;
    Some(SemanticCodec {
        path: path?,
        semantic_type: semantic_type?,
        codec: codec?,
        required: required.unwrap_or(true),
    })
}

pub(super) fn read(document: &mut Document<'_>, at: &Path<'_>) -> Option<Codec> {
    let (mut id, mut version, mut implementations) = (None, None, None);
    document.object(&CODEC, at, |document, at, field| match field {
        "id" => id = document.owned_string(SHAPE, at),
        "version" => version = document.unsigned(SHAPE, at),
        _ => implementations = document.list(SHAPE, at, read_implementation),
    })?;
    Some(Codec {
        id: id?,
        version: version?,
        implementations: implementations?,
    })
}

fn read_implementation(document: &mut Document<'_>, at: &Path<'_>) -> Option<CodecImplementation> {
    let (mut ecosystem, mut registry, mut package_url, mut export_name, mut integrity) =
        (None, None, None, None, None);
    document.object(&IMPLEMENTATION, at, |document, at, field| {
        let text = document.owned_string(SHAPE, at);
        match field {
            "ecosystem" => ecosystem = text,
            "registry" => registry = text,
            "package_url" => package_url = text,
            "export_name" => export_name = text,
            _ => integrity = text,
        }
    })?;
    Some(CodecImplementation {
        ecosystem: ecosystem?,
        registry: registry?,
        package_url: package_url?,
        export_name: export_name?,
        integrity: integrity?,
    })
}
