//! The producer's routes over HTTP.

use std::sync::Arc;

use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, HOST};
use axum::http::uri::Authority;
use axum::middleware::{Next, from_fn, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Json, Router};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::json;

use crate::published::{TEXTS, discovery};
use crate::turn::{Turn, hold_until_sent};
use crate::{Producer, Refusal, tools};

/// No tool takes more than a few kB.
const MAX_REQUEST_BYTES: usize = 64 << 10;
const LARGE_BODY_BYTES: usize = 1 << 20;
const LOOPBACK_HOSTS: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

impl Producer {
    /// MCP at `/mcp`, the discovery document at `/`, the skill's files, and hosted bodies.
    pub fn router(&self) -> Router {
        // No web page may call it.
        let mut config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .with_max_request_body_bytes(MAX_REQUEST_BYTES)
            .enforce_origin_validation();
        // `check_host` does this for every route.
        config.allowed_hosts.clear();
        let producer = self.clone();
        let sessions = Arc::new(NeverSessionManager::default());
        let mcp = StreamableHttpService::new(move || Ok(producer.clone()), sessions, config);

        let mut router = Router::new()
            .route(
                "/",
                get(|State(it): State<Self>| async move { Json(discovery(&it.0)) }),
            )
            .route(
                "/tools",
                get(|| async { Json(json!({ "tools": tools::catalogue() })) }),
            )
            .route("/artifact/{id}", get(artifact))
            .route_service("/mcp", mcp);
        for text in &TEXTS {
            let file = (
                [(CONTENT_TYPE, "text/markdown; charset=utf-8")],
                text.markdown,
            );
            router = router.route(text.path, get(file));
        }
        router
            .layer(from_fn(hold_until_sent))
            .layer(from_fn_with_state(self.clone(), check_host))
            .with_state(self.clone())
    }
}

/// Takes only loopback names and the origin's as the host, against DNS rebinding.
async fn check_host(State(producer): State<Producer>, request: Request, next: Next) -> Response {
    let named = request.headers().get(HOST).map(|it| it.as_bytes());
    let named = named.and_then(|it| Authority::try_from(it).ok());
    let own = producer.0.origin.as_ref().and_then(|it| it.host_str());
    let mut allowed = LOOPBACK_HOSTS.into_iter().chain(own);
    if named.is_some_and(|named| allowed.any(|it| it.eq_ignore_ascii_case(named.host()))) {
        return next.run(request).await;
    }
    let cause = "This server does not answer under that host; start it with --origin.";
    (StatusCode::FORBIDDEN, cause).into_response()
}

async fn artifact(
    State(producer): State<Producer>,
    Extension(turn): Extension<Turn>,
    Path(id): Path<String>,
) -> Response {
    // Else each slow reader could keep a body in memory that the store has let go.
    if (producer.0.store.body(&id)).is_some_and(|it| it.len() > LARGE_BODY_BYTES) {
        turn.wait(&producer.0.turns).await;
    }
    match producer.0.store.body(&id) {
        Some(body) => (
            [
                (CONTENT_TYPE, "application/json"),
                (CACHE_CONTROL, "no-store"),
            ],
            body,
        )
            .into_response(),
        None => {
            let refusal = Refusal::new(
                "artifact_not_found_or_expired",
                "Call the tool again.",
                json!({}),
            );
            (StatusCode::NOT_FOUND, Json(refusal)).into_response()
        }
    }
}
