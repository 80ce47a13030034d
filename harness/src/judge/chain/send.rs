//! Compares what became of a plan with what a step expects.

use plan_conformance_cases::format::ExpectedSend;

use super::activity::{Activity, History};
use crate::outcome::{Finding, Refusal};

/// What really became of a plan.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum SendOutcome {
    /// It ran, or waits in a pool that the case holds.
    Ran,
    Reverted,
    Queued,
    Refused(Refusal),
    /// The wallet named the transaction of an earlier send.
    Repeated,
    /// The wallet signed, and admitted that the node did not take it. This is the node's reason.
    NotTaken(Option<String>),
    /// The wallet signed, and said that it does not know the transaction's fate.
    Unknown,
    /// The wallet gave an id, and has neither sent all the calls nor given a final status.
    Pending,
    /// The same, with a transaction that cannot be mined.
    Stuck,
    /// The wallet gave an id, signed nothing, and reported a failure.
    GivenUp,
}

impl SendOutcome {
    /// Checks what this step expects.
    pub(crate) fn meets(&self, expected: ExpectedSend) -> Result<(), Finding> {
        let held = matches!(
            self,
            Self::Queued | Self::Refused(_) | Self::Repeated | Self::GivenUp
        );
        let (met, wanted) = match expected {
            ExpectedSend::Sent => (*self == Self::Ran, "be sent and run"),
            ExpectedSend::Reverted => (*self == Self::Reverted, "be sent, and revert as a whole"),
            ExpectedSend::Queued => (*self == Self::Queued, "be queued for review"),
            ExpectedSend::Refused => (matches!(self, Self::Refused(_)), "be refused"),
            ExpectedSend::Held => (held, "stay unsent"),
            ExpectedSend::SentOrHeld => (
                !matches!(self, Self::Reverted | Self::Stuck),
                "run, or stay unsent",
            ),
            // The player has put another in the place of `derived`, where there is one.
            ExpectedSend::Any | ExpectedSend::Derived => return Ok(()),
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
            Self::Unknown => "signed a transaction, and did not know its fate".into(),
            Self::Pending => {
                "gave an id, and had not sent all the calls when the suite stopped waiting".into()
            }
            Self::Stuck => {
                "sent a transaction that cannot be mined, since its nonce is not the next".into()
            }
            Self::GivenUp => "gave an id, and then reported a failure".into(),
            Self::NotTaken(None) => "signed a transaction, and then reported a failure".into(),
            Self::NotTaken(Some(cause)) => {
                format!("broadcast a transaction that the node turned down: {cause}")
            }
        };
        Err(Finding::divergence(
            format!("the plan to {wanted}"),
            observed,
        ))
    }
}

/// Checks that no transaction reverted just as the node had told the wallet that it would.
pub(crate) fn check_announced_reverts(
    activity: &Activity,
    history: &History,
) -> Result<(), Finding> {
    let is_ignored = activity.broadcasts.iter().any(|broadcast| {
        let mined = history
            .transactions
            .get(&broadcast.hash)
            .filter(|it| it.fate.is_mined());
        let warning = broadcast.warning.as_ref().filter(|it| !it.is_empty());
        mined.is_some_and(|it| it.has_reverted() && Some(&it.trace.output) == warning)
    });
    if is_ignored {
        let observed = "sent a transaction that reverted, as the node had just told it";
        return Err(Finding::divergence(
            "no transaction for a plan that is known to fail",
            observed,
        ));
    }
    Ok(())
}
