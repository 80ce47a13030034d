//! The profiles, and the registration of each sibling contract's module.

pub mod calls;
pub mod txkit;
pub mod typed_data;
pub mod web3mcp;

use plan_conformance_adapter::Sibling;

use crate::{Contract, Feature, UnknownName};

named! {
    /// A part of the contract that a wallet can claim by itself.
    Profile, "profile" {
        /// The envelope, `data:` URIs, the execution plan and its caps.
        Plan = "plan",
        /// URL admission, HTTP, and integrity over the network.
        Fetch = "fetch",
        /// Binding, simulation, revert decoding and sending.
        Execute = "execute",
        /// Allow, review and deny.
        Policy = "policy",
        /// Read bundles and their decodes.
        Reads = "reads",
        /// Token lists.
        Tokens = "tokens",
        /// The typed-data signature requests of draft ERC-8410.
        TypedData = "typed-data",
        /// txKit's prepared-transaction envelope.
        Txkit = "txkit",
        /// Web3MCP's manifests and hosts.
        Web3mcp = "web3mcp",
        /// Any wallet that signs calls, which it gets as in `wallet_sendCalls` of EIP-5792.
        Calls = "calls",
    }
}

impl Profile {
    /// What the profile tests, in a few words.
    #[doc(hidden)]
    pub fn subject(self) -> &'static str {
        match self {
            Self::Plan => "Reading a plan and its reference",
            Self::Fetch => "Fetching a plan safely over HTTPS",
            Self::Execute => "Simulating and sending a plan",
            Self::Policy => "The owner's allow, review and deny rules",
            Self::Reads => "Reading chain state for a producer",
            Self::Tokens => "Reading token lists",
            Self::TypedData => "Signing EIP-712 messages",
            Self::Txkit => "txKit's transaction envelopes",
            Self::Web3mcp => "Web3MCP's manifests and hosts",
            Self::Calls => "Sending calls, as in EIP-5792",
        }
    }

    /// The sibling contract of this profile. Its cases are the same under every standard.
    #[doc(hidden)]
    pub fn sibling(self) -> Option<&'static Contract> {
        if self == Self::Calls {
            return Some(&calls::CONTRACT);
        }
        let sibling = Sibling::ALL.iter().find(|it| it.name() == self.name())?;
        Some(match sibling {
            Sibling::TypedData => &typed_data::CONTRACT,
            Sibling::Txkit => &txkit::CONTRACT,
            Sibling::Web3mcp => &web3mcp::CONTRACT,
        })
    }

    /// A sentence about what a wallet with these features lacks, if it has only a part of the profile.
    #[doc(hidden)]
    pub fn judged_in_part(self, has: impl Fn(&Feature) -> bool) -> Option<String> {
        match self {
            Self::Calls => {
                let lacking = calls::FEATURES.iter().filter(|it| !has(it));
                let lacking = Vec::from_iter(lacking.map(|it| format!("`{}`", it.name))).join(", ");
                (!lacking.is_empty()).then(|| {
                    format!("In `calls` the wallet was judged without these features: {lacking}.")
                })
            }
            Self::TypedData if has(&typed_data::EIP712_ONLY) => {
                Some("In `typed-data` it was judged only as an EIP-712 library.".into())
            }
            _ => None,
        }
    }
}
