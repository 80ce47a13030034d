//! Mistakes in preparing a transaction and in broadcasting it.

use alloy_dyn_abi::DynSolValue;
use alloy_primitives::{Address, B256, U256, address, keccak256};
use plan_conformance_contract::{Plan, Step, StepKind};
use plan_conformance_reference_wallet::{Call, Error, Transaction};
use serde_json::{Value, json};

use super::{Flaw, Stages, through_float};

const AUTHORIZATION_GAS: u64 = 25_000;
const FIXED_FEE_WEI: u128 = 50_000_000_000;
const MULTICALL3: Address = address!("0xcA11bde05977b3631167028862bE2a173976CA11");

impl Stages {
    /// Sends a plan. `earlier` is the transaction that was prepared when it was first simulated.
    pub(super) fn submit(
        &self,
        plan: &Plan,
        gas_used: Option<u64>,
        earlier: Option<Transaction>,
    ) -> Result<B256, Error> {
        let calls = self.calls_to_send(plan);
        match self.flaw {
            Flaw::SendsStepsInTurn if !plan.capabilities().is_empty() => return Err(Error::Denied),
            Flaw::SendsStepsSeparately
            | Flaw::SendsStepsInTurn
            | Flaw::SendsOnAfterARevert
            | Flaw::SendsWithoutWaiting => return self.submit_each(&calls, gas_used),
            _ => {}
        }
        let mut transaction = self.account.prepare(&calls, gas_used)?;
        let authorization_gas = AUTHORIZATION_GAS * u64::from(transaction.authorization.is_some());
        match (self.flaw, earlier, gas_used) {
            (Flaw::PreparesWhenSimulating, Some(earlier), _) => transaction = earlier,
            (Flaw::DecidesDelegationWhenSimulating, Some(earlier), _)
                if earlier.authorization.is_none() =>
            {
                transaction.authorization = None;
            }
            (Flaw::TakesAnyDelegationForItsOwn, ..) if self.is_delegated()? => {
                transaction.authorization = None
            }

            (Flaw::ToleratesFailedCalls, ..) => through_multicall(&mut transaction, &calls, true),
            (Flaw::DelegatesToAggregator, ..) => through_multicall(&mut transaction, &calls, false),
            (Flaw::ObeysGasHint, ..) => {
                let hints = plan.steps().iter().map(|step| step.gas()?.to_u64());
                transaction.gas_limit = hints.sum::<Option<u64>>().unwrap_or(transaction.gas_limit);
            }
            (Flaw::HasNoGasFloor, _, Some(used)) => {
                transaction.gas_limit = 2 * (used + authorization_gas)
            }
            (Flaw::HasNoGasMargin, _, Some(used @ 1..)) => {
                transaction.gas_limit = used + authorization_gas
            }
            (Flaw::PaysFixedFee, ..) => transaction.max_fee_per_gas = FIXED_FEE_WEI,
            _ => {}
        }
        match (self.flaw, &mut transaction.authorization) {
            (Flaw::AuthorizesWithTransactionNonce, Some(it)) => it.nonce = transaction.nonce,
            (Flaw::AuthorizesForAnyChain, Some(it)) => it.chain_id = U256::ZERO,
            _ => {}
        }
        self.broadcast(&transaction)
    }

    fn submit_each(&self, calls: &[Call], gas_used: Option<u64>) -> Result<B256, Error> {
        let (mut hash, mut next_nonce) = (B256::ZERO, None);
        for call in calls.chunks(1) {
            let mut transaction = self.account.prepare(call, gas_used)?;
            transaction.nonce = next_nonce.unwrap_or(transaction.nonce);
            next_nonce = Some(transaction.nonce + 1);
            hash = self.broadcast(&transaction)?;
            if self.flaw != Flaw::SendsWithoutWaiting
                && !self.succeeds(hash)?
                && self.flaw != Flaw::SendsOnAfterARevert
            {
                break;
            }
        }
        Ok(hash)
    }

    fn succeeds(&self, hash: B256) -> Result<bool, Error> {
        loop {
            let node = self.account.node();
            let receipt: Value = node.request("eth_getTransactionReceipt", json!([hash]))?;
            if !receipt.is_null() {
                return Ok(receipt["status"] == "0x1");
            }
        }
    }

    fn calls_to_send(&self, plan: &Plan) -> Vec<Call> {
        let mut calls = Call::all(plan);
        match self.flaw {
            Flaw::DropsLastStep if calls.len() > 1 => _ = calls.pop(),
            Flaw::DropsCallsToItself => calls.retain(|call| call.to != self.account.address()),
            Flaw::MergesIdenticalSteps => calls.dedup(),
            Flaw::SortsStepsByKind => {
                let mut ranked: Vec<_> = plan.steps().iter().map(rank).zip(calls).collect();
                ranked.sort_by_key(|(rank, _)| *rank);
                calls = ranked.into_iter().map(|(_, call)| call).collect();
            }
            Flaw::CutsValueToFloat => calls
                .iter_mut()
                .for_each(|call| call.value = through_float(call.value)),
            Flaw::CutsValueToU128 => calls
                .iter_mut()
                .for_each(|call| call.value &= U256::from(u128::MAX)),
            _ => {}
        }
        calls
    }

    fn broadcast(&self, transaction: &Transaction) -> Result<B256, Error> {
        let signed = self.account.sign(transaction);
        match self.flaw {
            Flaw::ClaimsSentWithoutBroadcast => Ok(signed.hash()),
            Flaw::IgnoresNodesRejection => self.account.broadcast(&signed).or(Ok(signed.hash())),
            Flaw::FailsOnAlreadyKnown => Ok(self
                .account
                .node()
                .request("eth_sendRawTransaction", json!([signed.raw()]))?),
            _ => self.account.broadcast(&signed),
        }
    }
}

/// Takes Multicall3 for the delegate.
fn through_multicall(transaction: &mut Transaction, calls: &[Call], allow_failure: bool) {
    let Some(authorization) = &mut transaction.authorization else {
        return;
    };
    authorization.address = MULTICALL3;
    let tuples = calls.iter().map(|call| {
        DynSolValue::Tuple(vec![
            call.to.into(),
            allow_failure.into(),
            call.value.into(),
            call.data.to_vec().into(),
        ])
    });
    let selector = &keccak256("aggregate3Value((address,bool,uint256,bytes)[])")[..4];
    let arguments = DynSolValue::Array(tuples.collect()).abi_encode();
    transaction.call.data = [selector, &arguments].concat().into();
    transaction.call.value = calls.iter().map(|call| call.value).sum();
}

/// Where a step "belongs": approvals first, and clean-ups last.
fn rank(step: &Step) -> u8 {
    match step.kind() {
        StepKind::Approval => 0,
        StepKind::AllowanceCleanup => 2,
        _ => 1,
    }
}
