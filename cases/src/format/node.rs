use serde::Deserialize;
use serde_json::Value;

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
    /// It treats the wallet's transactions in this way.
    Broadcast(BroadcastFault),
    /// It answers some methods in this way. Broadcasts are not among them.
    Answers {
        /// The methods; by default all.
        #[serde(default)]
        methods: Vec<String>,
        /// Only requests whose parameters hold this text, such as an address, in any letter case.
        about: Option<String>,
        /// What comes in the place of the true answer.
        with: NodeAnswer,
        /// How many such requests first get their true answer.
        #[serde(default)]
        skip: u8,
        /// For how many requests; by default for all.
        times: Option<u8>,
    },
    /// It reports a revert with this error object alone. In its strings, `<bytes>` stands for the
    /// revert bytes in hex, without `0x`.
    RevertAs(Value),
    /// It suggests this tip, in decimal wei for each unit of gas.
    Tip(String),
    /// A transaction is mined just after the node has worked out an answer.
    Interleave {
        /// The methods that set it off; by default all.
        #[serde(default)]
        after: Vec<String>,
        /// The caller; by default a stranger.
        from: Option<String>,
        /// The target.
        to: String,
        /// The calldata.
        data: String,
        /// After how many answers; by default after one.
        times: Option<u8>,
    },
}

/// What becomes of a transaction, and what the wallet is told.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct BroadcastFault {
    /// What the node has afterwards.
    pub keeps: Keeps,
    /// What comes in the place of the true answer.
    pub answer: NodeAnswer,
    /// The EIP-2718 types of the transactions that it hits; by default all.
    #[serde(default)]
    pub types: Vec<u8>,
    /// For how many broadcasts; by default for all.
    pub times: Option<u8>,
    /// The faults that take the place of all present ones after the first such broadcast.
    pub then: Option<Vec<NodeFault>>,
}

/// What a node has after a broadcast.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Keeps {
    /// The transaction, if it is valid.
    It,
    /// Nothing.
    Nothing,
    /// Another transaction, with which the owner has just used that nonce from elsewhere.
    Another,
    /// Nothing yet. The transaction is on its way, and arrives when the case mines the pool.
    ItLater,
}

/// An answer that is lost, late or false.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum NodeAnswer {
    /// The connection is closed.
    Close,
    /// Nothing comes until the wallet gives up, or the suite is about to.
    Silence,
    /// The true answer comes after this many milliseconds.
    Late(u16),
    /// This HTTP status comes, with a page of HTML.
    Status(u16),
    /// This JSON-RPC error object comes. In its strings, `<hash>` stands for the hash of the
    /// broadcast transaction, without `0x`.
    Error(Value),
    /// This result comes.
    Result(Value),
}

/// What the suite does with the node's pool of transactions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum PoolAction {
    /// The node takes transactions, and mines them only for a wallet that keeps waiting.
    Hold,
    /// The same, but such a wallet gets its block only when the suite is about to give up.
    Stall,
    /// It mines what it holds, and each later transaction at once.
    Mine,
    /// It forgets what it holds, and mines each later transaction at once.
    Drop,
}

impl NodeFault {
    /// Whether a right wallet waits for its own time-out.
    pub(crate) fn stalls(&self) -> bool {
        match self {
            Self::Answers { with, .. } => *with == NodeAnswer::Silence,
            Self::Broadcast(it) => {
                it.answer == NodeAnswer::Silence || it.then.iter().flatten().any(Self::stalls)
            }
            _ => false,
        }
    }
}
