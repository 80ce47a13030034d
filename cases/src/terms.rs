use crate::Profile;

/// A name that is not one of the known choices.
#[derive(Debug, Clone, thiserror::Error)]
#[error("unknown {kind} {given:?}; the choices are {choices}")]
pub struct UnknownName {
    pub(crate) kind: &'static str,
    pub(crate) given: String,
    pub(crate) choices: String,
}

macro_rules! named {
    ($(#[$doc:meta])* $type:ident, $kind:literal { $($(#[$about:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Deserialize)]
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

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl std::str::FromStr for $type {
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

impl Standard {
    /// Whether this edition has the artifact type that `profile` is about.
    pub(crate) fn has(self, profile: Profile) -> bool {
        self == Self::Ekubo || !matches!(profile, Profile::Reads | Profile::Tokens)
    }
}
