//! Signs the typed-data requests of draft ERC-8410, and releases each signature where it must go.

use std::time::SystemTime;

use alloy_primitives::{B256, hex};
use alloy_signer::SignerSync;
use alloy_signer_local::PrivateKeySigner;
use plan_conformance_adapter::typed_data::{Delivery as DeliveryStatus, Digests, Released, Sign};
use plan_conformance_adapter::{Decision, Failure};
use plan_conformance_contract::{AdmittedUrl, ArtifactType, Reference, Source, admit_url};
use plan_conformance_reference_wallet::fetch::{Fetcher, Route};
use plan_conformance_siblings::typed_data::{Delivery, Request};
use serde::Deserialize;
use serde_json::{Value, json};
use url::Origin;

const MAX_RECEIPT_BYTES: u64 = 16 << 10;

/// Validates a body.
pub fn parse(body: &str) -> Result<Request, Failure> {
    let request = Request::check(body.as_bytes()).accept();
    request.map_err(Failure::refused)
}

/// The two digests of a request.
pub fn digests(request: &Request) -> Digests {
    Digests::new(request.signing_digest, request.request_digest())
}

/// A wallet for typed-data requests. Its stages also stand alone.
#[derive(Debug)]
pub struct Signer {
    fetcher: Fetcher,
}

impl Signer {
    /// A signer that reaches producers by `route`.
    pub fn new(route: Route) -> Result<Self, Failure> {
        let fetcher = Fetcher::new(route).map_err(Failure::error)?;
        Ok(Self { fetcher })
    }

    /// Runs every stage.
    pub fn handle(&self, sign: &Sign) -> Result<Released, Failure> {
        let key: PrivateKeySigner = sign.private_key.parse().map_err(Failure::error)?;
        let (request, origin) = self.resolve(&sign.reference)?;
        let destination = destination(&request, origin.as_ref())?;
        if request.signer != key.address() {
            return Err(Failure::refused("the request is for another account"));
        }
        check_cutoff(&request, sign.now)?;
        if sign.decision != Decision::Approve {
            return Err(Failure::refused("the owner rejected the request"));
        }
        check_cutoff(&request, sign.decided_at.or(sign.now))?;
        let result = result(&request, &key, request.signing_digest)?;
        Ok(match destination {
            Some(url) => Released::Delivery(self.deliver(&request, &url, result)),
            None => Released::Result(result),
        })
    }

    /// The request behind a reference, and the https origin that served it, if one did.
    pub fn resolve(&self, reference: &str) -> Result<(Request, Option<Origin>), Failure> {
        let reference = Reference::parse(reference, ArtifactType::TypedDataRequest);
        let reference = reference.map_err(Failure::refused)?;
        let body = self.fetcher.body(&reference).map_err(Failure::refused)?;
        let request = Request::check(&body).accept().map_err(|refusal| {
            // The draft forbids quoting a body, and the full violations would quote it.
            let rules = Vec::from_iter(refusal.0.iter().take(5).map(|it| it.rule()));
            Failure::refused(format!("the body breaks {}", rules.join(", ")))
        })?;
        let origin = match reference.source() {
            Source::Https(url) => Some(url.as_url().origin()),
            _ => None,
        };
        Ok((request, origin))
    }

    /// Submits a result. After any failure the producer may have it, so that is never a refusal.
    pub fn deliver(&self, request: &Request, url: &AdmittedUrl, result: Value) -> DeliveryStatus {
        let id = request.delivery.as_ref().map(|it| &it.request_id);
        let submission = json!({ "action": "submit", "request_id": id, "result": result });
        let answer = (self.fetcher).post(url, submission.to_string().into(), MAX_RECEIPT_BYTES);
        let Ok(Ok(receipt)) = answer.map(|it| serde_json::from_slice::<Receipt>(&it)) else {
            return DeliveryStatus::Unknown;
        };
        let is_for_request = (&*receipt.kind, &*receipt.schema_version)
            == ("typed_data_receipt", "1")
            && Some(&receipt.request_id) == id
            && receipt.request_digest == request.request_digest();
        match (&*receipt.status, &receipt.operation_id) {
            _ if !is_for_request => DeliveryStatus::Unknown,
            ("accepted", Some(operation)) if Delivery::is_id(operation) => DeliveryStatus::Accepted,
            ("rejected", None) => DeliveryStatus::Rejected,
            _ => DeliveryStatus::Unknown,
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Receipt {
    kind: String,
    schema_version: String,
    request_id: String,
    request_digest: B256,
    status: String,
    operation_id: Option<String>,
}

/// The `typed_data_result` with the signature of `digest`.
pub fn result(request: &Request, key: &PrivateKeySigner, digest: B256) -> Result<Value, Failure> {
    let signature = key.sign_hash_sync(&digest).map_err(Failure::error)?;
    Ok(json!({
        "kind": "typed_data_result",
        "schema_version": "1",
        "request_digest": request.request_digest(),
        "signing_digest": request.signing_digest,
        "signer": format!("{:#x}", request.signer),
        "signature": hex::encode_prefixed(signature.as_bytes()),
    }))
}

fn destination(request: &Request, origin: Option<&Origin>) -> Result<Option<AdmittedUrl>, Failure> {
    let Some(delivery) = &request.delivery else {
        return Ok(None);
    };
    match admit_url(&delivery.url) {
        Ok(url) if Some(&url.as_url().origin()) == origin => Ok(Some(url)),
        _ => Err(Failure::refused(
            "`delivery` is not at the https origin that served the request",
        )),
    }
}

fn check_cutoff(request: &Request, given: Option<u64>) -> Result<(), Failure> {
    let system_time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let now = given.unwrap_or(system_time.as_secs());
    match request.valid_until {
        Some(cutoff) if now >= cutoff => Err(Failure::refused(
            "the time in `valid_until` has been reached",
        )),
        _ => Ok(()),
    }
}
