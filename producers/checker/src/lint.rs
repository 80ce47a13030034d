//! What is asked of a producer, beyond the rules for wallets.

macro_rules! lints {
    ($($name:ident = $id:literal: $statement:literal,)*) => {
        /// One thing that a producer is asked to do.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Lint {
            $(#[doc = $statement] $name,)*
        }

        impl Lint {
            /// Every lint.
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            /// Its stable id.
            pub fn id(self) -> &'static str {
                match self {
                    $(Self::$name => $id,)*
                }
            }

            /// What it asks.
            pub fn statement(self) -> &'static str {
                match self {
                    $(Self::$name => $statement,)*
                }
            }
        }
    };
}

lints! {
    Result = "producer.result": "A tool result holds each reference as an object, and no body.",
    Fetchable = "producer.fetchable": "The body can be fetched at its URL, as often as a wallet asks.",
    Checksum = "producer.checksum": "Addresses have their EIP-55 checksum, which catches a typo.",
    LowerCase = "producer.lower_case": "Under ERC-8410, addresses and calldata are in lower case.",
    Time = "producer.time": "An envelope has no time fields: a deadline goes in the calldata, and an expired body gives a 404.",
    InlineSize = "producer.inline_size": "Only a small body is inline, since the agent must copy every byte of it.",
    StepKind = "producer.step_kind": "A step's `kind` tells the owner what the call is for.",
    CalldataLength = "producer.calldata_length": "A token call's calldata has the length that its function needs.",
    TokenCallValue = "producer.token_call_value": "No ether goes with a token call: the token reverts, or keeps it.",
    Gas = "producer.gas": "A step's `gas` covers what the step costs as a transaction.",
    UnlimitedApproval = "producer.unlimited_approval": "A plan revokes any unlimited approval that it makes, or the whole balance stays at risk.",
    AtomicBatch = "producer.atomic_batch": "`atomic_batch` is listed only if the action is wrong without it.",
    RevertAbi = "producer.revert_abi": "A revert ABI holds the target's errors, and nothing else.",
    IncludeRaw = "producer.include_raw": "A read keeps its raw bytes, which are all that is left if a decode fails.",
    DeployedCap = "producer.deployed_cap": "Ekubo Wallet 1.4.1 has caps that the contract does not state.",
    Portability = "producer.portability": "The contract leaves this open, so wallets may differ.",
    Simulation = "producer.simulation": "A wallet simulates a plan or a read before it uses it, and stops if that fails.",
    RevertUncovered = "producer.revert_uncovered": "A step's `revert_decode` holds each error that the step can give, those of inner calls too.",
    NoCode = "producer.no_code": "A function call goes to a contract. At an address with no code, it succeeds and does nothing.",
    AllowanceLeft = "producer.allowance_left": "After a plan, no allowance is larger than it was before.",
    ReadFailed = "producer.read_failed": "Each read returns, and its `decode` fits what it returns.",
}
