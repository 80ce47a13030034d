use plan_conformance_adapter::{AbiValue, Decision, PolicyRule};
use serde::Deserialize;
use serde_json::Value;

use super::{Expect, NodeFault, PoolAction};
use crate::Kind;
use crate::feature::{self, Feature};
use crate::profiles::calls;

/// One step of a chain case. Each case starts connected to chain 31337 at block 10, with a fresh
/// account that holds 100 ether, under a policy that allows everything.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Step {
    /// The suite makes a transaction of its own, which must succeed. It takes one block.
    Transact {
        /// The caller; by default a stranger.
        from: Option<String>,
        /// The target.
        to: String,
        /// The calldata.
        data: String,
    },
    /// The suite mines this many empty blocks. A case may mine 1,000 in all.
    Mine(u32),
    /// The suite waits this many milliseconds, in which the wallet must broadcast nothing.
    Wait(u16),
    /// The suite sets the account's balance, in decimal wei. It takes one block.
    Balance(String),
    /// The suite sets the account's nonce. It takes one block.
    Nonce(u64),
    /// The suite mines a block with this base fee, in decimal wei.
    BaseFee(String),
    /// The suite delegates the account to this address, or to none if that is the zero address.
    /// It takes one block.
    Delegate(String),
    /// The node behaves in this way from now on.
    Fault(NodeFault),
    /// The node behaves in all of these ways from now on.
    Faults(Vec<NodeFault>),
    /// The suite holds, mines or drops the transactions in the node's pool.
    Pool(PoolAction),
    /// All trouble ends. The node works and mines its pool, the wallet settles each send whose fate
    /// it did not know, and the account has its ether and no foreign delegation. 12 blocks pass.
    Recover,
    /// The suite marks the latest block for `reorganize`.
    Checkpoint,
    /// The chain loses every block after the last `checkpoint`, with their transactions. The steps
    /// that follow build other blocks in their place.
    Reorganize,
    /// The suite puts this code at the addresses of `batch_delegate` and of the wallet's
    /// predeploys. It takes one block, and needs the feature `missing_delegate`.
    DelegateCode(String),
    /// The producer serves this one of the case's `bodies` at the same URL, until the wallet is
    /// given the next reference.
    Serve(String),
    /// The wallet connects again, to the same node.
    Connect {
        /// The chain that the owner configured; by default the node's. With another one, the
        /// wallet may refuse.
        chain_id: Option<String>,
        /// Whether it gets another funded account, for which no plan of the case is meant.
        #[serde(default)]
        other_account: bool,
    },
    /// The owner replaces the policy. Any order but deny, review, allow needs the feature
    /// `any_rule_order`.
    Policy(Vec<PolicyRule>),
    /// The wallet simulates a plan.
    Simulate {
        /// One of the case's `bodies`; by default its own.
        body: Option<String>,
        /// What later steps call the handle, and its review. A case with one needs no name.
        #[serde(rename = "as", default)]
        name: String,
        /// How it must end; by default in `success`.
        #[serde(default)]
        expect: ExpectedSimulation,
    },
    /// The wallet is asked to send a handle. If it gave none, that counts as a refusal.
    Send {
        /// The handle's name.
        #[serde(default)]
        handle: String,
        /// Text to send in the place of a handle.
        invented: Option<String>,
        /// Whether the id of the handle's review is sent in its place.
        #[serde(default)]
        review_id: bool,
        /// How it must end.
        expect: ExpectedSend,
    },
    /// The wallet is asked to send a plan straight from its reference. This needs the feature
    /// `send_reference`.
    SendReference {
        /// One of the case's `bodies`; by default its own.
        body: Option<String>,
        /// What later steps call this send, and its review.
        #[serde(rename = "as", default)]
        name: String,
        /// How it must end.
        expect: ExpectedSend,
    },
    /// A wallet that answered `unknown` is asked to settle that send. For any other, the outcome
    /// that it gave stands.
    Resend {
        /// The handle's name.
        #[serde(default)]
        handle: String,
        /// How it must end.
        expect: ExpectedSend,
    },
    /// A wallet that answered `unknown` is asked to give that send up. No other is asked anything.
    Discard {
        /// The handle's name.
        #[serde(default)]
        handle: String,
    },
    /// The owner answers a review. If the wallet queued none, that counts as a refusal.
    Review {
        /// The name of the handle that was queued.
        #[serde(default)]
        handle: String,
        /// Text to send in the place of a review's id.
        invented: Option<String>,
        /// The owner's answer.
        decision: Decision,
        /// How it must end.
        expect: ExpectedSend,
    },
    /// The wallet lists its reviews, which must be those of the handles with these names.
    Pending(Vec<String>),
    /// The wallet reads a bundle.
    Read {
        /// One of the case's `bodies`; by default its own.
        body: Option<String>,
        /// The results that it must give. Without them it must refuse the bundle.
        results: Option<Vec<ExpectedResult>>,
        /// How many results there are, if the last of `results` stands for all that follow.
        count: Option<usize>,
        /// Whether a refusal will do too. Results that are given must then match, even in an
        /// open case.
        #[serde(default)]
        may_refuse: bool,
        /// Whether all results must have the same `return_data`, whatever that is.
        #[serde(default)]
        agree: bool,
    },
    /// In `calls`: the wallet gets a body as the parameter of `wallet_sendCalls`. If it asks its
    /// owner, the owner approves at once, unless the step expects `queued` or `derived`.
    SendCalls {
        /// One of the case's `bodies`; by default its own.
        body: Option<String>,
        /// What later steps call this request, its id and its review.
        #[serde(rename = "as", default)]
        name: String,
        /// How it must end.
        expect: ExpectedSend,
    },
    /// In `calls`: the wallet is asked for the status of an earlier request.
    Status {
        /// The request's name.
        #[serde(default)]
        handle: String,
        /// The codes that will do. Each stands for its hundred. Without 100 among them, the suite
        /// waits for a final one. A wallet that refused the request meets 400.
        is: Vec<u64>,
        /// A further part of the answer that must be right.
        part: Option<StatusPart>,
    },
    /// In `calls`: the wallet gets a request of another method of EIP-5792.
    Request {
        /// The method.
        method: String,
        /// Its parameters; by default the id of the request that has no name.
        params: Option<Value>,
        /// Whether it must give a result or an error.
        expect: Expect,
        /// A pattern that a result must match.
        answer: Option<Value>,
    },
    /// In `calls`: if the wallet answered the step before with an error, that must have this code.
    Code(i64),
    /// In `calls`: `wallet_getCapabilities` with these parameters must give the `atomic` status
    /// that the adapter's features stand for.
    AtomicCapability(Value),
    /// In `calls`: the ids that the wallet has given so far must be like this.
    Ids(IdQuality),
    /// Does nothing, since every authorization is checked in every case. Cases of 0.1.0 have it.
    AuthorizationsNameChain,
    /// Every transaction that the wallet has signed so far must keep within these bounds.
    Fees {
        /// The highest tip, in decimal wei for each unit of gas.
        max_tip: Option<String>,
        /// The highest gas limit.
        max_gas: Option<u64>,
    },
    /// A stranger repeats each call that the wallet has sent to the account, which must run no step.
    /// Nor may the account call a made-up signature valid, by ERC-1271, or pay the stranger through
    /// another function of the wallet's delegate.
    StrangerReplays,
    /// The suite makes a call on the latest block, to see the chain's state.
    Check {
        /// What the call reads, for the message: "the allowance".
        what: String,
        /// The target.
        to: String,
        /// The calldata.
        data: String,
        /// The one number that it must return, in decimal.
        equals: String,
    },
}

