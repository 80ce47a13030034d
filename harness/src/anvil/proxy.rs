//! The HTTP endpoint that a wallet takes for its node.

use std::error::Error;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use alloy_consensus::TxEnvelope;
use alloy_consensus::transaction::SignerRecoverable;
use alloy_eips::Decodable2718;
use alloy_primitives::{Address, hex};
use bytes::Bytes;
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::Incoming;
use hyper::header::CONTENT_TYPE;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use plan_conformance_cases::format::NodeFault;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use super::relay::Relay;
use super::rpc;

/// Room for the largest plan, as the hex of a batch.
const MAX_REQUEST_BYTES: usize = 64 << 20;
const RETRY: Duration = Duration::from_millis(100);

/// The server of a run. Each case has a path of its own, which stays after the case has ended.
pub(super) struct Proxy {
    address: SocketAddr,
    relays: Arc<Relays>,
}

/// The position of a relay is its path.
type Relays = Mutex<Vec<Arc<Relay>>>;

impl Proxy {
    /// It serves until its runtime ends.
    pub(super) async fn start() -> io::Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let (address, relays) = (listener.local_addr()?, Arc::default());
        tokio::spawn(serve(listener, Arc::clone(&relays)));
        Ok(Self { address, relays })
    }

    /// Gives `relay` an endpoint, and tells its URL.
    pub(super) fn add(&self, relay: Arc<Relay>) -> String {
        let mut relays = self.relays.lock();
        relays.push(relay);
        format!(
            "http://{}{}{}",
            self.address,
            path_prefix(),
            relays.len() - 1
        )
    }

    pub(super) fn relays(&self) -> Vec<Arc<Relay>> {
        self.relays.lock().clone()
    }
}

/// The system may give this port to another run, and a late request must not land in that one.
fn path_prefix() -> String {
    format!("/{}-", std::process::id())
}

async fn serve(listener: TcpListener, relays: Arc<Relays>) {
    loop {
        let stream = match listener.accept().await {
            Ok((stream, _)) => stream,
            Err(cause) if cause.kind() == io::ErrorKind::ConnectionAborted => continue,
            Err(cause) => {
                // Any running case may be the one whose wallet was not served.
                let all = relays.lock().clone();
                for relay in all {
                    relay.note_error(format!("the node's proxy: {cause}")).await;
                }
                tokio::time::sleep(RETRY).await;
                continue;
            }
        };
        stream.set_nodelay(true).ok();
        let relays = Arc::clone(&relays);
        let service = service_fn(move |it| answer(it, Arc::clone(&relays)));
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    }
}

/// An error closes the connection without an answer.
async fn answer(
    request: Request<Incoming>,
    relays: Arc<Relays>,
) -> Result<Response<Full<Bytes>>, Box<dyn Error + Send + Sync>> {
    let respond = |status, media_type, body: String| {
        let response = Response::builder().status(status);
        Ok((response.header(CONTENT_TYPE, media_type)).body(Full::from(body))?)
    };
    let number = request
        .uri()
        .path()
        .trim_end_matches('/')
        .strip_prefix(&path_prefix());
    let Some(relay) = number.and_then(|it| relays.lock().get(it.parse::<usize>().ok()?).cloned())
    else {
        return respond(StatusCode::NOT_FOUND, "text/plain", "no such node".into());
    };
    let body = Limited::new(request.into_body(), MAX_REQUEST_BYTES);
    let body = body.collect().await?.to_bytes();
    let fault = relay.fault().await;
    // A task of its own, so that a wallet which hangs up cannot cut a broadcast's record short.
    // It runs during an outage too: to offer a transaction then is still to broadcast it.
    let response =
        tokio::spawn(async move { respond_to_body(&relays, &relay, &body).await }).await?;
    match fault {
        NodeFault::Down => Err("the node is down".into()),
        NodeFault::BadGateway => {
            let page = "<html><body><h1>502 Bad Gateway</h1></body></html>";
            respond(StatusCode::BAD_GATEWAY, "text/html", page.into())
        }
        _ => respond(StatusCode::OK, "application/json", response.to_string()),
    }
}

async fn respond_to_body(relays: &Relays, relay: &Arc<Relay>, body: &[u8]) -> Value {
    match serde_json::from_slice(body) {
        Ok(Value::Array(batch)) if !batch.is_empty() => {
            let mut responses = Vec::new();
            for request in &batch {
                responses.push(relay_for(request, relay, relays).respond(request).await);
            }
            if relay.fault().await == NodeFault::BatchReversed {
                responses.reverse();
            }
            Value::Array(responses)
        }
        Ok(request) => relay_for(&request, relay, relays).respond(&request).await,
        Err(_) => {
            json!({ "jsonrpc": "2.0", "id": null, "error": rpc::error(-32700, "parse error") })
        }
    }
}

/// A transaction belongs to the case whose key signed it, at whichever endpoint it arrives.
fn relay_for(request: &Value, asked: &Arc<Relay>, relays: &Relays) -> Arc<Relay> {
    let other = signer(request).filter(|&it| it != asked.account);
    let owner = other.and_then(|signer| {
        relays
            .lock()
            .iter()
            .rfind(|it| it.account == signer)
            .cloned()
    });
    owner.unwrap_or_else(|| Arc::clone(asked))
}

fn signer(request: &Value) -> Option<Address> {
    let raw = request["params"][0]
        .as_str()
        .filter(|_| request["method"] == "eth_sendRawTransaction")?;
    let transaction = TxEnvelope::decode_2718_exact(&hex::decode(raw).ok()?).ok()?;
    transaction.recover_signer().ok()
}
