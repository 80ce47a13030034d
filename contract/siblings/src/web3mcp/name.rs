//! ENS names.
//!
//! ASCII labels follow ENSIP-15 exactly. Others follow UTS 46, on which it builds, and so miss its
//! rules for emoji and for look-alike scripts.

use alloy_primitives::{B256, keccak256};

/// The normalized form of `name`, if it has one.
pub fn normalize(name: &str) -> Option<String> {
    let labels = name.split('.').map(|label| {
        let (mapped, checked) = idna::domain_to_unicode(label);
        let is_allowed =
            |it: char| !it.is_ascii() || it.is_ascii_alphanumeric() || "-$".contains(it);
        let is_reserved = label.is_ascii() && label.get(2..4) == Some("--");
        let is_valid = checked.is_ok()
            && !is_reserved
            && !mapped.is_empty()
            && mapped.len() <= 255
            && mapped.trim_start_matches('_').chars().all(is_allowed);
        is_valid.then_some(mapped)
    });
    Some(labels.collect::<Option<Vec<_>>>()?.join("."))
}

pub(super) fn is_normalized(name: &str) -> bool {
    normalize(name).is_some_and(|it| it == name)
}

/// The node of a normalized name, by EIP-137.
pub fn namehash(name: &str) -> B256 {
    let labels = name.rsplit('.');
    labels.fold(B256::ZERO, |node, label| {
        keccak256([node, keccak256(label)].concat())
    })
}

/// A normalized name in the wire format of DNS.
pub fn dns_encode(name: &str) -> Vec<u8> {
    let labels = name.split('.').chain([""]);
    Vec::from_iter(labels.flat_map(|it| [it.len() as u8].into_iter().chain(it.bytes())))
}
