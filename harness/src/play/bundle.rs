//! Gives a wallet that has no step which only validates a read bundle its chance to refuse one.

use alloy_primitives::keccak256;
use base64::prelude::{BASE64_STANDARD, Engine};
use plan_conformance_adapter::{Connect, Read, request};
use plan_conformance_cases::fixtures;
use serde_json::json;

use super::trial::Trial;
use crate::env::account::Account;
use crate::outcome::{Refusal, Stop};

/// The chain of the bundles that are only validated.
const CHAIN_ID: u64 = 1;

/// It shows that `read` does not refuse everything. A twin may name a block that no test chain has.
const GOOD_BUNDLE: &str =
    r#"{"chain_id":"1","calls":[{"to":"0xbeefcafe00112233445566778899aabbccddeeff","data":"0x"}]}"#;

/// How the wallet's `read` refuses the case's bundle, if it does, and reads a good one.
pub(super) fn refusal_when_read(trial: &mut Trial<'_>) -> Result<Option<Refusal>, Stop> {
    let case = trial.staged.case;
    let account = Account::derive(case.id(), None, &trial.wallet.identity);
    let Some(account) = account.filter(|_| trial.environment.chains.is_some() && case.is_inline())
    else {
        return Ok(None);
    };
    let good = json!({
        "kind": "artifact_reference",
        "artifact_type": "read_calls",
        "url": format!("data:application/json;base64,{}", BASE64_STANDARD.encode(GOOD_BUNDLE)),
        "integrity": { "algorithm": "keccak256", "value": keccak256(GOOD_BUNDLE) },
        "bytes": GOOD_BUNDLE.len(),
    });
    let bad = trial.staged.offer(None)?;
    trial.on_chain(CHAIN_ID, &account, |trial, chain| {
        let delegate = &fixtures()["delegate"].address;
        let connect = Connect::new(
            chain.url(),
            CHAIN_ID.to_string(),
            &account.private_key,
            &account.address,
            delegate,
        );
        // Whatever goes wrong here, the answer to `resolve` stands.
        let ask = || {
            trial
                .wallet
                .ask(request::connect(connect))
                .ok()?
                .accepted()?;
            let mut read = |reference| trial.wallet.ask(request::read(Read::new(reference))).ok();
            let refusal = read(bad.reference)?.refusal()?.clone();
            read(good.to_string())?.accepted().map(|_| refusal)
        };
        let refusal = ask();
        let activity = chain.close()?;
        chain
            .permissions
            .judge_idle("`read`", &activity, &chain.history)?;
        Ok(refusal)
    })
}
