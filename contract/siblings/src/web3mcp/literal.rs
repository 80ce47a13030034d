//! Text as a value of an ABI type, read more strictly than ABI libraries do.

use alloy_dyn_abi::{DynSolType, DynSolValue};

use crate::shape::{hex_digits, is_address, is_digits};

/// The value that `text` spells. Integers are decimal, and arrays and tuples have no spelling.
pub fn literal(text: &str, ty: &DynSolType) -> Option<DynSolValue> {
    let is_well_formed = match ty {
        DynSolType::String => return Some(DynSolValue::String(text.into())),
        DynSolType::Bool => matches!(text, "true" | "false"),
        DynSolType::Address => is_address(text),
        DynSolType::Uint(_) => is_digits(text),
        DynSolType::Int(_) => is_digits(text.strip_prefix('-').unwrap_or(text)),
        DynSolType::FixedBytes(length) => hex_digits(text)?.len() == length * 2,
        DynSolType::Bytes => hex_digits(text)?.len() % 2 == 0,
        _ => false,
    };
    is_well_formed.then(|| ty.coerce_str(text).ok())?
}
