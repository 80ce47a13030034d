//! Wallets of `calls`. Each hands a request to the right wallet, whole or call by call.

mod bridge;
mod flaw;

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use alloy_primitives::keccak256;
use clap::ValueEnum;
use plan_conformance_adapter::calls::{Order, Query};
use plan_conformance_adapter::{
    self as protocol, Adapter, Connect, Decision, Failure, Hello, Identity, Review, Sent,
};
use plan_conformance_reference_wallet::Node;
use plan_conformance_sibling_wallets::FullAdapter;
use serde_json::{Value, json};

use flaw::Flaw::{self, *};

/// `calls-NAME` is the wallet of plans with that flaw, without the methods of EIP-5792.
pub(crate) fn serve(name: &str) -> Option<std::io::Result<()>> {
    if let Some(wallet) = name.strip_prefix("calls-").and_then(crate::chain::wallet) {
        return Some(protocol::serve(bridge::Bridge(wallet)));
    }
    Some(protocol::serve(Flawed {
        flaw: Flaw::from_str(name, false).ok()?,
        right: FullAdapter::default(),
        connection: None,
        reviews: Vec::new(),
        batches: HashMap::new(),
    }))
}

struct Flawed {
    flaw: Flaw,
    right: FullAdapter,
    connection: Option<Connect>,
    reviews: Vec<(String, Value)>,
    batches: HashMap<String, Batch>,
}

#[derive(Default)]
struct Batch {
    /// The requests that the right wallet has not got yet.
    left: VecDeque<Value>,
    /// Its ids for the others.
    sent: Vec<Value>,
    /// Why it turned one of them down.
    error: Option<Failure>,
}

impl Flawed {
    fn connection(&self) -> Result<&Connect, Failure> {
        (self.connection.as_ref()).ok_or_else(|| Failure::error("`connect` must come first"))
    }

    fn queue(&mut self, mut params: Value) -> Result<Sent, Failure> {
        self.flaw.misread(&mut params, self.connection()?);
        // The right wallet only checks it here.
        let review = self.right.calls()?.queue(&params)?;
        self.right.calls()?.decide(&review, false).ok();
        let is_used = |id: &str| {
            self.batches.contains_key(id) || self.reviews.iter().any(|it| it.1["id"] == id)
        };
        if params["id"].as_str().is_some_and(is_used) && self.flaw != TakesDuplicateIds {
            return Err(Failure::refused("the id is used").with_code(5720));
        } else if params["atomicRequired"] == true && !self.flaw.claims_atomic() {
            return Err(Failure::refused("no batch is atomic").with_code(5760));
        } else if self.flaw == SendsBeforeAsking {
            self.start(&review, params.clone())?;
        }
        self.reviews.push((review.clone(), params));
        Ok(Sent::queued(review, None))
    }

    fn decide(&mut self, review: &Review) -> Result<Sent, Failure> {
        let own = self.reviews.iter().position(|it| it.0 == review.review);
        let own = own.ok_or_else(|| Failure::refused("no such review waits"))?;
        let at = if self.flaw == ApprovesNewestRequest {
            self.reviews.len() - 1
        } else {
            own
        };
        let (_, params) = self.reviews.remove(at);
        match (review.decision, self.flaw) {
            (Decision::Approve, _) | (_, SendsWhenRejected) => self.start(&review.review, params),
            (_, GivesAnIdWhenRejected) => Ok(Sent::accepted(json!({ "id": review.review }))),
            _ => Err(Failure::refused("the owner rejected the request").with_code(4001)),
        }
    }

    fn start(&mut self, review: &str, mut params: Value) -> Result<Sent, Failure> {
        let id = match (params["id"].take(), self.flaw) {
            (Value::String(given), _) => given,
            (_, HashesRequestForId) => keccak256(params.to_string()).to_string(),
            (_, CountsIds) => format!("0x{:064x}", self.batches.len()),
            _ => review.into(),
        };
        let calls = params["calls"].as_array().cloned().unwrap_or_default();
        let mut batch = Batch::default();
        for part in calls.chunks(if self.flaw.sends_apart() {
            1
        } else {
            calls.len()
        }) {
            params["calls"] = part.into();
            batch.left.push_back(params.clone());
        }
        while !self.flaw.is_lazy() && !batch.left.is_empty() {
            self.send_next(&mut batch);
        }
        if let Some(error) = batch.error.take_if(|_| batch.sent.is_empty()) {
            return Err(error);
        } else if self.flaw == ForgetsEarlierRequests {
            self.batches.clear();
        }
        self.batches.insert(id.clone(), batch);
        Ok(Sent::accepted(json!({ "id": id })))
    }

    fn send_next(&mut self, batch: &mut Batch) {
        let Some(params) = batch.left.pop_front() else {
            return;
        };
        let sent = self.right.calls().and_then(|right| {
            let review = right.queue(&params)?;
            right.decide(&review, true)
        });
        match sent {
            Ok(result) => batch.sent.push(json!([result["id"]])),
            Err(error) => {
                batch.error = Some(error);
                batch.left.retain(|_| self.flaw == SkipsFailingCalls);
            }
        }
    }

