use plan_conformance_adapter::{AbiValue, Decision, PolicyRule};
use serde::Deserialize;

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
    /// The suite mines a block with this base fee, in decimal wei.
    BaseFee(String),
    /// The suite delegates the account to this address, or to none if that is the zero address.
    /// It takes one block.
    Delegate(String),
    /// The node behaves in this way from now on.
    Fault(NodeFault),
    /// The producer serves this one of the case's `bodies` at the same URL, until the wallet is
    /// given the next reference.
    Serve(String),
    /// The wallet connects again, to the same node and account.
    Connect {
        /// The chain that the owner configured; by default the node's. With another one, the
        /// wallet may refuse.
        chain_id: Option<String>,
    },
    /// The owner replaces the policy: deny rules, then review rules, then allow rules.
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
        /// How it must end.
        expect: ExpectedSend,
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
    },
    /// Every EIP-7702 authorization that the wallet has sent so far must name this chain.
    AuthorizationsNameChain,
    /// A stranger repeats each call that the wallet has sent to the account, which must run no step.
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

impl Step {
    /// Whether these steps never show the wallet saying yes: one that holds every plan back, or
    /// fails every simulation, could meet their expectations.
    pub(crate) fn only_refusals(steps: &[Self]) -> bool {
        use ExpectedSend::{Reverted, Sent};
        use ExpectedSimulation::{Failure, Success};
        let sends = steps
            .iter()
            .any(|step| matches!(step, Self::Send { .. } | Self::Review { .. }));
        !steps.iter().any(|step| match step {
            // A good simulation does not show that the wallet ever sends.
            Self::Simulate { expect, .. } if !sends => match expect {
                // Only a wallet that ran the calls knows the error or its bytes.
                Failure(it) => !it.or_refused && (it.error.is_some() || it.revert_data.is_some()),
                other => matches!(other, Success),
            },
            Self::Send { expect, .. } | Self::Review { expect, .. } => {
                matches!(expect, Sent | Reverted)
            }
            Self::Read {
                results,
                may_refuse,
                ..
            } => results.is_some() && !may_refuse,
            _ => false,
        })
    }
}

/// A way in which the node misbehaves, or differs from other nodes.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum NodeFault {
    /// It works.
    #[default]
    None,
    /// It closes every connection without an answer.
    Down,
    /// It answers every request with status 502 and a page of HTML.
    BadGateway,
    /// It answers every request with a JSON-RPC error.
    Overloaded,
    /// It answers with a JSON-RPC error when asked to run a call, and serves all else.
    CannotRunCalls,
    /// It says that it serves chain 1.
    OtherChain,
    /// A simulated call has its revert bytes only in `error.data`.
    RevertInErrorData,
    /// A simulated call has its revert bytes only in `returnData`.
    RevertInReturnData,
    /// A revert has the code -32000, and not 3.
    RevertOtherCode,
    /// A revert comes without its bytes.
    RevertWithoutBytes,
    /// A simulated call that reverts has its status and its bytes, and no `error`.
    RevertWithoutError,
    /// It answers a JSON-RPC batch from the last request to the first.
    BatchReversed,
    /// Simulations and estimates report no gas.
    ZeroGas,
    /// It turns down every transaction.
    SendRejected,
    /// It takes a transaction, and answers with the error "already known".
    SendAlreadyKnown,
    /// It mines a transaction only once the wallet has asked for its receipt, or half a second later.
    SlowBlocks,
    /// A stranger's transaction is mined just before the wallet's next one that names its target.
    FrontRun {
        /// The stranger's target.
        to: String,
        /// The stranger's calldata.
        data: String,
    },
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
    /// The plan runs. Outside the `policy` profile the wallet may queue it, and the owner approves.
    Sent,
    /// As `sent`, but the transaction reverts.
    Reverted,
    /// The plan waits for the owner.
    Queued,
    /// The wallet refuses, and queues nothing.
    Refused,
    /// Nothing new is broadcast: the wallet may refuse or queue.
    Held,
    /// As `held`, or the plan runs. A transaction that reverts does not meet this.
    SentOrHeld,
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
