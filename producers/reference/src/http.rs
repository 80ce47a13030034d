//! The producer's routes over HTTP.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::json;

use crate::published::{TEXTS, discovery};
use crate::{Producer, Refusal, tools};

impl Producer {
    /// MCP at `/mcp`, the discovery document at `/`, the skill's files, and hosted bodies.
    pub fn router(&self) -> Router {
        // rmcp takes only loopback names as the host, against DNS rebinding. No web page may call it.
        let mut config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .enforce_origin_validation();
        let own = self.0.origin.as_ref().and_then(|it| it.host_str());
        config.allowed_hosts.extend(own.map(Into::into));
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
        router.with_state(self.clone())
    }
}

async fn artifact(State(producer): State<Producer>, Path(id): Path<String>) -> Response {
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
