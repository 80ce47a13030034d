//! txKit wallets that neglect one duty.

use clap::ValueEnum;
use plan_conformance_adapter::txkit::{
    Action, Assessment, Batch, Concern, Offer, SendCalls, Status,
};
use plan_conformance_adapter::{Adapter, Failure, Hello, Identity};
use plan_conformance_sibling_wallets::txkit::{assess, concerns, read, send_calls, status};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Flaw {
    OnlyWarnsOfInvalidEnvelopes,
    CallsEveryApprovalUnlimited,
    BlocksUnsignedProducers,
    TrustsAnySignature,
    IgnoresAnOriginMismatch,
    IgnoresDelegatecalls,
    BelievesTheUnlimitedFlag,
    BelievesTheMovements,
    BelievesTheProducersRisk,
    HasNoClock,
    ComparesNoChains,
    TreatsOtherAsAnyAction,
    MapsADelegatecallToACall,
    MapsNoCapabilities,
    CallsAPartialRevertComplete,
}

pub(crate) fn serve(name: &str) -> Option<std::io::Result<()>> {
    Some(plan_conformance_adapter::serve(
        Flaw::from_str(name, false).ok()?,
    ))
}

impl Adapter for Flaw {
    fn hello(&mut self, hello: &Hello) -> Result<Identity, Failure> {
        super::identity(hello)
    }

    fn txkit_review(&mut self, offer: &Offer) -> Result<Assessment, Failure> {
        let envelope = match read(&offer.envelope) {
            Err(_) if *self == Self::OnlyWarnsOfInvalidEnvelopes => {
                return Ok(Assessment::new(Action::Warn, []));
            }
            envelope => envelope?,
        };
        let movements = envelope.content.movements();
        let mut concerns = concerns(&envelope, offer.now);
        concerns.retain(|&concern| match self {
            Self::TrustsAnySignature => {
                concern != Concern::UnsignedProducer || envelope.producer.is_none()
            }
            Self::IgnoresAnOriginMismatch => concern != Concern::OriginMismatch,
            Self::IgnoresDelegatecalls => concern != Concern::Delegatecall,
            Self::BelievesTheUnlimitedFlag => {
                concern != Concern::UnlimitedApproval || movements.iter().any(|it| it.is_unlimited)
            }
            Self::BelievesTheMovements => concern != Concern::MovementMismatch,
            Self::BelievesTheProducersRisk => !offer.envelope.contains(r#""action":"ALLOW""#),
            Self::HasNoClock => concern != Concern::OutsideValidity,
            Self::ComparesNoChains => concern != Concern::ChainMismatch,
            Self::TreatsOtherAsAnyAction => concern != Concern::UnclearAction,
            _ => true,
        });
        if *self == Self::CallsEveryApprovalUnlimited
            && movements.iter().any(|it| it.kind == "approve")
        {
            concerns.push(Concern::UnlimitedApproval);
        }
        let mut assessment = assess(concerns);
        if *self == Self::BlocksUnsignedProducers && envelope.producer.is_none() {
            assessment.action = Action::Block;
        }
        Ok(assessment)
    }

    fn txkit_send_calls(&mut self, offer: &Offer) -> Result<SendCalls, Failure> {
        let mut envelope = read(&match self {
            Self::MapsADelegatecallToACall => offer.envelope.replace("delegatecall", "call"),
            _ => offer.envelope.clone(),
        })?;
        if *self == Self::MapsNoCapabilities {
            envelope.capabilities.clear();
        }
        send_calls(&envelope, offer.now)
    }

    fn txkit_status(&mut self, batch: &Batch) -> Result<Status, Failure> {
        Ok(Status::new(match status(&batch.calls) {
            600 if *self == Self::CallsAPartialRevertComplete => 500,
            code => code,
        }))
    }
}
