//! Token lists, in the one form that the wallet's tool schema gives.

use plan_conformance_json::{Json, object, raw, string};

use crate::choices::Choices;

pub(crate) fn list(choices: &mut Choices<'_>) -> Json {
    let rows = (1..=1 + choices.below(4)).map(|number| {
        let mut row = row(number);
        row.set("decimals", raw(choices.pick(&[18, 0, 6, 8])));
        if choices.one_in(2) {
            row.set("name", string("Example Token"));
        }
        row
    });
    object([("tokens", Json::Array(rows.collect()))])
}

/// A row whose address and symbol no other number's row has.
pub(crate) fn row(number: usize) -> Json {
    object([
        ("chain_id", string("1")),
        ("address", string(format!("0x{number:a>40}"))),
        ("symbol", string(format!("T{number}"))),
        ("decimals", raw(18)),
    ])
}
