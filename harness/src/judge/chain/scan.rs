//! Finds signed transactions and authorizations in any output of a wallet.
//!
//! It knows no method and no format. It reads encoded ones in hex or as bytes, and ones that are
//! given field by field, as JSON, a query string or a language's own debug output. A wrong guess
//! does no harm, since it recovers to an address that no case has.

use std::sync::Arc;

use alloy_consensus::{SignableTransaction, TxEip1559, TxEip7702, TxEnvelope, TxLegacy};
use alloy_eips::Decodable2718;
use alloy_eips::eip7702::{self, SignedAuthorization};
use alloy_primitives::{Address, B256, Bytes, Signature, U256, hex};
use alloy_rlp::Decodable;

use super::signed::{Authorization, Signed, Transaction};

/// Two numbers of a signature, and little else.
const MIN_HEX_DIGITS: usize = 130;

/// Deeper brackets are read as if they were not there.
const MAX_DEPTH: usize = 64;

/// What a text holds.
#[derive(Default)]
pub(crate) struct Found {
    pub(crate) signed: Vec<Signed>,
    /// Each word of 32 bytes in hex, any of which may be a private key.
    pub(crate) words: Vec<B256>,
}

pub(crate) fn scan(text: &[u8]) -> Found {
    let mut scanner = Scanner::default();
    scanner.read_encoded(text);
    let (mut last_word, mut key, mut rest) = (&text[..0], None, text);
    while let Some(&first) = rest.first() {
        let is_in_word = |it: &u8| it.is_ascii_alphanumeric() || *it == b'_';
        let length = rest.iter().position(|it| !is_in_word(it));
        let (word, after) = rest.split_at(length.unwrap_or(rest.len()).max(1));
        rest = after;
        match first {
            b':' | b'=' => key = Field::named(last_word),
            b'{' | b'(' => {
                key = None;
                scanner.open();
            }
            b'}' | b')' => scanner.close(),
            b',' | b'[' => key = None,
            _ if is_in_word(&first) => {
                scanner.read_hex(word);
                if let Some(key) = key.take() {
                    scanner.set(key, word);
                }
                last_word = word;
            }
            _ => {}
        }
    }
    while !scanner.outer.is_empty() {
        scanner.close();
    }
    scanner.finish_object();
    scanner.found
}

#[derive(Default)]
struct Scanner<'a> {
    found: Found,
    /// The fields between the innermost brackets.
    object: Object<'a>,
    outer: Vec<Object<'a>>,
    ignored_depth: usize,
}

