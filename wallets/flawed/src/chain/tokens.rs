//! Mistakes in keeping the rows of a token list.

use plan_conformance_adapter::TokenView;

use super::Flaw;

/// The rows as the wallet keeps them. `stored` holds those of its last list.
pub(super) fn keep(
    flaw: Flaw,
    mut rows: Vec<TokenView>,
    stored: &mut Vec<TokenView>,
) -> Vec<TokenView> {
    let read = rows.clone();
    match flaw {
        Flaw::DefaultsZeroDecimals => {
            (rows.iter_mut().filter(|it| it.decimals == 0)).for_each(|it| it.decimals = 18)
        }
        Flaw::KeysTokensByAddress => rows.dedup_by(|a, b| a.address == b.address),
        Flaw::MergesTokenLists => rows.append(stored),
        _ => {}
    }
    *stored = read;
    rows
}
