//! Valid JSON that parsers read in different ways.

use std::collections::HashSet;

use plan_conformance_outline::Span;

use crate::findings::Reporter;

/// serde_json stops at 128 levels, and a wallet's own wrappers take some of them.
const SAFE_DEPTH: usize = 100;
pub(super) const SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

pub(super) fn any_value(root: Span<'_>, report: &mut Reporter<'_>) {
    if let Some(deep) = root.deeper_than(SAFE_DEPTH) {
        let message = format_args!("this nests over {SAFE_DEPTH} deep, where some parsers stop");
        report.portability(deep, message);
    }
    for node in root.all() {
        if node.is_object() {
            keys(node, report);
        } else if node.is_number() {
            let number = node.text().parse::<f64>();
            if !number.is_ok_and(|it| it.abs() <= SAFE_INTEGER) {
                let message = "some parsers round or refuse this number; write a string";
                report.portability(node, message);
            }
        } else if let Some(unusual) = node.as_str().and_then(|it| it.chars().find(is_unusual)) {
            let code = u32::from(unusual);
            report.portability(
                node,
                format_args!("some wallets refuse or hide U+{code:04X}; remove it"),
            );
        } else if node
            .as_str()
            .is_some_and(|it| it.bytes().take_while(|it| b"[{".contains(it)).count() >= SAFE_DEPTH)
        {
            report.portability(
                node,
                "this string holds deep JSON, which some wallets parse again",
            );
        }
    }
}

fn keys(object: Span<'_>, report: &mut Reporter<'_>) {
    let mut seen = HashSet::new();
    for (key, _) in object.members() {
        if key.is("__proto__") || key.text().starts_with("\"$serde_json::private") {
            report.portability(
                key,
                "some JSON libraries give this key a meaning; rename it",
            );
        } else if !seen.insert(key.as_str()) {
            report.portability(key, "this key is repeated; write it once");
        }
    }
}

/// Control characters other than tabs and line ends, direction overrides, and noncharacters.
fn is_unusual(character: &char) -> bool {
    (character.is_control() && !"\n\r\t".contains(*character))
        || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fdd0}'..='\u{fdef}')
        || u32::from(*character) & 0xfffe == 0xfffe
}

pub(super) fn nulls(object: Span<'_>, report: &mut Reporter<'_>) {
    for (_, value) in object.members().filter(|it| it.1.text() == "null") {
        report.portability(value, "some wallets refuse null; leave the field out");
    }
}
