//! Plays one case against a wallet. Each kind of case has a module.

mod ask;
mod resolve;
#[cfg(feature = "chain")]
mod scenario;
mod siblings;
mod trial;

use plan_conformance_cases::Kind;

use crate::env::environment::TestEnvironment;
use crate::env::staged::StagedCase;
use crate::outcome::{Observation, Played};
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
    };
    let end = match trial.staged.case.kind() {
        Kind::Resolve => resolve::play(&mut trial),
        #[cfg(feature = "chain")]
        Kind::Scenario => scenario::play(&mut trial),
        #[cfg(not(feature = "chain"))]
        Kind::Scenario => Err(trial::needs_feature_chain()),
        Kind::Ask(sibling) | Kind::Sign(sibling) | Kind::Host(sibling) => {
            siblings::play(sibling, &mut trial)
        }
    };
    Played {
        observation: trial.observation,
        end,
    }
}
