//! What the loader needs to know of a sibling contract.

use serde::de::DeserializeOwned;

use crate::format::{Ask, CaseSpec, section};
use crate::{Feature, Kind, Profile, Text};

/// A sibling contract, as its module in `profiles` describes it.
pub struct Contract {
    /// Its text.
    pub text: Text,
    /// The type of its references, if it has any.
    pub(crate) artifact_type: Option<&'static str>,
    pub(crate) features: &'static [Feature],
    pub(crate) classify: Classify,
    #[cfg(test)]
    pub(crate) operations: fn(&mut schemars::SchemaGenerator) -> schemars::Schema,
}

/// Gives a case's kind, and the feature that its operation needs.
type Classify = fn(&CaseSpec) -> Result<(Kind, Option<Feature>), String>;

/// The operation that a case asks for. The default one validates the body.
pub(crate) fn operation<O: DeserializeOwned + Default>(spec: &CaseSpec) -> Result<O, String> {
    let ask: Option<Ask<O>> = section("ask", spec.ask.as_deref())?;
    Ok(ask.unwrap_or_default().op)
}

pub(crate) fn contracts() -> impl Iterator<Item = &'static Contract> {
    Profile::ALL.iter().filter_map(|it| it.sibling())
}
