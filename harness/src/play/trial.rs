#[cfg(feature = "chain")]
use plan_conformance_cases::Kind;
use plan_conformance_cases::format::Witness;

#[cfg(feature = "chain")]
use crate::anvil::{Guest, session::ChainSession};
use crate::env::account::Account;
use crate::env::environment::TestEnvironment;
use crate::env::staged::StagedCase;
use crate::judge::evidence::Evidence;
use crate::judge::verdict::Expectation;
use crate::outcome::{AdapterError, Observation, Stop};
use crate::wallet::client::Wallet;

/// A case while it is being played.
pub(super) struct Trial<'a> {
    pub(super) environment: &'a TestEnvironment,
    pub(super) staged: StagedCase<'a>,
    pub(super) wallet: &'a mut Wallet,
    /// What the result will say. The player fills it in as it goes.
    pub(super) observation: Observation,
    /// Whether the case's `answer` is about something that this wallet need not give.
    pub(super) ignores_pattern: bool,
}

impl<'a> Trial<'a> {
    /// What the case asks of the request that is judged.
    pub(super) fn expectation(&self) -> Result<Expectation, Stop> {
        let StagedCase { case, standard, .. } = self.staged;
        Ok(Expectation {
            verdict: case.expect(standard),
            pattern: (case.answer(&self.staged.bindings)?).filter(|_| !self.ignores_pattern),
            witnesses: self.witnesses(),
            must_fetch: false,
        })
    }

    /// Makes the request that is judged, and gives the answer with the evidence.
    pub(super) fn watch<T>(
        &mut self,
        expected: &Expectation,
        ask: impl FnOnce(&mut Wallet) -> Result<T, AdapterError>,
    ) -> Result<(T, Evidence), Stop> {
        let memory_before = self.peak_memory()?;
        let answer = ask(self.wallet).map_err(|it| it.instead_of(expected));
        match (answer, self.evidence(memory_before)) {
            (_, Err(error @ Stop::SuiteError(_))) => Err(error),
            // A reason to skip the case does not excuse a crash in it.
            (answer, evidence) => Ok((answer?, evidence?)),
        }
    }

    /// The wallet's peak memory so far, in a case that measures it.
    pub(super) fn peak_memory(&mut self) -> Result<Option<u64>, Stop> {
        if !self.staged.case.measures_memory() {
            return Ok(None);
        }
        let peak = self.wallet.child.peak_memory_bytes();
        let peak = peak.map_err(|cause| format!("cannot measure the wallet's memory: {cause}"))?;
        // The rest of a scenario is still worth judging.
        if peak.is_none() && !self.staged.case.kind().has_steps() {
            return Err(Stop::not_applicable(
                "this system does not report a process's peak memory",
            ));
        }
        Ok(peak)
    }

    /// What the suite has seen, with the growth of the wallet's peak memory over `memory_before`.
    pub(super) fn evidence(&mut self, memory_before: Option<u64>) -> Result<Evidence, Stop> {
        let after = self.peak_memory()?;
        self.observation.peak_memory_bytes = after;
        let mut evidence = self.staged.evidence()?;
        if let Some(chains) = self.environment.chains.as_ref() {
            chains.read_requests(&evidence.traffic.requests);
        }
        evidence.memory_growth = after.zip(memory_before).map(|it| it.0.saturating_sub(it.1));
        Ok(evidence)
    }

    /// The case's witnesses.
    pub(super) fn witnesses(&self) -> Vec<Witness> {
        let mut witnesses = self.staged.network.witness.clone();
        if self.staged.case.measures_memory() && !witnesses.contains(&Witness::BoundedMemory) {
            witnesses.push(Witness::BoundedMemory);
        }
        witnesses
    }

    pub(super) fn account(&self) -> Result<Account, Stop> {
        let missing = || Stop::SuiteError("this kind of case has no account".into());
        self.staged.account.clone().ok_or_else(missing)
    }

    /// Lends `play` a node of this chain, on which `account` is funded and its key is watched.
    #[cfg(feature = "chain")]
    pub(super) fn on_chain<T>(
        &mut self,
        chain_id: u64,
        account: &Account,
        play: impl FnOnce(&mut Self, &mut ChainSession<'_>) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let missing = || Stop::SuiteError("the case needs a node, and the run has none".into());
        let chains = self.environment.chains.as_ref().ok_or_else(missing)?;
        let mut wallet = self.wallet.identity.clone();
        // A host of a sibling contract gets no key, and brings no contracts.
        match self.staged.case.kind() {
            Kind::Host(_) => wallet.predeploys.clear(),
            _ => self.wallet.report_to(chains.listener()),
        }
        let guest = Guest {
            case_id: self.staged.case.id(),
            chain_id,
            account: &account.address,
            private_key: &account.private_key,
            wallet: &wallet,
        };
        chains.with_session(&guest, |chain| play(self, chain))
    }
}

#[cfg(not(feature = "chain"))]
pub(super) fn needs_feature_chain() -> Stop {
    Stop::not_run("the harness was built without the feature `chain`")
}
