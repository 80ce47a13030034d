//! The node's endpoint over WebSocket, with subscriptions to new blocks and to logs.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use alloy_primitives::U64;
use futures_util::{SinkExt, StreamExt};
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::task::JoinSet;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};

use super::faults::Delivery;
use super::relay::Relay;
use super::routes::{self, Routes};
use super::rpc::{self, MAX_REQUEST_BYTES, Response};

/// How often a connection with a subscription looks for a new block.
const BLOCK_POLL: Duration = Duration::from_millis(20);

const MAX_SUBSCRIPTIONS: usize = 256;

/// Serves one connection, until the wallet or a fault closes it.
pub(super) async fn serve(connection: Upgraded, routes: Arc<Routes>, relay: Arc<Relay>) {
    let limit = Some(MAX_REQUEST_BYTES);
    let config = WebSocketConfig::default()
        .max_message_size(limit)
        .max_frame_size(limit);
    let mut socket =
        WebSocketStream::from_raw_socket(TokioIo::new(connection), Role::Server, Some(config))
            .await;
    let (mut answers, mut subscriptions) = (JoinSet::new(), Subscriptions::default());
    let mut poll = tokio::time::interval(BLOCK_POLL);
    'open: loop {
        let outgoing = tokio::select! {
            incoming = socket.next() => match incoming {
                Some(Ok(message)) if message.is_text() || message.is_binary() => {
                    let message = message.into_data();
                    let own = subscriptions.respond(&message, &relay).await;
                    if own.is_none() {
                        answers.spawn(answer(Arc::clone(&routes), Arc::clone(&relay), message));
                    }
                    Vec::from_iter(own)
                }
                Some(Ok(_)) => continue,
                Some(Err(_)) | None => break,
            },
            Some(answer) = answers.join_next() => match answer {
                Ok(Some(response)) => vec![response],
                Ok(None) | Err(_) => break,
            },
            _ = poll.tick(), if !subscriptions.filters.is_empty() => subscriptions.news(&relay).await,
        };
        for message in outgoing {
            if socket
                .send(Message::text(message.to_string()))
                .await
                .is_err()
            {
                break 'open;
            }
        }
    }
    // A wallet that hangs up must not cut a broadcast's record short.
    answers.detach_all();
}

/// `None` closes the connection, which also stands for an HTTP status.
async fn answer(routes: Arc<Routes>, relay: Arc<Relay>, message: bytes::Bytes) -> Option<Value> {
    let (response, delivery) = routes.respond(&relay, &message).await;
    delivery.wait().await;
    matches!(delivery, Delivery::After(_)).then_some(response)
}

#[derive(Default)]
struct Subscriptions {
    /// By id: the filter of a subscription to logs, or `None` for one to new blocks.
    filters: BTreeMap<String, Option<Value>>,
    ids_given: u64,
    /// The last block that was announced.
    head: u64,
}

impl Subscriptions {
    /// The response, if the message subscribes or unsubscribes.
    async fn respond(&mut self, message: &[u8], relay: &Relay) -> Option<Value> {
        memchr::memmem::find(message, b"subscribe")?;
        let request: Value = serde_json::from_slice(message).ok()?;
        let (first, second) = (request["params"][0].as_str(), &request["params"][1]);
        let outcome = match request["method"].as_str()? {
            "eth_subscribe" => self.add(first.unwrap_or_default(), second, relay).await,
            "eth_unsubscribe" => Ok(json!(
                first.and_then(|it| self.filters.remove(it)).is_some()
            )),
            _ => return None,
        };
        Some(routes::response(&request["id"], outcome))
    }

    async fn add(&mut self, topic: &str, filter: &Value, relay: &Relay) -> Response {
        let filter = match topic {
            _ if self.filters.len() >= MAX_SUBSCRIPTIONS => {
                return Err(rpc::error(-32005, "too many subscriptions"));
            }
            "newHeads" => None,
            "logs" => Some(json!({ "address": filter["address"], "topics": filter["topics"] })),
            _ => return Err(rpc::error(-32602, "the topics are newHeads and logs")),
        };
        if self.filters.is_empty() {
            self.head = latest(relay).await.unwrap_or_default();
        }
        self.ids_given += 1;
        let id = format!("{:#x}", self.ids_given);
        self.filters.insert(id.clone(), filter);
        Ok(json!(id))
    }

    /// The notifications for the blocks that have come since the last call.
    async fn news(&mut self, relay: &Relay) -> Vec<Value> {
        if relay.is_closed().await {
            self.filters.clear();
            return Vec::new();
        }
        let (mut news, head) = (Vec::new(), latest(relay).await.unwrap_or(self.head));
        for number in (std::mem::replace(&mut self.head, head) + 1..=head).map(U64::from) {
            for (id, filter) in &self.filters {
                let results = match filter.clone() {
                    None => vec![read(relay, "eth_getBlockByNumber", json!([number, false])).await],
                    Some(mut filter) => {
                        (filter["fromBlock"], filter["toBlock"]) = (json!(number), json!(number));
                        serde_json::from_value(read(relay, "eth_getLogs", json!([filter])).await)
                            .unwrap_or_default()
                    }
                };
                news.extend(results.into_iter().filter(|it| !it.is_null()).map(|result| {
                    let params = json!({ "subscription": id, "result": result });
                    json!({ "jsonrpc": "2.0", "method": "eth_subscription", "params": params })
                }));
            }
        }
        news
    }
}

async fn latest(relay: &Relay) -> Option<u64> {
    let number = serde_json::from_value::<U64>(read(relay, "eth_blockNumber", json!([])).await);
    Some(number.ok()?.to())
}

/// `null` if anvil fails, which the case's own requests then find out.
async fn read(relay: &Relay, method: &str, params: Value) -> Value {
    let response = relay.read(method, &params).await;
    response.ok().and_then(Result::ok).unwrap_or_default()
}
