//! What the loader needs to know of a sibling contract.

use serde::de::DeserializeOwned;

use crate::format::{Ask, CaseSpec, section};
use crate::{Kind, Profile};

/// A sibling contract, as its module in `profiles` describes it.
pub struct Contract {
    /// The title of its text.
    pub title: &'static str,
    /// The address of its text.
    pub address: &'static str,
    /// The type of its references, if it has any.
    pub(crate) artifact_type: Option<&'static str>,
    pub(crate) features: &'static [Feature],
    pub(crate) classify: Classify,
    #[cfg(test)]
    pub(crate) operations: fn(&mut schemars::SchemaGenerator) -> schemars::Schema,
}

/// Gives a case's kind, and the feature that its operation needs.
type Classify = fn(&CaseSpec) -> Result<(Kind, Option<Feature>), String>;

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
        let found = contracts()
            .flat_map(|it| it.features)
            .find(|it| it.name == name);
        found.copied().ok_or_else(|| {
            format!(
                "needs: unknown feature {name:?}; the choices are {}",
                feature_names().join(", ")
            )
        })
    }
}

/// The operation that a case asks for. The default one validates the body.
pub(crate) fn operation<O: DeserializeOwned + Default>(spec: &CaseSpec) -> Result<O, String> {
    let ask: Option<Ask<O>> = section("ask", spec.ask.as_deref())?;
    Ok(ask.unwrap_or_default().op)
}

pub(crate) fn contracts() -> impl Iterator<Item = &'static Contract> {
    Profile::ALL.iter().filter_map(|it| it.sibling())
}

pub(crate) fn feature_names() -> Vec<&'static str> {
    contracts()
        .flat_map(|it| it.features)
        .map(|it| it.name)
        .collect()
}
