//! A case's exact bytes, cut down to what its page shows.

use maud::{Markup, html};
use plan_conformance_reports::inert;
use serde_json::value::RawValue;

/// Longer texts are shown by their two ends.
const MAX_WHOLE_BYTES: usize = 16 << 10;
const START_BYTES: usize = 1024;
const END_BYTES: usize = 512;
/// How much is shown on each side of a difference, and the longest difference worth marking.
const CONTEXT_BYTES: usize = 48;
const MAX_DIFFERENCE_BYTES: usize = 400;

/// What a wallet gets in a case. It keeps only the ends of a large text.
#[derive(Debug)]
pub struct Input {
    pub(crate) reference: Excerpt,
    pub(crate) body: Excerpt,
    pub(crate) other_bodies: Vec<(String, Excerpt)>,
    /// The items of each of the case's JSON sections, by its name.
    pub(crate) sections: Vec<(String, Vec<Excerpt>)>,
}

impl Input {
    /// The envelope, and the body that it describes.
    pub fn new(reference: &[u8], body: &[u8]) -> Self {
        Self {
            reference: Excerpt::of(reference),
            body: Excerpt::of(body),
            other_bodies: Vec::new(),
            sections: Vec::new(),
        }
    }

    /// Adds one of the case's further bodies.
    pub fn add_body(&mut self, name: &str, bytes: &[u8]) {
        self.other_bodies.push((name.into(), Excerpt::of(bytes)));
    }

    /// Adds a section such as `scenario`. An array is shown an item a line.
    pub fn add_section(&mut self, name: &str, json: &str) {
        let items = match serde_json::from_str::<Vec<&RawValue>>(json) {
            Ok(items) => items.into_iter().map(RawValue::get).collect(),
            Err(_) => vec![json],
        };
        let items = items.into_iter().map(|it| Excerpt::of(it.as_bytes()));
        self.sections.push((name.into(), items.collect()));
    }
}

#[derive(Debug)]
pub(crate) struct Excerpt {
    pub(crate) length: usize,
    start: Vec<u8>,
    /// Empty if `start` is all of it.
    end: Vec<u8>,
}

impl Excerpt {
    fn of(bytes: &[u8]) -> Self {
        let length = bytes.len();
        let (start, end) = match length <= MAX_WHOLE_BYTES {
            true => (bytes.into(), Vec::new()),
            false => (
                bytes[..START_BYTES].into(),
                bytes[length - END_BYTES..].into(),
            ),
        };
        Self { length, start, end }
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.end.is_empty()
    }

    pub(crate) fn markup(&self) -> Markup {
        html! {
            (spelled(&self.start))
            @if !self.is_whole() {
                span.gap { (crate::pages::number(self.length - START_BYTES - END_BYTES)) " bytes left out" }
                (spelled(&self.end))
            }
        }
    }

    /// Both texts around the one short stretch in which they differ, if there is such a stretch.
    pub(crate) fn difference(&self, other: &Self) -> Option<[Markup; 2]> {
        let (one, two) = (&self.start, &other.start);
        if !self.is_whole() || !other.is_whole() || one == two {
            return None;
        }
        let same = |pair: &(&u8, &u8)| pair.0 == pair.1;
        let mut before = one.iter().zip(two).take_while(same).count();
        let tails = one[before..].iter().rev().zip(two[before..].iter().rev());
        let mut after = tails.take_while(same).count();
        // A mark must not start or end inside a character.
        let continues = |byte: Option<&u8>| byte.is_some_and(|it| it & 0xc0 == 0x80);
        while before > 0 && (continues(one.get(before)) || continues(two.get(before))) {
            before -= 1;
        }
        while continues(one.get(one.len() - after)) {
            after -= 1;
        }
        let longest = one.len().max(two.len()) - before - after;
        (longest <= MAX_DIFFERENCE_BYTES)
            .then(|| [one, two].map(|it| marked(it, before, it.len() - after)))
    }
}

fn marked(bytes: &[u8], from: usize, to: usize) -> Markup {
    let (start, end) = (
        from.saturating_sub(CONTEXT_BYTES),
        bytes.len().min(to + CONTEXT_BYTES),
    );
    html! {
        @if start > 0 { "…" }
        (spelled(&bytes[start..from])) mark { (spelled(&bytes[from..to])) } (spelled(&bytes[to..end]))
        @if end < bytes.len() { "…" }
    }
}

/// The bytes as they are. Those that a browser would hide or change are spelled out, in a span
/// that tells them from an escape that is really in the text.
fn spelled(bytes: &[u8]) -> Markup {
    let is_unusual = |it: char| !matches!(it, ' '..='~');
    html! {
        @for chunk in bytes.utf8_chunks() {
            @for piece in chunk.valid().split_inclusive(is_unusual) {
                @let usual = piece.trim_end_matches(is_unusual);
                @let last = &piece[usual.len()..];
                @let shown = inert(last, 1);
                (usual)
                @if shown == last { (last) } @else { span.spelled { (shown) } }
            }
            @if !chunk.invalid().is_empty() {
                span.spelled { (chunk.invalid().escape_ascii().to_string()) }
            }
        }
    }
}
