//! `${…}` templates, which give a case its own names and large or derived values.

use std::borrow::Cow;
use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use sha3::{Digest, Keccak256, Sha3_256};

use crate::fixtures;
use crate::limits::{Size, Work, within_limit};

const MAX_NESTING: usize = 16;

/// The values of the variables in one run of one case.
#[derive(Debug, Clone, Default)]
pub struct Bindings<'a> {
    values: BTreeMap<String, Cow<'a, [u8]>>,
    /// What the run has spent on building its bytes.
    pub(crate) work: Work,
}

impl<'a> Bindings<'a> {
    /// The names and addresses of the run called `run`, which no other run shares.
    ///
    /// A slow run holds its addresses for seconds, so it takes them from a block of its own.
    pub(crate) fn for_run(run: &str, slow: bool) -> Self {
        let hash = Keccak256::digest(run);
        let tag = const_hex::encode(&hash[..4]);
        // A wallet refuses the ranges that are set aside for documentation, so these are real
        // global addresses: the blocks that served example.com.
        let block = if slow { 215 } else { 216 };
        let low = 1 + hash[4] % 126;
        let mut bindings = Self::default();
        for (name, value) in [
            (
                "sender",
                "0x5e9de7ab1c0ffee000000000000000000000cafe".to_owned(),
            ),
            ("label", format!("c{tag}")),
            ("host", format!("c{tag}.example.com")),
            ("other_host", format!("c{tag}.example.net")),
            ("public", format!("93.184.{block}.{low}")),
            ("other_public", format!("93.184.{block}.{}", low + 128)),
            (
                "public6",
                format!("2606:2800:220:1::1{}:1{}", &tag[..3], &tag[3..6]),
            ),
            (
                "canary",
                format!("canary{}", const_hex::encode(&hash[8..12])),
            ),
            ("tag", tag),
            // A scenario learns these two from the wallet.
            ("batch_calldata", "0x".to_owned()),
            ("wrapper_head", "0x".to_owned()),
            ("dollar", "$".to_owned()),
            ("close", "}".to_owned()),
        ] {
            bindings.set(name, value.into_bytes());
        }
        bindings
    }

    /// Gives the variable `name` a value.
    pub fn set(&mut self, name: &str, value: impl Into<Cow<'a, [u8]>>) {
        self.values.insert(name.to_owned(), value.into());
    }

    /// The value of a variable that holds text.
    pub fn get(&self, name: &str) -> Option<&str> {
        str::from_utf8(self.values.get(name)?).ok()
    }

    /// Expands a template of JSON, and refuses a result that is too large to parse.
    pub(crate) fn expand_json(&self, template: &str) -> Result<String, String> {
        let text = self.expand_text(template)?;
        let size = Size::of_text(&text);
        size.check()?;
        // A tree is parsed one level at a time, which is far quicker than a hash.
        self.work.spend(size.work() + size.bytes / 8 * size.depth)?;
        Ok(text)
    }

    pub(crate) fn expand_text(&self, template: &str) -> Result<String, String> {
        String::from_utf8(self.expand(template)?)
            .map_err(|_| "a template gives bytes that are not UTF-8; use a `text` edit".to_owned())
    }

    pub(crate) fn expand(&self, template: &str) -> Result<Vec<u8>, String> {
        // The outermost buffer is the result, and each other one is an open `${`.
        let mut outer = Vec::<Vec<u8>>::new();
        let mut current = Vec::new();
        let mut rest = template.as_bytes();
        self.work.spend(rest.len())?;
        while let Some(at) = memchr::memchr2(b'$', b'}', rest) {
            current.extend_from_slice(&rest[..at]);
            rest = &rest[at..];
            if let Some(inside) = rest.strip_prefix(b"${") {
                outer.push(std::mem::take(&mut current));
                rest = inside;
            } else if let Some(parent) = outer.pop_if(|_| rest[0] == b'}') {
                let call = std::mem::replace(&mut current, parent);
                let value = self.evaluate(&call)?;
                self.work.spend(value.len())?;
                current.extend_from_slice(&value);
                rest = &rest[1..];
            } else {
                current.push(rest[0]);
                rest = &rest[1..];
            }
            if outer.len() > MAX_NESTING {
                return Err(format!("templates nest more than {MAX_NESTING} deep"));
            }
            within_limit(outer.iter().map(Vec::len).sum::<usize>() + current.len())?;
        }
        if !outer.is_empty() {
            return Err("a `${` is never closed".to_owned());
        }
        current.extend_from_slice(rest);
        Ok(current)
    }