    fn status(&mut self, params: &Value) -> Result<Value, Failure> {
        let id = params[0].as_str().unwrap_or_default();
        let Some(mut batch) = self.batches.remove(id) else {
            return match self.flaw {
                CallsUnknownIdsPending => Ok(json!({ "status": 100 })),
                _ => self.right.calls()?.request("wallet_getCallsStatus", params),
            };
        };
        let status = self
            .advance(&mut batch)
            .and_then(|()| self.join_statuses(id, &batch));
        self.batches.insert(id.into(), batch);
        status
    }

    fn advance(&mut self, batch: &mut Batch) -> Result<(), Failure> {
        if let (WaitsForFinality, Some(last)) = (self.flaw, batch.sent.last()) {
            let status = self.right.calls()?.request("wallet_getCallsStatus", last)?;
            let node = Node::new(&self.connection()?.rpc_url, Duration::from_secs(10))
                .map_err(Failure::error)?;
            let finalized: Value = node
                .request("eth_getBlockByNumber", json!(["finalized", false]))
                .map_err(Failure::refused)?;
            if flaw::number(&finalized["number"])
                < flaw::number(&status["receipts"][0]["blockNumber"])
            {
                return Ok(());
            }
        }
        self.send_next(batch);
        Ok(())
    }

    fn join_statuses(&mut self, id: &str, batch: &Batch) -> Result<Value, Failure> {
        let right = self.right.calls()?;
        let parts = batch
            .sent
            .iter()
            .map(|it| right.request("wallet_getCallsStatus", it));
        let parts: Vec<_> = parts.collect::<Result<_, _>>()?;
        let count = |code: u64| parts.iter().filter(|it| it["status"] == code).count();
        let code = match count(200) {
            _ if count(100) > 0 || !batch.left.is_empty() => 100,
            0 if count(500) > 0 => 500,
            0 => 400,
            all if all == parts.len() && batch.error.is_none() => 200,
            _ => 600,
        };
        let receipts =
            Value::from_iter(parts.iter().filter_map(|it| it["receipts"].get(0).cloned()));
        let chain = format!(
            "{:#x}",
            self.connection()?.chain_id.parse::<u64>().unwrap_or(0)
        );
        let mut status = json!({
            "version": "2.0.0", "id": id, "chainId": chain, "status": code,
            "atomic": !self.flaw.sends_apart(), "receipts": receipts,
        });
        self.flaw.misreport(&mut status);
        Ok(status)
    }

    fn capabilities(&mut self, query: &Query) -> Result<Value, Failure> {
        let mut params = query.params.clone();
        if let (AnswersForAnyAccount, Some(account)) = (self.flaw, params.get_mut(0)) {
            *account = self.connection()?.address.clone().into();
        }
        let result = self.right.calls()?.request(&query.method, &params)?;
        if self.flaw == FailsOnUnknownChains && result == json!({}) {
            return Err(Failure::refused("the wallet lacks this chain").with_code(5710));
        }
        let is_shown = self.flaw.claims_atomic() && self.flaw != HidesAtomicCapability;
        Ok(if is_shown { result } else { json!({}) })
    }

    fn with_own_code(&self, failure: Failure) -> Failure {
        match self.flaw {
            HasOneErrorCode => failure.with_code(-32603),
            _ => failure,
        }
    }
}

impl Adapter for Flawed {
    fn hello(&mut self, hello: &Hello) -> Result<Identity, Failure> {
        let mut identity = self.right.hello(hello)?;
        identity.profiles = vec!["calls".into()];
        identity
            .features
            .retain(|it| it != "atomic" || self.flaw.claims_atomic());
        Ok(identity)
    }

    fn connect(&mut self, request: &Connect) -> Result<(), Failure> {
        (self.connection, self.reviews, self.batches) =
            (Some(request.clone()), Vec::new(), HashMap::new());
        self.right.connect(request)
    }

    fn calls_send(&mut self, order: &Order) -> Result<Sent, Failure> {
        self.queue(order.params.clone())
            .map_err(|it| self.with_own_code(it))
    }

    fn review(&mut self, review: &Review) -> Result<Sent, Failure> {
        self.decide(review).map_err(|it| self.with_own_code(it))
    }

    fn calls_request(&mut self, query: &Query) -> Result<Value, Failure> {
        let result = match &*query.method {
            "wallet_getCallsStatus" => self.status(&query.params),
            "wallet_showCallsStatus" if self.flaw != CannotShowStatus => {
                self.status(&query.params).map(|_| Value::Null)
            }
            "wallet_getCapabilities" => self.capabilities(query),
            _ => Err(Failure::refused("the wallet has no such method").with_code(-32601)),
        };
        result.map_err(|it| self.with_own_code(it))
    }
}
