//! The few kinds of edit that most twists are made of.

use plan_conformance_json::{Json, quoted, raw, string};

use super::Twist;
use crate::Verdict;
use crate::draft::Draft;

/// A list of locations, as [`Draft::location`] takes it.
type Locations = &'static str;
/// JSON texts, in which `@` is the present value without its quotes, and `^` is that without `0x`.
type Values = &'static [&'static str];

pub(super) enum Edit {
    Nothing,
    /// Replaces a value with one that must be accepted.
    Good(Locations, Values),
    /// Replaces a value with one that must be refused.
    Bad(Locations, Values),
    /// Replaces a value with one on which the contract is silent.
    Open(Locations, Values),
    /// Replaces a keyword with nearly that word, or with another type of value.
    Misspell(Locations),
    /// Corrupts one place of a hex string.
    CorruptHex(Locations),
    /// Removes a required field.
    Remove(Locations),
    /// Adds one of these keys to an object.
    Add(Verdict, Locations, &'static [&'static str]),
    /// Replaces an object with the array of its values, which serde reads as a struct.
    Positional(Locations),
    /// Custom code, which returns `None` where a twin must stop.
    Run(fn(&mut Draft<'_>) -> Option<()>),
}

/// Keys that no object of the contract has, and that some libraries treat in their own way.
pub(super) const UNKNOWN_KEYS: &[&str] = &[
    "x",
    "",
    "__proto__",
    "constructor",
    "toString",
    "_a",
    "x-a",
    "$schema",
    "a/b~c",
    "nonce",
    "input",
    "gasLimit",
    "chainId",
    "expires_at",
    "To",
    "DATA",
    "Kind",
    "data ",
    "data\0",
    "ſender",
    "\u{212a}ind",
    "chain",
];

pub(super) const NOT_OBJECT: Values = &["[]", "0", "false", r#""a""#, r#""""#];

const NEAR_MISSES: Values = &[
    r#""x""#,
    r#""""#,
    r#""@x""#,
    r#""x@""#,
    r#""@ ""#,
    r#"" @""#,
    r#""@\n""#,
    r#""@\u0000""#,
    r#""@,@""#,
    r#""constructor""#,
    r#""__proto__""#,
    r#"["@"]"#,
    r#"{"@":null}"#,
    "0",
    "1",
    "true",
    "null",
];

/// The neighbours of the hex digits in ASCII, what number parsers skip, and look-alikes.
const NOT_HEX: &[&str] = &[
    "g", "G", "/", ":", "@", "`", "x", " ", "_", "+", "-", "\n", "\0", "\u{10}", "０", "а",
    "\u{130}",
];

impl Twist {
    pub(crate) fn apply(&self, draft: &mut Draft<'_>) -> Option<()> {
        match self.edit {
            Edit::Nothing => Some(()),
            Edit::Good(locations, values) => replace(draft, Verdict::Accept, locations, values),
            Edit::Bad(locations, values) => replace(draft, Verdict::Refuse, locations, values),
            Edit::Open(locations, values) => replace(draft, Verdict::Either, locations, values),
            Edit::Misspell(locations) => misspell(draft, locations),
            Edit::CorruptHex(locations) => corrupt_hex(draft, locations),
            Edit::Remove(locations) => {
                let (parent, position) = draft.location(locations).split();
                draft.must_refuse()?;
                draft.at(&parent).members_mut().remove(position);
                Some(())
            }
            Edit::Add(verdict, locations, keys) => {
                let (key, location) = (draft.pick_form(keys), draft.location(locations));
                let value = raw(draft.choices.word(r#"0 null "0" {} [] false"#));
                let comes_first = draft.choices.one_in(3);
                draft.expect(verdict)?;
                let members = draft.at(&location).members_mut();
                let position = if comes_first { 0 } else { members.len() };
                members.insert(position, (key.into(), value));
                Some(())
            }
            Edit::Positional(locations) => {
                let location = draft.location(locations);
                draft.must_refuse()?;
                let node = draft.at(&location);
                *node = Json::Array(node.members_mut().drain(..).map(|it| it.1).collect());
                Some(())
            }
            Edit::Run(run) => run(draft),
        }
    }
}

fn replace(
    draft: &mut Draft<'_>,
    verdict: Verdict,
    locations: Locations,
    values: Values,
) -> Option<()> {
    let (value, location) = (draft.pick_form(values), draft.location(locations));
    draft.expect(verdict)?;
    let node = draft.at(&location);
    *node = fill(value, node);
    Some(())
}

/// `value`, with `present` in place of its `@` and `^`.
pub(super) fn fill(value: &str, present: &Json) -> Json {
    let text = match present {
        Json::String(text) => {
            let quoted = quoted(text);
            quoted[1..quoted.len() - 1].to_owned()
        }
        other => other.compact(),
    };
    let filled = match value.contains('^') {
        true => value.replace('^', text.trim_start_matches("0x")),
        false => value.replace('@', &text),
    };
    serde_json::from_str(&filled).map_or(Json::Raw(filled), Json::String)
}

fn misspell(draft: &mut Draft<'_>, locations: Locations) -> Option<()> {
    let (way, near_miss) = (draft.choices.below(8), draft.choices.pick(NEAR_MISSES));
    let location = draft.location(locations);
    draft.must_refuse()?;
    let node = draft.at(&location);
    let word = node.text();
    let changed = match way {
        4 => word.to_ascii_uppercase(),
        5 => word[..1].to_ascii_uppercase() + &word[1..],
        6 => word.replace('_', "-"),
        7 => word[..word.len() - 1].into(),
        _ => word.into(),
    };
    *node = if changed == word {
        fill(near_miss, node)
    } else {
        string(changed)
    };
    Some(())
}

fn corrupt_hex(draft: &mut Draft<'_>, locations: Locations) -> Option<()> {
    let (stray, way) = (draft.pick_form(NOT_HEX), draft.choices.below(4));
    let location = draft.location(locations);
    let mut text = draft.at(&location).text().to_owned();
    if text == "0x" {
        text.push_str("0000");
    }
    let at = 2 + draft.choices.below(text.len() - 2);
    match way {
        0 => text.replace_range(at..=at, stray),
        // The length stays right for a parser that counts bytes.
        1 => text.replace_range(at..(at + stray.len()).min(text.len()), stray),
        // The digits stay right for a parser that skips what it does not know.
        2 => text.insert_str(at, &stray.repeat(2)),
        _ => drop(text.remove(at)),
    }
    draft.must_refuse()?;
    *draft.at(&location) = string(text);
    Some(())
}
