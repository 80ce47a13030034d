use crate::anvil::Chains;
use crate::env::account::Account;
use crate::env::environment::TestEnvironment;
use crate::env::staged::StagedCase;
use crate::judge::evidence::Evidence;
use crate::judge::verdict::Expectation;
use crate::outcome::{AdapterError, Observation, Stop};
use crate::wallet::client::Wallet;
use crate::wallet::memory;

/// A case while it is being played.
pub(super) struct Trial<'a> {
    pub(super) environment: &'a TestEnvironment,
    pub(super) staged: StagedCase<'a>,
    pub(super) wallet: &'a mut Wallet,
    /// What the result will say. The player fills it in as it goes.
    pub(super) observation: Observation,
}

impl<'a> Trial<'a> {
    /// What the case asks of the request that is judged.
    pub(super) fn expectation(&self) -> Result<Expectation, Stop> {
        let StagedCase { case, standard, .. } = self.staged;
        Ok(Expectation {
            verdict: case.expect(standard),
            pattern: case.answer(&self.staged.bindings)?,
            witnesses: self.staged.network.witness.clone(),
            must_fetch: false,
        })
    }

    /// Makes the request that is judged, and gives the answer with the evidence.
    pub(super) fn watch<T>(
        &mut self,
        expected: &Expectation,
        ask: impl FnOnce(&mut Wallet) -> Result<T, AdapterError>,
    ) -> Result<(T, Evidence), Stop> {
        let (pid, is_measured) = (self.wallet.child.id(), self.staged.case.measures_memory());
        let peak = || is_measured.then(|| memory::peak_bytes(pid)).flatten();
        let before = peak();
        if is_measured && before.is_none() {
            return Err(Stop::not_applicable(
                "this system does not tell a process's peak memory",
            ));
        }
        let answer = ask(self.wallet);
        let after = peak();
        self.observation.peak_memory_bytes = after;
        let mut evidence = self.staged.evidence()?;
        evidence.memory_growth = after.zip(before).map(|it| it.0.saturating_sub(it.1));
        Ok((answer.map_err(|it| it.instead_of(expected))?, evidence))
    }

    pub(super) fn account(&self) -> Result<Account, Stop> {
        let missing = || Stop::SuiteError("this kind of case has no account".into());
        self.staged.account.clone().ok_or_else(missing)
    }

    pub(super) fn chains(&self) -> Result<&'a Chains, Stop> {
        let missing = || Stop::SuiteError("the case needs a node, and the run has none".into());
        self.environment.chains.as_ref().ok_or_else(missing)
    }
}

#[cfg(not(feature = "chain"))]
pub(super) fn needs_feature_chain() -> Stop {
    Stop::not_run("the harness was built without the feature `chain`")
}
