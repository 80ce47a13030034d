//! The letter case of hex, on which the two standards ask for opposite things.

use std::collections::HashSet;

use alloy_primitives::Address;
use plan_conformance_cases::Standard;
use plan_conformance_outline::Span;

use crate::Lint;
use crate::findings::Reporter;

/// The spellings of addresses that one body has shown so far.
#[derive(Default)]
pub(super) struct Addresses<'a>(HashSet<&'a str>);

impl<'a> Addresses<'a> {
    /// Reads the member `key`, and reports its spelling the first time.
    pub(super) fn read(
        &mut self,
        object: Span<'a>,
        key: &str,
        report: &mut Reporter<'_>,
    ) -> Option<(Span<'a>, Address)> {
        let (node, text) = object.string(key)?;
        let address: Address = text.parse().ok().filter(|_| text.starts_with("0x"))?;
        if !self.0.insert(node.text()) {
            return Some((node, address));
        }
        let has = |test: fn(&u8) -> bool| text.as_bytes()[2..].iter().any(test);
        let right = address.to_checksum(None);
        if report.standard() == Standard::Erc8410 {
            lower_case(node, &text, report);
        } else if right != text && has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase) {
            // The right spelling of a mistyped address would only hide the typo.
            let message =
                "the checksum is wrong, so a digit may be wrong too; copy the address again";
            report.warn(Lint::Checksum, node, message);
        } else if right != text {
            let message = format_args!("this address has no checksum; write `{right}`");
            report.warn(Lint::Checksum, node, message);
        }
        Some((node, address))
    }
}

pub(super) fn lower_case(node: Span<'_>, text: &str, report: &mut Reporter<'_>) {
    if report.standard() == Standard::Erc8410 && text.bytes().any(|it| it.is_ascii_uppercase()) {
        report.error(
            Lint::LowerCase.id(),
            node,
            "this has upper-case letters; write it in lower case",
        );
    }
}
