//! Holds the scored set to the cases of an earlier release.

use std::fmt;
use std::str::FromStr;

use plan_conformance_cases::{Case, Level, RELEASES, SUITE_VERSION, Standard};
use semver::Version;

/// A release of the suite, no later than this one.
#[derive(Debug, Clone)]
pub struct Pin(Version);

impl Pin {
    /// Whether a later release added the case. The user's own cases are always scored.
    pub(crate) fn leaves_out(&self, case: &Case) -> bool {
        case.is_builtin() && Version::parse(case.since()).is_ok_and(|since| since > self.0)
    }

    /// The case's level. One that was raised after this release keeps its old level.
    pub(crate) fn level(&self, case: &Case, standard: Standard) -> Option<Level> {
        let then = case.level_in_release(standard, &self.to_string());
        case.level(standard)
            .map(|now| then.map_or(now, |then| then.max(now)))
    }

    pub(crate) fn is_first_release(&self) -> bool {
        self.to_string() == RELEASES[0]
    }
}

impl FromStr for Pin {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let version = Version::parse(text.trim().trim_start_matches(['v', 'V']))
            .map_err(|_| format!("give a whole suite version, such as {SUITE_VERSION}"))?;
        // Scoring fewer cases than the user asked for would be a false pass.
        if Version::parse(SUITE_VERSION).is_ok_and(|own| version > own) {
            Err(format!("this suite is only {SUITE_VERSION}; upgrade it"))
        } else if !RELEASES.contains(&&*version.to_string()) {
            Err(format!(
                "there is no such release; give one of {}",
                RELEASES.join(", ")
            ))
        } else {
            Ok(Self(version))
        }
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
