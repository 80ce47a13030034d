//! Finds the JSON in a text that an agent reads.

use serde::de::IgnoredAny;
use serde_json::Deserializer;

/// Each bracket that starts no JSON may cost a pass over the rest of the text.
const MAX_FALSE_STARTS: usize = 50;

/// The JSON objects and arrays in `text`, which may have prose or a code fence around them.
pub fn embedded_json(mut text: &str) -> impl Iterator<Item = &str> {
    let mut false_starts = 0;
    std::iter::from_fn(move || {
        while false_starts < MAX_FALSE_STARTS {
            text = &text[text.find(['{', '['])?..];
            let mut values = Deserializer::from_str(text).into_iter::<IgnoredAny>();
            if let Some(Ok(_)) = values.next() {
                let (json, rest) = text.split_at(values.byte_offset());
                text = rest;
                return Some(json);
            }
            false_starts += 1;
            text = &text[1..];
        }
        None
    })
}
