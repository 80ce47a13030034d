use std::net::SocketAddr;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

requests! {
    /// What the suite tells a wallet before any case.
    pub struct Hello {
        /// The version of the protocol that the suite speaks.
        pub protocol: u64,
        /// The edition of the contract: `ekubo` or `erc-8410`.
        pub standard: String,
        /// How long the suite waits for any answer.
        pub timeout_ms: u64,
        /// How the wallet reaches the suite's producers.
        pub network: Network,
        /// Under `erc-8410`, the one folder that a wallet with the `file` transport should read from.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub files: Option<PathBuf>,
    }

    /// The network that the suite offers.
    pub struct Network {
        /// Which of the other fields matter.
        pub mode: NetworkMode,
        /// The PEM certificate of the authority behind the test hosts.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub ca_file: Option<PathBuf>,
        /// The DNS server that knows the test hosts, over UDP and TCP.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub dns: Option<SocketAddr>,
        /// The SOCKS5 gateway to the test hosts, in routed mode.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub socks5: Option<SocketAddr>,
    }
}

/// How much a wallet must change to reach the test hosts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NetworkMode {
    /// The system's resolver and sockets lead to the test hosts, and nowhere else.
    Sealed,
    /// The wallet must use the given DNS server, gateway and authority.
    Routed,
    /// There are no test hosts, or the mode is newer than this crate. Do not claim `fetch`.
    #[serde(other)]
    None,
}

/// Who the wallet is, and what it wants to be tested on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Identity {
    /// The wallet's name in reports.
    pub name: String,
    /// The wallet's version in reports.
    pub version: String,
    /// The profiles that it claims, such as `plan` and `fetch`.
    pub profiles: Vec<String>,
    /// The optional additions to the protocol that the adapter understands.
    #[serde(default, deserialize_with = "crate::null_as_default")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub features: Vec<String>,
    /// Contracts that the wallet needs on the chain.
    #[serde(default, deserialize_with = "crate::null_as_default")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub predeploys: Vec<Predeploy>,
    /// With the feature `wrapper_error`: the error in which the wallet's delegate wraps a revert.
    #[serde(default, deserialize_with = "crate::if_well_formed")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wrapper_error: Option<String>,
    /// What a reader of the result should know, a sentence each, such as what the adapter does itself.
    #[serde(default, deserialize_with = "crate::if_well_formed")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remarks: Option<Vec<String>>,
    /// For how many milliseconds the wallet keeps the node's answers, if that cannot be turned off.
    #[serde(default, deserialize_with = "crate::if_well_formed")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_ms: Option<u64>,
}

impl Identity {
    /// A wallet that claims `profiles`.
    pub fn new(
        name: impl Into<String>,
        version: impl Into<String>,
        profiles: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self {
            name: name.into(),
            version: version.into(),
            profiles: profiles.into_iter().map(Into::into).collect(),
            features: Vec::new(),
            predeploys: Vec::new(),
            wrapper_error: None,
            remarks: None,
            cache_ms: None,
        }
    }

    /// Declares an optional addition to the protocol, such as `review`.
    #[must_use]
    pub fn with_feature(mut self, feature: impl Into<String>) -> Self {
        let feature = feature.into();
        if !self.has_feature(&feature) {
            self.features.push(feature);
        }
        self
    }

    /// Asks for runtime `code` at `address`, both in hex, such as the wallet's own delegate.
    #[must_use]
    pub fn with_predeploy(mut self, address: impl Into<String>, code: impl Into<String>) -> Self {
        self.predeploys.push(Predeploy {
            address: address.into(),
            code: code.into(),
            constructor: None,
        });
        self
    }

    /// Asks for the contract that `creation_code` builds at `address`, both in hex. This declares
    /// the feature `constructors`.
    #[must_use]
    pub fn with_constructed_predeploy(
        mut self,
        address: impl Into<String>,
        creation_code: impl Into<String>,
    ) -> Self {
        self.predeploys.push(Predeploy {
            address: address.into(),
            code: creation_code.into(),
            constructor: Some(true),
        });
        self.with_feature("constructors")
    }

    /// Names the error in which the wallet's delegate wraps a revert, such as
    /// `CallFailed(bytes)`. This declares the feature `wrapper_error`.
    #[must_use]
    pub fn with_wrapper_error(mut self, signature: impl Into<String>) -> Self {
        self.wrapper_error = Some(signature.into());
        self.with_feature("wrapper_error")
    }

    /// Whether `features` lists this one.
    pub fn has_feature(&self, feature: &str) -> bool {
        self.features.iter().any(|it| it == feature)
    }
}

/// A contract that the suite puts on the chain before each case.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Predeploy {
    /// Where it goes, in hex.
    pub address: String,
    /// Its runtime code, in hex.
    pub code: String,
    /// With the feature `constructors`: whether `code` is creation code, which the suite runs.
    #[serde(default, deserialize_with = "crate::if_well_formed")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub constructor: Option<bool>,
}
