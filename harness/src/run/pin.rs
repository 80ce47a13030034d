//! Holds the scored set to the cases of an earlier release.

use std::fmt;
use std::str::FromStr;

use plan_conformance_cases::{Case, SUITE_VERSION};
use semver::Version;

/// A suite version, no later than this one.
#[derive(Debug, Clone)]
pub struct Pin(Version);

impl Pin {
    /// Whether a later release added the case. The user's own cases are always scored.
    pub(crate) fn leaves_out(&self, case: &Case) -> bool {
        case.is_builtin() && Version::parse(case.since()).is_ok_and(|since| since > self.0)
    }
}

impl FromStr for Pin {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let version = Version::parse(text.trim().trim_start_matches(['v', 'V']))
            .map_err(|_| format!("give a whole suite version, such as {SUITE_VERSION}"))?;
        // Scoring fewer cases than the user asked for would be a false pass.
        match Version::parse(SUITE_VERSION).is_ok_and(|own| version > own) {
            true => Err(format!("this suite is only {SUITE_VERSION}; upgrade it")),
            false => Ok(Self(version)),
        }
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
