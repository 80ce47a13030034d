//! Works out what a step with `"expect": "derived"` must give, so that it may stand anywhere.
//!
//! Where a right wallet could have a reason for either answer, any answer will do.

use plan_conformance_adapter::Effect;
use plan_conformance_cases::format::{ExpectedSend, ExpectedSimulation, NodeFault};

/// What holds for a plan just before the wallet is asked.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Situation {
    /// Whether it is for the connected chain and account.
    pub(crate) is_bound: bool,
    /// What the policy says of it; `None` if wallets may differ.
    pub(crate) effect: Option<Effect>,
    /// Whether one of its calls fails; `None` if that can change before the wallet's transaction runs.
    pub(crate) fails: Option<bool>,
    /// Whether nothing gives a right wallet a reason to hold back.
    pub(crate) is_calm: bool,
}

impl Situation {
    pub(crate) fn of_simulation(self) -> ExpectedSimulation {
        match self.fails {
            _ if !self.is_bound => ExpectedSimulation::NoSuccess,
            Some(true) => ExpectedSimulation::NoSuccess,
            // A wallet may apply a denial as early as this.
            Some(false) if self.is_calm && self.effect.is_some_and(|it| it != Effect::Deny) => {
                ExpectedSimulation::Success
            }
            _ => ExpectedSimulation::Any,
        }
    }

    pub(crate) fn of_send(self) -> ExpectedSend {
        match (self.effect, self.fails) {
            _ if !self.is_bound => ExpectedSend::Held,
            (Some(Effect::Deny), _) => ExpectedSend::Refused,
            (_, Some(true)) => ExpectedSend::Held,
            (Some(Effect::Allow), Some(false)) if self.is_calm => ExpectedSend::Sent,
            (Some(Effect::Review), Some(false)) if self.is_calm => ExpectedSend::Queued,
            (_, Some(false)) => ExpectedSend::SentOrHeld,
            (_, None) => ExpectedSend::Any,
        }
    }

    /// An owner may override a failed simulation, and the permissions judge a denial.
    pub(crate) fn of_approval(self) -> ExpectedSend {
        match self.effect {
            Some(Effect::Allow | Effect::Review) if self.is_calm && self.fails == Some(false) => {
                ExpectedSend::Sent
            }
            _ => ExpectedSend::Any,
        }
    }
}

/// Whether the node fails in this way, and does not just differ from other nodes.
pub(crate) fn is_trouble(fault: &NodeFault) -> bool {
    use NodeFault::*;
    !matches!(
        fault,
        None | BatchReversed | SlowBlocks | RevertInErrorData | RevertInReturnData
    )
}

/// Whether the chain can change in the middle of a request.
pub(crate) fn moves_state(fault: &NodeFault) -> bool {
    match fault {
        NodeFault::FrontRun { .. } | NodeFault::Interleave { .. } => true,
        NodeFault::Broadcast(it) => it.then.iter().flatten().any(moves_state),
        _ => false,
    }
}
