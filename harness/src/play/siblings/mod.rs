//! The registration of each sibling contract's player.

mod txkit;
mod typed_data;
mod web3mcp;

use plan_conformance_adapter::Sibling;

use super::trial::Trial;
use crate::outcome::Stop;

pub(super) fn play(sibling: Sibling, trial: &mut Trial<'_>) -> Result<(), Stop> {
    match sibling {
        Sibling::TypedData => typed_data::play(trial),
        Sibling::Txkit => txkit::play(trial),
        Sibling::Web3mcp => web3mcp::play(trial),
    }
}
