//! Decodes what a read returns, by the five kinds of decode.

use std::collections::BTreeMap;

use alloy_dyn_abi::DynSolType;
use alloy_primitives::Bytes;
use plan_conformance_contract::{
    ChildDecode, Decode, DecodeKind, NestedResults, ReadCall, SemanticCodec,
};

use super::canonical::{self, Budget};
use super::{DecodeError, Value, json};

/// Decodes the results of one read bundle, which share one limit of size.
#[derive(Debug, Default)]
pub struct Decoder {
    budget: Budget,
}

/// The result of a bundle's call, or of an inner call.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct CallResult {
    /// The call's `id`, if it had one.
    pub id: Option<String>,
    /// Whether the call returned.
    pub success: bool,
    /// The bytes that it returned or reverted with. They are left out only if the bundle
    /// does not want them, and `decoded` says all that they do.
    pub return_data: Option<Bytes>,
    /// What the call's `decode` gave, if it has one and the call returned.
    pub decoded: Option<Decoded>,
}

/// What a decode gave.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Decoded {
    /// Why the decode failed, if it did.
    pub error: Option<DecodeError>,
    /// The outputs by position, for the kinds that have no inner calls.
    pub values: Option<Vec<Value>>,
    /// The inner results, for the kinds that have them. They may come with an error.
    pub children: Option<Vec<CallResult>>,
}

impl Decoder {
    /// The result of `call`, which returned `data`, or reverted with it.
    pub fn result(&mut self, call: &ReadCall, success: bool, data: Bytes) -> CallResult {
        let mut result = self.decode_call(call.decode.as_ref(), success, data);
        result.id.clone_from(&call.id);
        let skips_codec = call
            .decode
            .as_ref()
            .is_some_and(|decode| !codecs(decode).is_empty());
        if !call.include_raw
            && !skips_codec
            && result.decoded.as_ref().is_some_and(Decoded::is_complete)
        {
            result.return_data = None;
        }
        result
    }

    fn decode_call(&mut self, decode: Option<&Decode>, success: bool, data: Bytes) -> CallResult {
        let decoded = decode.filter(|_| success).map(|decode| {
            self.decode(decode, &data).unwrap_or_else(|error| Decoded {
                error: Some(error),
                ..Decoded::default()
            })
        });
        CallResult {
            id: None,
            success,
            return_data: Some(data),
            decoded,
        }
    }

    fn decode(&mut self, decode: &Decode, data: &[u8]) -> Result<Decoded, DecodeError> {
        if codecs(decode).iter().any(|codec| codec.required) {
            return Err(DecodeError::Codec);
        }
        let types = match &decode.kind {
            DecodeKind::FunctionResult {
                abi, function_name, ..
            } => outputs(abi, function_name)?,
            DecodeKind::AbiParameters { parameters, .. } => json::types(parameters)?,
            DecodeKind::Multicall3(nested) => {
                let pair = DynSolType::Tuple(vec![DynSolType::Bool, DynSolType::Bytes]);
                return self.children(nested, pair, data);
            }
            DecodeKind::FunctionResultBytesArray(nested) => {
                return self.children(nested, DynSolType::Bytes, data);
            }
            // A `semantic_value` is nothing but its codec.
            _ => return Err(DecodeError::Codec),
        };
        let values = canonical::decode(&types, data, &mut self.budget)?;
        Ok(Decoded {
            values: Some(values),
            ..Decoded::default()
        })
    }

    /// Decodes a function whose one output is an array of `item`, and then each inner result.
    fn children(
        &mut self,
        nested: &NestedResults,
        item: DynSolType,
        data: &[u8],
    ) -> Result<Decoded, DecodeError> {
        let wanted: BTreeMap<_, _> = nested
            .results
            .iter()
            .map(|child| (child.index, child))
            .collect();
        if wanted.len() != nested.results.len() {
            return Err(DecodeError::Children);
        }
        let types = outputs(&nested.abi, &nested.function_name)?;
        if types != [DynSolType::Array(item.into())] {
            return Err(DecodeError::Abi);
        }
        let Some(Value::List(items)) = canonical::decode(&types, data, &mut self.budget)?.pop()
        else {
            return Err(DecodeError::Abi);
        };
        let mut children = Vec::with_capacity(items.len());
        for (index, item) in (0..).zip(&items) {
            let (success, data) = inner_result(item).ok_or(DecodeError::Abi)?;
            let decode = wanted.get(&index).and_then(|child| child.decode.as_deref());
            children.push(self.decode_call(decode, success, data.clone()));
        }
        let is_valid = nested
            .expected_result_count
            .is_none_or(|count| count == children.len() as u64)
            && nested
                .results
                .iter()
                .all(|wanted| is_satisfied(wanted, &children));
        Ok(Decoded {
            error: (!is_valid).then_some(DecodeError::Children),
            values: None,
            children: Some(children),
        })
    }
}

impl Decoded {
    fn is_complete(&self) -> bool {
        let mut inner = self
            .children
            .iter()
            .flatten()
            .flat_map(|child| &child.decoded);
        self.error.is_none() && inner.all(Self::is_complete)
    }
}

fn codecs(decode: &Decode) -> &[SemanticCodec] {
    match &decode.kind {
        DecodeKind::FunctionResult {
            semantic_codecs, ..
        }
        | DecodeKind::AbiParameters {
            semantic_codecs, ..
        } => semantic_codecs,
        _ => &[],
    }
}

/// The outputs of the one function that has this bare name, or this signature.
fn outputs(abi: &str, function: &str) -> Result<Vec<DynSolType>, DecodeError> {
    let functions = json::entries(abi, "function")?;
    let mut named = functions
        .iter()
        .filter(|entry| match function.split_once('(') {
            None => entry.name == function,
            Some((name, _)) => {
                entry.name == name && entry.signature().is_ok_and(|it| it.to_string() == function)
            }
        });
    match (named.next(), named.next()) {
        (Some(only), None) => only.outputs(),
        _ => Err(DecodeError::Function),
    }
}

fn inner_result(item: &Value) -> Option<(bool, &Bytes)> {
    match item {
        Value::Bytes(data) => Some((true, data)),
        Value::List(pair) => match &pair[..] {
            [Value::Bool(success), Value::Bytes(data)] => Some((*success, data)),
            _ => None,
        },
        _ => None,
    }
}

fn is_satisfied(wanted: &ChildDecode, children: &[CallResult]) -> bool {
    let must_decode = wanted.decode.as_ref().is_some_and(|decode| decode.required);
    match usize::try_from(wanted.index)
        .ok()
        .and_then(|index| children.get(index))
    {
        None => !wanted.required_success && !must_decode,
        Some(child) if !child.success => !wanted.required_success,
        Some(child) => !must_decode || child.decoded.as_ref().is_some_and(|it| it.error.is_none()),
    }
}
