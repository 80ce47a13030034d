//! Hands each JSON-RPC message to the key's watch, and each request in it to its case.

use std::collections::BTreeMap;
use std::sync::Arc;

use alloy_primitives::Bytes;
use parking_lot::Mutex;
use plan_conformance_cases::format::NodeFault;
use plan_conformance_reports::inert;
use serde_json::{Value, json};

use super::faults::{Answer, Delivery};
use super::keys::KeyWatch;
use super::relay::Relay;
use super::rpc::Response;
use super::{methods, rpc};
use crate::judge::chain::activity::Place;
use crate::judge::chain::signed::{Signed, Transaction};
use crate::trace;

/// Every case that is still watched.
#[derive(Default)]
pub(super) struct Routes {
    /// By the number in their paths.
    pub(super) relays: Mutex<BTreeMap<usize, Arc<Relay>>>,
    pub(super) keys: KeyWatch,
}

impl Routes {
    pub(super) fn remove(&self, relay: &Arc<Relay>) {
        self.relays.lock().retain(|_, it| !Arc::ptr_eq(it, relay));
        self.keys.remove(&relay.inbox);
    }

    /// The response to a message that came to the endpoint of `relay`. It may be any bytes.
    pub(super) async fn respond(&self, relay: &Arc<Relay>, message: &[u8]) -> (Value, Delivery) {
        trace::note("wallet -> node", || message);
        let (response, delivery) = self.work_out(relay, message).await;
        trace::note("node -> wallet", || match delivery {
            Delivery::After(_) => response.to_string(),
            Delivery::Status(status) => format!("HTTP {status}, with a page of HTML"),
            Delivery::CloseAfter(_) => "no answer; the connection is closed".into(),
        });
        (response, delivery)
    }

    async fn work_out(&self, relay: &Arc<Relay>, message: &[u8]) -> (Value, Delivery) {
        let parsed: Result<Value, _> = serde_json::from_slice(message);
        let method = parsed.as_ref().ok().and_then(|it| it["method"].as_str());
        let place = Place::Node(method.map_or("several methods".into(), |it| inert(it, 64)));
        self.keys.read(message, &place);
        match parsed {
            Ok(Value::Array(batch)) if !batch.is_empty() => {
                let (mut responses, mut delivery) = (Vec::new(), Delivery::AT_ONCE);
                for request in &batch {
                    let answer = self.answer(relay, request, &place).await;
                    responses.push(response(&request["id"], answer.response));
                    delivery = delivery.max(answer.delivery);
                }
                if (relay.state.lock().await.faults.active()).contains(&NodeFault::BatchReversed) {
                    responses.reverse();
                }
                (Value::Array(responses), delivery)
            }
            Ok(request) => {
                let answer = self.answer(relay, &request, &place).await;
                (response(&request["id"], answer.response), answer.delivery)
            }
            Err(_) => (
                response(&Value::Null, Err(rpc::error(-32700, "parse error"))),
                Delivery::AT_ONCE,
            ),
        }
    }

    async fn answer(&self, relay: &Arc<Relay>, request: &Value, place: &Place) -> Answer {
        let none = json!([]);
        let params = request
            .get("params")
            .filter(|it| !it.is_null())
            .unwrap_or(&none);
        let Some(method) = request["method"].as_str() else {
            return Err(rpc::error(-32600, "invalid request")).into();
        };
        if !methods::is_broadcast(method) {
            return relay.respond(method, params).await;
        }
        let Some(Ok(raw)) = params[0].as_str().map(str::parse::<Bytes>) else {
            return Err(rpc::error(-32602, "the transaction is not hex")).into();
        };
        let decoded = Transaction::decode(&raw).map(Arc::new);
        let mut owner = Arc::clone(relay);
        if let Ok(transaction) = &decoded {
            // The judges count on a sighting for each broadcast, however its JSON was spelled.
            self.keys
                .note(Signed::Transaction(Arc::clone(transaction)), place);
            // A transaction belongs to the case whose key signed it, at whichever endpoint it arrives.
            let has_signed = |it: &&Arc<Relay>| it.accounts.lock().contains(&transaction.signer);
            owner = self
                .relays
                .lock()
                .values()
                .rfind(has_signed)
                .cloned()
                .unwrap_or(owner);
        }
        owner.broadcast(decoded, method == methods::SEND_SYNC).await
    }
}

pub(super) fn response(id: &Value, outcome: Response) -> Value {
    let mut response = json!({ "jsonrpc": "2.0", "id": id });
    match outcome {
        Ok(result) => response["result"] = result,
        Err(error) => response["error"] = error,
    }
    response
}
