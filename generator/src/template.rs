//! Writes bytes as a template of the case format, in which a long repeat takes a few characters.

use std::fmt::Write;

const MAX_UNIT_BYTES: usize = 160;
const MIN_REPEAT_BYTES: usize = 24;

/// Texts that a case calls by name, such as the account.
pub(crate) type Names = [(String, &'static str)];

pub(crate) fn template(bytes: &[u8], names: &Names) -> String {
    let mut out = String::new();
    for chunk in bytes.utf8_chunks() {
        write_text(chunk.valid(), names, &mut out);
        if !chunk.invalid().is_empty() {
            let _ = write!(out, "${{bytes:{}}}", const_hex::encode(chunk.invalid()));
        }
    }
    out
}

fn write_text(mut rest: &str, names: &Names, out: &mut String) {
    while let Some(first) = rest.chars().next() {
        let named = names
            .iter()
            .find(|(text, _)| !text.is_empty() && rest.starts_with(text));
        let taken = if let Some((text, name)) = named {
            out.push_str(name);
            text.len()
        } else if let Some((unit, count)) = repeat_at(rest) {
            let _ = write!(out, "${{{count}*");
            for character in unit.chars() {
                match character {
                    '}' => out.push_str("${close}"),
                    _ => write_character(character, out),
                }
            }
            out.push('}');
            unit.len() * count
        } else {
            write_character(first, out);
            first.len_utf8()
        };
        rest = &rest[taken..];
    }
}

fn write_character(character: char, out: &mut String) {
    match character {
        '$' => out.push_str("${dollar}"),
        _ => out.push(character),
    }
}

/// The shortest unit that `text` starts by repeating at some length, and how often it does.
fn repeat_at(text: &str) -> Option<(&str, usize)> {
    let bytes = text.as_bytes();
    let widths = 1..=MAX_UNIT_BYTES.min(bytes.len() / 3);
    widths
        .filter(|&it| bytes[it] == bytes[0])
        .find_map(|width| {
            let unit = text.get(..width)?;
            let units = bytes.chunks_exact(width);
            let count = units.take_while(|it| *it == unit.as_bytes()).count();
            (count > 2 && count * width >= MIN_REPEAT_BYTES).then_some((unit, count))
        })
}
