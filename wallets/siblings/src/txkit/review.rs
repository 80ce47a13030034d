//! A wallet's duties. They rest on the raw fields, and never on what the producer says of them.

use alloy_primitives::U256;
use plan_conformance_adapter::txkit::{Action, Assessment, Concern};
use plan_conformance_siblings::txkit::{Content, Envelope};
use serde_json::Value;

use super::effects::{self, is_unlimited};

/// Every reason to warn or to block at the time `now`.
pub fn concerns(envelope: &Envelope, now: u64) -> Vec<Concern> {
    let content = &envelope.content;
    let origin = envelope.origin.as_ref().map(|it| &*it.verify_status);
    let is_unverified = matches!(origin, None | Some("UNVERIFIED"));
    // No scheme can be verified, since the contract defines no bytes to sign.
    let is_unsigned = envelope.producer.iter().all(|it| it.signature.is_some());
    let has_delegatecall = content.calls.iter().any(|it| it.is_delegatecall());
    let found = [
        (Concern::UnsignedProducer, is_unsigned),
        (Concern::OriginUnverified, is_unverified),
        (Concern::OriginMismatch, origin == Some("MISMATCH")),
        (Concern::Delegatecall, has_delegatecall),
        (Concern::UnlimitedApproval, approves_without_bound(content)),
        (Concern::MovementMismatch, contradicts_its_claims(content)),
        (Concern::OutsideValidity, is_outside_validity(content, now)),
        (Concern::ChainMismatch, names_another_chain(content)),
        (Concern::UnclearAction, content.action() == "other"),
    ];
    Vec::from_iter(found.into_iter().filter(|it| it.1).map(|it| it.0))
}

/// What the wallet does about these concerns.
pub fn assess(concerns: Vec<Concern>) -> Assessment {
    use Concern::{OriginUnverified, UnclearAction, UnlimitedApproval, UnsignedProducer};
    let actions = concerns.iter().map(|it| match it {
        UnsignedProducer | OriginUnverified | UnlimitedApproval | UnclearAction => Action::Warn,
        _ => Action::Block,
    });
    Assessment::new(actions.max().unwrap_or(Action::Allow), concerns)
}

pub(super) fn is_outside_validity(content: &Content, now: u64) -> bool {
    (content.validity).is_some_and(|it| !(it.not_before..=it.not_after).contains(&now))
}

fn names_another_chain(content: &Content) -> bool {
    let differs = |chain| chain != content.chain_number();
    content.chain_id.map(U256::from).is_some_and(differs)
        || number(&content.domain["chainId"]).is_some_and(differs)
}

fn approves_without_bound(content: &Content) -> bool {
    // ERC-2612, the two permits of Permit2, and that of DAI.
    let message = &content.message;
    let batch = message["details"].as_array().into_iter().flatten();
    let details = batch.chain([&message["details"]]).map(|it| &it["amount"]);
    let mut signed = details.chain([&message["value"]]).filter_map(number);
    let mut made = content.calls.iter().flat_map(|it| effects::of(it, None).0);
    content.movements().iter().any(|it| it.is_unlimited)
        || made.any(|it| it.is_unlimited)
        || !message["spender"].is_null() && (signed.any(is_unlimited) || message["allowed"] == true)
}

fn contradicts_its_claims(content: &Content) -> bool {
    let mut unmatched = Vec::from_iter(content.movements());
    let mut knows_every_call = !content.calls.is_empty();
    for call in &content.calls {
        let (effects, is_all) = effects::of(call, content.from);
        knows_every_call &= is_all;
        for effect in effects {
            // A claim covers one effect, so that a repeated call cannot hide behind it.
            match unmatched.iter().position(|it| effect.is_claimed_by(it)) {
                Some(position) => _ = unmatched.remove(position),
                None => return true,
            }
        }
    }
    knows_every_call && !unmatched.is_empty()
}

fn number(value: &Value) -> Option<U256> {
    (value.as_u64().map(U256::from)).or_else(|| value.as_str()?.parse().ok())
}
