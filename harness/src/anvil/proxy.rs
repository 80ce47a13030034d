//! The endpoint that a wallet takes for its node.

use std::error::Error;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use bytes::Bytes;
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::Incoming;
use hyper::header::{CONNECTION, CONTENT_TYPE, SEC_WEBSOCKET_ACCEPT, SEC_WEBSOCKET_KEY, UPGRADE};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;

use super::faults::Delivery;
use super::relay::Relay;
use super::routes::Routes;
use super::rpc::MAX_REQUEST_BYTES;
use super::socket;

const RETRY: Duration = Duration::from_millis(100);

/// The server of a run. Each case has a path of its own, which stays after the case has ended.
pub(super) struct Proxy {
    address: SocketAddr,
    endpoints: AtomicUsize,
    pub(super) routes: Arc<Routes>,
}

impl Proxy {
    /// It serves until its runtime ends.
    pub(super) async fn start() -> io::Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let (address, routes) = (listener.local_addr()?, Arc::default());
        tokio::spawn(serve(listener, Arc::clone(&routes)));
        Ok(Self {
            address,
            endpoints: AtomicUsize::new(0),
            routes,
        })
    }

    /// Gives `relay` an endpoint, and tells its URL.
    pub(super) fn add(&self, relay: Arc<Relay>) -> String {
        let number = self.endpoints.fetch_add(1, Ordering::Relaxed);
        self.routes.relays.lock().insert(number, relay);
        format!("http://{}{}{number}", self.address, path_prefix())
    }
}

/// The system may give this port to another run, and a late request must not land in that one.
fn path_prefix() -> String {
    format!("/{}-", std::process::id())
}

async fn serve(listener: TcpListener, routes: Arc<Routes>) {
    loop {
        let stream = match listener.accept().await {
            Ok((stream, _)) => stream,
            Err(cause) if cause.kind() == io::ErrorKind::ConnectionAborted => continue,
            Err(cause) => {
                // Any running case may be the one whose wallet was not served.
                let all = routes.relays.lock().clone();
                for relay in all.values() {
                    relay.note_error(format!("the node's proxy: {cause}")).await;
                }
                tokio::time::sleep(RETRY).await;
                continue;
            }
        };
        stream.set_nodelay(true).ok();
        let routes = Arc::clone(&routes);
        let service = service_fn(move |it| answer(it, Arc::clone(&routes)));
        let connection = http1::Builder::new().serve_connection(TokioIo::new(stream), service);
        tokio::spawn(connection.with_upgrades());
    }
}

/// An error closes the connection without an answer.
async fn answer(
    request: Request<Incoming>,
    routes: Arc<Routes>,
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
    let Some(relay) = number.and_then(|it| routes.relays.lock().get(&it.parse().ok()?).cloned())
    else {
        return respond(StatusCode::NOT_FOUND, "text/plain", "no such node".into());
    };
    if let Some(key) = request.headers().get(SEC_WEBSOCKET_KEY) {
        let response = (Response::builder().status(StatusCode::SWITCHING_PROTOCOLS))
            .header(CONNECTION, "Upgrade")
            .header(UPGRADE, "websocket")
            .header(SEC_WEBSOCKET_ACCEPT, derive_accept_key(key.as_bytes()));
        tokio::spawn(async move {
            if let Ok(connection) = hyper::upgrade::on(request).await {
                socket::serve(connection, routes, relay).await;
            }
        });
        return Ok(response.body(Full::default())?);
    }
    let body = Limited::new(request.into_body(), MAX_REQUEST_BYTES);
    let body = body.collect().await?.to_bytes();
    // A task of its own, so that a wallet which hangs up cannot cut a broadcast's record short.
    let (response, delivery) =
        tokio::spawn(async move { routes.respond(&relay, &body).await }).await?;
    delivery.wait().await;
    match delivery {
        Delivery::After(_) => respond(StatusCode::OK, "application/json", response.to_string()),
        Delivery::Status(status) => {
            let status = StatusCode::from_u16(status)?;
            respond(
                status,
                "text/html",
                format!("<html><body><h1>{status}</h1></body></html>"),
            )
        }
        Delivery::CloseAfter(_) => Err("the answer is lost".into()),
    }
}
