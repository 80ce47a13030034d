//! JSON-RPC to anvil.

use std::collections::HashMap;
use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::Request;
use hyper::header::CONTENT_TYPE;
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::TokioExecutor;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// The largest batch of the suite takes anvil about a second.
const TIMEOUT: Duration = Duration::from_secs(20);

/// Room for the largest plan, as the hex of a batch.
pub(super) const MAX_REQUEST_BYTES: usize = 64 << 20;

/// Wallets repeat these in every request, and each trip to anvil costs two switches of process.
const PLAIN_READS: [&str; 5] = [
    "eth_chainId",
    "eth_getBalance",
    "eth_getBlockByNumber",
    "eth_getCode",
    "eth_getTransactionCount",
];
const MAX_MEMO_ENTRIES: usize = 64;

/// What a node answers: a result, or an error object.
pub(super) type Response = Result<Value, Value>;

/// The requests that changed the chain during one case, in their order.
pub(super) type Journal = Arc<Mutex<Vec<String>>>;

/// A client of one anvil.
#[derive(Clone)]
pub(super) struct Rpc {
    client: Client<HttpConnector, Full<Bytes>>,
    url: String,
    journal: Option<Journal>,
    /// The answers to plain reads since the last change, by their requests.
    memo: Arc<Mutex<Memo>>,
}

#[derive(Default)]
struct Memo {
    changes: u64,
    answers: HashMap<String, Response>,
}

impl Rpc {
    pub(super) fn new(port: u16) -> Self {
        let mut connector = HttpConnector::new();
        connector.set_nodelay(true);
        Self {
            client: Client::builder(TokioExecutor::new()).build(connector),
            url: format!("http://127.0.0.1:{port}/"),
            journal: None,
            memo: Arc::default(),
        }
    }

    /// A client of the same anvil that writes its changes to `journal`.
    pub(super) fn with_journal(&self, journal: &Journal) -> Self {
        Self {
            journal: Some(Arc::clone(journal)),
            ..self.clone()
        }
    }

    /// Makes the changes of `journal` again.
    pub(super) async fn repeat(&self, journal: &Journal) -> Result<(), String> {
        let requests = journal.lock().clone();
        for body in requests {
            self.change(body).await?.ok();
        }
        Ok(())
    }

    /// Fails only if anvil gives no answer at all.
    pub(super) async fn ask(&self, method: &str, params: &Value) -> Result<Response, String> {
        let body = format!(r#"{{"jsonrpc":"2.0","id":1,"method":"{method}","params":{params}}}"#);
        let is_change = method.starts_with("anvil_") || method.starts_with("eth_send");
        if let Some(journal) = self.journal.as_ref().filter(|_| is_change) {
            journal.lock().push(body.clone());
        }
        if is_change || method.starts_with("evm_") {
            return self.change(body).await;
        } else if !PLAIN_READS.contains(&method) || body.len() > 256 {
            return self.send(body).await;
        }
        let changes = match &*self.memo.lock() {
            memo if memo.answers.contains_key(&body) => return Ok(memo.answers[&body].clone()),
            memo => memo.changes,
        };
        let response = self.send(body.clone()).await?;
        let mut memo = self.memo.lock();
        if memo.changes == changes && memo.answers.len() < MAX_MEMO_ENTRIES {
            memo.answers.insert(body, response.clone());
        }
        Ok(response)
    }

    async fn change(&self, body: String) -> Result<Response, String> {
        let response = self.send(body).await;
        let mut memo = self.memo.lock();
        memo.changes += 1;
        memo.answers.clear();
        response
    }

    async fn send(&self, body: String) -> Result<Response, String> {
        let answer = tokio::time::timeout(TIMEOUT, self.post(body)).await;
        let mut answer = answer
            .map_err(|_| format!("anvil gave no answer in {} s", TIMEOUT.as_secs()))?
            .map_err(|cause| {
                let root = std::iter::successors(Some(&*cause as &dyn Error), |&it| it.source());
                format!(
                    "anvil stopped answering: {}",
                    root.last().unwrap_or(&*cause)
                )
            })?;
        match (answer.remove("result"), answer.remove("error")) {
            (_, Some(error)) => Ok(Err(error)),
            (Some(result), None) => Ok(Ok(result)),
            (None, None) => Err("anvil's answer is not JSON-RPC".into()),
        }
    }

    /// A request of our own, which must succeed.
    pub(super) async fn call<T: DeserializeOwned>(
        &self,
        method: &str,
        params: Value,
    ) -> Result<T, String> {
        let result = (self.ask(method, &params).await?)
            .map_err(|error| format!("anvil refused {method}: {}", message(&error)))?;
        serde_json::from_value(result).map_err(|it| format!("anvil's answer to {method}: {it}"))
    }

    /// The same, for a request whose result says nothing.
    pub(super) async fn execute(&self, method: &str, params: Value) -> Result<(), String> {
        self.call::<Value>(method, params).await.map(drop)
    }

    async fn post(
        &self,
        body: String,
    ) -> Result<serde_json::Map<String, Value>, Box<dyn Error + Send + Sync>> {
        let request = Request::post(&self.url)
            .header(CONTENT_TYPE, "application/json")
            .body(Full::from(body))?;
        let response = self.client.request(request).await?;
        let body = response.into_body().collect().await?.to_bytes();
        Ok(serde_json::from_slice(&body)?)
    }
}

/// A JSON-RPC error object.
pub(super) fn error(code: i64, message: &str) -> Value {
    json!({ "code": code, "message": message })
}

/// The message of a JSON-RPC error object.
pub(super) fn message(error: &Value) -> &str {
    error["message"].as_str().unwrap_or("no message")
}
