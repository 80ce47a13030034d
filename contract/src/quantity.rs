//! Unsigned 256-bit quantities, which JSON spells as decimal strings.

use std::fmt::{self, Write};

use crate::Rule;
use crate::json::{Document, Json, Path, Value};
use crate::violation::Brief;

/// The most decimal digits that always fit a `u64`.
const CHUNK_DIGITS: usize = 19;

/// An unsigned 256-bit integer. `Display` writes it in decimal.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Quantity {
    /// The most significant first, so that the derived order is the numeric one.
    limbs: [u64; 4],
}

impl Quantity {
    /// Zero.
    pub const ZERO: Self = Self { limbs: [0; 4] };

    /// The value as 32 big-endian bytes.
    pub fn to_be_bytes(self) -> [u8; 32] {
        let mut bytes = [0; 32];
        bytes.copy_from_slice(self.limbs.map(u64::to_be_bytes).as_flattened());
        bytes
    }

    /// The value, if it fits 64 bits.
    pub fn to_u64(self) -> Option<u64> {
        match self.limbs {
            [0, 0, 0, low] => Some(low),
            _ => None,
        }
    }

    /// Reads decimal digits. `None` if they overflow.
    fn from_digits(digits: &str) -> Option<Self> {
        digits
            .as_bytes()
            .chunks(CHUNK_DIGITS)
            .try_fold(Self::ZERO, |quantity, chunk| {
                let low = chunk
                    .iter()
                    .fold(0, |low, digit| low * 10 + u64::from(digit - b'0'));
                quantity.multiply_add(10_u64.pow(chunk.len() as u32), low)
            })
    }

    fn from_hex(digits: &str) -> Option<Self> {
        digits.chars().try_fold(Self::ZERO, |quantity, digit| {
            quantity.multiply_add(16, digit.to_digit(16)?.into())
        })
    }

    fn multiply_add(mut self, factor: u64, mut carry: u64) -> Option<Self> {
        for limb in self.limbs.iter_mut().rev() {
            (*limb, carry) = limb.carrying_mul(factor, carry);
        }
        (carry == 0).then_some(self)
    }

    fn write_digits(mut self, out: &mut String) -> fmt::Result {
        if let Some(small) = self.to_u64() {
            return write!(out, "{small}");
        }
        let divisor = 10_u128.pow(CHUNK_DIGITS as u32);
        let mut remainder = 0;
        for limb in &mut self.limbs {
            let dividend = remainder << 64 | u128::from(*limb);
            (*limb, remainder) = ((dividend / divisor) as u64, dividend % divisor);
        }
        self.write_digits(out)?;
        write!(out, "{remainder:0CHUNK_DIGITS$}")
    }
}

impl From<u64> for Quantity {
    fn from(value: u64) -> Self {
        Self {
            limbs: [0, 0, 0, value],
        }
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut digits = String::new();
        self.write_digits(&mut digits)?;
        f.pad_integral(true, "", &digits)
    }
}

impl fmt::Debug for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Whether `text` is decimal digits with no leading zero.
pub(crate) fn is_canonical_decimal(text: &str) -> bool {
    is_digits(text) && (text == "0" || !text.starts_with('0'))
}

pub(crate) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

impl Document<'_> {
    /// Judges a quantity: a wrong spelling breaks `form`, an overflow `range`.
    pub(crate) fn quantity(
        &mut self,
        form: Rule,
        range: Rule,
        at: &Path<'_>,
        value: &Value<'_>,
    ) -> Option<Quantity> {
        let Some(digits) = value.as_str().filter(|text| is_canonical_decimal(text)) else {
            return self.findings.report(
                form,
                at,
                value.offset,
                format_args!("{}", misspelling(value)),
            );
        };
        Quantity::from_digits(digits).or_else(|| {
            let message = format_args!(
                "`{}` is above 2^256 - 1, the largest quantity",
                Brief(digits)
            );
            self.findings.report(range, at, value.offset, message)
        })
    }
}

/// Says why `value` is not a quantity, and what was probably meant.
fn misspelling(value: &Value<'_>) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        if let Json::Number(literal) = value.json
            && is_digits(literal)
            && let Some(meant) = Quantity::from_digits(literal)
        {
            return write!(f, "{meant} is a JSON number; write the string \"{meant}\"");
        }
        let text = value.as_str().unwrap_or_default();
        if let Some(digits) = text.strip_prefix("0x").or(text.strip_prefix("0X"))
            && !digits.is_empty()
            && let Some(meant) = Quantity::from_hex(digits)
        {
            return write!(f, "`{}` is hex; write `{meant}`", Brief(text));
        }
        if is_digits(text)
            && let Some(meant) = Quantity::from_digits(text)
        {
            return write!(f, "`{}` has a leading zero; write `{meant}`", Brief(text));
        }
        write!(
            f,
            "expected a string of decimal digits with no leading zero, found {value}"
        )
    })
}
