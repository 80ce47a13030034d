//! A small JSON-RPC client.

use std::io::Read;
use std::time::Duration;

use alloy_primitives::Bytes;
use reqwest::blocking::Client;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use url::Url;

const MAX_ANSWER_BYTES: u64 = 64 << 20;

/// The owner's JSON-RPC endpoint. Its calls block, so keep them off async tasks.
#[derive(Debug, Clone)]
pub struct Node {
    client: Client,
    url: Url,
    timeout: Duration,
}

/// Why a request to the node gave no result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum NodeError {
    /// No answer came, or it was not a JSON-RPC answer to the request.
    #[error("no usable answer from the node: {0:.300}")]
    Transport(String),
    /// The node answered with an error.
    #[error("the node answered with error {code}: {message:.300}")]
    Rpc {
        /// The JSON-RPC error code.
        code: i64,
        /// The node's own words.
        message: String,
        /// The bytes in the error's `data`. Nodes put revert bytes there.
        data: Option<Bytes>,
    },
}

impl Node {
    /// A client for `url` that waits at most `timeout` for each answer. Nothing is sent yet.
    pub fn new(url: &str, timeout: Duration) -> Result<Self, NodeError> {
        let url = Url::parse(url).map_err(|cause| transport(&cause))?;
        #[allow(deprecated, reason = "ring builds much faster than aws-lc")]
        let provider = rustls::crypto::ring::default_provider();
        // This fails only if the program has chosen a provider already.
        _ = provider.install_default();
        let mut builder = Client::builder().no_proxy();
        if url.scheme() == "http" {
            // Loading the system's trust store takes longer than most requests.
            builder = builder.tls_certs_only([]);
        }
        let builder = builder.redirect(reqwest::redirect::Policy::none());
        let client = builder.build().map_err(|cause| transport(&cause))?;
        Ok(Self {
            client,
            url,
            timeout,
        })
    }

    pub(crate) fn waiting_at_most(&self, timeout: Duration) -> Self {
        Self {
            timeout: self.timeout.min(timeout),
            ..self.clone()
        }
    }

    /// Makes one request.
    pub fn request<T: DeserializeOwned>(
        &self,
        method: &str,
        params: Value,
    ) -> Result<T, NodeError> {
        let answer: Answer = self.post(&envelope(0, method, params))?;
        answer.into_result()
    }

    /// Makes several requests of one method at once, and gives their results in the same order.
    pub fn batch<T: DeserializeOwned>(
        &self,
        method: &str,
        params: impl IntoIterator<Item = Value>,
    ) -> Result<Vec<Result<T, NodeError>>, NodeError> {
        let numbered = params.into_iter().enumerate();
        let requests: Vec<_> = numbered
            .map(|(id, params)| envelope(id, method, params))
            .collect();
        let ids = (0..requests.len()).map(Some);
        let mut answers: Vec<Answer> = self.post(&Value::Array(requests))?;
        // A node may answer a batch in any order.
        answers.sort_by_key(|answer| answer.id);
        if !answers.iter().map(|answer| answer.id).eq(ids) {
            return Err(NodeError::Transport(
                "the answers do not match the batch".into(),
            ));
        }
        Ok(answers.into_iter().map(Answer::into_result).collect())
    }

    fn post<T: DeserializeOwned>(&self, request: &Value) -> Result<T, NodeError> {
        let body = serde_json::to_vec(request).map_err(|cause| transport(&cause))?;
        let response = (self.client.post(self.url.clone()))
            .header("content-type", "application/json")
            .body(body)
            // On the client it would start anew with each piece of the answer.
            .timeout(self.timeout)
            .send()
            // The URL often holds an API key.
            .map_err(|cause| transport(&cause.without_url()))?;
        let status = response.status();
        let mut answer = Vec::new();
        let read = response.take(MAX_ANSWER_BYTES + 1).read_to_end(&mut answer);
        if read.map_err(|cause| transport(&cause))? as u64 > MAX_ANSWER_BYTES {
            let message = format!("it is longer than {} MiB", MAX_ANSWER_BYTES >> 20);
            return Err(NodeError::Transport(message));
        }
        serde_json::from_slice(&answer)
            .map_err(|cause| NodeError::Transport(format!("HTTP {status}: {cause}")))
    }
}

#[derive(Deserialize)]
struct Answer {
    id: Option<usize>,
    /// `null` is a result too, so it must stay apart from no result.
    #[serde(default, deserialize_with = "present")]
    result: Option<Box<RawValue>>,
    error: Option<ErrorObject>,
}

/// An error of a whole request, or of one simulated call.
#[derive(Deserialize)]
pub(crate) struct ErrorObject {
    #[serde(default)]
    code: i64,
    #[serde(default)]
    message: String,
    data: Option<Box<RawValue>>,
}

impl Answer {
    fn into_result<T: DeserializeOwned>(self) -> Result<T, NodeError> {
        match (self.error, self.result) {
            (Some(error), _) => Err(NodeError::Rpc {
                data: error.bytes(),
                code: error.code,
                message: error.message,
            }),
            (None, Some(result)) => {
                serde_json::from_str(result.get()).map_err(|cause| transport(&cause))
            }
            (None, None) => Err(NodeError::Transport("it has no result".into())),
        }
    }
}

impl ErrorObject {
    /// Older Nethermind puts a word before the bytes, and may give them as its message.
    pub(crate) fn bytes(&self) -> Option<Bytes> {
        let data: Option<String> =
            (self.data.as_ref()).and_then(|it| serde_json::from_str(it.get()).ok());
        let text = data.as_ref().unwrap_or(&self.message);
        let digits = text
            .strip_prefix("Reverted ")
            .unwrap_or(text)
            .strip_prefix("0x")?;
        digits.parse().ok()
    }
}

fn envelope(id: usize, method: &str, params: Value) -> Value {
    let mut request = json!({ "jsonrpc": "2.0", "id": id, "method": method });
    // `json!` would copy the parameters, which can be many MiB.
    request["params"] = params;
    request
}

fn present<'de, D: serde::Deserializer<'de>>(field: D) -> Result<Option<Box<RawValue>>, D::Error> {
    Deserialize::deserialize(field).map(Some)
}

fn transport(error: &dyn std::error::Error) -> NodeError {
    let causes = std::iter::successors(Some(error), |error| error.source());
    NodeError::Transport(Vec::from_iter(causes.map(ToString::to_string)).join(": "))
}
