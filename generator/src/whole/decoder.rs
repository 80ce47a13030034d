//! Parameters and bytes for a decoder: true values, or a twist of the bytes or of the types.

use alloy_primitives::U256;
use fastrand::Rng;
use plan_conformance_json::{Json, object, string};

use super::{Parts, values};
use crate::case_file::{Heading, inline, outline, patch};
use crate::choices::Choices;
use crate::hostile;
use crate::valid::{abi, scalars::SENDER};

const WORD: usize = 32;

/// These stand for what a case's templates give, until the case is written.
pub(super) const MIRROR: &str = "0x3177043177043177043177043177043177043177";
pub(super) const WRAPPER_HEAD: &str = "3a99e43a99e43a99e43a99e4";

pub(super) struct Encoded {
    pub(super) twist: &'static str,
    pub(super) parameters: Json,
    pub(super) bytes: Vec<u8>,
    pub(super) truth: Truth,
}

/// What a right decoder makes of the bytes.
pub(super) enum Truth {
    Values(Json),
    Failure,
    /// Decoders differ in what they let through.
    Either,
    /// The same, and a wallet may refuse the types.
    OddTypes,
}

impl Encoded {
    pub(super) fn draw(choices: &mut Choices<'_>, content: &mut Choices<'_>) -> Self {
        let mut parameters = abi::parameters(1 + content.below(3), 0, content);
        if content.one_in(4) {
            let first = &mut parameters.items_mut()[0];
            first.remove("internalType");
            first.set("type", string(format!("{}[]", first.text_at("type"))));
        }
        let value =
            values::of_parameters(&parameters, &mut content.rng().unwrap_or(Rng::with_seed(0)));
        let mut bytes = value.abi_encode_params();
        let words = bytes.len() / WORD;
        let (twist, truth) = match choices.below(12) {
            0..5 => ("true-values", Truth::Values(values::written(&value))),
            5 => {
                // Every word of a canonical encoding holds something that a decoder needs.
                bytes.truncate(WORD * choices.below(words));
                ("words-missing", Truth::Failure)
            }
            6 | 7 => {
                let at = WORD * choices.below(words);
                let word = odd_word(choices, bytes.len());
                bytes[at..at + WORD].copy_from_slice(&word.to_be_bytes::<WORD>());
                ("odd-word", Truth::Either)
            }
            8 => {
                parameters = abi::parameters(1 + choices.below(2), 0, choices);
                ("other-types", Truth::Either)
            }
            9 => {
                (parameters, bytes) = shared_offsets(choices);
                ("shared-offsets", Truth::OddTypes)
            }
            _ => {
                parameters = Json::Array(vec![hostile::parameter(choices)]);
                // An offset and a length, again and again, lead a decoder down through the levels.
                let length = choices.pick(&[1, 1, 0xffff_ffff]);
                bytes = encode([WORD, length]).repeat(choices.scale(1, 256));
                ("mixed-type", Truth::OddTypes)
            }
        };
        Self {
            twist,
            parameters,
            bytes,
            truth,
        }
    }

    /// The case that gives the wallet `body`, and plays these steps.
    pub(super) fn case(
        &self,
        profile: &'static str,
        rule: &str,
        body: &Json,
        steps: Vec<Json>,
        heading: &Heading<'_>,
    ) -> Parts {
        let names = [
            (SENDER.into(), "${sender}"),
            (MIRROR.into(), "${mirror}"),
            (WRAPPER_HEAD.into(), "${bare:${wrapper_head}}"),
        ];
        let (base, mut case) = (outline(body), heading.case(rule));
        if matches!(self.truth, Truth::OddTypes) && !heading.watches_memory {
            case.set("question", string("Does only the decode fail?"));
        }
        case.set("patch", patch(&base, body, &names));
        case.set("scenario", inline(&Json::Array(steps), &names));
        Parts {
            profile,
            twist: self.twist,
            bases: object([("b", inline(&base, &names))]),
            cases: vec![case],
            size: body.compact().len(),
        }
    }
}

/// A length or an offset that is too large, wraps, or points back into the data.
pub(super) fn odd_word(choices: &mut Choices<'_>, length: usize) -> U256 {
    let edge =
        U256::from(1).wrapping_shl(choices.pick(&[32, 256, 24, 27, 31, 53, 59, 63, 64, 255]));
    match choices.below(5) {
        0 => edge.wrapping_sub(U256::from(1)),
        1 => edge.wrapping_sub(U256::from(WORD)),
        2 => edge + U256::from(choices.pick(&[0, 1, WORD])),
        3 => U256::from(WORD * choices.below(length / WORD + 2)),
        _ => U256::from(choices.below(256)),
    }
}

/// Arrays in arrays, whose offsets all point at the next level. A few KiB unfold into billions.
fn shared_offsets(choices: &mut Choices<'_>) -> (Json, Vec<u8>) {
    let (width, levels) = choices.pick(&[(16, 8), (2, 30), (4, 15), (128, 4), (1024, 3)]);
    let item = choices.word("uint256 bool bytes32 address");
    let level = encode([width].into_iter().chain([WORD * width].repeat(width)));
    let last = encode([width].into_iter().chain([0].repeat(width)));
    let parameter = abi::typed("a", &format!("{item}{}", "[]".repeat(levels)));
    (
        Json::Array(vec![parameter]),
        [encode([WORD]), level.repeat(levels - 1), last].concat(),
    )
}

fn encode(words: impl IntoIterator<Item = usize>) -> Vec<u8> {
    words
        .into_iter()
        .flat_map(|it| U256::from(it).to_be_bytes::<WORD>())
        .collect()
}

/// The calldata that has the fixture `mirror` give these bytes back, by `answer()` or `fail()`.
pub(super) fn mirrored(function: &str, hex: &str) -> Json {
    string(format!("0x{}{hex}", selector(function)))
}

pub(super) fn selector(signature: &str) -> String {
    const_hex::encode(&alloy_primitives::keccak256(signature)[..4])
}
