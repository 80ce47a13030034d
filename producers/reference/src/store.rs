//! Makes references, and keeps the bodies of those that are hosted.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use axum::body::Bytes;
use plan_conformance_checker::write_envelope;
use plan_conformance_contract::{ArtifactType, Digest};
use serde_json::Value;
use url::Url;

pub(crate) const LIFETIME: Duration = Duration::from_secs(3600);
/// Past either of these, the oldest body expires early.
const MAX_BYTES: usize = 256 << 20;
const MAX_BODIES: usize = 10_000;

pub(crate) struct Store {
    /// With none, every body is inline.
    origin: Option<Url>,
    bodies: Mutex<VecDeque<(Instant, String, Bytes)>>,
}

impl Store {
    pub(crate) fn new(origin: Option<Url>) -> Self {
        Self {
            origin,
            bodies: Mutex::default(),
        }
    }

    pub(crate) fn is_hosted(&self) -> bool {
        self.origin.is_some()
    }

    pub(crate) fn reference(&self, artifact_type: ArtifactType, body: Vec<u8>) -> Value {
        let id = Digest::of(&body).to_string();
        let url = (self.origin.as_ref())
            .map(|it| format!("{}/artifact/{id}", it.origin().ascii_serialization()));
        let envelope = write_envelope(artifact_type, &body, url.as_deref());
        if self.is_hosted() {
            let mut bodies = self.lock();
            bodies.push_back((Instant::now(), id, body.into()));
            while bodies.len() > MAX_BODIES
                || bodies.iter().map(|it| it.2.len()).sum::<usize>() > MAX_BYTES
            {
                bodies.pop_front();
            }
        }
        serde_json::from_str(&envelope).expect("an envelope is JSON")
    }

    pub(crate) fn body(&self, id: &str) -> Option<Bytes> {
        let bodies = self.lock();
        let live = bodies
            .iter()
            .find(|it| it.1 == id && it.0.elapsed() < LIFETIME);
        live.map(|it| it.2.clone())
    }

    fn lock(&self) -> MutexGuard<'_, VecDeque<(Instant, String, Bytes)>> {
        self.bodies.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
