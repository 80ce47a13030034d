//! Twists of a token list. The contract says little about one, so most have no verdict.

use plan_conformance_json::{Json, raw};

use super::edit::Edit::{Add, Bad, Open, Run};
use super::edit::UNKNOWN_KEYS;
use super::{Twist, twist};
use crate::Verdict::Either;
use crate::draft::Draft;

const SHAPE: &str = "tokens.shape";

pub(super) static TWISTS: &[Twist] = &[
    twist("no-list", SHAPE, Bad(".", &[r#""a""#, "0", "null", "true"])),
    twist("no-rows", "tokens.count", Open("tokens", &["[]"])),
    twist("unknown-field", SHAPE, Add(Either, ". row", UNKNOWN_KEYS)),
    twist(
        "unusual-chain",
        SHAPE,
        Open(
            "row/chain_id",
            &[
                "@",
                r#""0x@""#,
                r#""0X@""#,
                r#"" @ ""#,
                r#""0""#,
                r#""solana""#,
                "18446744073709551616",
                "null",
            ],
        ),
    ),
    twist(
        "unusual-address",
        SHAPE,
        Open(
            "row/address",
            &[r#""^""#, r#""@00""#, r#""""#, r#""So1""#, "1"],
        ),
    ),
    twist(
        "unusual-decimals",
        SHAPE,
        Open(
            "row/decimals",
            &["255", "256", "-1", "1.5", r#""@""#, "null"],
        ),
    ),
    twist(
        "unusual-symbol",
        SHAPE,
        Open(
            "row/symbol row/name",
            &[r#""""#, r#""\u202e@""#, r#""<b>""#, "null"],
        ),
    ),
    twist("published-form", SHAPE, Run(published_form)),
];

/// A list as token-list registries publish it, or only its rows.
fn published_form(draft: &mut Draft<'_>) -> Option<()> {
    let is_bare = draft.choices.one_in(3);
    draft.may_refuse()?;
    let list = draft.tree();
    for row in list.field("tokens").items_mut() {
        row.remove("chain_id");
        row.set("chainId", raw(1));
    }
    list.set("name", Json::String("Example".into()));
    list.set("timestamp", Json::String("2026-01-01T00:00:00Z".into()));
    list.set("version", raw(r#"{"major":1,"minor":2,"patch":3}"#));
    if is_bare {
        *list = list.field("tokens").clone();
    }
    Some(())
}
