//! One answer of many MiB at a time, from the start of its making until its last byte is sent.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use axum::body::{Bytes, to_bytes};
use axum::extract::Request;
use axum::middleware::Next;
use axum::response::Response;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::connections::Connection;

/// A client that reads more slowly loses its connection, and the next one gets the turn.
const SENDING_LIMIT: Duration = Duration::from_secs(60);

/// A request's right to a large answer. It ends when the last clone is dropped.
#[derive(Clone, Default)]
pub(crate) struct Turn(Arc<OnceLock<OwnedSemaphorePermit>>);

/// An answer that holds its turn for as long as any of it is in a buffer.
struct Answer {
    bytes: Bytes,
    _turn: Turn,
}

impl Turn {
    pub(crate) async fn wait(&self, turns: &Arc<Semaphore>) {
        let permit = turns.clone().acquire_owned().await;
        _ = self.0.set(permit.expect("the semaphore is never closed"));
    }
}

impl AsRef<[u8]> for Answer {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// Gives each request a [`Turn`] that its handler may wait for.
pub(crate) async fn hold_until_sent(mut request: Request, next: Next) -> Response {
    let turn = Turn::default();
    request.extensions_mut().insert(turn.clone());
    let connection = request.extensions().get::<Arc<Connection>>().cloned();
    let response = next.run(request).await;
    if turn.0.get().is_none() {
        return response;
    }
    let held = Arc::downgrade(&turn.0);
    tokio::spawn(async move {
        tokio::time::sleep(SENDING_LIMIT).await;
        if let Some(connection) = connection.filter(|_| held.strong_count() > 0) {
            connection.close();
        }
    });
    let (head, body) = response.into_parts();
    let bytes = to_bytes(body, usize::MAX).await.unwrap_or_default();
    Response::from_parts(
        head,
        Bytes::from_owner(Answer { bytes, _turn: turn }).into(),
    )
}
