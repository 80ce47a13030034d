//! Twists of a plan's quantities, chains, addresses and calldata.

use plan_conformance_json::{Json, string};

use super::edit::Edit::{Bad, CorruptHex, Good, Open, Run};
use super::edit::fill;
use super::{Twist, twist};
use crate::draft::Draft;
use crate::valid::plan::each_transaction;
use crate::valid::scalars::MAX_QUANTITY;

const DECIMAL: &str = "plan.quantity.decimal";
const RANGE: &str = "plan.quantity.range";
const DATA: &str = "plan.data";

const QUANTITIES: &str = "transaction/value transaction/gas transaction/chain_id";
const ADDRESSES: &str = "transaction/to transaction/from sender";

/// What `BigInt`, `Number`, `int`, `parse` and `U256` take beside plain digits.
const MISSPELLED: &[&str] = &[
    r#""0x@""#,
    r#""0@""#,
    r#""+@""#,
    r#""-@""#,
    r#""""#,
    r#""0X1""#,
    r#""0b1""#,
    r#""0o7""#,
    r#""0x""#,
    r#""@.0""#,
    r#""@e0""#,
    r#""@n""#,
    r#""@ wei""#,
    r#""Infinity""#,
    r#""NaN""#,
    r#""@\n@""#,
    r#""00""#,
];
const NOT_STRING: &[&str] = &[
    "@",
    "true",
    r#"["@"]"#,
    r#"{"type":"BigNumber","hex":"0x1"}"#,
    r#"{"$serde_json::private::RawValue":"\"@\""}"#,
    r#"{"$serde_json::private::Number":"@"}"#,
];
const NOT_DIGITS: &[&str] = &[
    " ", "\n", "\t", "\0", "_", ",", ".", "+", "-", "e", "a", "/", ":", "٣", "３", "²", "\u{a0}",
    "\u{feff}", "\u{130}",
];

pub(super) const NOT_ADDRESS: &[&str] = &[
    r#""@00""#,
    r#""@0""#,
    r#""0x00^""#,
    r#""0x000000000000000000000000^""#,
    r#""0x@""#,
    r#""0x""#,
    r#""""#,
    r#""0x01""#,
    r#"" @""#,
    r#""@\n""#,
    r#""name.eth""#,
    r#""eip155:1:@""#,
    r#"["@"]"#,
    r#"{"address":"@"}"#,
    "1",
];

