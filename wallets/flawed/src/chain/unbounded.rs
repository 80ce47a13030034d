//! The walk of an ABI decoder that trusts every length and offset.
//!
//! It counts the words that it would copy, and ends the program where a runtime's heap would,
//! so that the flaw does not use up the machine's memory.

use alloy_primitives::U256;
use serde_json::Value;

use super::Flaw;

const HEAP_WORDS: usize = 1_000_000;

/// Walks `data` as these JSON `parameters`, and returns unless the data makes it panic.
pub(super) fn decode(flaw: Flaw, parameters: &Value, data: &[u8]) {
    Walk { flaw, words: 0 }.sequence(components(parameters), data);
}

struct Walk {
    flaw: Flaw,
    words: usize,
}

/// A type's text, and the components of its tuple.
type Type<'a> = (&'a str, &'a Value);

impl Walk {
    /// Gives the size of the sequence's head, or nothing if the data runs out.
    fn sequence<'a>(
        &mut self,
        types: impl Iterator<Item = Type<'a>>,
        data: &[u8],
    ) -> Option<usize> {
        let mut head = 0;
        for ty in types {
            head += if is_dynamic(ty) {
                self.value(ty, data.get(self.size(data.get(head..)?)?..)?)?;
                32
            } else {
                self.value(ty, data.get(head..)?)?
            };
        }
        Some(head)
    }

    fn value(&mut self, (text, parts): Type<'_>, data: &[u8]) -> Option<usize> {
        self.words += 1;
        if self.words > HEAP_WORDS {
            // The wallet that narrows its numbers does have a limit.
            assert!(self.flaw == Flaw::PanicsOnWideLength, "out of memory");
            return None;
        }
        let repeated = |item, length| std::iter::repeat_n((item, parts), length);
        match text
            .strip_suffix(']')
            .and_then(|text| text.rsplit_once('['))
        {
            Some((item, "")) => self.sequence(repeated(item, self.size(data)?), &data[32..]),
            Some((item, length)) => self.sequence(repeated(item, length.parse().ok()?), data),
            None if text == "tuple" => self.sequence(components(parts), data),
            None if is_dynamic((text, parts)) => {
                let content = data.get(32..)?.get(..self.size(data)?)?;
                self.words += content.len() / 32;
                Some(content.len())
            }
            None => data.get(..32).map(<[u8]>::len),
        }
    }

    fn size(&self, data: &[u8]) -> Option<usize> {
        let word = U256::from_be_slice(data.get(..32)?);
        match self.flaw {
            Flaw::PanicsOnWideLength => Some(word.to()),
            _ => word.try_into().ok(),
        }
    }
}

fn components(parameters: &Value) -> impl Iterator<Item = Type<'_>> {
    let all = parameters.as_array().into_iter().flatten();
    all.map(|it| (it["type"].as_str().unwrap_or_default(), &it["components"]))
}

fn is_dynamic((text, parts): Type<'_>) -> bool {
    let base = text.split('[').next();
    text.contains("[]")
        || matches!(base, Some("bytes" | "string"))
        || components(parts).any(is_dynamic)
}
