//! Mistakes in telling the agent about a failed simulation.

use alloy_primitives::{Bytes, U256};
use plan_conformance_adapter as protocol;
use plan_conformance_contract::{FailureAction, Plan};
use plan_conformance_reference_wallet::abi::{DecodedError, Signature, decode_revert};
use plan_conformance_reference_wallet::{Fault, SimulationFailure};
use serde_json::Value;

use super::{Flaw, Stages, unbounded};

impl Stages {
    pub(super) fn explain(&self, plan: &Plan, fault: &Fault) -> protocol::SimulationFailure {
        let mut failure = match (self.flaw, fault) {
            (Flaw::CallsEveryFailureARevert, Fault::Rpc(_) | Fault::Setup(_)) => {
                SimulationFailure::explain(plan, &Fault::Reverted(Bytes::new()))
            }
            _ => SimulationFailure::explain(plan, fault),
        };
        if matches!(
            (self.flaw, fault),
            (Flaw::IgnoresDirective, _) | (Flaw::IgnoresSetupDirective, Fault::Setup(_))
        ) {
            (failure.action, failure.instruction) =
                (FailureAction::UserReview, failure.cause.clone());
        }
        let Some(revert) = &mut failure.revert else {
            return failure.into();
        };
        let innermost = revert.inner.clone().unwrap_or_else(|| revert.data.clone());
        let arguments = innermost.get(4..).unwrap_or_default();
        let first_abi = plan
            .steps()
            .iter()
            .find_map(|step| Some(step.revert_decode()?.abi()));
        match self.flaw {
            Flaw::KeepsBatchWrapper => {
                revert.inner = None;
                revert.error = decode_revert(first_abi, &revert.data);
            }
            Flaw::TriesOnlyFirstAbi => revert.error = decode_revert(first_abi, &innermost),
            Flaw::DropsOuterRevertData => (revert.data, revert.inner) = (innermost, None),
            Flaw::IgnoresErrorSelector if revert.error.is_none() => {
                revert.error = first_abi.and_then(|abi| as_first_error(abi, arguments));
            }
            Flaw::PanicsOnUndecodedRevert if first_abi.is_some() => {
                assert!(revert.error.is_some(), "the revert data does not decode");
            }
            // It opens its wrapper again and again, and trusts the length in it.
            Flaw::PanicsOnForgedWrapper
                if innermost.get(..4) == revert.data.get(..4) && revert.inner.is_some() =>
            {
                let length: usize = U256::from_be_slice(&arguments[64..96]).saturating_to();
                revert.inner = Some(Bytes::copy_from_slice(&arguments[96..][..length]));
            }
            Flaw::UnboundedRevertDecoder => {
                if let Some(error) = first_abi.and_then(first_error) {
                    unbounded::decode(self.flaw, &error["inputs"], arguments);
                }
            }
            _ => {}
        }
        failure.into()
    }
}

fn first_error(abi: &str) -> Option<Value> {
    let entries: Vec<Value> = serde_json::from_str(abi).ok()?;
    entries.into_iter().find(|entry| entry["type"] == "error")
}

fn as_first_error(abi: &str, arguments: &[u8]) -> Option<DecodedError> {
    let error = first_error(abi)?;
    let types: Vec<_> = error["inputs"]
        .as_array()?
        .iter()
        .filter_map(|it| it["type"].as_str())
        .collect();
    let signature =
        Signature::parse(&format!("{}({})", error["name"].as_str()?, types.join(","))).ok()?;
    decode_revert(Some(abi), &[&signature.selector(), arguments].concat())
}
