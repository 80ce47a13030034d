use serde::Deserialize;
use serde_json::value::RawValue;

/// One step of a chain case. Each case starts connected, with a fresh account that holds
/// 100 ether, under a policy that allows everything.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Step {
    /// The suite makes a transaction of its own, which must succeed.
    Transact {
        /// The caller; by default a stranger.
        from: Option<String>,
        /// The target.
        to: String,
        /// The calldata.
        data: String,
    },
    /// The suite mines this many empty blocks.
    Mine(u32),
    /// The wallet reads a bundle.
    Read {
        /// One of the case's `bodies`; by default its own.
        body: Option<String>,
        /// The results that it must give. Without them it must refuse the bundle.
        results: Option<Vec<ExpectedResult>>,
    },
}

impl Step {
    /// Whether a wallet that refuses every request would meet these steps' expectations.
    pub(crate) fn only_refusals(steps: &[Self]) -> bool {
        !steps.iter().any(|step| {
            matches!(
                step,
                Self::Read {
                    results: Some(_),
                    ..
                }
            )
        })
    }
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
    pub values: Option<Box<RawValue>>,
    /// The results of the children.
    pub children: Option<Vec<ExpectedResult>>,
}
