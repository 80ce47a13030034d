//! Twists of the JSON text itself.

use plan_conformance_json::{Json, raw, string};

use super::edit::Edit::Run;
use super::{Twist, twist};
use crate::Verdict::Refuse;
use crate::draft::{Draft, Subject};
use crate::valid::free;

const RULE: &str = "json.syntax";

pub(super) static VALUES: &[Twist] = &[
    twist("no-json-value", RULE, Run(invalid_value)),
    twist("bad-string", RULE, Run(bad_string)),
];

pub(super) static PUNCTUATION: &[Twist] = &[
    twist("bad-punctuation", RULE, Run(bad_punctuation)),
    twist("text-after-the-body", RULE, Run(text_after_the_body)),
    twist("cut-short", RULE, Run(cut_short)),
];

/// Changes whose outcome nobody knows. They look for crashes.
pub(super) static NOISE: &[Twist] = &[
    twist("repeated-key", "json.duplicate_key", Run(repeated_key)),
    twist("any-value-anywhere", RULE, Run(any_value_anywhere)),
    twist("changed-bytes", RULE, Run(changed_bytes)),
];

/// Where any string is valid, so that only the syntax can be why a wallet refuses.
fn free_text(draft: &Draft<'_>) -> &'static str {
    match draft.layers.subject {
        Subject::Plan => "extensions/note",
        _ => "call/id",
    }
}

fn invalid_value(draft: &mut Draft<'_>) -> Option<()> {
    let value = draft.choices.word(
        r#"NaN Infinity -Infinity 01 -01 +1 1. .5 - 1e 1e+ 0x1 1_0 1n ١ True NULL nul tru fals
           undefined None 'a' a [1,] [,1] {"a":1,} {a:1} {"a"} {"a":} {1:1} [1} {"a":1]"#,
    );
    draft.replace(Refuse, free_text(draft), raw(value))
}

fn bad_string(draft: &mut Draft<'_>) -> Option<()> {
    const MARK: &str = "\u{7f}\u{7f}";
    let flaw = draft.choices.pick::<&[u8]>(&[
        b"\n",
        b"\t",
        b"\0",
        b"\x1f",
        br"\a",
        br"\'",
        br"\x41",
        br"\0",
        br"\u12",
        br"\u+123",
        br"\U0041",
        br"\u{41}",
        b"\\\n",
        b"\xff",
        b"\x80",
        b"\xc3",
        b"\xc0\xaf",
        b"\xe0\x80\xaf",
        b"\xed\xa0\x80",
        b"\xf4\x90\x80\x80",
    ]);
    // Fast scanners take a string by 8 to 64 bytes, and its tail by another path.
    let [before, after] = [0; 2].map(|_| "z".repeat(draft.choices.below(70)));
    draft.write_compactly();
    *draft.any(free_text(draft)) = string(format!("{before}{MARK}{after}"));
    draft.must_refuse()?;
    let body = draft.body();
    let at = body.windows(2).position(|it| it == MARK.as_bytes())?;
    body.splice(at..at + 2, flaw.iter().copied());
    Some(())
}

fn bad_punctuation(draft: &mut Draft<'_>) -> Option<()> {
    let way = draft
        .choices
        .word("drop double comma /**/ //\n #\n ; form-feed \u{b} \0 \u{a0} \u{2028} \u{feff}");
    let places = punctuation(draft.body());
    // Not before the first, where the contract leaves a byte-order mark open.
    let at = draft.choices.pick(&places[1..]);
    draft.must_refuse()?;
    let body = draft.body();
    let mark = char::from(body[at]);
    let text = match way {
        "drop" => " ".into(),
        "double" => format!("{mark}{mark}"),
        "comma" => format!(",{mark}"),
        "form-feed" => format!("\u{c}{mark}"),
        "//" | "#" => format!("{way}\n{mark}"),
        _ => format!("{way}{mark}"),
    };
    body.splice(at..=at, text.bytes());
    Some(())
}

/// The offsets of the brackets, colons and commas that are outside strings.
fn punctuation(text: &[u8]) -> Vec<usize> {
    let (mut places, mut in_string, mut escaped) = (Vec::new(), false, false);
    for (offset, &byte) in text.iter().enumerate() {
        if !in_string && b"{}[]:,".contains(&byte) {
            places.push(offset);
        }
        in_string ^= byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
    }
    places
}

fn text_after_the_body(draft: &mut Draft<'_>) -> Option<()> {
    let text = draft.choices.pick(&[
        "x", "}", "{}", "\n{}", "\0", ",", "//", "null", "\u{c}", "\u{a0}",
    ]);
    draft.must_refuse()?;
    draft.body().extend(text.bytes());
    Some(())
}

fn cut_short(draft: &mut Draft<'_>) -> Option<()> {
    let length = draft.body().trim_ascii_end().len();
    let cut = 1 + draft.choices.below(length);
    draft.must_refuse()?;
    draft.body().truncate(length - cut);
    Some(())
}

/// Walks down from the root by a chosen number of levels.
fn any_node<'t>(draft: &'t mut Draft<'_>) -> &'t mut Json {
    let mut node = &mut draft.layers.tree;
    for _ in 0..draft.choices.below(10) {
        let count = node.children_mut().len();
        if count == 0 {
            break;
        }
        node = node.children_mut().swap_remove(draft.choices.below(count));
    }
    node
}

fn repeated_key(draft: &mut Draft<'_>) -> Option<()> {
    let (choice, other) = (draft.choices.below(8), free::value(2, &mut draft.content));
    draft.may_refuse()?;
    let members = match any_node(draft) {
        Json::Object(members) if !members.is_empty() => members,
        _ => draft.tree().members_mut(),
    };
    let (key, same) = members[choice % members.len()].clone();
    members.push((key, if choice < 4 { same } else { other }));
    Some(())
}

fn any_value_anywhere(draft: &mut Draft<'_>) -> Option<()> {
    draft.may_refuse()?;
    let value = match draft.choices.one_in(2) {
        true => any_node(draft).clone(),
        false => free::value(0, &mut draft.content),
    };
    *any_node(draft) = value;
    Some(())
}

fn changed_bytes(draft: &mut Draft<'_>) -> Option<()> {
    draft.may_refuse()?;
    if draft.choices.one_in(16) {
        draft.body().splice(..0, "\u{feff}".bytes());
    }
    for _ in 0..=draft.choices.below(3) {
        let length = draft.body().len();
        let (at, byte) = (draft.choices.below(length), draft.choices.below(256));
        draft.body()[at] = byte as u8;
    }
    Some(())
}
