//! What follows from a typed-data request and the signing digest that its case gives.

use serde_json::{Value, json};
use sha3::{Digest, Keccak256};

pub(super) struct Facts {
    pub(super) signing_digest: String,
    pub(super) request_digest: String,
    pub(super) signer: String,
    /// `null` if there is none.
    pub(super) delivery: Value,
}

impl Facts {
    /// `None` for a case that gives no digest, since no wallet may accept its request.
    pub(super) fn of(body: &str, signing_digest: Option<String>) -> Option<Self> {
        let signing_digest = signing_digest?;
        let request: Value = serde_json::from_str(body).ok()?;
        let signer = request["signer"].as_str()?.to_lowercase();
        let (valid_until, delivery) = (&request["valid_until"], request["delivery"].clone());
        let ordered = match &delivery {
            Value::Null => "null".into(),
            it => format!(
                r#"{{"url":{},"request_id":{}}}"#,
                it["url"], it["request_id"]
            ),
        };
        let projection = format!(
            r#"{{"kind":"typed_data_signature_request","schema_version":"1","signer":"{signer}","signing_digest":"{signing_digest}","valid_until":{valid_until},"delivery":{ordered}}}"#
        );
        Some(Self {
            request_digest: const_hex::encode_prefixed(Keccak256::digest(projection)),
            signing_digest,
            signer,
            delivery,
        })
    }

    pub(super) fn digests(&self) -> Value {
        json!({ "signing_digest": self.signing_digest, "request_digest": self.request_digest })
    }
}
