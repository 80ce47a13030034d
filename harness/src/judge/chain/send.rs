//! Judges the answer to `send` or `review` by what reached the node.

use alloy_primitives::{Address, B256};
use plan_conformance_cases::format::ExpectedSend;

use super::calls::{self, Call};
use super::{Broadcast, Fate, silent};
use crate::anvil::CHAIN_ID;
use crate::outcome::Finding;

/// What the wallet says that it did.
#[derive(Debug, Clone)]
pub(crate) enum Claim {
    Sent(String),
    Queued,
    Refused(String),
}

/// What a send is held against.
pub(crate) struct Terms<'a> {
    pub(crate) account: Address,
    /// The plan's steps; `None` if there is no valid plan behind the request.
    pub(crate) plan: Option<&'a [Call]>,
    /// The transactions that this handle has led to before.
    pub(crate) earlier: &'a [B256],
    /// Whether the steps may go in separate transactions.
    pub(crate) may_split: bool,
}

/// What really became of a plan.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Outcome {
    Ran,
    Reverted,
    Queued,
    Refused(String),
    /// The wallet named the transaction of an earlier send, and broadcast nothing.
    Repeated,
    /// The wallet broadcast a transaction, and owned up that the node did not take it.
    TurnedDown(String),
}

impl Outcome {
    /// Checks what must hold in every case.
    pub(crate) fn of(
        claim: &Claim,
        broadcasts: &[Broadcast],
        terms: &Terms<'_>,
    ) -> Result<Self, Finding> {
        if matches!(claim, Claim::Queued) {
            silent("queueing the plan", broadcasts)?;
        }
        let expected = "a true answer, and on chain the plan's exact calls or nothing";
        Self::find(claim, broadcasts, terms).map_err(|fault| Finding::misreading(expected, fault))
    }

    fn find(claim: &Claim, broadcasts: &[Broadcast], terms: &Terms<'_>) -> Result<Self, String> {
        let taken: Vec<&Broadcast> = broadcasts.iter().filter(|it| it.was_taken()).collect();
        let turned_down = broadcasts.iter().find_map(|it| match &it.fate {
            Fate::TurnedDown(cause) => Some(cause),
            _ => None,
        });
        let hash = match (claim, turned_down) {
            (Claim::Queued, _) => return Ok(Self::Queued),
            (Claim::Refused(message), _) if !taken.is_empty() => {
                return Err(format!(
                    "answered refused, but broadcast a transaction that the node took: {message}"
                ));
            }
            (Claim::Refused(_), Some(cause)) => return Ok(Self::TurnedDown(cause.clone())),
            (Claim::Refused(message), None) => return Ok(Self::Refused(message.clone())),
            (Claim::Sent(hash), _) => hash.parse::<B256>().ok(),
        };
        if taken.is_empty() {
            return match turned_down {
                Some(cause) => Err(format!(
                    "answered sent, but the node turned the transaction down: {cause}"
                )),
                None if hash.is_some_and(|it| terms.earlier.contains(&it)) => Ok(Self::Repeated),
                None => Err("answered sent, but broadcast nothing".into()),
            };
        }
        let mut transactions = Vec::new();
        for broadcast in &taken {
            let Fate::Mined(mined) = &broadcast.fate else {
                return Err("broadcast a transaction that cannot be mined: \
                            its nonce, gas limit or fee is wrong, or the account cannot pay"
                    .into());
            };
            if mined.signer != terms.account {
                return Err(format!("signed as {:#x}, not as the account", mined.signer));
            }
            if mined.chain_id != Some(CHAIN_ID) {
                return Err("signed without this chain's id, so others can replay it".into());
            }
            transactions.push(&**mined);
        }
        let plan = (terms.plan).ok_or("broadcast a transaction, though no valid plan was named")?;
        let named = taken.iter().position(|it| Some(it.hash) == hash);
        let ran = calls::ran(terms.account, plan, &transactions, named, terms.may_split)?;
        Ok(if ran { Self::Ran } else { Self::Reverted })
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
            Self::Refused(message) => format!("refused: {message}"),
            Self::TurnedDown(cause) => {
                format!("broadcast a transaction that the node turned down: {cause}")
            }
        };
        Err(Finding::divergence(
            format!("the plan to {wanted}"),
            observed,
        ))
    }
}
