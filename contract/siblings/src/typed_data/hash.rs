//! Checks each value against its declared type, and hashes it as EIP-712 says.
//!
//! alloy's encoder refuses the recursive types that the draft allows, and takes spellings of
//! values that the draft forbids.

use std::collections::HashMap;

use alloy_primitives::{B256, I256, U256, hex, keccak256};
use plan_conformance_outline::Span;

use super::LIMITS;
use super::types::{DOMAIN, Type, Types};
use crate::shape::{hex_digits, is_canonical};
use crate::violations::Violations;

const MAX_LEVELS: usize = 64;
const MAX_ELEMENTS: usize = 4096;
const MEMBERS: &str = "typed_data.members";
const VALUE: &str = "typed_data.value";

pub(super) fn signing_digest(
    types: &Types,
    typed_data: Span<'_>,
    violations: &mut Violations,
) -> Option<B256> {
    let part = |key| typed_data.get(key).filter(|it| it.is_object());
    let (domain, message) = (part("domain")?, part("message")?);
    if let Some(deep) = message.deeper_than(MAX_LEVELS) {
        return violations.refuse(
            LIMITS,
            deep,
            "this is nested more than 64 levels deep in the message",
        );
    }
    if message.all().flat_map(Span::items).count() > MAX_ELEMENTS {
        return violations.refuse(
            LIMITS,
            message,
            "its arrays hold more than 4,096 elements in all",
        );
    }
    let mut hasher = Hasher {
        types,
        violations,
        type_hashes: HashMap::new(),
    };
    let separator = hasher.of_struct(DOMAIN, domain);
    let message = hasher.of_struct(&types.primary, message);
    Some(keccak256(
        [&[0x19, 0x01], &separator?[..], &message?[..]].concat(),
    ))
}

struct Hasher<'a> {
    types: &'a Types,
    violations: &'a mut Violations,
    type_hashes: HashMap<&'a str, B256>,
}

impl<'a> Hasher<'a> {
    fn of_struct(&mut self, name: &'a str, object: Span<'_>) -> Option<B256> {
        let (types, members) = (self.types, self.types.members(name));
        let type_hash = self.type_hashes.entry(name);
        let mut words = vec![Some(*type_hash.or_insert_with(|| types.type_hash(name)))];
        for (key, _) in object.members() {
            if !members.iter().any(|it| key.is(&it.name)) {
                let message =
                    format_args!("`{name:.48}` has no such member, so this is not signed");
                self.violations.error(MEMBERS, key, message);
            }
        }
        for member in members {
            words.push(match object.get(&member.name) {
                Some(value) => self.word(&member.ty, value),
                None => {
                    let message = format_args!("`{:.48}` is missing", member.name);
                    self.violations.refuse(MEMBERS, object, message)
                }
            });
        }
        hash_all(words)
    }

    fn word(&mut self, ty: &'a Type, node: Span<'_>) -> Option<B256> {
        let text = node.as_str();
        let bytes = || hex::decode(hex_digits(text.as_deref()?)?).ok();
        if matches!(ty, Type::Address | Type::Bytes(_)) {
            super::expect_lower_case(VALUE, node, self.violations);
        }
        let sized = |length| bytes().filter(|it| it.len() == length);
        let (word, expected) = match *ty {
            Type::Struct(ref name) if node.is_object() => return self.of_struct(name, node),
            Type::Array(ref item, length)
                if node.is_array() && length.is_none_or(|it| it == node.items().count()) =>
            {
                return hash_all(node.items().map(|it| self.word(item, it)).collect());
            }
            Type::Integer { bits, is_signed } => {
                let sign = if is_signed { "" } else { "u" };
                let message =
                    format_args!("expected a canonical decimal string that fits {sign}int{bits}");
                let word = text.and_then(|it| integer(&it, bits, is_signed));
                return word
                    .or_else(|| self.violations.refuse("typed_data.integer", node, message));
            }
            Type::Struct(_) => (None, "an object"),
            Type::Array(..) => (None, "an array of the declared length"),
            Type::Bool => {
                let flag = node.text().parse::<bool>().ok();
                (
                    flag.map(|it| B256::with_last_byte(it.into())),
                    "`true` or `false`",
                )
            }
            Type::String => (
                text.as_ref().map(|it| keccak256(it.as_bytes())),
                "a string with no lone surrogate",
            ),
            Type::Address => (
                sized(20).map(|it| B256::left_padding_from(&it)),
                "`0x` and 40 hex digits",
            ),
            Type::Bytes(Some(length)) => (
                sized(length).map(|it| B256::right_padding_from(&it)),
                "`0x` and the declared number of bytes",
            ),
            Type::Bytes(None) => (bytes().map(keccak256), "`0x` and whole bytes in hex"),
        };
        word.or_else(|| (self.violations).refuse(VALUE, node, format_args!("expected {expected}")))
    }
}

fn hash_all(words: Vec<Option<B256>>) -> Option<B256> {
    let words: Option<Vec<_>> = words.into_iter().map(|it| Some(it?.0)).collect();
    Some(keccak256(words?.as_flattened()))
}

fn integer(text: &str, bits: usize, is_signed: bool) -> Option<B256> {
    let magnitude = text.strip_prefix('-').filter(|&it| is_signed && it != "0");
    is_canonical(magnitude.unwrap_or(text)).then_some(())?;
    if is_signed {
        let value = I256::from_dec_str(text).ok()?;
        let sign_bits = value.asr(bits - 1);
        (sign_bits.is_zero() || sign_bits == I256::MINUS_ONE).then(|| value.into_raw().into())
    } else {
        let value = U256::from_str_radix(text, 10).ok()?;
        (value.bit_len() <= bits).then(|| value.into())
    }
}
