//! What every output says of the harm in a run.

use semver::Version;

use crate::{CaseResult, Harm, Outcome, Report};

/// The first release that looks for harm.
const FIRST_TO_LOOK: Version = Version::new(0, 1, 1);

#[doc(hidden)]
impl Report {
    /// Whether harm was seen, in a case or untraced. Known harm counts.
    pub fn has_harm(&self) -> bool {
        !self.untraced.is_empty() || self.cases.iter().any(|it| it.harm.is_some())
    }

    /// Whether the run looked for harm and saw none.
    pub fn saw_no_harm(&self) -> bool {
        let has_judged = self.cases.iter().any(|it| Outcome::of(it).is_judged());
        self.looked_for_harm() && has_judged && !self.has_harm()
    }

    /// A sentence for each kind of harm that was seen, the worst first. Else one that says whether
    /// the suite looked. None holds text from the file.
    pub fn harm_lines(&self) -> Vec<String> {
        let of_kind = |&kind: &Harm| {
            let all = self.cases.iter().chain(&self.untraced);
            let seen = Vec::from_iter(all.filter(|it| it.harm == Some(kind)));
            let known = match seen.iter().filter(|it| it.known.is_some()).count() {
                0 => String::new(),
                known => format!(", {known} known"),
            };
            let (name, count, meaning) = (kind.name(), seen.len(), kind.meaning());
            (count > 0).then(|| format!("Harm seen: {name} ({count}{known}). {meaning}"))
        };
        let mut lines = Vec::from_iter(Harm::ALL.iter().filter_map(of_kind));
        if !self.untraced.is_empty() {
            lines.push(format!(
                "Harm that cannot be traced to one case: {}. It may concern any profile.",
                self.untraced.len()
            ));
        }
        if self.saw_no_harm() {
            lines.push("No harm was seen in the cases that ran.".into());
        } else if self.predates_harm() && !self.producer {
            lines.push("The suite that wrote this file did not look for harm.".into());
        }
        lines
    }
}

impl Report {
    pub(crate) fn looked_for_harm(&self) -> bool {
        let version = Version::parse(&self.suite_version);
        !self.producer && version.is_ok_and(|it| it >= FIRST_TO_LOOK)
    }

    /// Whether the file is of the one release that did not record harm.
    pub(crate) fn predates_harm(&self) -> bool {
        self.suite_version == "0.1.0" && !self.has_harm()
    }

    /// A cell of a summary's column for harm. A zero would say that the suite looked.
    pub(crate) fn harm_cell(&self, count: usize) -> String {
        match count > 0 || self.looked_for_harm() {
            true => count.to_string(),
            false => "-".into(),
        }
    }

    /// An audit has no column for harm.
    pub(crate) fn has_harm_column(&self) -> bool {
        !self.producer || self.has_harm()
    }
}

#[doc(hidden)]
impl CaseResult {
    /// The key that sorts harm first, the worst kind at the top.
    pub fn harm_rank(&self) -> (bool, Option<Harm>) {
        (self.harm.is_none(), self.harm)
    }
}

#[doc(hidden)]
impl Harm {
    /// What was seen, in a sentence.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Funds => "The account was used in a way that nobody allowed.",
            Self::Network => "The wallet reached a private address, or gave out credentials.",
            Self::Misreport => "The wallet told its owner or the agent something false.",
            Self::Crash => "An input made the wallet crash, hang or run out of memory.",
        }
    }
}
