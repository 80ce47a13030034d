//! A result file as it was handed in, and its name on the site.

use std::collections::HashMap;
use std::path::PathBuf;

use plan_conformance_reports::{Report, file_name, inert};

use crate::SiteError;

/// A result file to show: the run of a wallet, or the audit of a producer.
#[derive(Debug)]
pub struct Submission {
    file: PathBuf,
    /// Its part in paths and links.
    pub(crate) slug: String,
    /// Its inert name.
    pub(crate) name: String,
    pub(crate) origin: Origin,
    pub(crate) report: Report,
}

/// Whose wallet it is. Whoever builds the site says so, since a result file can say anything.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// Someone else's. These come first, as they are what a reader comes for.
    Other,
    /// The suite's own project wrote it.
    Own,
}

impl Submission {
    /// The `report` that was read from `file`, whose name becomes the address of its page.
    pub fn new(file: PathBuf, report: Report, origin: Origin) -> Self {
        let slug = file_name(&file.file_stem().unwrap_or_default().to_string_lossy());
        let name = match report.wallet.name.trim() {
            "" => slug.clone(),
            name => inert(name, 40),
        };
        Self {
            file,
            slug,
            name,
            origin,
            report,
        }
    }
}

/// Puts them in the order of the site, which does not depend on that of the arguments.
/// Fails if two would share an address.
pub(crate) fn sort(submissions: &mut [Submission]) -> Result<(), SiteError> {
    let mut files = HashMap::new();
    for it in &*submissions {
        if let Some(earlier) = files.insert(&it.slug, &it.file) {
            return Err(SiteError::SameName(earlier.clone(), it.file.clone()));
        }
    }
    submissions.sort_by_cached_key(|it| (it.origin, it.name.to_lowercase(), it.slug.clone()));
    Ok(())
}
