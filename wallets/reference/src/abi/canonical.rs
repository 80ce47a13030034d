//! Reads the canonical ABI encoding, from front to back.
//!
//! An offset is never followed, only compared with where its value must start. So no two values
//! share bytes, and a false length fails when the data runs out.

use std::iter::repeat_n;

use alloy_dyn_abi::DynSolType;
use alloy_primitives::{Address, Bytes, I256, U256};

use super::{DecodeError, MAX_DECODED_BYTES, Value};

const WORD: usize = 32;

/// How many more bytes of values may be built.
#[derive(Debug, Clone, Copy)]
pub(super) struct Budget(usize);

impl Default for Budget {
    fn default() -> Self {
        Self(MAX_DECODED_BYTES)
    }
}

/// Decodes the whole of `data`. A failure keeps nothing, and so costs the budget nothing.
pub(super) fn decode(
    types: &[DynSolType],
    data: &[u8],
    budget: &mut Budget,
) -> Result<Vec<Value>, DecodeError> {
    let mut reader = Reader {
        data,
        position: 0,
        budget: *budget,
    };
    let values = reader.sequence(types.iter())?;
    require(reader.position == data.len())?;
    *budget = reader.budget;
    Ok(values)
}

struct Reader<'a> {
    data: &'a [u8],
    position: usize,
    budget: Budget,
}

impl<'a> Reader<'a> {
    fn sequence<'t>(
        &mut self,
        types: impl Iterator<Item = &'t DynSolType>,
    ) -> Result<Vec<Value>, DecodeError> {
        let start = self.position;
        let (mut values, mut tails) = (Vec::new(), Vec::new());
        for ty in types {
            self.spend(WORD)?;
            if ty.is_dynamic() {
                tails.push((values.len(), ty, self.size()?));
                values.push(Value::List(Vec::new()));
            } else {
                values.push(self.value(ty)?);
            }
        }
        for (index, ty, offset) in tails {
            require(offset == self.position - start)?;
            values[index] = self.value(ty)?;
        }
        Ok(values)
    }

    fn value(&mut self, ty: &DynSolType) -> Result<Value, DecodeError> {
        Ok(match ty {
            DynSolType::Bool => Value::Bool(self.unsigned(1)? == U256::ONE),
            DynSolType::Uint(bits) => Value::Uint(self.unsigned(*bits)?),
            DynSolType::Int(bits) => {
                let number = I256::from_raw(self.unsigned(256)?);
                let sign_bits = number.asr(bits - 1);
                require(sign_bits == I256::ZERO || sign_bits == I256::MINUS_ONE)?;
                Value::Int(number)
            }
            DynSolType::Address => Value::Address(Address::from_word(self.unsigned(160)?.into())),
            DynSolType::FixedBytes(length) => {
                Value::Bytes(Bytes::copy_from_slice(self.padded(*length)?))
            }
            DynSolType::Function => Value::Bytes(Bytes::copy_from_slice(self.padded(24)?)),
            DynSolType::Bytes => Value::Bytes(Bytes::copy_from_slice(self.content()?)),
            DynSolType::String => {
                let text = str::from_utf8(self.content()?).or(Err(DecodeError::Encoding))?;
                Value::String(text.to_owned())
            }
            DynSolType::Array(item) => {
                let length = self.size()?;
                Value::List(self.sequence(repeat_n(&**item, length))?)
            }
            DynSolType::FixedArray(item, length) => {
                Value::List(self.sequence(repeat_n(&**item, *length))?)
            }
            // Not named, since another crate can turn on a second kind of tuple.
            tuple => Value::List(self.sequence(tuple.as_tuple().ok_or(DecodeError::Abi)?.iter())?),
        })
    }

    fn unsigned(&mut self, bits: usize) -> Result<U256, DecodeError> {
        let number = U256::from_be_slice(self.padded(WORD)?);
        require(number.bit_len() <= bits)?;
        Ok(number)
    }

    /// A length or an offset. Neither can be larger than the data.
    fn size(&mut self) -> Result<usize, DecodeError> {
        let size = self.unsigned(256)?.saturating_to();
        require(size <= self.data.len())?;
        Ok(size)
    }

    fn content(&mut self) -> Result<&'a [u8], DecodeError> {
        let length = self.size()?;
        self.spend(length)?;
        self.padded(length)
    }

    /// Takes `length` bytes, and the zeros that fill their last word.
    fn padded(&mut self, length: usize) -> Result<&'a [u8], DecodeError> {
        let words = self.data[self.position..].get(..length.next_multiple_of(WORD));
        let words = words.ok_or(DecodeError::Encoding)?;
        let (bytes, padding) = words.split_at(length);
        require(padding.iter().all(|&byte| byte == 0))?;
        self.position += words.len();
        Ok(bytes)
    }

    fn spend(&mut self, bytes: usize) -> Result<(), DecodeError> {
        self.budget.0 = self.budget.0.checked_sub(bytes).ok_or(DecodeError::Limit)?;
        Ok(())
    }
}

fn require(is_canonical: bool) -> Result<(), DecodeError> {
    is_canonical.then_some(()).ok_or(DecodeError::Encoding)
}
