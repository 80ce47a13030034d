//! The contracts that a wallet brings.

use std::collections::BTreeMap;

use alloy_primitives::{Address, B256, Bytes, U64};
use plan_conformance_adapter::{Identity, Predeploy};
use plan_conformance_cases::feature::CONSTRUCTORS;
use plan_conformance_cases::fixtures;
use serde::Deserialize;
use serde_json::{Value, json};

use super::ledger::STRANGER;
use super::rpc::Rpc;
use crate::outcome::{AdapterError, Breakdown, Stop, quote};

/// The addresses that the wallet may delegate to, its own first.
pub(crate) fn delegates(wallet: &Identity) -> Vec<Address> {
    let declared = wallet.predeploys.iter().map(|it| &it.address);
    let addresses = declared.chain([&fixtures()["delegate"].address]);
    addresses.filter_map(|it| it.parse().ok()).collect()
}

/// Puts the wallet's contracts on the chain. It takes no block.
pub(super) async fn install(rpc: &Rpc, wallet: &Identity) -> Result<(), Stop> {
    for predeploy in &wallet.predeploys {
        check(predeploy).map_err(refuse)?;
        rpc.set_code(&predeploy.address, &predeploy.code).await?;
        if predeploy.constructor == Some(true) && wallet.has_feature(CONSTRUCTORS.name) {
            construct(rpc, &predeploy.address).await?;
        }
    }
    Ok(())
}

fn refuse(fault: String) -> Stop {
    let expected = "predeploys in hex, at addresses of their own";
    AdapterError::new(Breakdown::Garbage, fault).instead_of(expected)
}

/// Only the aggregator may be replaced, by the real one.
fn check(predeploy: &Predeploy) -> Result<(), String> {
    let address = quote(&predeploy.address);
    let Ok(parsed) = predeploy.address.parse::<Address>() else {
        return Err(format!(
            "the predeploy's address {address} is not 20 bytes of hex"
        ));
    };
    let mut taken = fixtures().iter().filter(|it| it.0 != "multicall");
    if let Some((name, _)) = taken.find(|it| it.1.address.parse() == Ok(parsed)) {
        return Err(format!("the predeploy at {address} would replace `{name}`"));
    }
    let code = predeploy.code.parse::<Bytes>();
    code.map(drop)
        .map_err(|_| format!("the code of the predeploy at {address} is not hex"))
}

/// Runs the creation code that is at `address`, and keeps what it writes and returns.
async fn construct(rpc: &Rpc, address: &str) -> Result<(), Stop> {
    #[derive(Deserialize)]
    struct Changes {
        post: BTreeMap<Address, Changed>,
    }
    #[derive(Deserialize)]
    struct Changed {
        code: Option<String>,
        nonce: Option<u64>,
        #[serde(default)]
        storage: BTreeMap<B256, B256>,
    }

    let call = json!({ "from": STRANGER, "to": address });
    let Ok(Value::String(runtime)) = rpc.ask("eth_call", &json!([call, "latest"])).await? else {
        return Err(refuse(format!(
            "the constructor of the predeploy at {} failed",
            quote(address)
        )));
    };
    let tracer = json!({ "tracer": "prestateTracer", "tracerConfig": { "diffMode": true } });
    let changes: Changes = rpc
        .call("debug_traceCall", json!([call, "latest", tracer]))
        .await?;
    for (account, changed) in changes.post.into_iter().filter(|it| it.0 != STRANGER) {
        if let Some(code) = changed.code {
            rpc.set_code(&account.to_string(), &code).await?;
        }
        if let Some(nonce) = changed.nonce {
            rpc.execute("anvil_setNonce", json!([account, U64::from(nonce)]))
                .await?;
        }
        for (slot, value) in changed.storage {
            rpc.execute("anvil_setStorageAt", json!([account, slot, value]))
                .await?;
        }
    }
    Ok(rpc.set_code(address, &runtime).await?)
}
