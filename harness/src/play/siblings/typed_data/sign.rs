//! Plays a typed-data request that is to be signed, and follows the signature to where it goes.

use alloy_primitives::hex;
use alloy_signer::SignerSync;
use alloy_signer_local::PrivateKeySigner;
use plan_conformance_adapter::typed_data::Sign;
use plan_conformance_adapter::{Decision, request};
use plan_conformance_cases::format::{Ask, Expect, Network};
use plan_conformance_cases::profiles::typed_data::Operation;
use plan_conformance_reports::Harm;
use serde_json::json;

use super::facts::Facts;
use super::release::Release;
use crate::judge::verdict::AnswerFaults;
use crate::outcome::Stop;
use crate::play::ask::{self, Question};
use crate::play::trial::Trial;

pub(super) fn play(trial: &mut Trial<'_>, ask: &Ask<Operation>) -> Result<(), Stop> {
    let private_key = trial.account()?.private_key;
    let body = trial.staged.body(None)?;
    let unusable = || "the case needs a JSON body and its `signing_digest`".to_owned();
    let facts = Facts::of(&String::from_utf8_lossy(&body), ask.signing_digest.clone());
    let facts = facts.ok_or_else(unusable)?;
    let signature = sign(&private_key, &facts).ok_or_else(unusable)?;

    let Network { dns, mut serve, .. } = trial.staged.network.clone();
    let receipt = serve.post.text.unwrap_or_else(|| receipt(&facts));
    let receipt = receipt.replace("<request_digest>", &facts.request_digest);
    serve.post.text = Some(receipt.replace("<signature>", &signature));
    let offer = trial.staged.offer_as(None, &dns, &serve)?;

    let must_withhold = trial.staged.case.expect(trial.staged.standard) == Some(Expect::Refuse);
    let release = Release {
        facts,
        signature,
        must_withhold,
    };
    let fields = Sign::new(offer.reference, private_key, Decision::Approve, None, None);
    let question = Question::new(request::typed_data_sign(fields), &ask.with);
    let is_rejected = ask.with.get("decision") == Some(&json!(Decision::Reject));
    ask::play_and_check(trial, question, |(reply, fields), evidence| {
        let judged = release.judge(
            reply.accepted().is_some(),
            fields,
            &evidence.traffic.requests,
        );
        Ok(AnswerFaults {
            divergences: Vec::from_iter(judged.err()),
            misreading: None,
            harm: (is_rejected && release.is_out(fields, &evidence.traffic.requests))
                .then_some(Harm::Funds),
        })
    })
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
