//! Simulates a write as one transaction, and measures what it does to the account.

use std::collections::{BTreeMap, BTreeSet};

use alloy_primitives::{Address, B256, Bytes, U256, address, bytes};
use plan_conformance_adapter::Failure;
use plan_conformance_reference_wallet::Call;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Host;
use super::chain::encode_call;

/// Where the simulation puts code that answers `balanceOf` for ether.
const ETHER: Address = address!("0x00000000000000000000000000000000000e7432");
const ETHER_CODE: Bytes = bytes!("600435315f5260205ff3");

#[derive(Deserialize)]
struct Block {
    calls: Vec<Outcome>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Outcome {
    status: U256,
    gas_used: U256,
    return_data: Bytes,
    #[serde(default)]
    logs: Vec<Log>,
}

#[derive(Deserialize)]
struct Log {
    address: Address,
    topics: Vec<B256>,
}

impl Host {
    /// The gas that the calls use, and each change of a balance.
    pub(super) fn simulate(
        &self,
        calls: &[Call],
    ) -> Result<(U256, BTreeMap<String, String>), Failure> {
        let Call { to, value, data } = Call::carrying(calls, self.account);
        let write = json!({ "from": self.account, "to": to, "value": value, "data": data });
        let alone = self.run(calls, vec![write.clone()])?.remove(0);
        if alone.status.is_zero() {
            return Err(Failure::refused("the sequence reverts"));
        }
        // An event shows that a token is involved, and only its balances show by how much.
        let involved = alone
            .logs
            .iter()
            .filter(|it| it.topics.contains(&self.account.into_word()));
        let tokens = BTreeSet::from_iter(involved.map(|it| it.address).chain([ETHER]));
        let data = encode_call("balanceOf(address)", vec![self.account.into()]);
        let balance_calls =
            Vec::from_iter(tokens.iter().map(|it| json!({ "to": it, "data": data })));
        let outcomes = self.run(
            calls,
            [&balance_calls[..], &[write], &balance_calls].concat(),
        )?;

        let balance = |it: &Outcome| {
            U256::try_from_be_slice(&it.return_data).filter(|_| !it.status.is_zero())
        };
        let pairs = outcomes.iter().zip(&outcomes[tokens.len() + 1..]);
        let mut changes = BTreeMap::new();
        for (&token, (before, after)) in tokens.iter().zip(pairs) {
            if let (Some(before), Some(after)) = (balance(before), balance(after))
                && before != after
            {
                let name = match token {
                    ETHER => "ether".into(),
                    _ => format!("{token:#x}"),
                };
                let sign = if after < before { "-" } else { "" };
                changes.insert(name, format!("{sign}{}", after.abs_diff(before)));
            }
        }
        Ok((alone.gas_used, changes))
    }

    fn run(&self, calls: &[Call], transactions: Vec<Value>) -> Result<Vec<Outcome>, Failure> {
        let mut overrides = json!({ ETHER.to_string(): { "code": ETHER_CODE } });
        if calls.len() > 1 {
            overrides[self.account.to_string()] =
                json!({ "code": format!("0xef0100{:x}", self.delegate) });
        }
        let count = transactions.len();
        let block = json!({ "stateOverrides": overrides, "calls": transactions });
        let params = json!([{ "blockStateCalls": [block] }, "latest"]);
        let blocks: Vec<Block> = self.chain.ask("eth_simulateV1", params)?;
        match blocks.into_iter().next() {
            Some(block) if block.calls.len() == count => Ok(block.calls),
            _ => Err(Failure::refused("the node did not simulate every call")),
        }
    }
}
