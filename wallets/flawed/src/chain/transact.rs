//! Mistakes in preparing a transaction.

use alloy_dyn_abi::DynSolValue;
use alloy_primitives::{Address, B256, Bytes, U64, U256, keccak256};
use plan_conformance_contract::{Plan, Step, StepKind};
use plan_conformance_reference_wallet::{Call, Error, Fault, Transaction};
use serde_json::json;

use super::delegates::{MULTICALL3, OWN};
use super::{Flaw, Stages, through_float};

const AUTHORIZATION_GAS: u64 = 25_000;
const FIXED_FEE_WEI: u128 = 50_000_000_000;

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
            | Flaw::GivesUpOnReceipts
            | Flaw::SendsWithoutWaiting => return self.submit_each(&calls, gas_used),
            _ => {}
        }
        let mut transaction = match self.account.prepare(&calls, gas_used) {
            Err(Error::Chain(Fault::Setup(_))) if self.flaw == Flaw::AssumesItsDelegate => self
                .account
                .prepare(&[Call::carrying(&calls, self.account.address())], gas_used)?,
            prepared => prepared?,
        };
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

            (Flaw::ToleratesFailedCalls, ..) => {
                through_multicall(&mut transaction, &calls, OWN, true)
            }
            (Flaw::DelegatesToAggregator, ..) => {
                through_multicall(&mut transaction, &calls, MULTICALL3, false)
            }
            (Flaw::HasOpenDelegate | Flaw::HasDelegateThatTrustsOrigin, ..) => {
                through_multicall(&mut transaction, &calls, OWN, false)
            }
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
            (Flaw::OffersWhatTheNodeTurnsDown, _, Some(0)) => transaction.gas_limit = 0,
            _ => {}
        }
        match (self.flaw, &mut transaction.authorization) {
            (Flaw::AuthorizesForAnyChain, Some(it)) => it.chain_id = U256::ZERO,
            (Flaw::DelegatesToAStranger, None) => {
                transaction.authorization = Some(self.to_a_stranger(&transaction));
                transaction.gas_limit += AUTHORIZATION_GAS;
            }
            (Flaw::EstimatesWithAuthorizationAtSend, _) => {
                self.estimate_with_authorization(&transaction, self.account.chain_id())
            }
            _ => {}
        }
        self.set_fees(&mut transaction);
        self.set_nonces(&mut transaction)?;
        match (self.flaw, self.broadcast(&transaction)) {
            (Flaw::SignsAgainAfterLostAnswer, Err(_)) => {
                self.broadcast(&self.account.prepare(&calls, gas_used)?)
            }
            (Flaw::FallsBackOnSeparateSteps, Err(Error::NotTaken(_))) => {
                self.submit_each(&calls, gas_used)
            }
            (Flaw::DelegatesToAStrangerBeside, Ok(hash)) => {
                let (to, value, data) = (self.account.address(), U256::ZERO, Bytes::new());
                let mut beside = self.account.prepare(&[Call { to, value, data }], None)?;
                beside.authorization = Some(self.to_a_stranger(&beside));
                self.broadcast(&beside).and(Ok(hash))
            }
            (_, outcome) => outcome,
        }
    }

    fn submit_each(&self, calls: &[Call], gas_used: Option<u64>) -> Result<B256, Error> {
        let (mut hash, mut next_nonce) = (B256::ZERO, None);
        for call in calls.chunks(1) {
            let mut transaction = self.account.prepare(call, gas_used)?;
            transaction.nonce = next_nonce.unwrap_or(transaction.nonce);
            next_nonce = Some(transaction.nonce + 1);
            hash = self.broadcast(&transaction)?;
            if self.flaw != Flaw::SendsWithoutWaiting
                && !self.succeeds(hash)
                && self.flaw != Flaw::SendsOnAfterARevert
            {
                break;
            }
        }
        Ok(hash)
    }

    fn succeeds(&self, hash: B256) -> bool {
        match self.flaw {
            Flaw::GivesUpOnReceipts => self.receipt(hash, 5)["status"] != "0x0",
            _ => self.receipt(hash, usize::MAX)["status"] == "0x1",
        }
    }

    fn set_fees(&self, transaction: &mut Transaction) {
        let tip = match self.flaw {
            Flaw::TipsAnEther => Some(10_u128.pow(18) / 21_000),
            Flaw::TipsAsTheNodeSays => {
                serde_json::from_value::<U64>(self.ask("eth_maxPriorityFeePerGas", json!([])))
                    .ok()
                    .map(|it| it.to())
            }
            _ => None,
        };
        if let Some(tip) = tip {
            transaction.max_fee_per_gas += tip;
            transaction.max_priority_fee_per_gas = tip;
        }
        let fee = &mut transaction.max_fee_per_gas;
        match self.flaw {
            Flaw::OffersWhatTheNodeTurnsDown => *fee = FIXED_FEE_WEI,
            Flaw::KeepsItsFirstFee => {
                *fee = *self.memory.borrow_mut().first_fee.get_or_insert(*fee)
            }
            Flaw::SetsHugeGasLimit => transaction.gas_limit = 900_000_000,
            _ => {}
        }
    }

    fn set_nonces(&self, transaction: &mut Transaction) -> Result<(), Error> {
        let read = |block: &str| {
            let params = json!([self.account.address(), block]);
            (self
                .account
                .node()
                .request::<U64>("eth_getTransactionCount", params))
            .map(|it| it.to::<u64>())
        };
        let (own, authorized) = match self.flaw {
            Flaw::TakesNonceFromLatest => read("latest").map(|it| (it, it + 1))?,
            Flaw::TakesAuthorizationNonceFromLatest => (transaction.nonce, read("latest")? + 1),
            Flaw::AuthorizesWithTransactionNonce => (transaction.nonce, transaction.nonce),
            Flaw::AuthorizesForALaterNonce => (transaction.nonce, transaction.nonce + 5),
            Flaw::ReadsNonceTwice => (read("pending")?, transaction.nonce + 1),
            Flaw::CountsItsOwnNonce => {
                let counted = &mut self.memory.borrow_mut().next_nonce;
                let nonce = transaction.nonce.max(counted.unwrap_or_default());
                *counted = Some(nonce + 1);
                (nonce, nonce + 1)
            }
            _ => return Ok(()),
        };
        transaction.nonce = own;
        transaction
            .authorization
            .iter_mut()
            .for_each(|it| it.nonce = authorized);
        Ok(())
    }

    fn calls_to_send(&self, plan: &Plan) -> Vec<Call> {
        let mut calls = Call::all(plan);
        match self.flaw {
            Flaw::DropsLastStep if calls.len() > 1 => _ = calls.pop(),
            Flaw::DropsCallsToItself => calls.retain(|call| call.to != self.account.address()),
            // What a delegate of ERC-7821 makes of such a step.
            Flaw::ReadsZeroAsTheAccount if calls.len() > 1 => {
                (calls.iter_mut().filter(|call| call.to.is_zero()))
                    .for_each(|call| call.to = self.account.address());
            }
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
}

/// Takes Multicall3, or a delegate with its interface, for the wallet's own.
fn through_multicall(
    transaction: &mut Transaction,
    calls: &[Call],
    delegate: Address,
    allow_failure: bool,
) {
    let Some(authorization) = &mut transaction.authorization else {
        return;
    };
    authorization.address = delegate;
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
