//! Puts a wallet of plans behind `calls`, so that its flaw on the chain needs no second copy.

use alloy_primitives::{U256, keccak256};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use plan_conformance_adapter::calls::Order;
use plan_conformance_adapter::{
    Adapter, Connect, Failure, Hello, Identity, SendHandle, Sent, Simulate,
};
use serde_json::{Value, json};

pub(super) struct Bridge<A>(pub(super) A);

impl<A: Adapter> Adapter for Bridge<A> {
    fn hello(&mut self, hello: &Hello) -> Result<Identity, Failure> {
        let mut identity = self.0.hello(hello)?;
        identity.profiles = vec!["calls".into()];
        let features = ["batches", "atomic", "from_and_chain"];
        Ok(features.into_iter().fold(identity, Identity::with_feature))
    }

    fn connect(&mut self, request: &Connect) -> Result<(), Failure> {
        self.0.connect(request)
    }

    fn calls_send(&mut self, order: &Order) -> Result<Sent, Failure> {
        let simulation = self.0.simulate(&Simulate::new(reference(&order.params)))?;
        let handle = simulation
            .handle
            .ok_or_else(|| Failure::refused("the calls fail"))?;
        let sent = self.0.send(&SendHandle::new(handle))?;
        match json!(sent)["outcome"] == "sent" {
            true => Ok(sent),
            false => Err(Failure::refused("the calls were not sent")),
        }
    }
}

/// An inline reference to the plan that has these calls.
fn reference(params: &Value) -> String {
    let decimal = |hex: &Value| Some(hex.as_str()?.parse::<U256>().ok()?.to_string());
    let (chain, sender) = (
        decimal(&params["chainId"]).unwrap_or_default(),
        &params["from"],
    );
    let step = |(call, number): (&Value, u32)| {
        let (data, value) = (
            call["data"].as_str().unwrap_or("0x"),
            decimal(&call["value"]),
        );
        let transaction = json!({ "chain_id": chain, "from": sender, "to": call["to"], "data": data, "value": value });
        json!({ "step": number, "kind": "execution", "transaction": transaction })
    };
    let calls = params["calls"].as_array().into_iter().flatten();
    let plan = json!({
        "schema_version": "1", "chain_id": chain, "caip2_chain_id": format!("eip155:{chain}"),
        "sender": sender, "ordered_steps": Value::from_iter(calls.zip(1..).map(step)),
    })
    .to_string();
    json!({
        "kind": "artifact_reference", "artifact_type": "execution_plan", "bytes": plan.len(),
        "url": format!("data:application/json;base64,{}", STANDARD.encode(&plan)),
        "integrity": { "algorithm": "keccak256", "value": keccak256(&plan) },
    })
    .to_string()
}
