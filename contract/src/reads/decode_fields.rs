//! Checks the JSON shape of a decode.
//!
//! `kind` may come last, and looking ahead for it would read nested decodes once
//! for each level. So the fields of all kinds are read, then checked against it.

use std::ops::Range;

use super::{ChildDecode, Codec, Decode, DecodeKind, NestedResults, SemanticCodec, codec};
use crate::Rule;
use crate::json::{Document, Path, Schema, Value, push_sparingly};
use crate::violation::one_of;

const SHAPE: Rule = Rule::ReadsDecodeShape;

const DECODE: Schema = schema(
    "a decode",
    &[
        "kind",
        "required",
        "abi",
        "function_name",
        "parameters",
        "semantic_codecs",
        "expected_result_count",
        "results",
        "semantic_type",
        "codec",
    ],
    &[SHAPE],
);
const CHILD: Schema = schema(
    "an inner result",
    &["index", "required_success", "decode"],
    &[SHAPE],
);
const PARAMETER: Schema = schema(
    "a parameter",
    &["type", "name", "internalType", "components"],
    &[SHAPE],
);

/// The schema of a decode, or of an object inside one.
pub(super) const fn schema(
    name: &'static str,
    fields: &'static [&'static str],
    missing: &'static [Rule],
) -> Schema {
    Schema {
        name,
        fields,
        missing,
        shape: SHAPE,
        unknown: Some(Rule::ReadsFieldUnknown),
    }
}

/// A kind of decode, and the fields that it has besides `kind` and `required`.
struct Kind {
    name: &'static str,
    required: &'static [&'static str],
    optional: &'static [&'static str],
    build: fn(Fields) -> Option<DecodeKind>,
}

const KINDS: &[Kind] = &[
    Kind {
        name: "function_result",
        required: &["abi", "function_name"],
        optional: &["semantic_codecs"],
        build: |fields| {
            Some(DecodeKind::FunctionResult {
                abi: fields.abi?,
                function_name: fields.function_name?,
                semantic_codecs: fields.semantic_codecs.unwrap_or_default(),
            })
        },
    },
    Kind {
        name: "abi_parameters",
        required: &["parameters"],
        optional: &["semantic_codecs"],
        build: |fields| {
            Some(DecodeKind::AbiParameters {
                parameters: fields.parameters?,
                semantic_codecs: fields.semantic_codecs.unwrap_or_default(),
            })
        },
    },
    Kind {
        name: "multicall3",
        required: &["abi", "function_name"],
        optional: &["expected_result_count", "results"],
        build: |fields| fields.into_nested().map(DecodeKind::Multicall3),
    },
    Kind {
        name: "function_result_bytes_array",
        required: &["abi", "function_name"],
        optional: &["expected_result_count", "results"],
        build: |fields| {
            fields
                .into_nested()
                .map(DecodeKind::FunctionResultBytesArray)
        },
    },
    Kind {
        name: "semantic_value",
        required: &["semantic_type", "codec"],
        optional: &[],
        build: |fields| {
            Some(DecodeKind::SemanticValue {
                semantic_type: fields.semantic_type?,
                codec: fields.codec?,
            })
        },
    },
];

/// The well-formed fields of a decode whose kind is not yet known.
#[derive(Default)]
struct Fields {
    abi: Option<String>,
    function_name: Option<String>,
    parameters: Option<String>,
    semantic_codecs: Option<Vec<SemanticCodec>>,
    expected_result_count: Option<u64>,
    /// The `index` of each of `results`. Whole entries would take twice their text while they grow.
    indexes: Vec<u64>,
    /// The position, `required_success` and `decode` of those that have more than an index.
    details: Vec<(usize, bool, Option<Box<Decode>>)>,
    /// The position in `results` and the extent of each `required_success`.
    success_flags: Vec<(usize, Range<usize>)>,
    semantic_type: Option<String>,
    codec: Option<Codec>,
}

impl Fields {
    fn read(&mut self, document: &mut Document<'_>, at: &Path<'_>, field: &str, depth: usize) {
        match field {
            "abi" => self.abi = array_text(document, at, |document, _| document.reader.skip()),
            "function_name" => self.function_name = document.owned_string(SHAPE, at),
            "parameters" => {
                self.parameters = array_text(document, at, |document, at| {
                    _ = check_parameter(document, at, 1)
                })
            }
            "semantic_codecs" => {
                self.semantic_codecs = document.list(SHAPE, at, codec::read_semantic_codec)
            }
            "expected_result_count" => {
                self.expected_result_count =
                    document.nullable(|document| document.unsigned(SHAPE, at))
            }
            "results" => {
                _ = document.array(SHAPE, at, |document, at, position| {
                    self.read_child(document, at, position, depth)
                })
            }
            "semantic_type" => self.semantic_type = document.owned_string(SHAPE, at),
            _ => self.codec = codec::read(document, at),
        }
    }

