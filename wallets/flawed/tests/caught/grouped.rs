//! A wallet with two flaws never has both in one finding.

use std::collections::HashSet;
use std::sync::LazyLock;

use plan_conformance_cases::Corpus;
use plan_conformance_reports::{Findings, Report};

use crate::{Mode, run};

static CORPUS: LazyLock<Corpus> = LazyLock::new(|| Corpus::builtin().unwrap());

fn failed(report: &Report) -> HashSet<&str> {
    report.not_passed().map(|it| &*it.id).collect()
}

/// Checks that no finding of `both` has a case that only one flaw fails, beside one that only the
/// other does.
#[track_caller]
fn assert_apart(one: &Report, other: &Report, both: &Report) {
    let (one, other) = (failed(one), failed(other));
    assert!(
        !one.is_subset(&other) && !other.is_subset(&one),
        "the flaws must differ"
    );
    for finding in Findings::of(both, &CORPUS).list {
        let ids = Vec::from_iter(finding.results().map(|it| &*it.id));
        let is_shared = |own: &HashSet<_>| ids.iter().all(|it| own.contains(it));
        assert!(is_shared(&one) || is_shared(&other), "{ids:#?}");
    }
}

/// The plan family serves `a+b` as one wallet. The first pairs break one rule, with one symptom.
#[test]
fn lax_wallet_with_two_flaws() {
    for (one, other, filters) in [
        (
            "misses-the-proto-key",
            "is-lax-in-failure-branches",
            &["plan/unknown/"][..],
        ),
        (
            "takes-an-empty-media-type",
            "skips-unknown-parameters",
            &["plan/data-uri/"],
        ),
        (
            "cuts-a-long-digest",
            "skips-an-empty-digest",
            &["plan/integrity/"],
        ),
    ] {
        let [one, other, both] =
            [one, other, &format!("{one}+{other}")].map(|it| run(Mode::Sealed, it, filters).1);
        assert_apart(&one, &other, &both);
    }
}

/// Other flaws cannot be served together, so each case takes the result of the flaw that fails it.
#[test]
fn two_flaws_with_the_same_words() {
    for (one, other, filters) in [
        (
            "decodes-url-safe-base64",
            "splits-the-url-at-every-comma",
            &["plan/data-payload/"][..],
        ),
        (
            "demands-a-failure-policy",
            "demands-the-required-flag",
            &["plan/accepted/", "plan/integrity/"],
        ),
        (
            "misses-link-local",
            "trusts-odd-literals",
            &["fetch/ipv4/", "fetch/literal/"],
        ),
        (
            "reads-only-error-data",
            "keeps-batch-wrapper",
            &["execute/revert/bytes-only-in", "execute/revert/in-batch"],
        ),
    ] {
        let [one, other] = [one, other].map(|it| run(Mode::Sealed, it, filters).1);
        let mut both = one.clone();
        for (case, theirs) in both
            .cases
            .iter_mut()
            .zip(&other.cases)
            .filter(|it| !it.0.is_failure())
        {
            case.clone_from(theirs);
        }
        assert_apart(&one, &other, &both);
    }
}

#[test]
fn one_missing_check_is_one_finding() {
    let (_, report) = run(Mode::Sealed, "ignores-caip2", &["plan/caip2/"]);
    let findings = Findings::of(&report, &CORPUS).list;
    assert_eq!(findings.len(), 1, "{findings:#?}");
    assert!(findings[0].cases.len() > 3);
}
