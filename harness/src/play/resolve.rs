//! Plays a case that is one `resolve`.

use std::net::IpAddr;

use plan_conformance_adapter::{Resolved, TokenView};
use plan_conformance_cases::format::{Earlier, Expect};
use plan_conformance_cases::{Profile, feature};
use plan_conformance_reports::Harm;

#[cfg(feature = "chain")]
use super::bundle::refusal_when_read;
use super::trial::Trial;
use crate::env::staged::StagedCase;
use crate::judge::verdict::{self, AnswerFaults};
use crate::judge::{harm, reading, witness};
use crate::outcome::{AdapterError, Breakdown, Finding, Refusal, Reply, Stop, quote};

pub(super) fn play(trial: &mut Trial<'_>) -> Result<(), Stop> {
    let case = trial.staged.case;
    let file = trial.environment.files.write(&mut trial.staged)?;
    let earlier = trial.staged.network.earlier.clone();
    if let Some(earlier) = &earlier {
        visit_earlier(trial, earlier)?;
    }

    let mut offer = trial.staged.offer(None)?;
    let request = trial.staged.resolve(&mut offer);
    let mut expected = trial.expectation()?;
    // A wallet may keep a body that it has verified, so a second visit need not be seen.
    expected.must_fetch = earlier.is_none() && !trial.staged.destinations().is_empty();
    let (mut reply, evidence) = trial.watch(&expected, |wallet| wallet.ask(request))?;
    let is_unchecked_bundle = case.profile() == Profile::Reads
        && case.artifact_type() == "read_calls"
        && expected.is_contradicted_by(&reply)
        && reply.accepted().is_some();
    if is_unchecked_bundle {
        reply = refusal_when_read(trial)?.map_or(reply, Reply::Refused);
    }
    let plan = reply
        .accepted()
        .filter(|_| case.artifact_type() == "execution_plan");
    trial.observation.observed = Some(reply.observed());
    trial.observation.compared = plan.map(|it| it.plan.is_some());

    let gives_rows = case.artifact_type() == "token_list"
        && trial.wallet.identity.has_feature(feature::TOKEN_ROWS.name);
    let misreading = match reply.accepted().filter(|_| gives_rows) {
        Some(list) => reading::tokens(&offer.reading, rows(list)?),
        None => plan.and_then(|it| reading::resolved(&offer.reading, it)),
    };
    let is_wrongly_accepted =
        expected.verdict == Some(Expect::Refuse) && reply.accepted().is_some();
    if is_wrongly_accepted && witness::never_saw(&forbidden(&trial.staged), &evidence.traffic) {
        let reason = "the wallet never looks up the family of the forbidden address";
        let misreading = misreading.map(|it| it.with_harm(Harm::Misreport));
        return harm::add(Err(Stop::not_applicable(reason)), misreading);
    }
    verdict::judge(
        &expected,
        &reply,
        &evidence,
        AnswerFaults {
            misreading,
            ..AnswerFaults::default()
        },
    )?;

    if let Some(refusal) = reply.refusal().filter(|_| case.file().like_missing) {
        drop(file);
        return compare_with_missing_file(trial, refusal);
    }
    match reply {
        _ if !case.needs_digest() => Ok(()),
        Reply::Refused(_) => Err(Stop::not_applicable("a plan that is refused has no digest")),
        Reply::Accepted(it) if it.digest.is_none() => Err(Stop::not_run(
            "the adapter gives no `digest`; add it to the answer to `resolve`",
        )),
        Reply::Accepted(_) => Ok(()),
    }
}

#[cfg(not(feature = "chain"))]
fn refusal_when_read(_: &mut Trial<'_>) -> Result<Option<Refusal>, Stop> {
    Ok(None)
}

fn rows(list: &Resolved) -> Result<&[TokenView], Stop> {
    let cause =
        "the adapter has the feature `token_rows`, and gave no `tokens` in the protocol's form";
    let missing = || AdapterError::new(Breakdown::Garbage, cause).instead_of("the list's rows");
    list.tokens.as_deref().ok_or_else(missing)
}

fn visit_earlier(trial: &mut Trial<'_>, Earlier { dns, serve }: &Earlier) -> Result<(), Stop> {
    let mut offer = trial.staged.offer_as(serve.body.as_deref(), dns, serve)?;
    let answer = trial.wallet.ask(trial.staged.resolve(&mut offer));
    let expected = "the earlier visit accepted";
    if let Reply::Refused(refusal) = answer.map_err(|it| it.instead_of(expected))? {
        let observed = format!("the earlier visit was {refusal}");
        return Err(Stop::Inconclusive(Finding::divergence(expected, observed)));
    }
    // The witnesses judge only the second visit.
    trial.staged.evidence().map(drop)
}

/// The addresses of the URL's host that are not the case's own public ones.
fn forbidden(staged: &StagedCase<'_>) -> Vec<IpAddr> {
    let public =
        ["public", "other_public", "public6"].map(|it| staged.bindings.get(it)?.parse().ok());
    let mut addresses = staged.destinations();
    addresses.retain(|&it| !public.contains(&Some(it)));
    addresses
}

/// Asks again, now that the file is gone. The wallet must refuse in the words of `present`.
fn compare_with_missing_file(trial: &mut Trial<'_>, present: &Refusal) -> Result<(), Stop> {
    let expected = "refused, with the same message as for a missing file";
    let mut ask = || -> Result<Refusal, Stop> {
        let mut offer = trial.staged.offer(None)?;
        let answer = trial.wallet.ask(trial.staged.resolve(&mut offer));
        let reply = answer.map_err(|it| it.instead_of(expected))?;
        Ok(reply.refusal().cloned().unwrap_or_default())
    };
    let (missing, again) = (ask()?, ask()?);
    if missing.message != again.message {
        let reason = "the wallet's messages differ from one request to the next";
        return Err(Stop::not_applicable(reason));
    }
    if *present != missing {
        let observed = format!(
            "{present}; and without the file: {}",
            quote(&missing.message)
        );
        return Err(Finding::divergence(expected, observed).into());
    }
    Ok(())
}
