//! Gives a wallet that has no step which only validates a read bundle its chance to refuse one.

use plan_conformance_adapter::{Connect, Read, request};
use plan_conformance_cases::{Case, fixtures};

use super::trial::Trial;
use crate::env::account::Account;
use crate::env::staged::StagedCase;
use crate::outcome::{Refusal, Stop};

/// The chain of the bundles that are only validated.
const CHAIN_ID: u64 = 1;

/// How the wallet's `read` refuses the case's bundle, if it does, and reads the twin's.
pub(super) fn refusal_when_read(
    trial: &mut Trial<'_>,
    twin: &Case,
) -> Result<Option<Refusal>, Stop> {
    let StagedCase { case, standard, .. } = trial.staged;
    let account = Account::derive(case.id(), None, &trial.wallet.identity);
    let can_read = trial.environment.chains.is_some() && case.is_inline() && twin.is_inline();
    let Some(account) = account.filter(|_| can_read) else {
        return Ok(None);
    };
    let good =
        StagedCase::new(twin, twin.id(), standard, None, &trial.wallet.identity)?.offer(None)?;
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
            read(good.reference)?.accepted().map(|_| refusal)
        };
        let refusal = ask();
        let activity = chain.close()?;
        chain
            .permissions
            .judge_idle("`read`", &activity, &chain.history)?;
        Ok(refusal)
    })
}
