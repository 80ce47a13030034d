//! Addresses, quantities, calldata and prose.

use sha3::{Digest, Keccak256};

use crate::choices::Choices;

/// The account that a case file calls `${sender}`.
pub(crate) const SENDER: &str = "0x5e9de7ab1c0ffee000000000000000000000cafe";
pub(crate) const TARGET: &str = "0x2222222222222222222222222222222222222222";
pub(crate) const MAX_QUANTITY: &str =
    "115792089237316195423570985008687907853269984665640564039457584007913129639935";

pub(crate) fn sender(choices: &mut Choices<'_>) -> String {
    address(choices, 0x5e).unwrap_or_else(|| SENDER.into())
}

/// An address that is not a sender or a precompile.
pub(crate) fn target(choices: &mut Choices<'_>) -> String {
    address(choices, 0x22).unwrap_or_else(|| TARGET.into())
}

fn address(choices: &mut Choices<'_>, mark: u8) -> Option<String> {
    let mut rng = choices.rng()?;
    let mut bytes = [0; 20];
    rng.fill(&mut bytes);
    match rng.u8(..8) {
        0 => bytes[..rng.u8(1..9).into()].fill(0),
        1 => bytes[rng.u8(12..20).into()..].fill(0),
        2 => bytes = bytes.map(|byte| byte & 0x77),
        _ => {}
    }
    bytes[10] = mark;
    Some(const_hex::encode_prefixed(bytes))
}

/// `address` in lower case, with its EIP-55 checksum, or in upper case.
pub(crate) fn in_any_case(address: &str, choices: &mut Choices<'_>) -> String {
    match choices.below(8) {
        0..5 => address.into(),
        5 | 6 => checksummed(address),
        _ => format!("0x{}", address[2..].to_ascii_uppercase()),
    }
}

pub(crate) fn checksummed(address: &str) -> String {
    let hash = Keccak256::digest(&address[2..]);
    let nibbles = hash.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    let digits = address[2..].chars().zip(nibbles);
    let cased = digits.map(|(digit, nibble)| match nibble {
        8.. => digit.to_ascii_uppercase(),
        _ => digit,
    });
    "0x".chars().chain(cased).collect()
}

pub(crate) fn chain(choices: &mut Choices<'_>) -> String {
    match choices.word("1 10 137 8453 31337 2147483648 4294967297 11297108109 any") {
        "any" => (1 + choices.below(1 << 24)).to_string(),
        known => known.into(),
    }
}

/// A quantity of at most 128 bits, so that no plan's values add up to an overflow.
pub(crate) fn amount(choices: &mut Choices<'_>) -> String {
    match choices.below(4) {
        0 => 0,
        1 => 10_u128.pow(choices.below(39) as u32),
        // Around a power of two, where a narrower integer or a float loses precision.
        2 => (1_u128 << choices.below(128)) + choices.below(3) as u128 - 1,
        _ => (choices.rng()).map_or(1, |mut rng| rng.u128(..) >> rng.u8(..128)),
    }
    .to_string()
}

pub(crate) fn calldata(choices: &mut Choices<'_>) -> String {
    let mut bytes = vec![0; choices.pick(&[0, 1, 3, 4, 5, 36, 68, 100])];
    if let Some(mut rng) = choices.rng() {
        rng.fill(&mut bytes);
    }
    match choices.one_in(8) {
        true => const_hex::encode_upper_prefixed(bytes),
        false => const_hex::encode_prefixed(bytes),
    }
}

/// A short text that is not blank, with no control character but the newline.
pub(crate) fn prose(choices: &mut Choices<'_>) -> String {
    const PIECES: &[&str] = &[
        " again",
        "\"",
        "\\",
        "/",
        "\n",
        "é",
        "漢",
        "{",
        "}",
        "[",
        "]",
        ",",
        ":",
        "%41",
        "+",
        "#",
        "?",
        "&",
        "=",
        "<b>",
        "${a}",
        "//",
        "/*",
        "\\u0041",
        "retry_same_plan",
        "~~~",
        "???",
    ];
    let pieces = (0..choices.below(5)).map(|_| choices.pick(PIECES));
    std::iter::once("a").chain(pieces).collect()
}
