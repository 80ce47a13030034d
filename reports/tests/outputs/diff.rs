use plan_conformance_reports::Status::{Error, Fail, Inconclusive, Pass};
use plan_conformance_reports::{CaseResult, Diff, FailureKind, Harm, SkipKind};

use crate::{
    assert_inert, case, harmful, hostile, mixed, not_compared, present, report, skipped, untraced,
};

#[test]
fn every_kind_of_change() {
    let open = |answer: &str| {
        let mut case = case("plan/open", Pass);
        (case.level, case.observed) = ("open".into(), Some(answer.into()));
        case
    };
    let old = report(vec![
        case("plan/breaks", Pass),
        case("plan/fixed", Fail),
        case("plan/same", Fail),
        open("accepted"),
        case("fetch/left-out", Pass),
        case("reads/gone", Pass),
        skipped("tokens/list", SkipKind::NotClaimed, "not claimed"),
    ]);
    let mut new = report(vec![
        case("plan/breaks", Fail),
        case("plan/fixed", Pass),
        case("plan/same", Fail),
        case("plan/new", Fail),
        open("refused"),
        skipped("fetch/left-out", SkipKind::NotRun, "the network is off"),
        case("tokens/list", Pass),
    ]);
    (new.suite_version, new.standard, new.network) =
        ("0.2.0".into(), "erc-8410".into(), "none".into());
    insta::assert_snapshot!(Diff::new(&old, &new));
}

#[test]
fn worse_means_a_regression_or_a_case_no_longer_judged() {
    let with = |status| Some(case("plan/a", status));
    let skip = |kind| Some(skipped("plan/a", kind, "why"));
    let advisory = || {
        let mut case = case("plan/a", Fail);
        case.level = "advisory".into();
        Some(case)
    };
    for (old, new, is_worse) in [
        (with(Pass), with(Fail), true),
        (with(Pass), with(Inconclusive), true),
        (with(Pass), advisory(), true),
        (advisory(), with(Fail), true),
        (skip(SkipKind::NotApplicable), with(Fail), true),
        (with(Pass), with(Error), true),
        (with(Pass), skip(SkipKind::NotApplicable), true),
        (with(Fail), skip(SkipKind::NotClaimed), true),
        (with(Pass), None, true),
        (with(Fail), with(Fail), false),
        (with(Fail), with(Inconclusive), false),
        (with(Fail), with(Pass), false),
        (None, with(Fail), false),
        (skip(SkipKind::NotClaimed), with(Fail), false),
        (skip(SkipKind::NotClaimed), None, false),
    ] {
        let [old, new] = [old, new].map(|it: Option<CaseResult>| report(it.into_iter().collect()));
        let diff = Diff::new(&old, &new);
        assert_eq!(diff.is_worse(), is_worse, "{diff}");
    }
}

#[test]
fn hostile_text_stays_inert() {
    assert_inert(&Diff::new(&mixed(), &hostile()).to_string());
}

/// A known failure of an advisory case.
fn failure(observed: &str, kind: Option<FailureKind>, harm: Option<Harm>) -> CaseResult {
    let mut case = case("plan/a", Fail);
    (case.level, case.known) = ("advisory".into(), Some("later".into()));
    (case.observed, case.failure, case.harm) = (Some(observed.into()), kind, harm);
    case
}

#[test]
fn worse_kind_of_failure_is_a_regression() {
    use FailureKind::{Breakdown, Divergence, Misreading};
    let wrong = |harm| failure("accepted", Some(Divergence), harm);
    let crash = || failure("crashed", Some(Breakdown), None);
    let misread = || failure("accepted", Some(Misreading), None);
    for (old, new, is_worse) in [
        (wrong(None), crash(), true),
        (wrong(None), misread(), true),
        (wrong(None), wrong(Some(Harm::Network)), true),
        (wrong(Some(Harm::Network)), wrong(Some(Harm::Funds)), true),
        (case("plan/a", Pass), not_compared("plan/a"), true),
        (misread(), not_compared("plan/a"), true),
        (not_compared("plan/a"), wrong(None), true),
        (wrong(Some(Harm::Funds)), case("plan/a", Error), true),
        (crash(), wrong(None), false),
        (wrong(Some(Harm::Funds)), wrong(Some(Harm::Funds)), false),
        (wrong(Some(Harm::Funds)), wrong(None), false),
        (not_compared("plan/a"), case("plan/a", Pass), false),
    ] {
        let [old, new] = [old, new].map(|it| present(vec![it]));
        let diff = Diff::new(&old, &new);
        assert_eq!(diff.is_worse(), is_worse, "{diff}");
    }
}

#[test]
fn what_the_first_release_did_not_record_is_not_a_regression() {
    use FailureKind::{Breakdown, Divergence, Misreading};
    for (old, observed, kind, harm, is_worse) in [
        ("accepted", "crashed", Breakdown, Harm::Crash, true),
        ("refused", "accepted", Misreading, Harm::Misreport, true),
        ("crashed", "crashed", Breakdown, Harm::Crash, false),
        ("crashed", "timed out", Breakdown, Harm::Crash, false),
        ("accepted", "accepted", Misreading, Harm::Misreport, false),
        ("accepted", "accepted", Divergence, Harm::Network, false),
    ] {
        let old = report(vec![failure(old, None, None)]);
        let mut new = present(vec![failure(observed, Some(kind), Some(harm))]);
        new.untraced = vec![untraced(harm)];
        let diff = Diff::new(&old, &new);
        assert_eq!(diff.is_worse(), is_worse, "{diff}");
    }
}

#[test]
fn harm_in_an_open_case_is_a_regression_only_against_a_run_that_looked() {
    let mut harmed = failure(
        "refused",
        Some(FailureKind::Divergence),
        Some(Harm::Network),
    );
    harmed.level = "open".into();
    let (old, new) = (vec![case("plan/a", Pass)], present(vec![harmed]));
    assert!(Diff::new(&present(old.clone()), &new).is_worse());
    assert!(!Diff::new(&report(old), &new).is_worse());
}

#[test]
fn new_harm_is_listed_first() {
    let new = harmful();
    let old = present(new.cases.iter().map(|it| case(&it.id, Pass)).collect());
    insta::assert_snapshot!(Diff::new(&old, &new));
    assert!(!Diff::new(&new, &new).is_worse());
}
