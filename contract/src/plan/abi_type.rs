//! The syntax of a `type` in a JSON ABI, from Solidity's ABI specification.

use std::ops::RangeInclusive;

use crate::quantity::is_canonical_decimal;

/// What is left of a type without its array dimensions.
pub(super) enum TypeKind {
    Elementary,
    Tuple,
}

/// `None` if `text` is not an ABI type.
pub(super) fn classify(text: &str) -> Option<TypeKind> {
    let (base, mut dimensions) = text.split_at(
        text.bytes()
            .position(|byte| byte == b'[')
            .unwrap_or(text.len()),
    );
    while !dimensions.is_empty() {
        let rest = dimensions.strip_prefix('[')?;
        let (length, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        if !length.is_empty() && !is_canonical_decimal(length) {
            return None;
        }
        dimensions = rest.strip_prefix(']')?;
    }
    if base == "tuple" {
        Some(TypeKind::Tuple)
    } else {
        is_elementary(base).then_some(TypeKind::Elementary)
    }
}

fn is_elementary(base: &str) -> bool {
    let (name, size) = base.split_at(base.bytes().take_while(u8::is_ascii_lowercase).count());
    let is_bit_width = |text| number_in(text, 8..=256).is_some_and(|bits| bits % 8 == 0);
    match name {
        "address" | "bool" | "string" | "function" => size.is_empty(),
        "bytes" => size.is_empty() || number_in(size, 1..=32).is_some(),
        "uint" | "int" => size.is_empty() || is_bit_width(size),
        "ufixed" | "fixed" => {
            size.is_empty()
                || size.split_once('x').is_some_and(|(bits, decimals)| {
                    is_bit_width(bits) && number_in(decimals, 1..=80).is_some()
                })
        }
        _ => false,
    }
}

fn number_in(text: &str, range: RangeInclusive<u16>) -> Option<u16> {
    text.parse()
        .ok()
        .filter(|number| is_canonical_decimal(text) && range.contains(number))
}
