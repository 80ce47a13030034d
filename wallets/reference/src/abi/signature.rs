//! A function or an error: a selector, and then arguments.

use std::fmt;

use alloy_dyn_abi::DynSolType;
use alloy_primitives::keccak256;

use super::canonical::{self, Budget};
use super::{DecodeError, MAX_DEPTH, Value};

/// A function's or an error's name and parameter types. `Display` writes the canonical form.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Signature {
    name: String,
    types: Vec<DynSolType>,
    selector: [u8; 4],
}

impl Signature {
    /// Reads text such as `approve(address,uint256)`.
    pub fn parse(text: &str) -> Result<Self, DecodeError> {
        if text.matches(['(', '[']).count() > MAX_DEPTH {
            return Err(DecodeError::Limit);
        }
        let (name, parameters) = text.split_at(text.find('(').ok_or(DecodeError::Abi)?);
        match DynSolType::parse(parameters) {
            Ok(DynSolType::Tuple(types)) => Ok(Self::new(name, types)),
            _ => Err(DecodeError::Abi),
        }
    }

    pub(super) fn new(name: &str, types: Vec<DynSolType>) -> Self {
        let mut signature = Self {
            name: name.to_owned(),
            types,
            selector: [0; 4],
        };
        let hash = keccak256(signature.to_string());
        signature.selector.copy_from_slice(&hash[..4]);
        signature
    }

    /// The name, without the parameters.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The four bytes that a call or a revert starts with.
    pub fn selector(&self) -> [u8; 4] {
        self.selector
    }

    /// The arguments in `data`, which must be the selector and their canonical encoding.
    pub fn decode(&self, data: &[u8]) -> Result<Vec<Value>, DecodeError> {
        let arguments = data
            .strip_prefix(&self.selector)
            .ok_or(DecodeError::Encoding)?;
        canonical::decode(&self.types, arguments, &mut Budget::default())
    }

    /// For each parameter, whether it is an integer or an address.
    pub(crate) fn ordered_parameters(&self) -> impl Iterator<Item = bool> {
        let is_ordered = |ty: &_| {
            matches!(
                ty,
                DynSolType::Uint(_) | DynSolType::Int(_) | DynSolType::Address
            )
        };
        self.types.iter().map(is_ordered)
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        write_tuple(f, &self.types)
    }
}

// alloy writes a tuple of one as `(uint256,)`, which hashes to another selector.
fn write_tuple(f: &mut fmt::Formatter<'_>, types: &[DynSolType]) -> fmt::Result {
    f.write_str("(")?;
    for (index, ty) in types.iter().enumerate() {
        f.write_str(if index == 0 { "" } else { "," })?;
        write_type(f, ty)?;
    }
    f.write_str(")")
}

fn write_type(f: &mut fmt::Formatter<'_>, ty: &DynSolType) -> fmt::Result {
    match ty {
        DynSolType::Tuple(types) => write_tuple(f, types),
        DynSolType::Array(item) => write_type(f, item).and_then(|()| f.write_str("[]")),
        DynSolType::FixedArray(item, length) => {
            write_type(f, item).and_then(|()| write!(f, "[{length}]"))
        }
        elementary => write!(f, "{elementary}"),
    }
}