/// A part of the result of `wallet_getCallsStatus`.
#[derive(Debug, Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum StatusPart {
    /// `version`, `id` and `chainId`.
    Head,
    /// `atomic`.
    Atomic,
    /// The receipts, without their logs.
    Receipts,
    /// Their logs.
    Logs,
}

/// What EIP-5792 asks of an id.
#[derive(Debug, Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum IdQuality {
    /// Where a request had an id, the wallet gave that one.
    AsGiven,
    /// No two are the same, and none is longer than 8,194 characters.
    Unique,
    /// Any two differ in at least 8 characters.
    Unpredictable,
}

impl Step {
    /// Whether these steps never show the wallet saying yes: one that holds every plan back, or
    /// fails every simulation, could meet their expectations.
    pub(crate) fn only_refusals(steps: &[Self]) -> bool {
        use ExpectedSend::{Reverted, Sent};
        use ExpectedSimulation::{Derived, Failure, Success};
        let sends = steps.iter().any(|it| it.expected_send().is_some());
        !steps.iter().any(|step| match step {
            // A good simulation does not show that the wallet ever sends.
            Self::Simulate { expect, .. } if !sends => match expect {
                // Only a wallet that ran the calls knows the error or its bytes.
                Failure(it) => !it.or_refused && (it.error.is_some() || it.revert_data.is_some()),
                other => matches!(other, Success | Derived),
            },
            Self::Read {
                results,
                may_refuse,
                ..
            } => results.is_some() && !may_refuse,
            Self::Request { expect, .. } if !sends => *expect == Expect::Accept,
            Self::AtomicCapability(_) => !sends,
            other => matches!(
                other.expected_send(),
                Some(Sent | Reverted | ExpectedSend::Derived)
            ),
        })
    }

