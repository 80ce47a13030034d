//! The optional parts of the protocol.

use crate::sibling::contracts;

/// The outcome `unknown`, with the operations `resend` and `discard`.
pub const UNKNOWN_FATE: Feature = Feature::optional("unknown_fate");
/// The operation `send_reference`.
pub const SEND_REFERENCE: Feature = Feature::optional("send_reference");
/// Policies in which a deny rule may follow an allow rule.
pub const ANY_RULE_ORDER: Feature = Feature::optional("any_rule_order");
/// `wrapper_error` in the answer to `hello`.
pub const WRAPPER_ERROR: Feature = Feature::optional("wrapper_error");
/// Predeploys that are given as creation code.
pub const CONSTRUCTORS: Feature = Feature::optional("constructors");
/// Cases in which the chain lacks the delegates that the protocol promises.
pub const MISSING_DELEGATE: Feature = Feature::optional("missing_delegate");
/// `tokens` in the answer to `resolve`.
pub const TOKEN_ROWS: Feature = Feature::optional("token_rows");

/// Something that an adapter declares in `hello`.
#[derive(Debug, Clone, Copy)]
pub struct Feature {
    /// Its name in `hello`.
    pub name: &'static str,
    /// What it means for a case that names it.
    pub role: FeatureRole,
}

/// How a feature decides whether a case is played.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FeatureRole {
    /// Without it the case is not run, and the profile is incomplete.
    Required,
    /// Without it the case does not apply.
    Optional,
    /// With it the case does not apply. Adapters that are older than the feature keep the case.
    OptOut,
}

impl Feature {
    pub(crate) const fn optional(name: &'static str) -> Self {
        Self {
            name,
            role: FeatureRole::Optional,
        }
    }

    pub(crate) const fn required(name: &'static str) -> Self {
        Self {
            name,
            role: FeatureRole::Required,
        }
    }

    pub(crate) fn named(name: &str) -> Result<Self, String> {
        let found = all().find(|it| it.name == name);
        found.copied().ok_or_else(|| {
            format!(
                "needs: unknown feature {name:?}; the choices are {}",
                names().join(", ")
            )
        })
    }
}

pub(crate) fn names() -> Vec<&'static str> {
    all().map(|it| it.name).collect()
}

fn all() -> impl Iterator<Item = &'static Feature> {
    const OF_PLANS: &[Feature] = &[
        UNKNOWN_FATE,
        SEND_REFERENCE,
        ANY_RULE_ORDER,
        WRAPPER_ERROR,
        CONSTRUCTORS,
        MISSING_DELEGATE,
        TOKEN_ROWS,
    ];
    (OF_PLANS.iter()).chain(contracts().flat_map(|it| it.features))
}
