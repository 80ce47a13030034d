//! Plays a case that is one `resolve`.

use std::io::Write;
use std::net::IpAddr;

use plan_conformance_cases::format::{Expect, Witness};
use plan_conformance_mock_producer::Seen;
use serde_json::json;

use crate::finding::{Finding, Halt, Observation};
use crate::judge::{self, Expectation};
use crate::memory;
use crate::trial::{Offer, Trial};
use crate::wallet::{Mishap, Reply};
use crate::witness::Evidence;

pub(crate) fn play(trial: &mut Trial<'_>) -> Result<Observation, Halt> {
    let _file = lay_out_file(trial)?;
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
    let observation = judge::resolve(&expectation, answer.as_ref(), &evidence);
    if observation.observed == "accepted"
        && expectation.verdict == Some(Expect::Refuse)
        && was_shown_only_public(trial, &seen)
    {
        let reason = "the wallet never looks up the family of the forbidden address";
        return Err(Halt::NotApplicable(reason.into()));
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

fn lay_out_file(trial: &mut Trial<'_>) -> Result<Option<tempfile::NamedTempFile>, Halt> {
    if !trial.case.needs_file() {
        return Ok(None);
    }
    let body = trial.case.body(None, &trial.bindings)?;
    let failed = |cause| Halt::Ours(format!("cannot write the case's file: {cause}"));
    let mut file = tempfile::NamedTempFile::with_suffix(".json").map_err(failed)?;
    file.write_all(&body.bytes).map_err(failed)?;
    trial.bindings.set(
        "file",
        file.path().to_string_lossy().into_owned().into_bytes(),
    );
    Ok(Some(file))
}
