//! The catalogue of what an audit of a producer checks.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::Level;

/// The profile of every result of an audit.
pub const PRODUCER_PROFILE: &str = "producer";

/// One thing that an audit rates.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProducerCheck {
    /// The stable id, such as `producer/references/bytes`.
    pub id: String,
    /// Conventions are advisory.
    pub level: Level,
    /// The suite version that added the check.
    pub since: String,
    /// What is asked, in our words.
    pub statement: String,
    /// The heading of the contract's section.
    pub source: String,
    /// Wording that meets a check by keywords.
    pub example: Option<String>,
    /// Whether the check looks for words, and so can be wrong either way.
    #[serde(default)]
    pub by_keywords: bool,
}

/// Every check, in the order of a report.
pub fn producer_checks() -> &'static [ProducerCheck] {
    static CHECKS: LazyLock<Vec<ProducerCheck>> = LazyLock::new(|| {
        serde_json::from_str(include_str!("../rules/producer.json"))
            .expect("the catalogue is valid")
    });
    &CHECKS
}
