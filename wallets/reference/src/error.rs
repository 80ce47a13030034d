//! Why the wallet refuses a request.

use alloy_primitives::{Address, B256};
use plan_conformance_contract::{Quantity, Rule, Violations};

use crate::fetch::FetchError;
use crate::{Fault, NodeError};

/// Why the wallet did not do what it was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The reference or its body breaks the contract.
    #[error(transparent)]
    Invalid(#[from] Violations),
    /// A fetched body breaks these rules. ERC-8410 forbids quoting it, as its violations would.
    #[error("the body breaks {}", Vec::from_iter(.0.iter().map(|it| it.id())).join(", "))]
    InvalidResponse(Vec<Rule>),
    /// The body could not be fetched, or is not the one that the reference names.
    #[error(transparent)]
    Fetch(#[from] FetchError),
    /// The artifact is for another chain.
    #[error("this is for chain {0}, but the wallet is on chain {1}; prepare it again")]
    OtherChain(Quantity, u64),
    /// The plan is for another account.
    #[error("the plan is for the sender {0}, but the account is {1}; prepare it again")]
    OtherSender(Address, Address),
    /// A step hands calldata to the account itself.
    #[error("a step calls the account itself with calldata, which could hide further calls")]
    CallsItself,
    /// The calls work only with far more gas than they use.
    #[error("the calls fail within the gas limit of {0}")]
    NeedsMoreGas(u64),
    /// The node failed, or cannot be trusted with this chain.
    #[error(transparent)]
    Chain(#[from] Fault),
    /// The node did not take the transaction.
    #[error("the node did not take the transaction: {0}")]
    NotTaken(NodeError),
    /// The broadcast failed, and the node cannot say whether it has the transaction.
    #[error("the transaction {0} may have been sent; look it up before sending again: {1}")]
    MaybeSent(B256, NodeError),
    /// An earlier transaction may still run, and would compete with a new one for its nonce.
    #[error("the fate of the transaction {0} is unknown; resend or discard it first")]
    Unsettled(B256),
    /// The wallet holds no transaction of unknown fate with this hash.
    #[error("no such transaction is waiting to be resent or discarded")]
    UnknownTransaction,
    /// The transaction cannot be discarded.
    #[error("the node has the transaction {0}")]
    AtNode(B256),
    /// A bundle's calls return more than the wallet holds.
    #[error("the calls return more than {} MiB in all", crate::read::MAX_RETURN_BYTES >> 20)]
    ReturnTooLarge,
    /// A deny rule matches a step.
    #[error("the owner's policy denies this plan")]
    Denied,
    /// A rule of the owner's policy cannot be used.
    #[error("invalid policy: {0}")]
    Policy(String),
    /// The wallet has no node and account yet.
    #[error("no account is connected")]
    NotConnected,
    /// The handle was never given, is spent, or has expired.
    #[error("this handle is unknown, spent or expired; simulate the plan again")]
    UnknownHandle,
    /// No review waits under this id.
    #[error("no such review is waiting")]
    UnknownReview,
    /// The wallet holds as many handles or reviews as it will.
    #[error("{} plans are already waiting", crate::wallet::MAX_WAITING)]
    TooManyWaiting,
}

impl From<NodeError> for Error {
    fn from(cause: NodeError) -> Self {
        Self::Chain(cause.into())
    }
}
