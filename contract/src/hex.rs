//! Addresses, digests and calldata: bytes that JSON spells in hex.

use std::fmt;

use sha3::{Digest as _, Keccak256};

use crate::Rule;
use crate::json::{Document, Path, Value};
use crate::violation::Brief;

/// An account's 20 bytes. `Display` writes lower-case hex with `0x`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address(pub [u8; 20]);

/// A keccak256 digest. `Display` writes lower-case hex with `0x`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest(pub [u8; 32]);

impl Digest {
    /// The keccak256 of `bytes`.
    pub fn of(bytes: &[u8]) -> Self {
        Self(Keccak256::digest(bytes).into())
    }
}

macro_rules! format_as_hex {
    ($($format:ident for $name:ident),*) => {$(
        impl fmt::$format for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(const_hex::const_encode::<_, true>(&self.0).as_str())
            }
        }
    )*};
}

format_as_hex!(Display for Address, Debug for Address, Display for Digest, Debug for Digest);

/// Decodes `0x` and exactly `N` bytes.
pub(crate) fn decode_array<const N: usize>(text: &str) -> Option<[u8; N]> {
    // const-hex strips one prefix itself, so it is handed the whole text:
    // stripping it here as well would let `0x0x` through.
    text.starts_with("0x")
        .then(|| const_hex::decode_to_array(text).ok())?
}

impl Document<'_> {
    pub(crate) fn address(&mut self, rule: Rule, at: &Path<'_>) -> Option<Address> {
        self.hex_array(rule, at).map(Address)
    }

    pub(crate) fn hex_array<const N: usize>(
        &mut self,
        rule: Rule,
        at: &Path<'_>,
    ) -> Option<[u8; N]> {
        let value = self.reader.value();
        value
            .as_str()
            .and_then(decode_array)
            .or_else(|| self.bad_hex(rule, at, &value, Some(2 * N)))
    }

    pub(crate) fn calldata(&mut self, rule: Rule, at: &Path<'_>) -> Option<Vec<u8>> {
        let value = self.reader.value();
        let prefixed = value.as_str().filter(|text| text.starts_with("0x"));
        prefixed
            .and_then(|text| const_hex::decode(text).ok())
            .or_else(|| self.bad_hex(rule, at, &value, None))
    }

    #[cold]
    fn bad_hex<T>(
        &mut self,
        rule: Rule,
        at: &Path<'_>,
        value: &Value<'_>,
        digits: Option<usize>,
    ) -> Option<T> {
        let form = fmt::from_fn(|f| match digits {
            Some(digits) => write!(f, "`0x` and {digits} hex digits"),
            None => f.write_str("`0x` and an even number of hex digits"),
        });
        let Some(text) = value.as_str().filter(|text| text.starts_with("0x")) else {
            return self.expected(rule, at, value, format_args!("a string of {form}"));
        };
        let flaw = fmt::from_fn(|f| {
            let mut characters = text.char_indices().skip(2);
            match characters.find(|(_, character)| !character.is_ascii_hexdigit()) {
                Some((index, stray)) => {
                    let stray = &text[index..index + stray.len_utf8()];
                    write!(f, "`{}` as character {}", Brief(stray), index + 1)
                }
                None => write!(f, "{}", text.len() - 2),
            }
        });
        let message = format_args!("expected {form}, but `{}` has {flaw}", Brief(text));
        self.findings.report(rule, at, value.offset, message)
    }
}
