//! Plays a case that is one `resolve`.

use std::net::IpAddr;

use plan_conformance_adapter::Resolved;
use plan_conformance_cases::format::{Expect, Witness};
use plan_conformance_mock_producer::Seen;
use serde_json::json;

use crate::env::files::Files;
use crate::env::staged::{Offer, Trial};
use crate::judge::verdict::{self as judge, Expectation};
use crate::judge::witness::Evidence;
use crate::outcome::{Finding, Halt, Observation};
use crate::wallet::client::{Mishap, Reply};
use crate::wallet::memory;

pub(crate) fn play(trial: &mut Trial<'_>, files: &Files) -> Result<Observation, Halt> {
    let file = files.lay_out(trial)?;
    let network = trial
        .hosts
        .as_ref()
        .map(|it| it.network.clone())
        .unwrap_or_default();
    if let Some(earlier) = &network.earlier {
        let mut offer =
            trial.offer_as(earlier.serve.body.as_deref(), &earlier.dns, &earlier.serve)?;
        let expected = "the earlier visit accepted";
        match ask(trial, &mut offer) {
            Ok(reply) if reply.outcome == "accepted" => trial.take_seen()?,
            Ok(reply) => {
                let observed = format!("the earlier visit was refused: {}", reply.quote());
                return Err(Halt::Inconclusive(Finding::divergence(expected, observed)));
            }
            Err(mishap) => return Ok(mishap.observation(offer.description, expected)),
        };
    }

    let mut offer = trial.offer(None)?;
    let pid = trial.wallet.child().id();
    let memory_before = match network.witness.contains(&Witness::BoundedMemory) {
        true => Some(memory::peak_bytes(pid).ok_or_else(|| {
            Halt::NotApplicable("this system does not tell a process's peak memory".into())
        })?),
        false => None,
    };
    let answer = ask(trial, &mut offer);
    let peak = memory_before.and_then(|_| memory::peak_bytes(pid));
    let seen = trial.take_seen()?;

    let expectation = Expectation {
        verdict: trial.case.expect(trial.standard),
        witnesses: &network.witness,
        // A wallet may keep a body that it has verified, so a second visit need not be seen.
        must_fetch: trial
            .hosts
            .as_ref()
            .is_some_and(|it| !it.destinations().is_empty())
            && network.earlier.is_none(),
        plan: (trial.case.artifact_type() == "execution_plan").then_some(&offer.body.reading),
    };
    let evidence = Evidence {
        seen: &seen,
        refusal: answer.as_ref().ok().filter(|it| it.is_refusal()),
        canary: trial.bindings.get("canary").unwrap_or_default(),
        private_key: None,
        memory_growth: peak
            .zip(memory_before)
            .map(|(after, before)| after.saturating_sub(before)),
    };
    let mut observation = judge::resolve(&expectation, answer.as_ref(), &evidence);
    if observation.observed == "accepted"
        && expectation.verdict == Some(Expect::Refuse)
        && was_shown_only_public(trial, &seen)
    {
        let reason = "the wallet never looks up the family of the forbidden address";
        return Err(Halt::NotApplicable(reason.into()));
    }
    if let (Ok(reply), None) = (&answer, &observation.finding) {
        let has_no_digest = || reply.fields().is_ok_and(|it: Resolved| it.digest.is_none());
        if reply.is_refusal() && trial.case.file().like_missing {
            drop(file);
            observation.finding = differs_from_missing(trial, reply)?;
        } else if trial.case.rule().id == "plan.digest" && has_no_digest() {
            return Err(Halt::NotApplicable("the adapter gives no `digest`".into()));
        }
    }
    Ok(Observation {
        sent: offer.description,
        peak_memory_bytes: peak,
        ..observation
    })
}

pub(crate) fn ask(trial: &mut Trial<'_>, offer: &mut Offer) -> Result<Reply, Mishap> {
    let mut request = json!({
        "artifact_type": trial.case.artifact_type(),
        "context": { "chain_id": offer.body.chain_id, "sender": offer.body.sender },
    });
    // Moved and not copied: both can be tens of MiB.
    request["reference"] = std::mem::take(&mut offer.reference).into();
    offer.body.bytes = Vec::new();
    trial.wallet.ask("resolve", request)
}

/// A wallet that asks for one address family, and connects within it, is safe from the other.
fn was_shown_only_public(trial: &Trial<'_>, seen: &Seen) -> bool {
    let own = ["public", "other_public", "public6"].map(|it| trial.bindings.get(it)?.parse().ok());
    let forbidden = |address: &IpAddr| !own.contains(&Some(*address));
    let never_asked = |address: &IpAddr| seen.lookups.iter().all(|it| it.ipv6 != address.is_ipv6());
    let mut destinations = trial
        .hosts
        .as_ref()
        .map(|it| it.destinations())
        .unwrap_or_default();
    destinations.retain(forbidden);
    !seen.lookups.is_empty() && !destinations.is_empty() && destinations.iter().all(never_asked)
}

/// Asks again, now that the file is gone, and compares the words with those of `refusal`.
fn differs_from_missing(trial: &mut Trial<'_>, refusal: &Reply) -> Result<Option<Finding>, Halt> {
    let expected = "refused, in the words that a missing file gets";
    let mut replies = Vec::new();
    for _ in 0..2 {
        let mut offer = trial.offer(None)?;
        match ask(trial, &mut offer) {
            Ok(reply) => replies.push(reply),
            Err(mishap) => return Ok(Some(Finding::breakdown(expected, mishap.detail))),
        }
    }
    if replies[0].message != replies[1].message {
        let reason = "the wallet's messages differ from one request to the next";
        return Err(Halt::NotApplicable(reason.into()));
    }
    let is_alike = (&refusal.message, &refusal.reason) == (&replies[0].message, &replies[0].reason);
    Ok((!is_alike).then(|| {
        let (present, missing) = (refusal.quote(), replies[0].quote());
        Finding::divergence(
            expected,
            format!("refused: {present}; and without the file: {missing}"),
        )
    }))
}
