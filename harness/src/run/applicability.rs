//! Decides, before a case is played, whether it applies to this wallet in this run.

use plan_conformance_adapter::Identity;
use plan_conformance_cases::{Case, Feature, FeatureRole, Profile};
use plan_conformance_mock_producer::Mode;
use plan_conformance_reports::SkipKind;

use super::options::Options;
use crate::env::environment::TestEnvironment;
use crate::env::namespace::Place;
use crate::outcome::Stop;
use crate::wallet::launcher::AdapterLauncher;

/// What a wallet has said of itself.
pub(super) struct Claims {
    pub(super) identity: Identity,
    /// Whether it claims `fetch` in a network mode other than the run's.
    pub(super) fetches_elsewhere: bool,
}

impl Claims {
    pub(super) fn has(&self, profile: Profile) -> bool {
        claims(&self.identity, profile)
    }

    /// Each profile of which the wallet has only a part, with a sentence that says what it lacks.
    pub(super) fn partial_profiles(&self) -> Vec<(Profile, String)> {
        let has = |it: &Feature| self.identity.has_feature(it.name);
        let claimed = Profile::ALL.iter().filter(|it| self.has(**it));
        claimed
            .filter_map(|&it| Some((it, it.judged_in_part(has)?)))
            .collect()
    }

    /// Gives the reason to skip the case, if there is one.
    pub(super) fn check(&self, case: &Case, options: &Options, place: Place) -> Result<(), Stop> {
        if !self.has(case.profile()) {
            let reason = "the wallet does not claim the profile";
            return Err(Stop::Skipped(SkipKind::NotClaimed, reason.into()));
        } else if case.level(options.standard).is_none() {
            return Err(Stop::not_applicable("the standard does not cover the case"));
        } else if options.pin.as_ref().is_some_and(|it| it.leaves_out(case)) {
            return Err(Stop::not_applicable("added after the pinned version"));
        }
        case.features().try_for_each(|it| self.check_feature(it))?;
        if let Some(cause) = case.idle_witness() {
            return Err(Stop::not_run(format!(
                "the case would prove nothing: {cause}"
            )));
        }
        if !case.needs_network() {
            return Ok(());
        }
        match (self.has(Profile::Fetch), place.mode) {
            (false, _) if !self.fetches_elsewhere => Err(Stop::not_applicable(
                "the case needs a wallet that also claims `fetch`",
            )),
            (_, None) => Err(Stop::not_run(
                "the network is off; run with --network sealed",
            )),
            (false, Some(_)) => Err(Stop::not_run(
                "the wallet does not fetch in routed mode; run with --network sealed",
            )),
            (true, Some(Mode::Routed)) if case.proxy().is_some() => Err(Stop::not_applicable(
                "in routed mode the gateway takes the place of any proxy",
            )),
            (true, Some(_)) => Ok(()),
        }
    }

    fn check_feature(&self, Feature { name, role }: &Feature) -> Result<(), Stop> {
        let is_listed = self.identity.has_feature(name);
        match (role, is_listed) {
            (FeatureRole::Required, false) => Err(Stop::not_run(format!(
                "the adapter does not have the feature `{name}`; implement it, and list it in `hello`"
            ))),
            (FeatureRole::Optional, false) => Err(Stop::lacks_feature(name)),
            (FeatureRole::OptOut, true) => Err(Stop::not_applicable(format!(
                "the adapter has the feature `{name}`"
            ))),
            _ => Ok(()),
        }
    }
}

/// Asks a copy of the adapter, for each mode that could show more than the run's, whether it would
/// claim `fetch` there. It gets `hello` and nothing else. A wallet that gives no answer may fetch.
pub(super) fn fetches_elsewhere(
    launcher: &AdapterLauncher,
    options: &Options,
    place: Place,
) -> bool {
    use plan_conformance_adapter::NetworkMode::{Routed, Sealed};
    let Ok(hosts) = TestEnvironment::start(Place {
        mode: Some(Mode::Routed),
        inside: false,
    }) else {
        return true;
    };
    let mut modes = [Sealed]
        .into_iter()
        .chain(place.mode.is_none().then_some(Routed));
    modes.any(|mode| {
        let mut launcher = launcher.clone();
        launcher.hello = hosts.hello(options.standard, options.timeout);
        launcher.hello.network.mode = mode;
        launcher.hello.network.socks5.take_if(|_| mode == Sealed);
        launcher.start(&[]).map_or(true, |wallet| {
            let fetches = claims(&wallet.identity, Profile::Fetch);
            wallet.child.close();
            fetches
        })
    })
}

fn claims(identity: &Identity, profile: Profile) -> bool {
    identity
        .profiles
        .iter()
        .any(|it| it.parse().ok() == Some(profile))
}
