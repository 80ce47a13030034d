//! Reads types out of a JSON ABI.
//!
//! alloy's reader takes types of any depth, which overflow the stack, and refuses a whole ABI
//! for one entry that nobody asked about.

use alloy_dyn_abi::DynSolType;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{DecodeError, MAX_ABI_BYTES, MAX_DEPTH, Signature};

/// An entry of an ABI, whose parameters are read only when they are needed.
#[derive(Deserialize)]
pub(super) struct Entry<'a> {
    #[serde(rename = "type")]
    kind: Option<String>,
    #[serde(default)]
    pub(super) name: String,
    #[serde(borrow)]
    inputs: Option<&'a RawValue>,
    #[serde(borrow)]
    outputs: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Parameter {
    #[serde(rename = "type")]
    ty: String,
    components: Option<Vec<Parameter>>,
}

/// The entries of one kind, such as `error`.
pub(super) fn entries<'a>(abi: &'a str, kind: &str) -> Result<Vec<Entry<'a>>, DecodeError> {
    let all: Vec<&RawValue> = parse(abi)?;
    let readable = all
        .into_iter()
        .filter_map(|entry| parse::<Entry>(entry.get()).ok());
    // Early compilers left a function's `type` out.
    Ok(readable
        .filter(|entry| entry.kind.as_deref().unwrap_or("function") == kind)
        .collect())
}

/// The types of a JSON array of parameters.
pub(super) fn types(parameters: &str) -> Result<Vec<DynSolType>, DecodeError> {
    resolve_all(&parse::<Vec<_>>(parameters)?, 0)
}

impl Entry<'_> {
    pub(super) fn signature(&self) -> Result<Signature, DecodeError> {
        let inputs = types(self.inputs.map_or("[]", RawValue::get))?;
        Ok(Signature::new(&self.name, inputs))
    }

    pub(super) fn outputs(&self) -> Result<Vec<DynSolType>, DecodeError> {
        types(self.outputs.ok_or(DecodeError::Abi)?.get())
    }
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, DecodeError> {
    if text.len() > MAX_ABI_BYTES {
        return Err(DecodeError::Limit);
    }
    serde_json::from_str(text).or(Err(DecodeError::Abi))
}

fn resolve_all(parameters: &[Parameter], depth: usize) -> Result<Vec<DynSolType>, DecodeError> {
    parameters
        .iter()
        .map(|parameter| resolve(parameter, depth))
        .collect()
}

fn resolve(parameter: &Parameter, depth: usize) -> Result<DynSolType, DecodeError> {
    let mut parts = parameter.ty.split('[');
    let base = parts.next().unwrap_or_default();
    let depth = depth + parts.clone().count() + usize::from(base == "tuple");
    if depth > MAX_DEPTH {
        return Err(DecodeError::Limit);
    }
    let item = match (base, parameter.components.as_deref().unwrap_or_default()) {
        ("tuple", components @ [_, ..]) => DynSolType::Tuple(resolve_all(components, depth)?),
        (_, []) if base.bytes().all(|byte| byte.is_ascii_alphanumeric()) => {
            DynSolType::parse(base).or(Err(DecodeError::Abi))?
        }
        _ => return Err(DecodeError::Abi),
    };
    parts.try_fold(item, |item, dimension| match dimension.strip_suffix(']') {
        Some("") => Ok(DynSolType::Array(item.into())),
        Some(length) if !length.starts_with(['0', '+']) => Ok(DynSolType::FixedArray(
            item.into(),
            length.parse().or(Err(DecodeError::Abi))?,
        )),
        _ => Err(DecodeError::Abi),
    })
}
