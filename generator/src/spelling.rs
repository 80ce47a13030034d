//! Writes a tree in one of the spellings that JSON allows.

use std::fmt::Write;

use fastrand::Rng;

use crate::dice::Dice;
use crate::node::Node;

/// The default is compact, with no needless escape.
#[derive(Debug, Clone, Default)]
pub(crate) struct Spelling {
    /// What stands between any two tokens.
    gap: &'static str,
    /// Chooses the characters that are escaped without need.
    escapes: Option<Rng>,
}

impl Spelling {
    pub(crate) fn draw(dice: &mut Dice<'_>) -> Self {
        Self {
            gap: dice.pick(&["", "", "", "", "", " ", "\n", "\t\r\n"]),
            escapes: dice.one_in(8).then(|| dice.noise()).flatten(),
        }
    }

    pub(crate) fn write(mut self, node: &Node) -> String {
        let mut out = String::with_capacity(2048);
        self.value(node, &mut out);
        out
    }

    fn value(&mut self, node: &Node, out: &mut String) {
        out.push_str(self.gap);
        match node {
            Node::Raw(text) => out.push_str(text),
            Node::String(text) => self.string(text, out),
            Node::Array(items) => {
                out.push('[');
                for (index, item) in items.iter().enumerate() {
                    out.push_str(if index == 0 { "" } else { "," });
                    self.value(item, out);
                }
                out.push_str(self.gap);
                out.push(']');
            }
            Node::Object(members) => {
                out.push('{');
                for (index, (key, value)) in members.iter().enumerate() {
                    out.push_str(if index == 0 { "" } else { "," });
                    out.push_str(self.gap);
                    self.string(key, out);
                    out.push_str(self.gap);
                    out.push(':');
                    self.value(value, out);
                }
                out.push_str(self.gap);
                out.push('}');
            }
        }
        out.push_str(self.gap);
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

pub(crate) fn quoted(text: &str) -> String {
    serde_json::to_string(text).expect("a string always serializes")
}
