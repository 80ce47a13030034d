use plan_conformance_reports::Status::{Error, Fail, Inconclusive, Pass};
use plan_conformance_reports::{CaseResult, Diff, SkipKind};

use crate::{assert_inert, case, hostile, mixed, report, skipped};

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
