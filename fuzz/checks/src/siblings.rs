//! The validators of the sibling contracts, and what acts on their results.

use alloy_dyn_abi::TypedData;
use plan_conformance_outline::{Outline, compact};
use plan_conformance_sibling_wallets::txkit::{concerns, send_calls};
use plan_conformance_siblings::Checked;
use plan_conformance_siblings::txkit::Envelope;
use plan_conformance_siblings::typed_data::Request;
use plan_conformance_siblings::web3mcp::{Argument, Manifest, normalize};
use serde_json::{Value, json};

use crate::bounds::within_memory;

/// Room for the violations, and for a tree of values that are each a few bytes of text.
const SPARE_BYTES: usize = 1 << 20;
const BYTES_PER_INPUT_BYTE: usize = 256;

/// Typed-data requests. Where alloy can hash an accepted one, the two digests agree.
pub fn typed_data(bytes: &[u8]) {
    let Some((request, json)) = accept(bytes, Request::check) else {
        return;
    };
    assert_eq!(request.delivery.is_some(), json.get("delivery").is_some());
    assert_eq!(
        request.valid_until.is_some(),
        json.get("valid_until").is_some()
    );
    let again = Request::check(json.to_string().as_bytes())
        .accept()
        .unwrap();
    assert_eq!(again.request_digest(), request.request_digest());
    let theirs = serde_json::from_value::<TypedData>(json["typed_data"].clone());
    if let Some(digest) = theirs.ok().and_then(|it| it.eip712_signing_hash().ok()) {
        assert_eq!(digest, request.signing_digest);
    }
}

/// txKit envelopes. A wallet reviews any that is accepted, and maps none but plain calls.
pub fn txkit(bytes: &[u8]) {
    let Some((envelope, json)) = accept(bytes, Envelope::check) else {
        return;
    };
    let (now, calls) = (1_900_000_000, &envelope.content.calls);
    let concerns = json!(concerns(&envelope, now));
    let is_raised = |name: &str| {
        concerns
            .as_array()
            .is_some_and(|it| it.contains(&name.into()))
    };
    assert_eq!(
        is_raised("origin_mismatch"),
        json["origin"]["verifyStatus"] == "MISMATCH"
    );
    match &*envelope.kind {
        "evm-tx" => assert_eq!(calls.len(), 1),
        "evm-batch" => assert!(calls.len() > 1),
        kind => assert_eq!((kind, calls.len()), ("signature", 0)),
    }
    if let Ok(mapped) = send_calls(&envelope, now) {
        assert!(!is_raised("delegatecall") && !is_raised("outside_validity"));
        for index in 0..=calls.len() {
            let data = &json["content"]["calls"][index]["data"];
            assert_eq!(&mapped.request["calls"][index]["data"], data);
        }
    }
}

/// Web3MCP manifests. In one that is accepted, every alias and binding resolves.
pub fn web3mcp(bytes: &[u8]) {
    let Some((manifest, _)) = accept(bytes, Manifest::check) else {
        return;
    };
    assert_eq!(normalize(&manifest.name).as_ref(), Some(&manifest.name));
    assert!((1..=32).contains(&manifest.tools.len()));
    for tool in &manifest.tools {
        assert!(tool.calls.len() == 1 || tool.is_write && !tool.calls.is_empty());
        for call in &tool.calls {
            assert!(manifest.contracts.values().any(|it| *it == call.to));
            for argument in call.arguments.iter().map(|it| &it.0).chain(&call.value) {
                if let Argument::Input(name) = argument {
                    assert!(tool.inputs.contains_key(name));
                }
            }
        }
    }
}

/// Checks what holds for every validator, and gives an accepted document with its JSON.
fn accept<T>(bytes: &[u8], check: fn(&[u8]) -> Checked<T>) -> Option<(T, Value)> {
    let checked = within_memory(SPARE_BYTES + BYTES_PER_INPUT_BYTE * bytes.len(), || {
        check(bytes)
    });
    for (_, it) in &checked.violations {
        assert!(it.offset() <= bytes.len(), "{it:?}");
        assert!(it.pointer().is_empty() || it.pointer().starts_with('/'));
    }
    let outcome = checked.accept();
    if Outline::new(bytes).is_ok() {
        assert_eq!(check(&compact(bytes)).accept().is_ok(), outcome.is_ok());
    }
    match outcome {
        // A part that no rule reads may hold a number or an escape that serde_json refuses.
        Ok(value) => Some((value, serde_json::from_slice(bytes).ok()?)),
        Err(refusal) => {
            assert!(!refusal.0.is_empty(), "refused with no violation");
            None
        }
    }
}
