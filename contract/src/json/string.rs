//! Scans and decodes JSON string literals.

use std::borrow::Cow;

/// A well-formed string literal.
#[derive(Clone, Copy)]
pub(super) struct Literal<'a> {
    /// The text between the quotes.
    inner: &'a str,
    has_escapes: bool,
}

impl<'a> Literal<'a> {
    /// The literal's length, with its quotes.
    pub(super) fn len(self) -> usize {
        self.inner.len() + 2
    }

    #[inline]
    pub(super) fn decode(self) -> Cow<'a, str> {
        if self.has_escapes {
            Cow::Owned(unescape(self.inner))
        } else {
            Cow::Borrowed(self.inner)
        }
    }
}

/// Scans the literal whose opening quote is at `quote`. An error has its offset.
#[inline]
pub(super) fn scan(text: &str, quote: usize) -> Result<Literal<'_>, (usize, &'static str)> {
    let bytes = text.as_bytes();
    let mut position = quote + 1;
    let mut has_escapes = false;
    loop {
        position += plain_len(&bytes[position..]);
        match bytes.get(position) {
            Some(b'"') => {
                return Ok(Literal {
                    inner: &text[quote + 1..position],
                    has_escapes,
                });
            }
            Some(b'\\') => {
                has_escapes = true;
                position += escape(&bytes[position..])
                    .map_err(|message| (position, message))?
                    .1;
            }
            Some(_) => return Err((position, "a control character in a string must be escaped")),
            None => return Err((quote, "this string is never closed")),
        }
    }
}

/// The number of bytes before the first quote, backslash or control character.
#[inline]
fn plain_len(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 0xff;
    let (words, tail) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        // Subtracting n sets the top bit of an ASCII byte below n. A borrow can
        // only disturb later bytes, so the first hit is exact.
        let word = u64::from_le_bytes(*word);
        let quotes = (word ^ (ONES * b'"' as u64)).wrapping_sub(ONES);
        let backslashes = (word ^ (ONES * b'\\' as u64)).wrapping_sub(ONES);
        let controls = word.wrapping_sub(ONES * 0x20);
        let hits = (quotes | backslashes | controls) & !word & (ONES << 7);
        if hits != 0 {
            return index * 8 + hits.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8
        + tail
            .iter()
            .take_while(|byte| !matches!(byte, b'"' | b'\\' | ..0x20))
            .count()
}

fn unescape(mut rest: &str) -> String {
    let mut decoded = String::with_capacity(rest.len());
    loop {
        let (plain, escaped) = rest.split_at(plain_len(rest.as_bytes()));
        decoded.push_str(plain);
        // `scan` has checked every escape, so only the end of the text fails.
        let Ok((character, len)) = escape(escaped.as_bytes()) else {
            return decoded;
        };
        decoded.push(character);
        rest = &escaped[len..];
    }
}

/// The character and the length of the escape that `bytes` starts with.
fn escape(bytes: &[u8]) -> Result<(char, usize), &'static str> {
    let character = match bytes.get(1) {
        Some(b'"') => '"',
        Some(b'\\') => '\\',
        Some(b'/') => '/',
        Some(b'b') => '\u{8}',
        Some(b'f') => '\u{c}',
        Some(b'n') => '\n',
        Some(b'r') => '\r',
        Some(b't') => '\t',
        Some(b'u') => return unicode_escape(bytes),
        _ => return Err("JSON has no such escape; write a backslash as `\\\\`"),
    };
    Ok((character, 2))
}

fn unicode_escape(bytes: &[u8]) -> Result<(char, usize), &'static str> {
    let first = code_unit(bytes).ok_or("`\\u` needs four hex digits")?;
    if let Some(character) = char::from_u32(first.into()) {
        return Ok((character, 6));
    }
    code_unit(&bytes[6..])
        .and_then(|second| char::decode_utf16([first, second]).next()?.ok())
        .map(|character| (character, 12))
        .ok_or("this escape is half of a surrogate pair, which UTF-8 cannot hold")
}

fn code_unit(bytes: &[u8]) -> Option<u16> {
    let digits = bytes.strip_prefix(b"\\u")?.get(..4)?;
    digits.iter().try_fold(0, |unit, digit| {
        Some(unit << 4 | char::from(*digit).to_digit(16)? as u16)
    })
}
