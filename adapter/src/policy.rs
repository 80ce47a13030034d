use serde::{Deserialize, Serialize};

requests! {
    /// The owner's policy, in a form that most wallets can translate into their own.
    ///
    /// Each step is judged by the first rule that matches it, and goes to review if none does.
    /// Deny rules come first, so "the first match wins" and "any deny wins" agree. With the feature
    /// `any_rule_order` they may stand anywhere, and any deny wins.
    pub struct Policy {
        /// Deny rules, then review rules, then allow rules, unless the adapter takes any order.
        pub rules: Vec<PolicyRule>,
    }
}

/// One rule. It matches a step if all the fields that it has do.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(deny_unknown_fields))]
#[non_exhaustive]
pub struct PolicyRule {
    /// What happens to a step that matches.
    pub effect: Effect,
    /// The step's chain, in decimal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chain_id: Option<String>,
    /// The step's target, in hex of either case.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
    /// The step's value in wei.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Condition>,
    /// The step's whole calldata, in hex of either case.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<String>,
    /// The function that the step calls, such as `approve(address,uint256)`.
    ///
    /// An allow rule matches only a canonical encoding of the call. A deny or review rule also
    /// covers calldata that has the selector and is not canonical.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
    /// A condition for each argument of `function`, or none at all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<Condition>,
}

/// What a rule does to the steps that it matches, from the mildest to the strictest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Effect {
    /// The step needs no review.
    Allow,
    /// The step needs the owner's approval.
    Review,
    /// The plan fails, and is not queued.
    Deny,
}

/// A condition on a number or an address. With no field, anything meets it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(deny_unknown_fields))]
#[non_exhaustive]
pub struct Condition {
    /// The one value that meets it: a number in decimal, or an address in hex.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub equals: Option<String>,
    /// The least number that meets it, in decimal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<String>,
    /// The greatest number that meets it, in decimal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<String>,
}