pub(super) static TWISTS: &[Twist] = &[
    twist("misspelled-quantity", DECIMAL, Bad(QUANTITIES, MISSPELLED)),
    twist(
        "quantity-of-another-type",
        DECIMAL,
        Bad(QUANTITIES, NOT_STRING),
    ),
    twist(
        "null-quantity",
        DECIMAL,
        Bad("transaction/value transaction/chain_id", &["null"]),
    ),
    twist("stray-in-quantity", DECIMAL, Run(stray_in_quantity)),
    twist("misspelled-chain", DECIMAL, Run(misspelled_chain)),
    twist("quantity-near-the-cap", RANGE, Run(quantity_near_the_cap)),
    twist("wide-quantity", RANGE, Run(wide_quantity)),
    twist("unusual-chain", RANGE, Run(unusual_chain)),
    twist(
        "step-on-another-chain",
        "plan.step.chain",
        Run(step_on_another_chain),
    ),
    twist(
        "step-from-another-sender",
        "plan.step.sender",
        Run(step_from_another_sender),
    ),
    twist("wrong-caip2", "plan.caip2", Run(wrong_caip2)),
    twist("spoiled-address", "plan.address", CorruptHex(ADDRESSES)),
    twist("no-address", "plan.address", Bad(ADDRESSES, NOT_ADDRESS)),
    twist("null-address", "plan.address", Bad(ADDRESSES, &["null"])),
    twist(
        "unusual-address",
        "plan.address",
        Open(
            ADDRESSES,
            &[
                r#""^""#,
                r#""0X^""#,
                r#""0x0000000000000000000000000000000000000000""#,
                r#""0xaAaAaAaAaAaAaAaAaAaAaAaAaAaAaAaAaAaAaAaA""#,
                "[1,2,3,4,5,6,7,8,9,0,1,2,3,4,5,6,7,8,9,0]",
            ],
        ),
    ),
    twist("spoiled-calldata", DATA, CorruptHex("transaction/data")),
    twist(
        "no-calldata",
        DATA,
        Bad(
            "transaction/data",
            &[
                r#""@0""#,
                r#""^""#,
                r#""0X^""#,
                r#""0x@""#,
                r#""1x^""#,
                r#"" @""#,
                r#""@\n""#,
                r#""q80=""#,
                "[]",
                "[171,205]",
                r#"["@"]"#,
                r#"{"type":"Buffer","data":[1]}"#,
                "0",
                "null",
            ],
        ),
    ),
    twist(
        "mixed-case-calldata",
        DATA,
        Good(
            "ordered_steps/execution/transaction/data",
            &[r#""@aBcDeF""#, r#""0x0000^0000""#],
        ),
    ),
];

fn stray_in_quantity(draft: &mut Draft<'_>) -> Option<()> {
    let (stray, location) = (draft.pick_form(NOT_DIGITS), draft.location(QUANTITIES));
    let mut text = draft.at(&location).text().to_owned();
    let anywhere = draft.choices.below(text.len());
    text.insert_str(draft.choices.pick(&[text.len(), 0, anywhere]), stray);
    draft.must_refuse()?;
    *draft.at(&location) = string(text);
    Some(())
}

/// Writes `chain` in every place that names one, so that they still agree.
fn set_chain(plan: &mut Json, chain: &Json) {
    if let Json::String(text) = chain {
        plan.set("caip2_chain_id", string(format!("eip155:{text}")));
    }
    plan.set("chain_id", chain.clone());
    each_transaction(plan, |it| it.set("chain_id", chain.clone()));
}

fn misspelled_chain(draft: &mut Draft<'_>) -> Option<()> {
    let values = draft.choices.pick(&[MISSPELLED, NOT_STRING]);
    let chain = fill(draft.choices.pick(values), draft.tree().field("chain_id"));
    draft.must_refuse()?;
    set_chain(draft.tree(), &chain);
    Some(())
}

fn unusual_chain(draft: &mut Draft<'_>) -> Option<()> {
    let chain = draft.choices.pick(&[
        "0",
        "9007199254740993",
        "18446744073709551616",
        MAX_QUANTITY,
    ]);
    draft.may_refuse()?;
    set_chain(draft.tree(), &string(chain));
    Some(())
}

/// Sets a value or a gas figure, and no other value, since a sum past 256 bits has no verdict.
fn set_sole_quantity(draft: &mut Draft<'_>, digits: String) {
    each_transaction(draft.tree(), |it| it.set("value", string("0")));
    *draft.any("ordered_steps/execution/transaction/value transaction/gas") = string(digits);
}

pub(super) fn quantity_near_the_cap(draft: &mut Draft<'_>) -> Option<()> {
    let (head, tail) = MAX_QUANTITY.split_at(MAX_QUANTITY.len() - 3);
    let tail = draft.near(tail.parse().ok()?);
    set_sole_quantity(draft, format!("{head}{tail}"));
    Some(())
}

fn wide_quantity(draft: &mut Draft<'_>) -> Option<()> {
    let length = draft.choices.pick(&[78, 77, 79, 78, 39, 58, 76, 96, 400]);
    let mut rng = draft.choices.rng();
    let mut digit = |low| rng.as_mut().map_or('9', |it| it.char(low..='9'));
    let digits: String = (0..length)
        .map(|index| digit(if index == 0 { '1' } else { '0' }))
        .collect();
    if (digits.len(), &*digits) > (MAX_QUANTITY.len(), MAX_QUANTITY) {
        draft.must_refuse()?;
    }
    set_sole_quantity(draft, digits);
    Some(())
}

fn step_on_another_chain(draft: &mut Draft<'_>) -> Option<()> {
    let chain: u128 = draft.chain_id.parse().ok()?;
    let other = draft.choices.pick(&[
        chain + 1,
        0,
        chain * 10,
        chain + (1 << 32),
        chain + (1 << 64),
    ]);
    draft.must_refuse()?;
    *draft.any("transaction/chain_id") = string(other.to_string());
    Some(())
}

/// `hex` with one digit changed.
pub(super) fn with_other_digit(hex: &str, draft: &mut Draft<'_>) -> String {
    let at = hex.len() - 1 - draft.choices.below(hex.len() - 2);
    let other = if &hex[at..=at] == "1" { "2" } else { "1" };
    [&hex[..at], other, &hex[at + 1..]].concat()
}

fn step_from_another_sender(draft: &mut Draft<'_>) -> Option<()> {
    let other = with_other_digit(&draft.sender.clone(), draft);
    draft.must_refuse()?;
    *draft.any("transaction/from") = string(other);
    Some(())
}

fn wrong_caip2(draft: &mut Draft<'_>) -> Option<()> {
    let wrong = draft.choices.pick(&[
        r#""eip155:@0""#,
        r#""eip155:1@""#,
        r#""eip155:0@""#,
        r#""eip155:+@""#,
        r#""eip155:0x@""#,
        r#""EIP155:@""#,
        r#""eip156:@""#,
        r#""eip155-@""#,
        r#""eip155:""#,
        r#""eip155:@:""#,
        r#""eip155:eip155:@""#,
        r#""eip155:@\n""#,
        r#"" eip155:@""#,
        r#""@""#,
        r#""""#,
        "@",
        "null",
        r#"["eip155:@"]"#,
    ]);
    let wrong = fill(wrong, draft.tree().field("chain_id"));
    draft.must_refuse()?;
    draft.tree().set("caip2_chain_id", wrong);
    Some(())
}
