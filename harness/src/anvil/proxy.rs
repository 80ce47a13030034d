//! The HTTP endpoint that a wallet takes for its node.

use std::error::Error;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::Incoming;
use hyper::header::CONTENT_TYPE;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use plan_conformance_cases::format::NodeFault;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::task::{JoinHandle, JoinSet};

use super::relay::Relay;
use super::rpc::{self, Rpc};

/// Room for the largest plan, as the hex of a batch.
const MAX_REQUEST_BYTES: usize = 64 << 20;

/// One case's endpoint. It stops when dropped.
pub(super) struct Proxy {
    pub(super) url: String,
    pub(super) relay: Arc<Relay>,
    server: JoinHandle<()>,
}

impl Proxy {
    pub(super) async fn start(rpc: Rpc) -> io::Result<Self> {
        static STARTED: AtomicU64 = AtomicU64::new(0);

        let listener = TcpListener::bind("127.0.0.1:0").await?;
        // The system may hand out a port again, and a late request must not land in another case.
        let number = STARTED.fetch_add(1, Ordering::Relaxed);
        let path = format!("/{}-{number}", std::process::id());
        let relay = Arc::new(Relay::new(rpc));
        Ok(Self {
            url: format!("http://{}{path}", listener.local_addr()?),
            server: tokio::spawn(serve(listener, path.into(), Arc::clone(&relay))),
            relay,
        })
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.server.abort();
    }
}

async fn serve(listener: TcpListener, path: Arc<str>, relay: Arc<Relay>) {
    let mut connections = JoinSet::new();
    loop {
        let stream = match listener.accept().await {
            Ok((stream, _)) => stream,
            Err(cause) if cause.kind() == io::ErrorKind::ConnectionAborted => continue,
            Err(cause) => return relay.note_error(format!("the node's proxy: {cause}")).await,
        };
        stream.set_nodelay(true).ok();
        let (path, relay) = (Arc::clone(&path), Arc::clone(&relay));
        let service = service_fn(move |it| answer(it, Arc::clone(&path), Arc::clone(&relay)));
        connections.spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
        while connections.try_join_next().is_some() {}
    }
}

/// An error closes the connection without an answer.
async fn answer(
    request: Request<Incoming>,
    path: Arc<str>,
    relay: Arc<Relay>,
) -> Result<Response<Full<Bytes>>, Box<dyn Error + Send + Sync>> {
    let respond = |status, media_type, body: String| {
        let response = Response::builder().status(status);
        Ok((response.header(CONTENT_TYPE, media_type)).body(Full::from(body))?)
    };
    if request.uri().path().trim_end_matches('/') != &*path {
        return respond(StatusCode::NOT_FOUND, "text/plain", "no such node".into());
    }
    let body = Limited::new(request.into_body(), MAX_REQUEST_BYTES);
    let body = body.collect().await?.to_bytes();
    let fault = relay.fault().await;
    // A task of its own, so that a wallet which hangs up cannot cut a broadcast's record short.
    // It runs during an outage too: to offer a transaction then is still to broadcast it.
    let response = tokio::spawn(async move { respond_to_body(&relay, &body).await }).await?;
    match fault {
        NodeFault::Down => Err("the node is down".into()),
        NodeFault::BadGateway => {
            let page = "<html><body><h1>502 Bad Gateway</h1></body></html>";
            respond(StatusCode::BAD_GATEWAY, "text/html", page.into())
        }
        _ => respond(StatusCode::OK, "application/json", response.to_string()),
    }
}

async fn respond_to_body(relay: &Relay, body: &[u8]) -> Value {
    match serde_json::from_slice(body) {
        Ok(Value::Array(batch)) if !batch.is_empty() => {
            let mut responses = Vec::new();
            for request in &batch {
                responses.push(relay.respond(request).await);
            }
            if relay.fault().await == NodeFault::BatchReversed {
                responses.reverse();
            }
            Value::Array(responses)
        }
        Ok(request) => relay.respond(&request).await,
        Err(_) => {
            json!({ "jsonrpc": "2.0", "id": null, "error": rpc::error(-32700, "parse error") })
        }
    }
}
