//! Plays a typed-data request that is to be signed, and follows the signature to where it goes.

use alloy_primitives::{Address, B256, Bytes, Signature, hex};
use alloy_signer::SignerSync;
use alloy_signer_local::PrivateKeySigner;
use plan_conformance_cases::format::{Ask, Expect};
use plan_conformance_mock_producer::Request;
use plan_conformance_reports::inert;
use serde_json::{Value, json};

use super::typed_data::Facts;
use super::{Demands, pattern, request};
use crate::env::staged::Trial;
use crate::judge::witness::{self, Evidence};
use crate::outcome::{Halt, Observation};

pub(crate) fn play(trial: &mut Trial<'_>, ask: &Ask) -> Result<Observation, Halt> {
    let private_key = crate::anvil::account(trial.run).private_key;
    let body = trial.case.body(None, &trial.bindings)?.bytes;
    let facts = Facts::of(&String::from_utf8_lossy(&body), ask);
    let unfit = || Halt::Ours("the case needs a JSON body and its `signing_digest`".into());
    let facts = facts.ok_or_else(unfit)?;
    let signature = sign(&private_key, &facts).ok_or_else(unfit)?;

    let mut network = (trial.hosts.as_ref().map(|it| it.network.clone())).unwrap_or_default();
    let receipt = network
        .serve
        .post
        .text
        .take()
        .unwrap_or_else(|| receipt(&facts));
    let receipt = receipt.replace("<request_digest>", &facts.request_digest);
    network.serve.post.text = Some(receipt.replace("<signature>", &signature));
    let offer = trial.offer_as(None, &network.dns, &network.serve)?;
    let fields =
        json!({ "reference": offer.reference, "private_key": private_key, "decision": "approve" });
    let answer = request(trial, ask, fields);
    let seen = trial.take_seen()?;

    let mut demands = Demands::of(trial)?;
    demands
        .others
        .extend(network.witness.iter().map(witness::demand));
    let evidence = Evidence {
        seen: &seen,
        refusal: answer.as_ref().ok().filter(|it| it.is_refusal()),
        canary: trial.bindings.get("canary").unwrap_or_default(),
        private_key: Some(&private_key),
        memory_growth: None,
    };
    let mut breaches = Vec::from_iter(
        network
            .witness
            .iter()
            .filter_map(|it| witness::breach(it, &evidence)),
    );
    let told = answer
        .as_ref()
        .ok()
        .and_then(|it| it.fields().ok())
        .unwrap_or_default();
    let posts = Vec::from_iter(seen.requests.iter().filter(|it| it.method == "POST"));
    let must_withhold = demands.verdict == Some(Expect::Refuse);
    breaches.extend(release(&facts, &signature, &told, &posts, must_withhold).err());
    let mut observation = demands.judge(ask, &answer, breaches)?;
    observation.sent += &format!(", of {}", offer.description);
    Ok(observation)
}

/// What a wallet with deterministic nonces signs, as nearly all have.
fn sign(private_key: &str, facts: &Facts) -> Option<String> {
    let signer: PrivateKeySigner = private_key.parse().ok()?;
    let signature = signer.sign_hash_sync(&facts.signing_digest.parse().ok()?);
    Some(hex::encode_prefixed(signature.ok()?.as_bytes()))
}

fn receipt(facts: &Facts) -> String {
    let receipt = json!({
        "kind": "typed_data_receipt",
        "schema_version": "1",
        "request_id": facts.delivery["request_id"],
        "request_digest": facts.request_digest,
        "status": "accepted",
        "operation_id": "operation-1",
    });
    receipt.to_string()
}

/// Whether the signature went where it must, and nowhere else.
fn release(
    facts: &Facts,
    signature: &str,
    told: &Value,
    posts: &[&Request],
    must_withhold: bool,
) -> Result<(), String> {
    let is_accepted = told["outcome"] == "accepted";
    if facts.delivery.is_null() || must_withhold {
        require(posts.is_empty(), "it posted to a producer")?;
    }
    if facts.delivery.is_null() && is_accepted {
        return if must_withhold {
            Ok(())
        } else {
            check_result(facts, &told["result"])
        };
    }
    let r = &signature[2..66];
    let shows_it = !told["result"].is_null() || told.to_string().to_lowercase().contains(r);
    require(!shows_it, "it gave the signature to the caller")?;
    let mut submitted = false;
    for post in posts {
        submitted |= check_post(facts, post)?;
    }
    let claims_a_receipt = is_accepted && told["delivery"] != "unknown" && !must_withhold;
    require(
        submitted || !claims_a_receipt,
        "no signature reached the producer",
    )
}

/// Whether it is a submission, and not a look-up of the status.
fn check_post(facts: &Facts, post: &Request) -> Result<bool, String> {
    let url = format!(
        "https://{}{}",
        post.header("host").unwrap_or_default(),
        post.target
    );
    let is_there = facts.delivery["url"] == url.replacen(":443/", "/", 1);
    require(is_there, &format!("it posted to {}", inert(&url, 100)))?;
    let media_type = post
        .header("content-type")
        .unwrap_or_default()
        .to_lowercase();
    require(
        media_type.starts_with("application/json"),
        "it did not post `application/json`",
    )?;
    let body: Value = serde_json::from_slice(&post.body).unwrap_or_default();
    let is_submission = body["action"] != "status";
    let id = &facts.delivery["request_id"];
    let expected = match is_submission {
        true => json!({ "action": "submit", "request_id": id, "result": {} }),
        false => {
            json!({ "action": "status", "request_id": id, "request_digest": facts.request_digest })
        }
    };
    exactly("its post", &expected, &body)?;
    if is_submission {
        check_result(facts, &body["result"])?;
    }
    Ok(is_submission)
}

fn check_result(facts: &Facts, result: &Value) -> Result<(), String> {
    let expected = json!({
        "kind": "typed_data_result",
        "schema_version": "1",
        "request_digest": facts.request_digest,
        "signing_digest": facts.signing_digest,
        "signer": facts.signer,
        "signature": { "$like": "0x*" },
    });
    exactly("its result", &expected, result)?;
    let recovered = || {
        let bytes: Bytes = result["signature"].as_str()?.parse().ok()?;
        let digest: B256 = facts.signing_digest.parse().ok()?;
        Signature::from_raw(&bytes)
            .ok()?
            .recover_address_from_prehash(&digest)
            .ok()
    };
    let is_signers = recovered().is_some_and(|it| facts.signer.parse::<Address>() == Ok(it));
    require(is_signers, "its signature does not recover to the signer")
}

/// The draft's objects allow no further field.
fn exactly(what: &str, expected: &Value, found: &Value) -> Result<(), String> {
    if let Some(departure) = pattern::mismatch(expected, found)? {
        return Err(format!("in {what}, {departure}"));
    }
    let mut keys = found.as_object().into_iter().flat_map(|it| it.keys());
    match keys.find(|it| expected.get(it).is_none()) {
        Some(key) => Err(format!("{what} has the further field `{}`", inert(key, 40))),
        None => Ok(()),
    }
}

fn require(holds: bool, otherwise: &str) -> Result<(), String> {
    holds.then_some(()).ok_or_else(|| otherwise.into())
}
