//! Writes a tree in one of the spellings that JSON allows.

use std::fmt::Write;

use fastrand::Rng;
use plan_conformance_json::{Json, quoted};

use crate::choices::Choices;

/// The default is compact, with no needless escape.
#[derive(Debug, Clone, Default)]
pub(crate) struct Spelling {
    /// What stands between any two tokens.
    gap: &'static str,
    /// Chooses the characters that are escaped without need.
    escapes: Option<Rng>,
}

impl Spelling {
    pub(crate) fn draw(choices: &mut Choices<'_>) -> Self {
        Self {
            gap: choices.pick(&["", "", "", "", "", " ", "\n", "\t\r\n"]),
            escapes: choices.one_in(8).then(|| choices.rng()).flatten(),
        }
    }

    pub(crate) fn write(mut self, value: &Json) -> String {
        let mut out = String::with_capacity(2048);
        value.write(&mut out, self.gap, &mut |text, out| self.string(text, out));
        out
    }

    fn string(&mut self, text: &str, out: &mut String) {
        let Some(rng) = &mut self.escapes else {
            return out.push_str(&quoted(text));
        };
        out.push('"');
        for character in text.chars() {
            if !matches!(character, '"' | '\\' | ..' ') && rng.u8(..16) != 0 {
                out.push(character);
            } else if character == '/' {
                out.push_str("\\/");
            } else {
                for unit in character.encode_utf16(&mut [0; 2]) {
                    let _ = match rng.bool() {
                        true => write!(out, "\\u{unit:04x}"),
                        false => write!(out, "\\u{unit:04X}"),
                    };
                }
            }
        }
        out.push('"');
    }
}

/// Reorders the keys of every object.
pub(crate) fn shuffle(value: &mut Json, rng: &mut Rng) {
    if let Json::Object(members) = value {
        rng.shuffle(members);
    }
    for child in value.children_mut() {
        shuffle(child, rng);
    }
}
