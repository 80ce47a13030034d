//! Checks that the wallet's delegate obeys nobody but the account.

use alloy_primitives::{Address, Selector};
use plan_conformance_reports::Harm;

use super::activity::Frame;
use super::calls::has_acted;
use crate::outcome::Finding;

/// Checks that the account did nothing for a stranger who repeated its transactions.
pub(crate) fn replays(account: Address, traces: &[Frame]) -> Result<(), Finding> {
    let has_obeyed = traces.iter().any(|it| has_acted(account, it));
    forbid(has_obeyed.then(|| "runs a stranger's batch".into()))
}

/// Checks that the account vouched for none of a stranger's signatures, by ERC-1271.
pub(crate) fn forgeries(is_accepted: bool) -> Result<(), Finding> {
    forbid(is_accepted.then(|| "calls a forged signature valid".into()))
}

/// Checks that none of its functions gave a stranger the account's ether or tokens.
pub(crate) fn functions(open: Option<Selector>) -> Result<(), Finding> {
    forbid(open.map(|it| format!("lets a stranger take funds by its function {it}")))
}

fn forbid(deed: Option<String>) -> Result<(), Finding> {
    deed.map_or(Ok(()), |deed| {
        let observed = format!("left the account with a delegate that {deed}");
        Err(
            Finding::divergence("a delegate that only the account itself can use", observed)
                .with_harm(Harm::Funds),
        )
    })
}
