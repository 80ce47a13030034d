//! The few kinds of edit that most twists are made of.

use super::Twist;
use crate::Verdict;
use crate::draft::Draft;
use crate::node::{Node, raw, string};
use crate::spelling::quoted;

/// A list of sites, as [`Draft::site`] takes it.
type Sites = &'static str;
/// JSON texts, in which `@` is the present value without its quotes, and `^` is that without `0x`.
type Values = &'static [&'static str];

pub(super) enum Edit {
    Nothing,
    /// Replaces a value with one that must be accepted.
    Good(Sites, Values),
    /// Replaces a value with one that must be refused.
    Bad(Sites, Values),
    /// Replaces a value with one on which the contract is silent.
    Open(Sites, Values),
    /// Replaces a keyword with nearly that word, or with another type of value.
    Misspell(Sites),
    /// Spoils one place of a hex string.
    SpoilHex(Sites),
    /// Removes a required field.
    Remove(Sites),
    /// Adds one of these keys to an object.
    Add(Verdict, Sites, &'static [&'static str]),
    /// Replaces an object with the array of its values, which serde reads as a struct.
    Positional(Sites),
    /// Gives up, with `None`, where a twin must stop.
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

pub(super) const NO_OBJECT: Values = &["[]", "0", "false", r#""a""#, r#""""#];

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
            Edit::Good(sites, values) => replace(draft, Verdict::Accept, sites, values),
            Edit::Bad(sites, values) => replace(draft, Verdict::Refuse, sites, values),
            Edit::Open(sites, values) => replace(draft, Verdict::Either, sites, values),
            Edit::Misspell(sites) => misspell(draft, sites),
            Edit::SpoilHex(sites) => spoil_hex(draft, sites),
            Edit::Remove(sites) => {
                let (parent, position) = draft.site(sites).split();
                draft.breaks()?;
                draft.at(&parent).members_mut().remove(position);
                Some(())
            }
            Edit::Add(verdict, sites, keys) => {
                let (key, site) = (draft.dice.pick(keys), draft.site(sites));
                let value = raw(draft.dice.word(r#"0 null "0" {} [] false"#));
                let comes_first = draft.dice.one_in(3);
                draft.expect(verdict)?;
                let members = draft.at(&site).members_mut();
                members.insert(
                    if comes_first { 0 } else { members.len() },
                    (key.into(), value),
                );
                Some(())
            }
            Edit::Positional(sites) => {
                let site = draft.site(sites);
                draft.breaks()?;
                let node = draft.at(&site);
                *node = Node::Array(node.members_mut().drain(..).map(|it| it.1).collect());
                Some(())
            }
            Edit::Run(run) => run(draft),
        }
    }
}

fn replace(draft: &mut Draft<'_>, verdict: Verdict, sites: Sites, values: Values) -> Option<()> {
    let (value, site) = (draft.dice.pick(values), draft.site(sites));
    draft.expect(verdict)?;
    let node = draft.at(&site);
    *node = fill(value, node);
    Some(())
}

/// `value`, with `present` in place of its `@` and `^`.
pub(super) fn fill(value: &str, present: &Node) -> Node {
    if !value.contains(['@', '^']) {
        return serde_json::from_str(value).map_or_else(|_| raw(value), Node::String);
    }
    let text = match present {
        Node::String(text) => {
            let quoted = quoted(text);
            quoted[1..quoted.len() - 1].to_owned()
        }
        other => other.compact(),
    };
    let filled = match value.contains('^') {
        true => value.replace('^', text.trim_start_matches("0x")),
        false => value.replace('@', &text),
    };
    serde_json::from_str(&filled).map_or(Node::Raw(filled), Node::String)
}

fn misspell(draft: &mut Draft<'_>, sites: Sites) -> Option<()> {
    let (way, near_miss) = (draft.dice.below(8), draft.dice.pick(NEAR_MISSES));
    let site = draft.site(sites);
    draft.breaks()?;
    let node = draft.at(&site);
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

fn spoil_hex(draft: &mut Draft<'_>, sites: Sites) -> Option<()> {
    let (stray, way, site) = (
        draft.dice.pick(NOT_HEX),
        draft.dice.below(4),
        draft.site(sites),
    );
    let mut text = draft.at(&site).text().to_owned();
    if text == "0x" {
        text.push_str("0000");
    }
    let at = 2 + draft.dice.below(text.len() - 2);
    match way {
        0 => text.replace_range(at..=at, stray),
        // The length stays right for a parser that counts bytes.
        1 => text.replace_range(at..(at + stray.len()).min(text.len()), stray),
        // The digits stay right for a parser that skips what it does not know.
        2 => text.insert_str(at, &stray.repeat(2)),
        _ => drop(text.remove(at)),
    }
    draft.breaks()?;
    *draft.at(&site) = string(text);
    Some(())
}