    fn read_child(
        &mut self,
        document: &mut Document<'_>,
        at: &Path<'_>,
        position: usize,
        depth: usize,
    ) {
        let (mut index, mut required_success, mut decode) = (None, false, None);
        document.object(&CHILD, at, |document, at, field| match field {
            "index" => index = document.unsigned(SHAPE, at),
            "required_success" => {
                let mark = document.reader.mark();
                required_success = document.boolean(SHAPE, at) == Some(true);
                let extent = document.reader.since(mark).range;
                push_sparingly(&mut self.success_flags, (position, extent));
            }
            _ => {
                decode = document
                    .nullable(|document| read(document, at, depth + 1))
                    .map(Box::new)
            }
        });
        if let Some(index) = index {
            if required_success || decode.is_some() {
                push_sparingly(
                    &mut self.details,
                    (self.indexes.len(), required_success, decode),
                );
            }
            push_sparingly(&mut self.indexes, index);
        }
    }

    fn into_nested(self) -> Option<NestedResults> {
        let mut results = Vec::from_iter(self.indexes.iter().map(|&index| ChildDecode {
            index,
            required_success: false,
            decode: None,
        }));
        for (position, required_success, decode) in self.details {
            results[position].required_success = required_success;
            results[position].decode = decode;
        }
        Some(NestedResults {
            abi: self.abi?,
            function_name: self.function_name?,
            expected_result_count: self.expected_result_count,
            results,
        })
    }
}

pub(super) fn read(document: &mut Document<'_>, at: &Path<'_>, depth: usize) -> Option<Decode> {
    document.check_depth(SHAPE, at, depth, "decodes")?;
    let mark = document.reader.mark();
    let (mut kind, mut required, mut fields, mut present) =
        (None, false, Fields::default(), Vec::new());
    document.object(&DECODE, at, |document, at, field| match field {
        "kind" => kind = Some(document.reader.value()),
        "required" => required = document.boolean(SHAPE, at) == Some(true),
        _ => {
            let mark = document.reader.mark();
            fields.read(document, at, field, depth);
            present.push((field, document.reader.since(mark).range));
        }
    })?;
    let extent = document.reader.since(mark).range;
    let kind = find_kind(document, &at.key("kind"), &kind?, extent.clone())?;

    for field in kind.required {
        if !present.iter().any(|(name, _)| name == field) {
            document.findings.add(
                SHAPE,
                at,
                extent.start,
                format_args!("a `{}` decode needs the field `{field}`", kind.name),
            );
        }
    }
    if kind.name == "function_result_bytes_array" {
        let results = at.key("results");
        for (position, extent) in fields.success_flags.drain(..) {
            let child = Path::Index(&results, position);
            report_wrong_kind(document, &child, kind, "required_success", extent);
        }
    }
    for (field, extent) in present {
        if !kind.required.contains(&field) && !kind.optional.contains(&field) {
            report_wrong_kind(document, at, kind, field, extent);
        }
    }
    Some(Decode {
        kind: (kind.build)(fields)?,
        required,
    })
}

fn find_kind(
    document: &mut Document<'_>,
    at: &Path<'_>,
    kind: &Value<'_>,
    decode: Range<usize>,
) -> Option<&'static Kind> {
    KINDS
        .iter()
        .find(|known| kind.as_str() == Some(known.name))
        .or_else(|| {
            document.findings.retract(decode);
            let rule = if kind.as_str().is_some() {
                Rule::ReadsDecodeKind
            } else {
                SHAPE
            };
            let names = one_of(KINDS.iter().map(|known| known.name));
            document.expected(rule, at, kind, format_args!("the string {names}"))
        })
}

/// Reports a field that belongs to another kind, in place of its own defects.
fn report_wrong_kind(
    document: &mut Document<'_>,
    at: &Path<'_>,
    kind: &Kind,
    field: &str,
    value: Range<usize>,
) {
    document.findings.retract(value.clone());
    let message = format_args!("a `{}` decode has no field `{field}`", kind.name);
    document.findings.add(
        Rule::ReadsFieldUnknown,
        &at.key(field),
        value.start,
        message,
    );
}

fn array_text<'a>(
    document: &mut Document<'a>,
    at: &Path<'_>,
    item: impl Fn(&mut Document<'a>, &Path<'_>),
) -> Option<String> {
    let mark = document.reader.mark();
    document.array(SHAPE, at, |document, at, _| item(document, at))?;
    Some(document.reader.since(mark).text.to_owned())
}

fn check_parameter(document: &mut Document<'_>, at: &Path<'_>, depth: usize) -> Option<()> {
    document.check_depth(SHAPE, at, depth, "parameters")?;
    document.object(&PARAMETER, at, |document, at, field| match field {
        "type" => _ = document.string(SHAPE, at),
        "components" => {
            document.nullable(|document| {
                document.array(SHAPE, at, |document, at, _| {
                    _ = check_parameter(document, at, depth + 1)
                })
            });
        }
        _ => _ = document.nullable(|document| document.string(SHAPE, at)),
    })
}
