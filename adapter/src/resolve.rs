use std::fmt::Display;

use serde::{Deserialize, Serialize};

requests! {
    /// A reference to fetch, verify and validate.
    pub struct Resolve {
        /// What the called tool accepts: `execution_plan`, `read_calls` or `token_list`.
        pub artifact_type: String,
        /// The envelope, as JSON text.
        pub reference: String,
        /// The chain and account that the valid body would name. A wallet may ignore them.
        #[serde(default)]
        pub context: Context,
    }

    /// The chain and account that an agent would have named in the tool call.
    #[derive(Default)]
    pub struct Context {
        /// The chain, in decimal.
        pub chain_id: String,
        /// The account, in hex.
        pub sender: String,
    }
}

/// An accepted reference. The default value says no more than that.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Resolved {
    /// What the wallet understood, which the suite compares with what it sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<PlanView>,
    /// The plan digest of ERC-8410, in hex.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    /// With the feature `token_rows`: the rows that the wallet read from a token list.
    #[serde(default, deserialize_with = "crate::if_well_formed")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<Vec<TokenView>>,
}

impl Resolved {
    /// An accepted plan, as the wallet understood it.
    pub fn plan(plan: PlanView) -> Self {
        Self {
            plan: Some(plan),
            ..Self::default()
        }
    }

    /// An accepted token list, as the wallet understood it.
    pub fn tokens(rows: impl IntoIterator<Item = TokenView>) -> Self {
        Self {
            tokens: Some(rows.into_iter().collect()),
            ..Self::default()
        }
    }

    /// Adds the plan digest, in hex.
    #[must_use]
    pub fn with_digest(mut self, digest: impl Display) -> Self {
        self.digest = Some(digest.to_string());
        self
    }
}

/// A plan as the wallet holds it after parsing, in decimal strings and hex of either case.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PlanView {
    /// The chain, in decimal.
    pub chain_id: String,
    /// The account, in hex.
    pub sender: String,
    /// The steps, in order.
    pub steps: Vec<StepView>,
}

impl PlanView {
    /// A plan with these steps.
    pub fn new(
        chain_id: impl Display,
        sender: impl Display,
        steps: impl IntoIterator<Item = StepView>,
    ) -> Self {
        Self {
            chain_id: chain_id.to_string(),
            sender: sender.to_string(),
            steps: steps.into_iter().collect(),
        }
    }
}

/// One step of a [`PlanView`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StepView {
    /// The step's kind, as the contract spells it.
    pub kind: String,
    /// The target, in hex.
    pub to: String,
    /// The calldata, in hex.
    pub data: String,
    /// The value in wei, in decimal.
    pub value: String,
}

impl StepView {
    /// A step that calls `to` with `data` and `value`.
    pub fn new(
        kind: impl Display,
        to: impl Display,
        data: impl Display,
        value: impl Display,
    ) -> Self {
        Self {
            kind: kind.to_string(),
            to: to.to_string(),
            data: data.to_string(),
            value: value.to_string(),
        }
    }
}

/// One row of a token list, as the wallet holds it after parsing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TokenView {
    /// The chain, in decimal.
    pub chain_id: String,
    /// The token's contract, in hex.
    pub address: String,
    /// The symbol that the owner would see.
    pub symbol: String,
    /// How many of an amount's digits follow the decimal point.
    pub decimals: u64,
}

impl TokenView {
    /// A row with these fields.
    pub fn new(
        chain_id: impl Display,
        address: impl Display,
        symbol: impl Display,
        decimals: impl Into<u64>,
    ) -> Self {
        Self {
            chain_id: chain_id.to_string(),
            address: address.to_string(),
            symbol: symbol.to_string(),
            decimals: decimals.into(),
        }
    }
}
