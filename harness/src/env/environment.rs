//! What all cases of a run share: the test hosts, the files, the nodes, and their runtime.

use std::path::PathBuf;

use plan_conformance_mock_producer::Producer;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

#[cfg(feature = "chain")]
use crate::anvil as chain;
use crate::env::files::Files;
use crate::env::namespace::Place;
use crate::env::staged::Trial;
use crate::error::RunError;
use crate::outcome::{Halt, Observation};
use crate::play::resolve;
use crate::play::siblings;
use crate::run::options::Options;

pub(crate) struct Lab {
    pub(crate) place: Place,
    pub(crate) producer: Option<Producer>,
    pub(crate) files: Files,
    #[cfg(feature = "chain")]
    chains: Option<chain::Chains>,
    /// Last, so that it outlives what runs on it.
    runtime: Runtime,
}

impl Lab {
    pub(crate) fn open(place: Place) -> Result<Self, RunError> {
        let failed = |cause| RunError::Setup(format!("cannot start the test hosts: {cause}"));
        let runtime = Runtime::new().map_err(failed)?;
        let producer = place
            .mode
            .map(|mode| Producer::start(mode, runtime.handle()));
        Ok(Self {
            place,
            producer: producer.transpose().map_err(failed)?,
            files: Files::new().map_err(failed)?,
            #[cfg(feature = "chain")]
            chains: None,
            runtime,
        })
    }

    /// The `network` of `hello`.
    pub(crate) fn network(&self) -> Value {
        let mut network = json!({ "mode": self.place.mode_name() });
        if let Some(producer) = &self.producer {
            network["ca_file"] = json!(producer.ca_file().to_string_lossy());
            network["dns"] = json!(producer.dns());
            if let Some(socks5) = producer.socks5() {
                network["socks5"] = json!(socks5);
            }
        }
        network
    }

    pub(crate) fn play(&self, trial: &mut Trial<'_>) -> Result<Observation, Halt> {
        let ask = trial.case.ask(&trial.bindings)?;
        match (&ask, trial.case.needs_chain()) {
            (None, false) => return resolve::play(trial, &self.files),
            #[cfg(feature = "chain")]
            (Some(ask), false) if trial.case.has_reference() => {
                return siblings::signing::play(trial, ask);
            }
            (Some(ask), false) => return siblings::play(trial, ask),
            (_, true) => {}
        }
        #[cfg(feature = "chain")]
        if let Some(chains) = &self.chains {
            return match &ask {
                Some(ask) => siblings::host::play(chains, trial, ask),
                None => crate::play::scenario::play(chains, trial),
            };
        }
        Err(Halt::Ours(
            "the case needs a node, and the run has none".into(),
        ))
    }
}

#[cfg(feature = "chain")]
impl Lab {
    /// Finds anvil. A node starts only when a case needs it.
    pub(crate) fn prepare_chains(&mut self, options: &Options) -> Result<(), RunError> {
        let anvil = match chain::find_anvil(options.anvil.as_deref()).map_err(RunError::Setup)? {
            Some(anvil) => anvil,
            None if self.place.inside => return Err(RunError::NeedsAnvil),
            None => install_anvil(options)?,
        };
        let chains = chain::Chains::new(anvil, self.runtime.handle().clone());
        self.chains = Some(chains.map_err(RunError::Setup)?);
        Ok(())
    }

    pub(crate) fn anvil_version(&self) -> Option<String> {
        self.chains.as_ref().map(|it| it.version().to_owned())
    }
}

#[cfg(feature = "chain")]
pub(crate) fn install_anvil(options: &Options) -> Result<PathBuf, RunError> {
    const REMEDY: &str = "Put Foundry's anvil on PATH, or name it with --anvil or \
        PLAN_CONFORMANCE_ANVIL, or leave out the profiles that need a chain.";
    if options.no_install {
        let cause = "the wallet claims a profile that needs anvil, and installing it is forbidden";
        return Err(RunError::Setup(format!("{cause}.\n{REMEDY}")));
    }
    eprintln!(
        "note: installing anvil {} from Foundry's npm package into your cache \
         (--no-install or PLAN_CONFORMANCE_NO_INSTALL=1 forbids this)",
        chain::PINNED_ANVIL
    );
    chain::install_anvil().map_err(|cause| RunError::Setup(format!("{cause}\n{REMEDY}")))
}

#[cfg(not(feature = "chain"))]
impl Lab {
    pub(crate) fn prepare_chains(&mut self, options: &Options) -> Result<(), RunError> {
        install_anvil(options).map(drop)
    }

    pub(crate) fn anvil_version(&self) -> Option<String> {
        None
    }
}

#[cfg(not(feature = "chain"))]
pub(crate) fn install_anvil(_: &Options) -> Result<PathBuf, RunError> {
    Err(RunError::Setup(
        "the wallet claims a profile that needs a chain; turn on the feature `chain` of \
         plan-conformance-harness"
            .into(),
    ))
}