    fn evaluate(&self, call: &[u8]) -> Result<Cow<'_, [u8]>, String> {
        let end = memchr::memchr2(b':', b'*', call).unwrap_or(call.len());
        let name = String::from_utf8_lossy(&call[..end]);
        let argument = call.get(end + 1..);
        if let (Some(b'*'), Some(unit)) = (call.get(end), argument) {
            let count: usize = name
                .parse()
                .map_err(|_| format!("`{name}` is not a count"))?;
            within_limit(count.saturating_mul(unit.len().max(1)))?;
            return Ok(unit.repeat(count).into());
        }
        if argument.is_none() {
            if let Some(value) = self.values.get(&*name) {
                return Ok(Cow::Borrowed(value));
            }
            if let Some(fixture) = fixtures().get(&*name) {
                return Ok(fixture.address.as_bytes().into());
            }
        }
        let unknown = || format!("`${{{name}}}` is not a known variable or function here");
        let argument = argument.or(self.values.get("body").map(AsRef::as_ref));
        let argument = argument.ok_or_else(unknown)?;
        // A length takes no time to find.
        if !name.starts_with("length") {
            self.work.spend(argument.len())?;
        }
        let result = apply(&name, argument).ok_or_else(unknown)?;
        result.map(Cow::Owned)
    }
}

pub(crate) fn keccak(input: &[u8]) -> String {
    const_hex::encode_prefixed(Keccak256::digest(input))
}

fn apply(function: &str, input: &[u8]) -> Option<Result<Vec<u8>, String>> {
    Some(Ok(match function {
        "keccak" => keccak(input).into(),
        "sha3" => const_hex::encode_prefixed(Sha3_256::digest(input)).into(),
        "selector" => const_hex::encode_prefixed(&Keccak256::digest(input)[..4]).into(),
        "base64" => STANDARD.encode(input).into(),
        "percent" => percent_encode(input, NON_ALPHANUMERIC).to_string().into(),
        "hex" => const_hex::encode(input).into(),
        "upper" => input.to_ascii_uppercase(),
        "bare" => input.strip_prefix(b"0x").unwrap_or(input).to_vec(),
        "length" => input.len().to_string().into(),
        "length+1" => (input.len() + 1).to_string().into(),
        "length-1" => input.len().saturating_sub(1).to_string().into(),
        "bytes" => return Some(const_hex::decode(input).map_err(|it| format!("`bytes`: {it}"))),
        "word" => return Some(word(input).map(|it| const_hex::encode(it).into())),
        _ => return None,
    }))
}

/// A decimal number or `0x` hex, as one ABI word.
pub(crate) fn word(input: &[u8]) -> Result<[u8; 32], String> {
    let (radix, digits) = input
        .strip_prefix(b"0x")
        .map_or((10, input), |hex| (16, hex));
    let bad = || "`word` takes a decimal or 0x hex number below 2^256".to_owned();
    let mut word = [0_u8; 32];
    for &digit in digits.iter().skip_while(|&&it| it == b'0') {
        let mut carry = char::from(digit).to_digit(radix).ok_or_else(bad)?;
        for byte in word.iter_mut().rev() {
            carry += u32::from(*byte) * radix;
            *byte = carry as u8;
            carry >>= 8;
        }
        if carry != 0 {
            return Err(bad());
        }
    }
    Ok(word)
}
