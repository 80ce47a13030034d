//! Plays one case against a wallet. Each kind of case has a module.

mod ask;
#[cfg(feature = "chain")]
mod bundle;
mod resolve;
#[cfg(feature = "chain")]
mod scenario;
mod siblings;
mod trial;

use plan_conformance_cases::Kind;
use plan_conformance_cases::format::Witness;

use crate::env::environment::TestEnvironment;
use crate::env::staged::StagedCase;
use crate::judge::harm;
use crate::outcome::{Observation, Played, Stop};
use crate::wallet::client::Wallet;
use trial::Trial;

pub(crate) fn play<'a>(
    environment: &'a TestEnvironment,
    staged: StagedCase<'a>,
    wallet: &'a mut Wallet,
) -> Played {
    let observation = Observation::default();
    let mut trial = Trial {
        environment,
        staged,
        wallet,
        observation,
        ignores_pattern: false,
    };
    let mut end = match trial.staged.case.kind() {
        Kind::Resolve => resolve::play(&mut trial),
        #[cfg(feature = "chain")]
        Kind::Scenario | Kind::Calls => scenario::play(&mut trial),
        #[cfg(not(feature = "chain"))]
        Kind::Scenario | Kind::Calls => Err(trial::needs_feature_chain()),
        Kind::Ask(sibling) | Kind::Sign(sibling) | Kind::Host(sibling) => {
            siblings::play(sibling, &mut trial)
        }
    };
    let Trial {
        mut staged,
        mut observation,
        ..
    } = trial;
    // A case that ended early has not looked at its hosts.
    if end.is_err() {
        staged.evidence().ok();
    }
    if staged.case.is_slow() || staged.case.has_witness(&Witness::StopsEarly) {
        harm::excuse_stall(&mut end);
    }
    if end.is_ok() && staged.has_unwatched_address() {
        let reason =
            "a connection to loopback that goes around the gateway is seen only with --isolate";
        end = Err(Stop::not_applicable(reason));
    }
    let end = harm::add(end, staged.harm.take());
    observation.has_ambiguous_connection = staged.has_ambiguous_connection;
    staged.end(&environment.watch);
    Played { observation, end }
}
