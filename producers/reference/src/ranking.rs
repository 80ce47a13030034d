//! `rank_accounts`: a ranking that needs a read through the owner's wallet.

use std::cmp::Reverse;

use alloy_primitives::{Address, U256, address, hex};
use plan_conformance_contract::ArtifactType;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Refusal, State, checksummed};

const MULTICALL3: Address = address!("cA11bde05977b3631167028862bE2a173976CA11");
const GET_ETH_BALANCE: &str = "0x4d2301cc";
const MAX_ACCOUNTS: usize = 10;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Accounts {
    chain_id: String,
    accounts: Vec<Address>,
    balances: Option<Vec<U256>>,
}

pub(crate) fn rank(state: &State, request: Accounts) -> Result<Value, Refusal> {
    state.allow_chain(&request.chain_id)?;
    let Accounts {
        chain_id,
        accounts,
        balances,
    } = request;
    if !(1..=MAX_ACCOUNTS).contains(&accounts.len()) {
        return Err(Refusal::invalid(format_args!(
            "`accounts` holds 1 to {MAX_ACCOUNTS} addresses"
        )));
    }
    let names = accounts.iter().copied().map(checksummed);
    let Some(balances) = balances else {
        let bundle =
            json!({ "chain_id": chain_id, "calls": Vec::from_iter(accounts.iter().map(read)) });
        let reference = state
            .store
            .reference(ArtifactType::ReadCalls, bundle.to_string().into_bytes());
        return Ok(json!({
            "ranking": Vec::from_iter(names),
            "ranking_complete": false,
            "local_read_requirement": {
                "purpose": "Read these balances through the wallet, and call again with `balances`.",
                "read_calls_reference": reference,
            },
        }));
    };
    if balances.len() != accounts.len() {
        return Err(Refusal::invalid(
            "`balances` holds one amount for each account",
        ));
    }
    let mut ranked = Vec::from_iter(names.zip(balances));
    ranked.sort_by_key(|it| Reverse(it.1));
    Ok(
        json!({ "ranking": Vec::from_iter(ranked.into_iter().map(|it| it.0)), "ranking_complete": true }),
    )
}

fn read(account: &Address) -> Value {
    json!({
        "id": checksummed(*account),
        "to": checksummed(MULTICALL3),
        "data": format!("{GET_ETH_BALANCE}{}", hex::encode(account.into_word())),
        "decode": { "kind": "abi_parameters", "parameters": [{ "name": "balance", "type": "uint256" }] },
        "include_raw": true,
    })
}