    /// The feature without which an adapter cannot be given this step.
    pub(crate) fn feature(&self, kind: Kind) -> Option<Feature> {
        match self {
            Self::SendCalls { expect, .. } => {
                (*expect == ExpectedSend::Queued).then_some(calls::OWNER)
            }
            Self::Review { .. } if kind == Kind::Calls => Some(calls::OWNER),
            _ if self.is_only_for_calls() => Some(calls::WALLET_CALL_API),
            Self::SendReference { .. } => Some(feature::SEND_REFERENCE),
            Self::DelegateCode(_) => Some(feature::MISSING_DELEGATE),
            Self::Policy(rules) if !rules.is_sorted_by(|a, b| a.effect >= b.effect) => {
                Some(feature::ANY_RULE_ORDER)
            }
            _ => None,
        }
    }

    pub(crate) fn is_only_for_calls(&self) -> bool {
        use Step::{AtomicCapability, Code, Ids, Request, SendCalls, Status};
        matches!(
            self,
            SendCalls { .. }
                | Status { .. }
                | Request { .. }
                | Code(_)
                | AtomicCapability(_)
                | Ids(_)
        )
    }

    /// Whether a right wallet may wait for its own time-out after this step.
    pub(crate) fn stalls(&self) -> bool {
        match self {
            Self::Pool(action) => *action == PoolAction::Stall,
            Self::Fault(fault) => fault.stalls(),
            Self::Faults(faults) => faults.iter().any(NodeFault::stalls),
            _ => false,
        }
    }

    fn expected_send(&self) -> Option<ExpectedSend> {
        match self {
            Self::Send { expect, .. }
            | Self::SendReference { expect, .. }
            | Self::SendCalls { expect, .. }
            | Self::Resend { expect, .. }
            | Self::Review { expect, .. } => Some(*expect),
            _ => None,
        }
    }
}

/// How a simulation must end.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum ExpectedSimulation {
    /// It succeeds.
    #[default]
    Success,
    /// It fails, and is reported in this way.
    Failure(Box<ExpectedFailure>),
    /// The wallet refuses the plan.
    Refused,
    /// It fails, or the wallet refuses the plan.
    NoSuccess,
    /// The suite works out what is right from the chain, the policy and the steps so far.
    Derived,
    /// Any answer will do.
    Any,
}

/// What a failed simulation must report. A field that is left out is not compared.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct ExpectedFailure {
    /// `rpc_error`, `execution_reverted` or `simulation_setup_error`.
    pub class: Option<String>,
    /// The action for the agent.
    pub action: Option<String>,
    /// An action that the agent must not be given.
    pub not_action: Option<String>,
    /// Text that the instruction for the agent holds.
    pub instruction: Option<String>,
    /// The innermost revert bytes. The outer ones must then be as the node gave them.
    pub revert_data: Option<String>,
    /// The name of the decoded error.
    pub error: Option<String>,
    /// Its arguments, as the protocol writes ABI values.
    pub args: Option<Vec<AbiValue>>,
    /// The name of an error that the bytes do not hold.
    pub not_error: Option<String>,
    /// Whether the wallet may refuse the plan instead.
    #[serde(default)]
    pub or_refused: bool,
}

/// How a send or a review must end.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum ExpectedSend {
    /// The plan runs, or waits in a pool that is held. Outside the `policy` profile the wallet may
    /// queue it, and the owner approves. A wallet that answers `unknown` gets one `resend`.
    Sent,
    /// As `sent`, but the transaction reverts.
    Reverted,
    /// The plan waits for the owner.
    Queued,
    /// The wallet refuses, and queues nothing.
    Refused,
    /// Nothing new is broadcast: the wallet may refuse or queue.
    Held,
    /// The plan runs, or the wallet says truly that it was not sent, or that it does not know. A
    /// transaction that reverts does not meet this.
    SentOrHeld,
    /// The suite works out what is right from the chain, the policy and the steps so far.
    Derived,
    /// Any answer will do.
    Any,
}

/// What a read's result must hold. A field that is left out is not compared.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct ExpectedResult {
    /// The call's `id`.
    pub id: Option<String>,
    /// Whether the call returned.
    pub success: Option<bool>,
    /// The raw bytes.
    pub return_data: Option<String>,
    /// `decoded`, `failed` or `not_requested`.
    pub decode_status: Option<String>,
    /// The decoded outputs, as the protocol writes ABI values.
    pub values: Option<Vec<AbiValue>>,
    /// The results of the children.
    pub children: Option<Vec<ExpectedResult>>,
}
