use std::fmt;
use std::str::FromStr;

use serde::Deserialize;

/// A name that is none of its kind's.
#[derive(Debug, Clone, thiserror::Error)]
#[error("unknown {kind} {given:?}; the choices are {choices}")]
pub struct UnknownName {
    kind: &'static str,
    given: String,
    choices: String,
}

macro_rules! named {
    ($(#[$doc:meta])* $type:ident, $kind:literal { $($(#[$about:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[non_exhaustive]
        pub enum $type {
            $($(#[$about])* #[serde(rename = $name)] $variant,)*
        }

        impl $type {
            /// Every value, in the order that reports use.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name that files, flags and reports use.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }

        impl FromStr for $type {
            type Err = UnknownName;

            fn from_str(given: &str) -> Result<Self, UnknownName> {
                let known = Self::ALL.iter().copied();
                known
                    .clone()
                    .find(|it| it.name().eq_ignore_ascii_case(given.trim()))
                    .ok_or_else(|| UnknownName {
                        kind: $kind,
                        given: given.to_owned(),
                        choices: known.map(Self::name).collect::<Vec<_>>().join(", "),
                    })
            }
        }
    };
}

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
    }
}

named! {
    /// How much a case weighs, from most to least.
    Level, "level" {
        /// The contract says it. Decides conformance.
        Required = "required",
        /// The contract is silent, and one behaviour is clearly safer.
        Advisory = "advisory",
        /// Either answer is defensible. Only a crash, a hang or a misreading fails.
        Open = "open",
    }
}

named! {
    /// An edition of the contract.
    Standard, "standard" {
        /// Ekubo's page "Build a plan producer".
        Ekubo = "ekubo",
        /// The draft ERC "Portable Execution Plan Artifact".
        Erc8410 = "erc-8410",
    }
}

impl Profile {
    /// The title and address of a sibling contract. Its cases are the same under every standard.
    #[doc(hidden)]
    pub fn sibling(self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::TypedData => Some((
                "Draft ERC-8410: typed-data signature requests",
                "https://github.com/ethereum/ERCs/pull/1992",
            )),
            Self::Txkit => Some((
                "txKit: Prepared Transaction",
                "https://github.com/txkit/mono",
            )),
            Self::Web3mcp => Some(("Web3MCP", "https://github.com/Team-Managed/EVM-Web3MCP")),
            _ => None,
        }
    }
}

impl Standard {
    /// Whether this edition has the artifact type that `profile` is about.
    pub(crate) fn has(self, profile: Profile) -> bool {
        self == Self::Ekubo || !matches!(profile, Profile::Reads | Profile::Tokens)
    }
}
