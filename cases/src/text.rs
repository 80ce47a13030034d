//! Applies a case's edits to serialized bytes.

use memchr::memmem;

use crate::Bindings;
use crate::format::{Occurrence, TextEdit, WideEncoding};
use crate::limits::within_limit;

pub(crate) fn apply_all(
    text: Vec<u8>,
    edits: &[TextEdit],
    bindings: &Bindings<'_>,
) -> Result<Vec<u8>, String> {
    edits
        .iter()
        .enumerate()
        .try_fold(text, |text, (index, edit)| {
            (bindings.work.spend(text.len()))
                .and_then(|()| apply(text, edit, bindings))
                .and_then(|text| within_limit(text.len()).map(|()| text))
                .map_err(|cause| format!("edit {index}: {cause}"))
        })
}

fn apply(mut text: Vec<u8>, edit: &TextEdit, bindings: &Bindings<'_>) -> Result<Vec<u8>, String> {
    match edit {
        TextEdit::Replace { find, with, which } => {
            let needle = bindings.expand(find)?;
            let mut found = memmem::find_iter(&text, &needle);
            let first = (found.next()).ok_or_else(|| format!("{find:?} is not in the text"))?;
            let (first, others) = match which {
                Occurrence::First => (first, None),
                Occurrence::Last => (found.last().unwrap_or(first), None),
                Occurrence::All => (first, Some(found)),
            };
            let with = bindings.expand(with)?;
            let mut edited = Vec::with_capacity(text.len());
            let mut done = 0;
            for place in [first].into_iter().chain(others.into_iter().flatten()) {
                within_limit(edited.len() + with.len())?;
                edited.extend_from_slice(&text[done..place]);
                edited.extend_from_slice(&with);
                done = place + needle.len();
            }
            edited.extend_from_slice(&text[done..]);
            text = edited;
        }
        TextEdit::Set(whole) => text = bindings.expand(whole)?,
        TextEdit::Prefix(prefix) => text = [bindings.expand(prefix)?, text].concat(),
        TextEdit::Suffix(suffix) => text.append(&mut bindings.expand(suffix)?),
        &TextEdit::PadTo(size) => {
            within_limit(size)?;
            bindings.work.spend(size)?;
            let missing = size
                .checked_sub(text.len())
                .ok_or("the text is already longer")?;
            text.append(&mut vec![b' '; missing]);
        }
        &TextEdit::DropLast(count) => {
            text.truncate(text.len().checked_sub(count).ok_or("the text is shorter")?);
        }
        TextEdit::Encode(encoding) => {
            let source = String::from_utf8(text).map_err(|cause| cause.to_string())?;
            let units = source.encode_utf16();
            text = match encoding {
                WideEncoding::Utf16Le => units.flat_map(u16::to_le_bytes).collect(),
                WideEncoding::Utf16Be => units.flat_map(u16::to_be_bytes).collect(),
            };
        }
    }
    Ok(text)
}
