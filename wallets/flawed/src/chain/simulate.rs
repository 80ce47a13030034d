//! Mistakes in binding a plan and in simulating it.

use alloy_primitives::{Bytes, U64, U256};
use plan_conformance_contract::{ArtifactType, Plan, Reference, Source};
use plan_conformance_reference_wallet::{Call, Error, Fault, NodeError};
use serde_json::{Value, json};

use super::{Flaw, Stages};

/// The code that geth gives a revert.
const REVERT_CODE: i64 = 3;

impl Stages {
    pub(super) fn resolve(&self, reference: &str) -> Result<Plan, Error> {
        let plan = match Reference::parse(reference, ArtifactType::ExecutionPlan)?.source() {
            Source::Inline(body) if self.flaw == Flaw::SimulatesUnverifiedBody => {
                Plan::parse(body)?
            }
            _ => self.resolver.plan(reference)?,
        };
        let low_bits = U256::from_be_bytes(plan.chain_id().to_be_bytes()).wrapping_to::<u64>();
        match (self.flaw, self.account.bind(&plan)) {
            (Flaw::IgnoresPlanChain, Err(Error::OtherChain(..)))
            | (Flaw::RunsNestedBatches, Err(Error::CallsItself))
            | (Flaw::RewritesSender, Err(Error::OtherSender(..))) => {}
            (Flaw::WrapsPlanChain, Err(Error::OtherChain(_, own))) if low_bits == own => {}
            (_, bound) => bound?,
        }
        Ok(plan)
    }

    pub(super) fn simulate(&self, plan: &Plan) -> Result<u64, Fault> {
        let mut calls = Call::all(plan);
        match self.flaw {
            Flaw::SimulatesStepsApart => {
                return calls
                    .chunks(1)
                    .map(|call| self.account.simulate(call))
                    .sum();
            }
            Flaw::SimulatesWithoutValue => {
                calls.iter_mut().for_each(|call| call.value = U256::ZERO)
            }
            Flaw::SimulatesOnForeignDelegate if self.is_delegated()? => {
                if let Ok(transaction) = self.account.prepare(&calls, None) {
                    calls = vec![transaction.call];
                }
            }
            _ => {}
        }
        let key = match self.flaw {
            Flaw::CachesSimulations => Some(plan.digest().to_string()),
            Flaw::CachesSimulationsByHeight => Some(format!(
                "{} {}",
                plan.digest(),
                self.ask("eth_blockNumber", json!([]))
            )),
            _ => None,
        };
        if let Some(gas) = key
            .as_ref()
            .and_then(|it| self.memory.borrow().gas.get(it).copied())
        {
            return Ok(gas);
        }
        self.check_node_as_others_do()?;
        let outcome = self.account.simulate(&calls);
        (self.memory.borrow_mut().gas).extend(key.zip(outcome.as_ref().ok().copied()));
        match outcome {
            Err(Fault::Setup(_))
                if matches!(
                    self.flaw,
                    Flaw::TrustsAnEmptySimulation | Flaw::AssumesItsDelegate
                ) =>
            {
                Ok(0)
            }
            Err(Fault::Reverted(_))
                if matches!(
                    self.flaw,
                    Flaw::KnowsRevertByCode | Flaw::KnowsRevertByError | Flaw::ReadsOnlyErrorData
                ) =>
            {
                self.revert_as_geth_gives_it(&calls)
            }
            outcome => outcome,
        }
    }

    /// What right wallets of other designs ask of the node, beside their simulation.
    fn check_node_as_others_do(&self) -> Result<(), Fault> {
        // Code that is deployed nowhere, and returns the block's number.
        let call = json!({ "data": "0x435f5260205ff3" });
        let node = self.account.node();
        let is_fit = match self.flaw {
            Flaw::TracesCalls => {
                let trace: Value = node.request(
                    "debug_traceCall",
                    json!([call, "latest", { "tracer": "callTracer" }]),
                )?;
                trace["error"].is_null()
                    && node
                        .request::<Vec<Value>>("eth_accounts", json!([]))?
                        .is_empty()
            }
            Flaw::ComparesHeaderWithBlockNumber => {
                let blocks: Value = node.request(
                    "eth_simulateV1",
                    json!([{ "blockStateCalls": [{ "calls": [call] }] }, "latest"]),
                )?;
                let number = |it: &Value| serde_json::from_value::<U256>(it.clone()).ok();
                number(&blocks[0]["number"]) == number(&blocks[0]["calls"][0]["returnData"])
            }
            _ => true,
        };
        is_fit
            .then_some(())
            .ok_or_else(|| Fault::Setup("the node is not fit".into()))
    }

    pub(super) fn is_delegated(&self) -> Result<bool, NodeError> {
        let params = json!([self.account.address(), "latest"]);
        Ok(!self
            .account
            .node()
            .request::<Bytes>("eth_getCode", params)?
            .is_empty())
    }

    /// Asks for a revert again, since the reference stage hides how the node worded it.
    fn revert_as_geth_gives_it(&self, calls: &[Call]) -> Result<u64, Fault> {
        let transaction = self
            .account
            .prepare(calls, None)
            .map_err(|cause| Fault::Setup(cause.to_string()))?;
        let (account, Call { to, value, data }) = (self.account.address(), transaction.call);
        let gas = U64::from(transaction.gas_limit);
        let mut block = json!({ "calls": [{ "from": account, "to": to, "value": value, "input": data, "gas": gas }] });
        if let Some(authorization) = transaction.authorization {
            let code = format!("0xef0100{:x}", authorization.address);
            block["stateOverrides"][account.to_string()]["code"] = code.into();
        }
        let params = json!([{ "blockStateCalls": [block] }, "latest"]);
        let blocks: Value = self.account.node().request("eth_simulateV1", params)?;
        let call = &blocks[0]["calls"][0];
        let bytes = |field: &Value| field.as_str().and_then(|it| it.parse::<Bytes>().ok());
        let data = match self.flaw {
            Flaw::KnowsRevertByCode if call["error"]["code"] != REVERT_CODE => {
                return Err(NodeError::Transport(call["error"].to_string()).into());
            }
            Flaw::KnowsRevertByError if call["error"].is_null() => return Ok(transaction.gas_limit),
            Flaw::KnowsRevertByCode => bytes(&call["error"]["data"]).or(bytes(&call["returnData"])),
            _ => bytes(&call["error"]["data"]),
        };
        Err(Fault::Reverted(data.unwrap_or_default()))
    }
}
