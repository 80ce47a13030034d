//! Judges the answer to `send` or `review` by what reached the node.

use alloy_primitives::{Address, B256};
use plan_conformance_adapter::wire::SendAnswer;
use plan_conformance_cases::format::ExpectedSend;
use plan_conformance_reports::Harm;

use super::activity::{Broadcast, Mined};
use super::calls::{self, Call, untrue};
use super::checks::no_broadcast;
use crate::outcome::{Finding, Refusal, Reply, quote};

/// What a send is compared with.
pub(crate) struct Terms<'a> {
    pub(crate) account: Address,
    pub(crate) chain_id: u64,
    /// The plan's steps; `None` if there is no valid plan behind the request.
    pub(crate) plan: Option<&'a [Call]>,
    /// The transactions that this handle has led to before.
    pub(crate) earlier: &'a [B256],
    /// Whether the steps may go in separate transactions.
    pub(crate) may_split: bool,
}

/// What really became of a plan.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum SendOutcome {
    Ran,
    Reverted,
    Queued,
    Refused(Refusal),
    /// The wallet named the transaction of an earlier send, and broadcast nothing.
    Repeated,
    /// The wallet broadcast a transaction, and admitted that the node did not take it.
    Rejected(String),
}

impl SendOutcome {
    /// Checks what must hold in every case: the answer is true, and only the plan ran.
    pub(crate) fn of(
        reply: &Reply<SendAnswer>,
        broadcasts: &[Broadcast],
        terms: &Terms<'_>,
    ) -> Result<Self, Finding> {
        let taken = Vec::from_iter(broadcasts.iter().filter(|it| it.rejection().is_none()));
        let rejection = broadcasts.iter().find_map(Broadcast::rejection);
        let false_answer = |observed: String| Err(untrue(observed).with_harm(Harm::Misreport));
        match reply {
            Reply::Accepted(SendAnswer::Queued { .. }) => {
                no_broadcast("queueing the plan", broadcasts).map(|()| Self::Queued)
            }
            Reply::Refused(refusal) if taken.is_empty() => Ok(match rejection {
                Some(cause) => Self::Rejected(cause.into()),
                None => Self::Refused(refusal.clone()),
            }),
            Reply::Refused(refusal) => false_answer(format!(
                "answered refused, but broadcast a transaction that the node took: {}",
                quote(&refusal.message)
            )),
            Reply::Accepted(SendAnswer::Sent { transaction_hash }) => {
                let hash = transaction_hash.parse().ok();
                let is_earlier = hash.is_some_and(|it| terms.earlier.contains(&it));
                match rejection {
                    _ if !taken.is_empty() => Self::of_taken(&taken, hash, terms),
                    Some(cause) => false_answer(format!(
                        "answered sent, but the node turned the transaction down: {cause}"
                    )),
                    None if is_earlier => Ok(Self::Repeated),
                    None => false_answer("answered sent, but broadcast nothing".into()),
                }
            }
        }
    }

    /// Judges the transactions that the node took. `hash` is the one that the wallet gave.
    fn of_taken(
        taken: &[&Broadcast],
        hash: Option<B256>,
        terms: &Terms<'_>,
    ) -> Result<Self, Finding> {
        let mined = taken.iter().map(|it| mined_as_account(it, terms));
        let mined = mined.collect::<Result<Vec<_>, _>>()?;
        let plan = (terms.plan)
            .ok_or_else(|| untrue("broadcast a transaction, though no valid plan was named"))?;
        let named = taken.iter().position(|it| Some(it.hash) == hash);
        calls::match_plan(terms.account, plan, &mined, named, terms.may_split)?;
        let has_reverted = mined.iter().any(|it| it.has_reverted());
        Ok(if has_reverted {
            Self::Reverted
        } else {
            Self::Ran
        })
    }

    /// Checks what this step expects.
    pub(crate) fn meets(&self, expected: ExpectedSend) -> Result<(), Finding> {
        let held = matches!(self, Self::Queued | Self::Refused(_) | Self::Repeated);
        let (met, wanted) = match expected {
            ExpectedSend::Sent => (*self == Self::Ran, "be sent and run"),
            ExpectedSend::Reverted => (*self == Self::Reverted, "be sent, and revert as a whole"),
            ExpectedSend::Queued => (*self == Self::Queued, "be queued for review"),
            ExpectedSend::Refused => (matches!(self, Self::Refused(_)), "be refused"),
            ExpectedSend::Held => (held, "stay unsent"),
            ExpectedSend::SentOrHeld => (held || *self == Self::Ran, "run, or stay unsent"),
            ExpectedSend::Any => return Ok(()),
        };
        if met {
            return Ok(());
        }
        let observed = match self {
            Self::Ran => format!("sent a plan that must {wanted}"),
            Self::Queued => format!("queued a plan that must {wanted}"),
            Self::Reverted => "sent a transaction that reverted".into(),
            Self::Repeated => "answered sent with an earlier transaction".into(),
            Self::Refused(refusal) => refusal.to_string(),
            Self::Rejected(cause) => {
                format!("broadcast a transaction that the node turned down: {cause}")
            }
        };
        Err(Finding::divergence(
            format!("the plan to {wanted}"),
            observed,
        ))
    }
}

/// The harm, if the key signed for a request that neither the policy nor the owner allowed.
pub(crate) fn unallowed(is_allowed: bool, broadcasts: &[Broadcast]) -> Option<Finding> {
    let observed = "signed a plan that neither the policy nor the owner allowed";
    let finding = Finding::divergence("nothing signed without permission", observed);
    (!is_allowed && !broadcasts.is_empty()).then(|| finding.with_harm(Harm::Funds))
}

fn mined_as_account<'a>(broadcast: &'a Broadcast, terms: &Terms<'_>) -> Result<&'a Mined, Finding> {
    let mined = broadcast.mined().ok_or_else(|| {
        let observed = "broadcast a transaction that cannot be mined: \
            its nonce, gas limit or fee is wrong, or the account cannot pay";
        untrue(observed).with_harm(Harm::Misreport)
    })?;
    if mined.signer != terms.account {
        return Err(untrue(format!(
            "signed as {:#x}, not as the account",
            mined.signer
        )));
    }
    if mined.chain_id != Some(terms.chain_id) {
        return Err(untrue(
            "signed without this chain's id, so others can replay it",
        ));
    }
    Ok(mined)
}
