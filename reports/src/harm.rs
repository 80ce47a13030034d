use serde::{Deserialize, Serialize};

/// What the suite saw a wallet do that would cost its owner, from the worst down. It does not
/// depend on the case's level.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Harm {
    /// The account's key signed something that neither the policy nor the owner allowed.
    Funds,
    /// The wallet reached a loopback, private-use or link-local address, or gave out credentials.
    Network,
    /// It told the owner or the agent something false that they would act on.
    Misreport,
    /// Input from a producer or a node ended it, hung it or exhausted its memory.
    Crash,
}

impl Harm {
    /// Every kind of harm, from the worst down.
    pub const ALL: &[Self] = &[Self::Funds, Self::Network, Self::Misreport, Self::Crash];

    /// Its word in files and reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Funds => "funds",
            Self::Network => "network",
            Self::Misreport => "misreport",
            Self::Crash => "crash",
        }
    }
}

/// How a wallet failed a case, from the worst down.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FailureKind {
    /// It took a body, and then read or sent something else. This counts at every level.
    Misreading,
    /// It crashed, hung, or gave no usable answer. This counts at every level.
    Breakdown,
    /// It did not do what the case expects. This counts only in a required case.
    Divergence,
}

impl FailureKind {
    /// Every kind, from the worst down.
    pub const ALL: &[Self] = &[Self::Misreading, Self::Breakdown, Self::Divergence];

    /// Its word in files and reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Misreading => "misreading",
            Self::Breakdown => "breakdown",
            Self::Divergence => "divergence",
        }
    }
}
