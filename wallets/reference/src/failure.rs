//! What the agent is told about a failed simulation.

use alloy_primitives::Bytes;
use plan_conformance_contract::{FailureAction, Plan, RevertDecode};

use crate::Fault;
use crate::abi::{self, DecodedError};
use crate::call::{is_batch, unwrap_batch_revert};

/// A failed simulation, with what to do about it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct SimulationFailure {
    /// What failed.
    pub class: FailureClass,
    /// The cause, in the wallet's own words.
    pub cause: String,
    /// The plan's action for this class, or the wallet's if the plan has none.
    pub action: FailureAction,
    /// The instruction that goes with the action.
    pub instruction: String,
    /// The revert, if that is what failed.
    pub revert: Option<Revert>,
}

/// The contract's three classes of failure.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum FailureClass {
    /// The node failed, not the calls.
    RpcError,
    /// The calls reverted.
    ExecutionReverted,
    /// No trustworthy simulation could be set up.
    SimulationSetupError,
}

/// The bytes that a plan reverted with, and what they say.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Revert {
    /// The bytes as the node gave them.
    pub data: Bytes,
    /// The failing step's own bytes, if the batch wrapped them.
    pub inner: Option<Bytes>,
    /// The step's error. A custom one has the producer's name for it, which proves nothing.
    pub error: Option<DecodedError>,
}

impl SimulationFailure {
    /// Explains why the simulation of `plan` ended in `fault`.
    pub fn explain(plan: &Plan, fault: &Fault) -> Self {
        let (class, revert) = match fault {
            Fault::Rpc(_) => (FailureClass::RpcError, None),
            Fault::Reverted(data) => (
                FailureClass::ExecutionReverted,
                Some(Revert::of(plan, data)),
            ),
            Fault::Setup(_) => (FailureClass::SimulationSetupError, None),
        };
        let (action, instruction) = class.directive(plan).unwrap_or(class.default_directive());
        Self {
            class,
            cause: fault.to_string(),
            action,
            instruction: instruction.to_owned(),
            revert,
        }
    }
}

impl FailureClass {
    /// The class's name in a plan's failure policy.
    pub const fn name(self) -> &'static str {
        match self {
            Self::RpcError => "rpc_error",
            Self::ExecutionReverted => "execution_reverted",
            Self::SimulationSetupError => "simulation_setup_error",
        }
    }

    fn directive(self, plan: &Plan) -> Option<(FailureAction, &str)> {
        let policy = plan.failure_policy()?;
        let directive = match self {
            Self::RpcError => &policy.rpc_error,
            Self::ExecutionReverted => &policy.execution_reverted,
            Self::SimulationSetupError => &policy.simulation_setup_error,
        };
        Some((directive.action, &directive.instruction))
    }

    fn default_directive(self) -> (FailureAction, &'static str) {
        match self {
            Self::RpcError => (
                FailureAction::RetrySamePlan,
                "Try the same plan when the node is back.",
            ),
            Self::ExecutionReverted => (
                FailureAction::RepreparePlan,
                "Ask the producer for a new plan.",
            ),
            Self::SimulationSetupError => (
                FailureAction::UserReview,
                "Ask the owner to check the network.",
            ),
        }
    }
}

impl Revert {
    fn of(plan: &Plan, data: &Bytes) -> Self {
        let steps = plan.steps();
        // Only the outermost wrapper of a batch is the wallet's. Any other is a target's own
        // bytes, which could pin the blame on another step.
        let (step, inner) = if is_batch(steps) {
            let wrapped = unwrap_batch_revert(data);
            wrapped
                .and_then(|(index, inner)| Some((steps.get(index)?, inner)))
                .unzip()
        } else {
            (steps.first(), None)
        };
        let abi = step
            .and_then(|step| step.revert_decode())
            .map(RevertDecode::abi);
        let error = abi::decode_revert(abi, inner.as_ref().unwrap_or(data));
        Self {
            data: data.clone(),
            inner,
            error,
        }
    }
}
