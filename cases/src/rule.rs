use std::collections::BTreeMap;
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use serde::Deserialize;

use crate::citation::Annex;
use crate::{Level, Profile, Standard};

/// One statement of the contract.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Rule {
    /// The stable id, such as `plan.quantity.decimal`.
    pub id: String,
    /// The profile that it belongs to. Cases of other profiles may cite it too.
    #[serde(skip, default = "placeholder")]
    pub profile: Profile,
    /// What it says, in our words.
    pub statement: String,
    /// Its level and source in each standard that has it.
    #[serde(default)]
    pub standards: BTreeMap<Standard, Source>,
    /// A sibling contract's rule has one source, which `standards` then repeats.
    contract: Option<Source>,
    /// Other names for its subject, by which a search finds it.
    #[serde(default)]
    #[doc(hidden)]
    pub keywords: String,
    /// Why no case can cite it, if none can.
    pub unreachable: Option<String>,
    /// The rule that always fires before this one.
    pub shadowed_by: Option<String>,
}

/// Where a standard states a rule, and how firmly.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Source {
    /// The highest level that a case of this rule can have.
    pub level: Level,
    /// The heading of the section.
    #[serde(rename = "source")]
    pub section: String,
    /// The text that has the section, if that is not the standard's own.
    #[serde(rename = "in")]
    pub(crate) annex: Option<Annex>,
}

/// The whole catalogue, by profile.
pub fn rules() -> &'static [Rule] {
    static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/rules");
    static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
        let of = |&profile: &Profile| {
            let file = FILES.get_file(format!("{profile}.json"));
            let file = file.expect("every profile has a rules file");
            serde_json::from_slice::<Vec<Rule>>(file.contents())
                .unwrap_or_else(|cause| panic!("rules/{profile}.json: {cause}"))
                .into_iter()
                .map(move |mut rule| {
                    let sources = Standard::ALL
                        .iter()
                        .map(|&it| Some((it, rule.contract.clone()?)));
                    rule.standards.extend(sources.flatten());
                    Rule { profile, ..rule }
                })
        };
        Profile::ALL.iter().flat_map(of).collect()
    });
    &RULES
}

/// A rule's profile is the name of its file, and is filled in after parsing.
fn placeholder() -> Profile {
    Profile::Plan
}
