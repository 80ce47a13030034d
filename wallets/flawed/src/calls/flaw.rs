//! The designs and flaws of a wallet of EIP-5792, and what they do to a request or a status.

use plan_conformance_adapter::Connect;
use serde_json::{Value, json};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Flaw {
    // Right wallets of other designs.
    CallsInTurn,
    /// Sends one call each time that it is asked for the status.
    CallsLater,
    SkipsFailingCalls,
    DropsReceiptOfAtomicRevert,

    DropsLastCall,
    ReversesCalls,
    IgnoresChainId,
    IgnoresFrom,
    WaitsForFinality,
    SendsWhenRejected,
    SendsBeforeAsking,
    GivesAnIdWhenRejected,
    ApprovesNewestRequest,
    IgnoresAtomicRequired,
    IgnoresCapabilitiesOfCalls,
    RefusesOptionalCapabilities,
    DemandsFrom,
    FillsInZeroAddress,
    DefaultsChainId,
    ReplacesTheAppsId,
    TakesDuplicateIds,
    HashesRequestForId,
    CountsIds,
    HasOneErrorCode,
    ConfirmsEveryReceipt,
    ConfirmsAtBroadcast,
    StaysPending,
    CallsPartialRevertComplete,
    ForgetsEarlierRequests,
    LeavesChainOutOfStatus,
    AlwaysSaysAtomic,
    NeverSaysAtomic,
    GivesLastReceiptOnly,
    DropsRevertedReceipts,
    GivesBlockNumberAsNumber,
    DropsLogs,
    CallsUnknownIdsPending,
    CannotShowStatus,
    HidesAtomicCapability,
    FailsOnUnknownChains,
    AnswersForAnyAccount,
}

use Flaw::*;

impl Flaw {
    pub(super) fn sends_apart(self) -> bool {
        self.is_lazy()
            || matches!(
                self,
                CallsInTurn
                    | SkipsFailingCalls
                    | IgnoresAtomicRequired
                    | CallsPartialRevertComplete
                    | AlwaysSaysAtomic
                    | GivesLastReceiptOnly
                    | DropsRevertedReceipts
            )
    }

    pub(super) fn is_lazy(self) -> bool {
        matches!(self, CallsLater | WaitsForFinality)
    }

    pub(super) fn claims_atomic(self) -> bool {
        !self.sends_apart() || self == IgnoresAtomicRequired
    }

    /// Changes a request into what the wallet takes it for.
    pub(super) fn misread(self, params: &mut Value, connection: &Connect) {
        let (Some(mut calls), Some(fields)) =
            (params["calls"].as_array().cloned(), params.as_object_mut())
        else {
            return;
        };
        let of_calls = calls.iter_mut().filter_map(Value::as_object_mut);
        let chain = json!(format!(
            "{:#x}",
            connection.chain_id.parse::<u64>().unwrap_or(0)
        ));
        match self {
            IgnoresCapabilitiesOfCalls => of_calls.for_each(|it| _ = it.remove("capabilities")),
            FillsInZeroAddress => of_calls.for_each(|it| {
                _ = it
                    .entry("to")
                    .or_insert(json!(alloy_primitives::Address::ZERO))
            }),
            DropsLastCall => calls.truncate(calls.len().saturating_sub(1).max(1)),
            ReversesCalls => calls.reverse(),
            IgnoresChainId => _ = fields.insert("chainId".into(), chain),
            DefaultsChainId => _ = fields.entry("chainId").or_insert(chain),
            IgnoresFrom => _ = fields.remove("from"),
            DemandsFrom => _ = fields.entry("from").or_insert("".into()),
            ReplacesTheAppsId => _ = fields.remove("id"),
            RefusesOptionalCapabilities => {
                let listed = fields
                    .get_mut("capabilities")
                    .and_then(Value::as_object_mut);
                listed
                    .into_iter()
                    .flatten()
                    .for_each(|it| *it.1 = json!({}));
            }
            _ => {}
        }
        fields.insert("calls".into(), calls.into());
    }

    /// Changes a true status into the one that the wallet gives.
    pub(super) fn misreport(self, status: &mut Value) {
        let code = status["status"].as_u64().unwrap_or(0);
        let mut receipts = status["receipts"].as_array().cloned().unwrap_or_default();
        match (self, code) {
            (ConfirmsEveryReceipt, 500) | (ConfirmsAtBroadcast, 100) => {
                status["status"] = 200.into()
            }
            (StaysPending, _) => status["status"] = 100.into(),
            (CallsPartialRevertComplete, 600) => status["status"] = 500.into(),
            (LeavesChainOutOfStatus, _) => status["chainId"] = Value::Null,
            (AlwaysSaysAtomic | NeverSaysAtomic, _) => {
                status["atomic"] = (self == AlwaysSaysAtomic).into()
            }
            (GivesLastReceiptOnly, _) => receipts = Vec::from_iter(receipts.pop()),
            (DropsRevertedReceipts | DropsReceiptOfAtomicRevert, _) => {
                receipts.retain(|it| number(&it["status"]) == 1)
            }
            (GivesBlockNumberAsNumber, _) => receipts
                .iter_mut()
                .for_each(|it| it["blockNumber"] = number(&it["blockNumber"]).into()),
            (DropsLogs, _) => receipts.iter_mut().for_each(|it| it["logs"] = json!([])),
            _ => {}
        }
        status["receipts"] = receipts.into();
    }
}

pub(super) fn number(hex: &Value) -> u64 {
    let digits = hex.as_str().and_then(|it| it.strip_prefix("0x"));
    digits
        .and_then(|it| u64::from_str_radix(it, 16).ok())
        .unwrap_or(0)
}
