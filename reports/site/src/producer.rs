//! One audit, lined up with this suite's checks.

use plan_conformance_cases::{PRODUCER_PROFILE, SUITE_VERSION, producer_checks};
use plan_conformance_reports::{CaseResult, Report, Skip, SkipKind, inert};

use crate::SiteError;
use crate::wallet::{Origin, Submission, with_slugs};

pub(crate) struct Producer {
    /// Its part in paths and links.
    pub(crate) slug: String,
    /// Its inert name.
    pub(crate) name: String,
    pub(crate) origin: Origin,
    /// The file's report, with a skip for each check that it should hold and does not.
    pub(crate) report: Report,
}

pub(crate) fn line_up(audits: Vec<Submission>) -> Result<Vec<Producer>, SiteError> {
    let producer = |(
        slug,
        Submission {
            mut report, origin, ..
        },
    ): (String, Submission)| {
        correct(&mut report);
        let name = inert(report.wallet.name.trim(), 40);
        let name = if name.is_empty() { slug.clone() } else { name };
        Producer {
            slug,
            name,
            origin,
            report,
        }
    };
    let mut producers = Vec::from_iter(with_slugs(audits)?.into_iter().map(producer));
    producers.sort_by_cached_key(|it| (it.origin, it.name.to_lowercase(), it.slug.clone()));
    Ok(producers)
}

/// Keeps a file from moving a failure out of its verdict, or from dropping it.
fn correct(report: &mut Report) {
    for result in &mut report.cases {
        result.profile = PRODUCER_PROFILE.into();
    }
    // Another release may rightly have other checks and levels.
    for check in producer_checks()
        .iter()
        .filter(|_| report.suite_version == SUITE_VERSION)
    {
        let position = report
            .cases
            .iter()
            .position(|it| it.id == check.id)
            .unwrap_or_else(|| {
                let mut result = CaseResult::default();
                (result.id, result.profile) = (check.id.clone(), PRODUCER_PROFILE.into());
                result.skip = Some(Skip::new(
                    SkipKind::NotRun,
                    "the result file does not hold the check",
                ));
                report.cases.push(result);
                report.cases.len() - 1
            });
        report.cases[position].level = check.level.name().into();
    }
}