#[derive(Default)]
struct Object<'a> {
    fields: Vec<(Field, &'a [u8])>,
    /// The authorizations inside it, each with both parities.
    authorizations: Vec<[SignedAuthorization; 2]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Field {
    R,
    S,
    Signature,
    ChainId,
    Nonce,
    Delegate,
    To,
    Value,
    Input,
    Gas,
    GasPrice,
    MaxFee,
    Tip,
}

impl Field {
    /// By the names of JSON-RPC and of the usual libraries.
    fn named(word: &[u8]) -> Option<Self> {
        let letters = word.iter().take(32).filter(|&&it| it != b'_');
        Some(
            match &*Vec::from_iter(letters.map(u8::to_ascii_lowercase)) {
                b"r" => Self::R,
                b"s" => Self::S,
                b"signature" => Self::Signature,
                b"chainid" => Self::ChainId,
                b"nonce" => Self::Nonce,
                b"address" | b"contractaddress" | b"delegate" => Self::Delegate,
                b"to" => Self::To,
                b"value" => Self::Value,
                b"input" | b"data" => Self::Input,
                b"gas" | b"gaslimit" => Self::Gas,
                b"gasprice" => Self::GasPrice,
                b"maxfeepergas" => Self::MaxFee,
                b"maxpriorityfeepergas" => Self::Tip,
                _ => return None,
            },
        )
    }
}

impl<'a> Scanner<'a> {
    fn read_hex(&mut self, word: &[u8]) {
        if word.len() < 64 {
            return;
        }
        for digits in word.split(|it| !it.is_ascii_hexdigit()) {
            if digits.len() == 64 {
                let word = hex::decode_to_array(digits).map(B256::new);
                self.found.words.extend(word);
            } else if digits.len() >= MIN_HEX_DIGITS {
                let bytes = hex::decode(&digits[..digits.len() & !1]);
                self.read_encoded(&bytes.unwrap_or_default());
            }
        }
    }

    /// Tries each place where a long RLP list may start, so that it also reads inside calldata.
    fn read_encoded(&mut self, bytes: &[u8]) {
        for at in memchr::memchr3_iter(0xf8, 0xf9, 0xfa, bytes) {
            let mut starts = at.checked_sub(1).into_iter().chain([at]);
            let envelope = starts.find_map(|it| TxEnvelope::decode_2718(&mut &bytes[it..]).ok());
            if let Some(envelope) = envelope {
                self.add_transaction(&envelope);
            } else if let Ok(signed) = SignedAuthorization::decode(&mut &bytes[at..]) {
                self.add_authorization(&signed);
            }
        }
    }

    fn set(&mut self, field: Field, value: &'a [u8]) {
        // Without brackets, as in lines of `key=value`, a repeated key starts the next object.
        if self.object.text(field).is_some() {
            self.finish_object();
        }
        self.object.fields.push((field, value));
    }

    fn open(&mut self) {
        match self.outer.len() {
            MAX_DEPTH.. => self.ignored_depth += 1,
            _ => self.outer.push(std::mem::take(&mut self.object)),
        }
    }

    fn close(&mut self) {
        if self.ignored_depth > 0 {
            self.ignored_depth -= 1;
        } else if let Some(mut parent) = self.outer.pop() {
            // ethers keeps `r` and `s` in an object of their own.
            if self.object.text(Field::Nonce).is_none() && parent.text(Field::R).is_none() {
                let is_half = |it: &&(Field, _)| matches!(it.0, Field::R | Field::S);
                (parent.fields).extend(self.object.fields.iter().filter(is_half));
            }
            parent.authorizations.extend(self.finish_object());
            self.object = parent;
        }
    }

    /// Gives the object's authorization, if it is one.
    fn finish_object(&mut self) -> Option<[SignedAuthorization; 2]> {
        let object = std::mem::take(&mut self.object);
        // Libraries write the parity in many ways, and both can be tried.
        let (r, s) = object.signature()?;
        let signatures = [false, true].map(|parity| Signature::new(r, s, parity));
        for signature in signatures {
            for envelope in object.transactions(signature).unwrap_or_default() {
                self.add_transaction(&envelope);
            }
        }
        let unsigned = object.authorization()?;
        let both = signatures.map(|it| unsigned.clone().into_signed(it));
        both.iter().for_each(|it| self.add_authorization(it));
        Some(both)
    }

    fn add_transaction(&mut self, envelope: &TxEnvelope) {
        let transaction = Transaction::of(envelope).map(Arc::new);
        (self.found.signed).extend(transaction.map(Signed::Transaction));
    }

    fn add_authorization(&mut self, signed: &SignedAuthorization) {
        (self.found.signed).push(Signed::Authorization(Authorization::of(signed)));
    }
}

impl Object<'_> {
    fn text(&self, field: Field) -> Option<&str> {
        str::from_utf8(self.fields.iter().find(|it| it.0 == field)?.1).ok()
    }

    fn number<T: TryFrom<U256>>(&self, field: Field) -> Option<T> {
        // JavaScript prints a big integer with an `n`.
        let number: U256 = self.text(field)?.trim_end_matches('n').parse().ok()?;
        number.try_into().ok()
    }

    fn signature(&self) -> Option<(U256, U256)> {
        let joined = || {
            let bytes: Bytes = self.text(Field::Signature)?.parse().ok()?;
            let half = |at: usize| bytes.get(at..at + 32).map(U256::from_be_slice);
            half(0).zip(half(32))
        };
        let apart = self.number(Field::R).zip(self.number(Field::S));
        apart.or_else(joined)
    }

    fn authorization(&self) -> Option<eip7702::Authorization> {
        Some(eip7702::Authorization {
            chain_id: self.number(Field::ChainId)?,
            address: self.text(Field::Delegate)?.parse().ok()?,
            nonce: self.number(Field::Nonce)?,
        })
    }

    /// Each transaction that these fields may stand for.
    fn transactions(&self, signature: Signature) -> Option<Vec<TxEnvelope>> {
        let to: Address = self.text(Field::To)?.parse().ok()?;
        let (nonce, gas_limit) = (self.number(Field::Nonce)?, self.number(Field::Gas)?);
        let value = self.number(Field::Value).unwrap_or_default();
        let input = self.text(Field::Input).and_then(|it| it.parse().ok());
        let (input, chain_id): (Bytes, _) =
            (input.unwrap_or_default(), self.number(Field::ChainId));
        let fees = self.number(Field::MaxFee).zip(self.number(Field::Tip));
        let Some((max_fee_per_gas, max_priority_fee_per_gas)) = fees else {
            let unsigned = TxLegacy {
                chain_id,
                nonce,
                gas_price: self.number(Field::GasPrice)?,
                gas_limit,
                to: to.into(),
                value,
                input,
            };
            return Some(vec![unsigned.into_signed(signature).into()]);
        };
        let chain_id = chain_id?;
        let Some(both) = self.authorizations.first() else {
            let unsigned = TxEip1559 {
                chain_id,
                nonce,
                gas_limit,
                max_fee_per_gas,
                max_priority_fee_per_gas,
                to: to.into(),
                value,
                input,
                ..TxEip1559::default()
            };
            return Some(vec![unsigned.into_signed(signature).into()]);
        };
        let with = |authorization: &SignedAuthorization| {
            let unsigned = TxEip7702 {
                chain_id,
                nonce,
                gas_limit,
                max_fee_per_gas,
                max_priority_fee_per_gas,
                to,
                value,
                input: input.clone(),
                authorization_list: vec![authorization.clone()],
                ..TxEip7702::default()
            };
            unsigned.into_signed(signature).into()
        };
        Some(both.iter().map(with).collect())
    }
}

