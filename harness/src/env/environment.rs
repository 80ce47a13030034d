//! What all cases of a run share: the test hosts, the files, the nodes, and their runtime.

use std::path::{Path, PathBuf};
use std::time::Duration;

use plan_conformance_adapter::{Hello, Network, NetworkMode, PROTOCOL};
use plan_conformance_cases::format::Proxy;
use plan_conformance_cases::{Case, Standard};
use plan_conformance_mock_producer::{Mode, Producer};
use tokio::runtime::Runtime;

use super::files::Files;
use super::namespace::{self, Place};
use super::watch::Watch;
use crate::anvil::{self, Chains};
use crate::error::RunError;

pub(crate) struct TestEnvironment {
    pub(crate) place: Place,
    /// `None` if the network is off.
    pub(crate) producer: Option<Producer>,
    pub(crate) files: Files,
    pub(crate) watch: Watch,
    /// `None` if no selected case needs a node.
    pub(crate) chains: Option<Chains>,
    /// Last, so that it outlives what runs on it.
    runtime: Runtime,
}

impl TestEnvironment {
    pub(crate) fn start(place: Place) -> Result<Self, RunError> {
        let failed = |cause| RunError::Setup(format!("cannot start the test hosts: {cause}"));
        let runtime = Runtime::new().map_err(failed)?;
        let producer = place
            .mode
            .map(|mode| Producer::start(mode, place.inside, runtime.handle()))
            .map(|started| started.inspect(|it| namespace::trust(place, it)));
        Ok(Self {
            place,
            producer: producer.transpose().map_err(failed)?,
            files: Files::new().map_err(failed)?,
            watch: Watch::default(),
            chains: None,
            runtime,
        })
    }

    /// The request that tells a wallet of this environment.
    pub(crate) fn hello(&self, standard: Standard, timeout: Duration) -> Hello {
        // JSON can hold only a path that is text.
        let as_text = |path: &Path| PathBuf::from(&*path.to_string_lossy());
        let mode = match self.place.mode {
            Some(Mode::Sealed) => NetworkMode::Sealed,
            Some(Mode::Routed) => NetworkMode::Routed,
            None => NetworkMode::None,
        };
        let producer = self.producer.as_ref();
        let ca_file = producer.map(|it| as_text(it.ca_file()));
        let (dns, socks5) = (
            producer.map(Producer::dns),
            producer
                .filter(|it| it.mode() == Mode::Routed)
                .map(Producer::gateway),
        );
        let network = Network::new(mode, ca_file, dns, socks5);
        let files = (standard == Standard::Erc8410).then(|| as_text(&self.files.allowed()));
        Hello::new(
            PROTOCOL,
            standard.name(),
            timeout.as_millis() as u64,
            network,
            files,
        )
    }

    /// The variables that a case puts in the wallet's environment.
    pub(crate) fn variables(&self, case: &Case) -> Vec<(&'static str, String)> {
        let (names, scheme) = match case.proxy() {
            Some(Proxy::Http) => (["HTTPS_PROXY", "https_proxy"], "http"),
            Some(Proxy::Socks) => (["ALL_PROXY", "all_proxy"], "socks5h"),
            None => return Vec::new(),
        };
        let urls = self
            .producer
            .iter()
            .map(|it| format!("{scheme}://{}", it.gateway()));
        urls.flat_map(|url| names.map(|name| (name, url.clone())))
            .collect()
    }

    /// Finds or installs anvil. A node starts only when a case needs it.
    pub(crate) fn prepare_chains(
        &mut self,
        setting: Option<&Path>,
        no_install: bool,
    ) -> Result<(), RunError> {
        let program = match anvil::find(setting)? {
            Some(program) => program,
            None if self.place.inside => return Err(RunError::NeedsAnvil),
            None => anvil::install(no_install)?,
        };
        self.chains = Some(Chains::new(program, self.runtime.handle().clone())?);
        Ok(())
    }
}
