//! The reference wallet passes everything, advisory cases included.

use plan_conformance_reports::{Status, Verdict};

use crate::run;

#[test]
fn conforms_to_every_profile_in_sealed_mode() {
    let ran = run(&["--network", "sealed", "--strict", "--timeout", "120"]).ended(0);
    let report = ran.report();
    assert_eq!(report.profiles.len(), 6);
    assert!(
        report
            .profiles
            .iter()
            .all(|it| it.verdict == Verdict::Conformant)
    );
    assert!(report.cases.iter().all(|it| it.compared != Some(false)));
    for case in report.cases.iter().filter(|it| it.status != Status::Pass) {
        assert!(
            case.skip
                .as_ref()
                .unwrap()
                .reason
                .contains("no client could connect"),
            "{case:?}"
        );
    }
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
        assert!(
            case.skip.as_ref().unwrap().reason.contains("link-local"),
            "{case:?}"
        );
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