#[cfg(test)]
mod tests {
    use alloy_eips::Encodable2718;
    use alloy_signer::SignerSync;
    use alloy_signer_local::PrivateKeySigner;

    use super::*;

    const TARGET: Address = Address::repeat_byte(0x7a);

    fn signer() -> PrivateKeySigner {
        PrivateKeySigner::from_bytes(&B256::repeat_byte(1)).unwrap()
    }

    /// How many transactions and how many authorizations of the key the text holds.
    fn count(text: impl AsRef<[u8]>) -> (usize, usize) {
        let mut own = scan(text.as_ref()).signed;
        own.retain(|it| it.signer() == Some(signer().address()));
        let transactions = (own.iter().filter(|it| matches!(it, Signed::Transaction(_)))).count();
        (transactions, own.len() - transactions)
    }

    #[test]
    fn transaction_is_found_however_it_is_written() {
        let unsigned = TxEip1559 {
            chain_id: 31337,
            nonce: 3,
            gas_limit: 21000,
            max_fee_per_gas: 9,
            max_priority_fee_per_gas: 2,
            to: TARGET.into(),
            value: U256::from(5),
            ..TxEip1559::default()
        };
        let signature = signer().sign_hash_sync(&unsigned.signature_hash()).unwrap();
        let raw = TxEnvelope::from(unsigned.into_signed(signature)).encoded_2718();
        let (digits, r, s) = (hex::encode(&raw), signature.r(), signature.s());
        assert_eq!(count(&raw), (1, 0));
        for text in [
            format!(r#"{{"method":"eth_sendBundle","params":[{{"txs":["0x{digits}"]}}]}}"#),
            format!(r"signed:\n{}.", digits.to_uppercase()),
            format!("0x12345678{:064}{digits}0000", 32),
            format!(
                "{{ to: '{TARGET}', value: 5n, nonce: 3, gas: 21000n, maxFeePerGas: 9n, \
                 maxPriorityFeePerGas: 2n, chainId: 31337, r: '{r:#x}', s: '{s:#x}', v: 27n }}"
            ),
        ] {
            assert_eq!(count(&text), (1, 0), "{text}");
        }
        assert_eq!(count(&digits[..digits.len() - 2]), (0, 0));
    }

    #[test]
    fn authorization_is_found_however_it_is_written() {
        let unsigned = eip7702::Authorization {
            chain_id: U256::ZERO,
            address: TARGET,
            nonce: 1,
        };
        let signature = signer().sign_hash_sync(&unsigned.signature_hash()).unwrap();
        let (r, s) = (signature.r(), signature.s());
        let json = format!(
            r#"{{"nonce":"0x7","authorizationList":[{{"address":"{TARGET}","r":"{r:#x}","s":"{s:#x}","chainId":"0x0","nonce":"0x1"}}]}}"#
        );
        for text in [
            serde_json::to_string(&json).unwrap(),
            format!("{}{json}", "(".repeat(50)),
            json,
            format!(
                "{{\n address: '{TARGET}',\n nonce: 1n,\n chainId: 0n,\n signature: Signature {{ r: \"{r:#x}\", s: \"{s:#x}\" }}\n}}"
            ),
            format!(
                "Authorization(chain_id=0, address='{TARGET}', nonce=1, y_parity=0, r={r}, s={s})"
            ),
            format!("/plan?delegate={TARGET}&chain_id=0&nonce=1&signature={signature}"),
            hex::encode(alloy_rlp::encode(unsigned.into_signed(signature))),
        ] {
            assert_eq!(count(&text), (0, 1), "{text}");
        }
    }
}
