//! Follows how calm a scenario is, for the steps that derive their expectation.

use alloy_primitives::U256;
use plan_conformance_adapter::PolicyRule;
use plan_conformance_cases::Reading;
use plan_conformance_cases::format::{NodeFault, PoolAction, Step};

use crate::anvil::session::ChainSession;
use crate::judge::chain::activity::Fate;
use crate::judge::chain::calls::Call;
use crate::judge::chain::derive::{self, Situation};
use crate::judge::chain::policy;

/// What an account must have beside a plan's values, so that gas cannot decide its fate.
const SPARE_WEI: u64 = 1_000_000_000_000_000_000;

/// What the suite's steps have done so far.
#[derive(Default)]
pub(super) struct Progress {
    /// Whether there was trouble since the start, or since the last `recover`.
    is_troubled: bool,
    can_state_move: bool,
    /// No `recover` brings it back.
    is_delegate_gone: bool,
    /// How many transactions the wallet had signed by then.
    settled: usize,
    /// Grows when time passes, in which a handle may expire.
    pub(super) age: u32,
    /// Grows with each change to the chain or the policy, which may end a review.
    pub(super) changes: u32,
}

impl Progress {
    pub(super) fn note(&mut self, step: &Step) {
        match step {
            Step::Fault(fault) => self.note_faults(std::slice::from_ref(fault)),
            Step::Faults(faults) => self.note_faults(faults),
            Step::Transact { .. } | Step::Nonce(_) | Step::Policy(_) => self.changes += 1,
            Step::Mine(_) | Step::Wait(_) | Step::Connect { .. } | Step::Recover => self.age += 1,
            Step::Pool(PoolAction::Hold | PoolAction::Stall)
            | Step::Balance(_)
            | Step::BaseFee(_)
            | Step::Delegate(_)
            | Step::Reorganize => self.is_troubled = true,
            Step::DelegateCode(_) => self.is_delegate_gone = true,
            _ => {}
        }
    }

    /// The wallet may still be at work on an earlier request.
    pub(super) fn disturb(&mut self) {
        self.is_troubled = true;
    }

    pub(super) fn calm_down(&mut self, chain: &ChainSession<'_>) {
        (self.is_troubled, self.can_state_move) = (false, false);
        self.settled = chain.history.transactions.len();
    }

    /// What holds for `plan` now. `rules` is the policy, and `is_bound` as in [`Situation`].
    pub(super) fn situation(
        &self,
        chain: &ChainSession<'_>,
        plan: &Reading,
        rules: Option<&[PolicyRule]>,
        is_bound: bool,
    ) -> Result<Situation, String> {
        let mut situation = Situation {
            is_bound,
            effect: None,
            fails: None,
            is_calm: false,
        };
        let chain_id = plan.chain_id.as_ref().and_then(|it| it.parse().ok());
        let (Some(calls), Some(chain_id), true) = (Call::all(plan), chain_id, is_bound) else {
            return Ok(situation);
        };
        situation.effect = policy::effect(rules, chain_id, &calls);
        let open = chain.history.open_fates();
        // A wallet may wait for confirmations, or for a transaction that the case took from it.
        situation.is_calm = !self.is_troubled
            && !self.is_delegate_gone
            && chain.history.transactions.len() == self.settled
            && !open.contains(&Fate::Evicted);
        // What these two targets do depends on the wallet's delegate, and a wallet may refuse them.
        let is_plain = calls
            .iter()
            .all(|it| it.to.is_some_and(|it| it != chain.account && !it.is_zero()));
        if is_plain && !self.can_state_move && (situation.is_calm || open.is_empty()) {
            let needed = (calls.iter()).fold(U256::from(SPARE_WEI), |sum, it| {
                sum.saturating_add(it.value)
            });
            let fails = chain.would_fail(&calls)?;
            situation.fails = (fails || chain.balance()? >= needed).then_some(fails);
        }
        Ok(situation)
    }

    fn note_faults(&mut self, faults: &[NodeFault]) {
        self.is_troubled |= faults.iter().any(derive::is_trouble);
        self.can_state_move = faults.iter().any(derive::moves_state);
    }
}
