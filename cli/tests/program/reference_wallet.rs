//! The reference wallet passes everything, advisory cases included.

use plan_conformance_reports::{CaseResult, Status, Verdict};

use crate::run;

#[test]
fn conforms_to_every_profile_in_sealed_mode() {
    let ran = run(&["--network", "sealed", "--strict", "--timeout", "120"]).ended(0);
    let report = ran.report();
    assert_eq!(report.profiles.len(), 10);
    assert!(
        report
            .profiles
            .iter()
            .all(|it| it.verdict == Verdict::Conformant)
    );
    assert!(report.cases.iter().all(|it| it.compared != Some(false)));
    for case in report.cases.iter().filter(|it| it.status != Status::Pass) {
        assert_skipped(case, "no client could connect");
    }
}

#[test]
fn conforms_to_the_draft() {
    let flags = ["--standard=erc-8410", "--network=sealed", "--strict"];
    let own = ["plan/digest/", "fetch/file/", "invalid-body/", "execute/"];
    let ran = run(&[&flags[..], &own, &["--timeout", "120"]].concat()).ended(0);
    let of_the_draft = ran.report().cases.iter();
    let of_the_draft = Vec::from_iter(of_the_draft.filter(|it| !it.id.starts_with("execute/")));
    assert!(of_the_draft.len() > 25);
    assert!(of_the_draft.iter().all(|it| it.status == Status::Pass));
}

#[track_caller]
fn assert_skipped(case: &CaseResult, why: &str) {
    let reason = &case.skip.as_ref().unwrap().reason;
    let is_the_drafts = reason.contains("the standard does not cover");
    assert!(reason.contains(why) || is_the_drafts, "{case:?}");
}

#[test]
fn passes_the_fetch_profile_in_routed_mode() {
    let arguments = [
        "--network",
        "routed",
        "--isolate",
        "--strict",
        "--timeout",
        "120",
        "fetch/",
    ];
    let ran = run(&arguments)
        .ended(0)
        .says("Routed mode tests a wallet that was altered");
    for case in ran
        .report()
        .cases
        .iter()
        .filter(|it| it.status != Status::Pass)
    {
        let is_proxy = case.id.starts_with("fetch/proxy/");
        assert_skipped(case, if is_proxy { "any proxy" } else { "link-local" });
    }
}

#[test]
fn second_standard_scores_the_same_cases_by_its_own_levels() {
    let ran = run(&[
        "--standard",
        "erc-8410",
        "--strict",
        "plan/address/",
        "tokens/",
    ])
    .ended(0);
    let level = |id| {
        &ran.report()
            .cases
            .iter()
            .find(|it| it.id == id)
            .unwrap()
            .level
    };
    assert_eq!(level("plan/address/upper-case"), "open");
    assert_eq!(level("plan/address/no-prefix"), "required");
    assert_eq!(ran.report().profiles[1].verdict, Verdict::NotApplicable);
}
